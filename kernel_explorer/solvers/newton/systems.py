"""Ways to solve Newton's equations,  (WK + λI)Δβ + WΔb = residual  and, with an intercept,  ΣΔβ = total."""

from collections.abc import Callable, Generator
from typing import NamedTuple, Protocol

import numpy as np

from kernel_explorer.arrays import EPS, Array
from kernel_explorer.cancellation import checkpoint
from kernel_explorer.solvers.gram import Gram
from kernel_explorer.solvers.newton.drift import leverage
from kernel_explorer.solvers.newton.factors import columns_between_pauses

_QR_ENTRIES = 125_000_000  # rows times features², at a time
_MOST_DIRECTIONS = 150  # of one solve by conjugate residuals
SHARE = 1e-4  # of the residual, that an iterative solve may leave


Step = Generator[None, None, tuple[Array, float]]  # pauses, then returns Δβ and Δb


class System(Protocol):
    inexact: bool  # its last solve was inexact, and costly

    def product(self, beta: Array) -> Array:
        """Kβ."""

    def solve(self, curvature: Array, residual: Array, total: float, share: float = SHARE) -> Step:
        """`curvature` is the diagonal of W. An iterative solve may leave this `share` of the residual."""


class DenseSystem:
    """Holds K, and solves directly."""

    inexact = False

    def __init__(self, matrix: Array, penalty: float, intercept: bool) -> None:
        self.matrix, self.penalty, self.intercept = matrix, penalty, intercept

    def product(self, beta: Array) -> Array:
        return self.matrix @ beta

    def solve(self, curvature: Array, residual: Array, total: float, share: float = SHARE) -> Step:
        yield
        left = curvature[:, None] * self.matrix
        left.flat[:: len(left) + 1] += self.penalty
        step, per_b = _solve(left, np.column_stack([residual, curvature])).T
        b = float((step.sum() - total) / per_b.sum()) if self.intercept else 0.0
        return step - b * per_b, b


class InvertedSystem:
    """Is given K and (K + λW⁻¹)⁻¹ as functions, for a loss whose curvature W never changes."""

    inexact = False

    def __init__(self, multiply: Callable[[Array], Array], inverse: Callable[[Array], Array], intercept: bool) -> None:
        self.multiply, self.inverse, self.intercept = multiply, inverse, intercept

    def product(self, beta: Array) -> Array:
        return self.multiply(beta)

    def solve(self, curvature: Array, residual: Array, total: float, share: float = SHARE) -> Step:
        yield
        step = self.inverse(residual / curvature)
        per_b = self.inverse(np.ones(len(step))) if self.intercept else np.zeros(len(step))
        b = float((step.sum() - total) / per_b.sum()) if self.intercept else 0.0
        return step - b * per_b, b


class FactoredSystem:
    """Takes K to be G·diag(signs)·Gᵀ, and solves by Woodbury's identity."""

    inexact = False

    def __init__(self, factor: Array, signs: Array, penalty: float, intercept: bool) -> None:
        self.factor, self.signs, self.penalty, self.intercept = factor, signs, penalty, intercept
        self.curvature = np.zeros(0)

    def product(self, beta: Array) -> Array:
        return (self.signs * (self.factor @ beta)) @ self.factor

    def prepare(self, curvature: Array) -> Generator[None, None, None]:
        if np.array_equal(curvature, self.curvature):
            return
        rank = len(self.factor)
        inner, step = np.diag(self.penalty * self.signs), columns_between_pauses(rank)
        self.mean = self.factor @ curvature / curvature.sum() if self.intercept else np.zeros(rank)
        for i in range(0, len(curvature), step):
            part = (self.factor[:, i : i + step] - self.mean[:, None]) * np.sqrt(curvature[i : i + step])
            inner += part @ part.T
            yield
        self.scale = 1 / np.sqrt(np.abs(np.diagonal(inner)))
        self.inverse = _solve(inner * self.scale * self.scale[:, None], np.eye(rank))
        self.curvature = curvature

    def apply_inverse(self, residual: Array, total: float) -> tuple[Array, float]:
        surplus = residual.sum() - self.penalty * total if self.intercept else 0.0
        w = self.scale * (self.inverse @ (self.scale * (self.factor @ residual - surplus * self.mean)))
        b = float(surplus / self.curvature.sum() - self.mean @ w) if self.intercept else 0.0
        step = (residual - self.curvature * (w @ self.factor + b)) / self.penalty
        if self.intercept:
            step += (total - step.sum()) * self.curvature / self.curvature.sum()
        return step, b

    def solve(self, curvature: Array, residual: Array, total: float, share: float = SHARE) -> Step:
        yield from self.prepare(curvature)
        return self.apply_inverse(residual, total)


