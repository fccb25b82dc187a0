"""The perceptron's rule: go through the points in order, and where yᵢf(xᵢ) ≤ 0 add 1 to αᵢ, so add yᵢ to βᵢ."""

from dataclasses import replace

import numpy as np

from kernel_explorer import jit
from kernel_explorer.arrays import Array
from kernel_explorer.solvers.gram import Gram
from kernel_explorer.solvers.solution import Solution, Solving

_HELD = 2_500  # up to this many points K is held whole
_CHUNK = 256


def train_perceptron(gram: Gram, y: Array, intercept: bool, passes: int) -> Solving:
    """Ends as `optimal` once no point is wrong, for the loss is then 0."""
    n = len(gram)
    beta, f = np.zeros(n), np.zeros(n)

    def snapshot() -> Solution:
        return replace(perceptron_solution(y, beta.copy(), gram.product(beta), intercept), noise=gram.noise(beta))

    yield snapshot
    whole = n <= _HELD
    size = n if whole else _CHUNK
    block = whole_matrix(gram) if whole else None
    while passes > 0:
        batch = min(passes, 1 + int(jit.allowance() // n**2), 1 + 100_000 // n) if whole else 1
        mistakes = 0
        for first in range(0, n, size):
            rows = slice(first, first + size)
            if (y[rows] * f[rows] > 0).all():
                continue
            matrix = gram.block(rows) if block is None else block
            before = beta.copy()
            mistakes += len(sweep(matrix, y[rows], beta[rows], f if whole else f[rows].copy(), intercept, batch))
            if not whole:
                f += gram.product(beta - before) + ((beta - before).sum() if intercept else 0.0)
            yield snapshot
        if not mistakes:
            break
        passes -= batch
    return snapshot()


def whole_matrix(gram: Gram) -> Array:
    """K, with the same last digits whether or not the compiled loops have loaded.

    A kernel that saturates, as the sigmoid does, can leave nothing but those digits to decide a mistake.
    """
    if gram.valid or gram.kernel.domain != "vector":
        return gram.block()
    return np.ascontiguousarray(gram.kernel.evaluate(gram.items, gram.items), float)


def sweep(matrix: Array, y: Array, beta: Array, f: Array, intercept: bool, passes: int) -> Array:
    """Make some passes, updating β and f. Returns the mistaken points, in order."""
    wrong = np.empty(passes * len(y), np.intp)
    count = make_passes(matrix, y, beta, f, 1.0 if intercept else 0.0, passes, wrong)
    jit.spend(200 * passes * len(y) + count * (3_000 + len(y)))
    return wrong[:count]


def perceptron_solution(y: Array, beta: Array, kernel_part: Array, intercept: bool) -> Solution:
    b = float(beta.sum()) if intercept else 0.0
    margins = y * (kernel_part + b)
    separated = bool((margins > 0).all())
    return Solution(
        beta=beta,
        intercept=b,
        values=kernel_part + b,
        norm_squared=float(beta @ kernel_part),
        status="optimal" if separated else "unconverged",
        objective=float(np.maximum(-margins, 0).sum()),
        gap=0.0 if separated else None,
        proof="separation",
    )


@jit.Accelerated
def make_passes(K: Array, y: Array, beta: Array, f: Array, constant: float, passes: int, wrong: Array) -> int:
    """The rule itself. An intercept is a `constant` feature. Lists the mistakes in `wrong`, and counts them."""
    mistakes = []
    for _ in range(passes):
        for i in range(len(y)):
            if y[i] * f[i] <= 0:
                beta[i] += y[i]
                f += y[i] * (K[i] + constant)
                mistakes.append(i)
    wrong[: len(mistakes)] = mistakes
    return len(mistakes)
