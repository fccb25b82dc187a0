"""Finding and replacing the parts of a kernel that is a sum, a product or a multiple."""

from dataclasses import replace

from kernel_explorer.errors import InputError
from kernel_explorer.kernels.base import Combination, Kernel, Scaled

Path = tuple[int, ...]


def parts(kernel: Kernel) -> list[tuple[Path, Kernel]]:
    """Every node that can have sliders (a leaf or a weight), in reading order, with its path from the root."""
    own: list[tuple[Path, Kernel]] = [] if isinstance(kernel, Combination) else [((), kernel)]
    return own + [((i, *path), part) for i, child in enumerate(_children(kernel)) for path, part in parts(child)]


def replace_part(kernel: Kernel, path: Path, new: Kernel | None) -> Kernel:
    """The kernel with the node at `path` replaced, or removed (along with its weight) if `new` is None."""
    result = _replaced(kernel, path, new)
    if result is None:
        raise InputError("The last part of a kernel cannot be removed.")
    return result


def _replaced(kernel: Kernel, path: Path, new: Kernel | None) -> Kernel | None:
    if not path:
        return new
    children = list(_children(kernel))
    if not 0 <= path[0] < len(children):
        raise InputError("The kernel has no such part.")
    child = _replaced(children[path[0]], path[1:], new)
    children[path[0] : path[0] + 1] = [] if child is None else [child]
    if isinstance(kernel, Combination):
        return kernel.of(*children) if len(children) > 1 else children[0]
    assert isinstance(kernel, Scaled)
    return None if child is None else replace(kernel, kernel=child)


def _children(kernel: Kernel) -> tuple[Kernel, ...]:
    if isinstance(kernel, Combination):
        return kernel.parts
    return (kernel.kernel,) if isinstance(kernel, Scaled) else ()
