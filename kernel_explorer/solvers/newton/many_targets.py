"""Ridge regression without an intercept, for many targets. They share one factor, and each has its own proof.

Newton's steps are taken for all the targets at once, as products of matrices. Arrays have a row for each target.
"""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.cancellation import checkpoint
from kernel_explorer.solvers import triangular
from kernel_explorer.solvers.gram import Gram
from kernel_explorer.solvers.newton.inputs import Inputs
from kernel_explorer.solvers.newton.method import Loss, Newton
from kernel_explorer.solvers.newton.normal_equations import NormalEquations
from kernel_explorer.solvers.newton.products import can_hold
from kernel_explorer.solvers.newton.systems import InvertedSystem
from kernel_explorer.solvers.solution import Solution, finished

_MOST_POINTS = 12_000  # whose K is factorised
_STEPS = 5


def minimise_each(gram: Gram, losses: Sequence[Loss], penalty: float) -> list[Solution | None]:
    """The optimum for each of these squared losses, which differ only in y. None where none was proved this way."""
    solvers = [Newton(gram, loss, penalty, intercept=False) for loss in losses]
    found: dict[int, Solution] = {}
    if gram.features is None:
        if len(gram) <= _MOST_POINTS and (system := _kernel_system(gram, penalty)):
            found = _step_together(solvers, system)
    else:
        inputs = Inputs.of(gram, intercept=False)
        if equations := inputs.normal_equations(gram.sample_weight, penalty):
            found = _step_together(solvers, _feature_system(inputs.centred, gram.sample_weight, equations), steps=2)
        for index, solver in enumerate(solvers):
            if index not in found:  # β cannot express its f exactly enough, but w may
                fresh = Newton(gram, solver.loss, penalty, intercept=False)
                found[index] = finished(fresh.solve_for_weights(inputs, equations))
    return [found[i] if i in found and found[i].status == "optimal" else None for i in range(len(losses))]


def _step_together(solvers: list[Newton], system: InvertedSystem, steps: int = _STEPS) -> dict[int, Solution]:
    """The verdict on each target that reaches one within so many steps, by its index."""
    gram, found = solvers[0].gram, {}
    targets, left = np.array([solver.loss.y for solver in solvers]), np.arange(len(solvers))
    beta = system.inverse(targets)
    beta[~targets.any(axis=1)] = 0.0  # a solve leaves a trace, and targets of 0 allow none
    for _ in range(steps):
        values, waiting = system.multiply(beta), {}
        for row, index in enumerate(left.tolist()):
            solver = solvers[index]
            state = solver.examine(Solution(beta[row], 0.0, values[row], float(beta[row] @ values[row])))
            if proved := solver.proof_by_bound(state):
                found[index] = proved
            else:
                waiting[row] = state
        if not waiting:
            break
        checkpoint()
        left, beta = left[list(waiting)], beta[list(waiting)]
        step = system.inverse(np.array([state.residual for state in waiting.values()]) / gram.sample_weight)
        for index, state, own, change in zip(left.tolist(), waiting.values(), step, system.multiply(step), strict=True):
            proof = solvers[index].proof_by_step(system, state, own, change, 0.0)
            if state.met and gram.features is None and (proved := finished(proof)):
                found[index] = proved
        unproved = ~np.isin(left, list(found))
        if not unproved.any():
            break
        left, beta = left[unproved], (beta + step)[unproved]
    return found


def _kernel_system(gram: Gram, penalty: float) -> InvertedSystem | None:
    matrix = gram.block()
    multiply: Callable[[Array], Array] = partial(_by_kernel, gram)
    if can_hold(gram):
        multiply = matrix.copy().__rmatmul__
    matrix.flat[:: len(matrix) + 1] += penalty / gram.sample_weight
    if gram.valid:
        factorised = triangular.factorise_now(matrix)
        return InvertedSystem(multiply, partial(triangular.solve, matrix), False) if factorised else None
    try:
        return InvertedSystem(multiply, np.linalg.inv(matrix).__rmatmul__, False)
    except np.linalg.LinAlgError:
        return None


def _by_kernel(gram: Gram, beta: Array) -> Array:
    return gram.kernel.matvec(gram.items, gram.items, beta.T).T


def _feature_system(features: Array, weights: Array, equations: NormalEquations) -> InvertedSystem:
    """(K + λW⁻¹)⁻¹ by Woodbury's identity."""

    def inverse(rows: Array) -> Array:
        fitted = equations.inverse((rows * weights) @ features) @ features.T
        return (rows - fitted) * (weights / equations.penalty)

    return InvertedSystem(lambda beta: (beta @ features) @ features.T, inverse, False)
