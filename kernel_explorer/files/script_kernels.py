"""Kernels as Python source, for the copied script."""

from kernel_explorer.kernels import (
    RBF,
    AddGaussian,
    AddSquare,
    FeatureMap,
    Kernel,
    Laplacian,
    Linear,
    Mapped,
    Matern32,
    Matern52,
    Polynomial,
    Powers,
    Precomputed,
    Product,
    Scaled,
    Sigmoid,
    Sum,
    Words,
    computes,
    expression,
)

# The name as an SVC argument, if it is one, and the name in sklearn.metrics.pairwise.
_KNOWN: dict[type[Kernel], tuple[str, str]] = {
    Linear: ("linear", "linear_kernel"),
    Polynomial: ("poly", "polynomial_kernel"),
    RBF: ("rbf", ""),
    Sigmoid: ("sigmoid", "sigmoid_kernel"),
    Laplacian: ("", "laplacian_kernel"),
}


def native_arguments(kernel: Kernel) -> str:
    """The arguments that give scikit-learn's SVMs this kernel; empty if there are none."""
    name = _KNOWN.get(type(kernel), ("", ""))[0]
    return f'kernel="{name}"{_arguments(kernel)}' if name else ""


def kernel_code(kernel: Kernel, imports: set[str], points: str = "X") -> str:
    """Source that defines `kernel(A, B)`. What scikit-learn cannot express comes from this package.

    `points` is the source of the training points, from which a kernel may learn.
    """
    setup: list[str] = []
    mapping = _map_code(kernel.map, imports) if isinstance(kernel, Mapped) else ""
    if isinstance(kernel, Mapped) and mapping:
        body = f"A, B = features(A), features(B)\n    return {_call(kernel.kernel, imports, setup)}"
        setup.insert(0, f"def features(A):\n    return {mapping}")
    else:
        body = f"return {_call(kernel, imports, setup)}"
    return "\n\n\n".join([*setup, f"def kernel(A, B):\n    {body}"]).replace(".adapted(X)", f".adapted({points})")


def _arguments(kernel: Kernel) -> str:
    return "".join(f", {name}={value!r}" for name, value in kernel.values().items())


def _call(kernel: Kernel, imports: set[str], setup: list[str]) -> str:
    if computes(kernel, RBF):  # scikit-learn's expands the square, which loses the digits of large features
        imports.add("from scipy.spatial.distance import cdist")
        return f'np.exp(-{kernel.gamma!r} * cdist(A, B, "sqeuclidean"))'
    if type(kernel) in _KNOWN:
        imports.add("from sklearn.metrics import pairwise")
        return f"pairwise.{_KNOWN[type(kernel)][1]}(A, B{_arguments(kernel)})"
    if computes(kernel, Matern32) or computes(kernel, Matern52):
        imports.add("from sklearn.gaussian_process.kernels import Matern")
        return f"Matern((2 * {kernel.gamma!r}) ** -0.5, nu={kernel.order / 2})(A, B)"
    if isinstance(kernel, Sum | Product):
        sign = " + " if isinstance(kernel, Sum) else " * "
        return f"({sign.join(_call(part, imports, setup) for part in kernel.parts)})"
    if isinstance(kernel, Scaled):
        return f"{kernel.weight!r} * {_call(kernel.kernel, imports, setup)}"
    if isinstance(kernel, Precomputed):
        return "A[:, 1 + B[:, 0].astype(int)]"  # each row starts with its own column's number
    imports.add("import kernel_explorer as ke")
    name = f"part_{len(setup) + 1}"
    learned = ".adapted(X)" if isinstance(kernel, Words | Mapped) else ""
    setup.append(f"{name} = ke.parse_kernel({expression(kernel)!r}){learned}")
    return f"{name}(A, B)"


def _map_code(feature_map: FeatureMap, imports: set[str]) -> str:
    if isinstance(feature_map, AddSquare):
        return f"np.column_stack([A, A[:, min({feature_map.axis}, A.shape[1]) - 1] ** 2])"
    if isinstance(feature_map, AddGaussian):
        offsets = f"A - [{feature_map.x!r}, {feature_map.y!r}][: A.shape[1]]"
        return f"np.column_stack([A, np.exp(-{feature_map.gamma!r} * (({offsets}) ** 2).sum(axis=1))])"
    if isinstance(feature_map, Powers):
        imports.add("from sklearn.preprocessing import PolynomialFeatures")
        return f"PolynomialFeatures({feature_map.degree}, include_bias=False).fit_transform(A)"
    return ""