class KrylovSystem:
    """Uses the true kernel, through products alone, by conjugate residuals with a factored system as preconditioner."""

    def __init__(self, gram: Gram, model: FactoredSystem, dense: DenseSystem | None = None) -> None:
        self.gram, self.model = gram, model
        self.dense = dense  # where K is held: products come from it, and it takes over if the iteration is slow
        self.direct = False
        self.inexact = False

    def product(self, beta: Array) -> Array:
        return (self.dense or self.gram).product(beta)

    def solve(self, curvature: Array, residual: Array, total: float, share: float = SHARE) -> Step:
        if self.dense and self.direct:
            return (yield from self.dense.solve(curvature, residual, total))
        yield from self.model.prepare(curvature)
        weights = leverage(self.gram, curvature, self.model.penalty)  # so that each residual counts as it moves f
        weights /= weights.max()
        n, left = len(residual), weights * residual
        step, goal = np.zeros(n + 1), SHARE * np.linalg.norm(left)
        directions, images = np.empty((_MOST_DIRECTIONS, n + 1)), np.empty((_MOST_DIRECTIONS, n))
        for k in range(_MOST_DIRECTIONS // 4 if self.dense else _MOST_DIRECTIONS):
            beta, b = self.model.apply_inverse(left / weights, 0.0)
            direction, image = np.append(beta, b), curvature * (self.product(beta) + b) + self.model.penalty * beta
            image *= weights
            for _ in range(2):
                shares = images[:k] @ image
                direction -= shares @ directions[:k]
                image -= shares @ images[:k]
            length = np.linalg.norm(image)
            if not length > 0:
                break
            directions[k], images[k] = direction / length, image / length
            along = images[k] @ left
            step += along * directions[k]
            left -= along * images[k]
            if np.linalg.norm(left) <= goal:
                break
            yield
        self.direct = bool(np.linalg.norm(left) > goal)
        self.inexact = self.direct and not self.dense
        return step[:n], float(step[n])


class WeightStep(NamedTuple):
    weights: Array  # Δw
    intercept: float  # Δb
    blur: Callable[[], Array]  # how far each weight may be off because the features are rounded; as costly as the step


def least_squares(
    features: Array, curvature: Array, pull: Array, weights: Array, penalty: float, intercept: bool
) -> WeightStep:
    """Newton's step on explicit features, by QR, since raw powers would ruin the normal equations."""
    n, p = features.shape
    size = p + 1 if intercept else p
    root = np.sqrt(np.maximum(curvature, 1e-12 * np.abs(pull) + 1e-300))
    triangle = np.zeros((p, size + 1))
    triangle[:, :p], triangle[:, -1] = np.sqrt(penalty) * np.eye(p), -np.sqrt(penalty) * weights
    step = max(2 * p, min(4_000, _QR_ENTRIES // (p * p)))
    for i in range(0, n, step):
        checkpoint()
        rows = slice(i, i + step)
        columns = [features[rows] * root[rows, None], pull[rows] / root[rows]]
        if intercept:
            columns.insert(1, root[rows])
        triangle = np.asarray(np.linalg.qr(np.vstack([np.column_stack(columns), triangle]), mode="r"))
    solution = _solve(triangle[:size, :size], triangle[:size, -1])

    def blur() -> Array:
        inverse = _solve(triangle[:size, :size], np.eye(size))[:p]
        return np.linalg.norm(inverse @ (inverse.T * gradient_rounding(features, pull)), axis=1)

    return WeightStep(solution[:p], float(solution[p]) if intercept else 0.0, blur)


def gradient_rounding(features: Array, pull: Array) -> Array:
    """The error to expect in each entry of Φᵀg."""
    return 4 * EPS * np.sqrt(np.einsum("i,ij,ij->j", pull**2, features, features))


def _solve(left: Array, right: Array) -> Array:
    if not np.isfinite(left).all():
        raise OverflowError
    try:
        return np.linalg.solve(left, right)
    except np.linalg.LinAlgError:
        return np.linalg.lstsq(left, right)[0]
