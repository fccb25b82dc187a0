"""Sequential minimal optimisation (SMO), as the lecture states it. It solves the dual of the SVM:

    maximise  Σ αᵢ - ½ Σ Σ αᵢ αⱼ yᵢ yⱼ Kᵢⱼ    subject to    0 ≤ αᵢ ≤ Cᵢ,    Σ αᵢ yᵢ = 0

The fit is f(x) = Σ αᵢ yᵢ k(xᵢ, x) + b. Its error at point i is Eᵢ = f(xᵢ) - b - yᵢ. That leaves out b, since a step
needs only the differences of errors.

One α cannot move alone, since Σ αᵢyᵢ must stay 0. So each step raises αᵢyᵢ at a point where f is too low, and lowers
αⱼyⱼ by as much at a point where f is too high. The choice of j is that of Fan, Chen and Lin (2005).

SVR and the ν machines take the same steps. They only start from other α and other errors.
"""

from typing import NamedTuple

import numpy as np

from kernel_explorer.arrays import Array


class Dual(NamedTuple):
    """The problem, and how far it has been solved. A step changes `alpha` and `errors` in place."""

    K: Array
    y: Array  # ±1
    C: Array  # for each point
    alpha: Array  # at the start, 0
    errors: Array  # E; at the start, -y
    least_curvature: float = 1e-15  # stands in for one that is 0, as between two copies of a point, or negative


def smo_step(dual: Dual, tolerance: float, among: Array | bool = True) -> tuple[int, int] | None:
    """Improve one pair of α, and return the pair. None means that α is optimal, to within the tolerance.

    `among` marks the points from which the pair may be taken. Only the ν-SVM needs it.
    """
    K, y, C, alpha, errors, least_curvature = dual

    # How far each αy may rise, and fall, before its α leaves the box from 0 to C.
    room_to_rise = np.where(y > 0, C - alpha, alpha)
    room_to_fall = np.where(y > 0, alpha, C - alpha)

    # Choose i: of the points that may rise, the one where f is most too low.
    can_rise = among & (room_to_rise > 0)
    i = best_of(-errors, can_rise)

    # With each partner j, the objective is a parabola in the length of the step. Choose the one with the highest top.
    slopes = errors - errors[i]
    curvatures = np.maximum(K[i, i] + K.diagonal() - 2 * K[i], least_curvature)
    can_fall = among & (room_to_fall > 0) & (slopes > tolerance)
    j = best_of(slopes**2 / curvatures, can_fall)
    if not (can_rise[i] and can_fall[j]):
        return None

    # Go to the top of the parabola, or as far as the box allows.
    length = min(slopes[j] / curvatures[j], room_to_rise[i], room_to_fall[j])
    _move(dual, i, y[i] * length)
    _move(dual, j, -y[j] * length)
    return i, j


def step_without_intercept(dual: Dual, tolerance: float) -> tuple[int, int] | None:
    """Without b there is no condition on Σ αᵢyᵢ, so a step moves one α. It returns that point twice."""
    K, y, C, alpha, errors, least_curvature = dual
    slopes = -y * errors
    can_move = np.where(slopes > 0, alpha < C, alpha > 0) & (np.abs(slopes) > tolerance)
    i = best_of(np.abs(slopes), can_move)
    if not can_move[i]:
        return None
    _move(dual, i, slopes[i] / max(K[i, i], least_curvature))
    return i, i


def _move(dual: Dual, i: int, change: float) -> None:
    """Add to αᵢ, up to the edge of the box, and bring the errors up to date."""
    K, y, C, alpha, errors, _ = dual
    old = alpha[i]
    alpha[i] = C[i] if change >= C[i] - old else max(old + change, 0.0)
    errors += (alpha[i] - old) * y[i] * K[i]


def best_of(scores: Array, allowed: Array) -> int:
    """The allowed point with the highest score. Among near ties it is the last, so that rounding does not choose."""
    scores = np.where(allowed, scores, -np.inf)
    highest = scores[scores.argmax()]
    tied = scores >= highest - 1e-12 * abs(highest)
    return len(scores) - 1 - int(tied[::-1].argmax())
