"""The plain route: SMO, the exact finish, and the proof. It needs only NumPy, and the tests hold the others to it."""

from collections.abc import Generator, Iterator
from itertools import islice

import numpy as np

from kernel_explorer import jit
from kernel_explorer.solvers.ascent import Ascent
from kernel_explorer.solvers.finishing import finish
from kernel_explorer.solvers.gram import Gram
from kernel_explorer.solvers.guessing import guess_roles
from kernel_explorer.solvers.iterate import Iterate
from kernel_explorer.solvers.program import QuadraticProgram, Subproblem
from kernel_explorer.solvers.smo import Dual, smo_step, step_without_intercept
from kernel_explorer.solvers.solution import EXHAUSTED, Solving, WarmStart, pausing

_TRIES = 5  # each after the first starts from f computed afresh, and so removes the rounding that the steps gathered
_FEW_FREE = 100  # variables. With more, a solve costs so much that SMO first settles their roles more closely.
_FIRST_STEPS = 12
_ASCENT_STEPS = (100, 300)
_BETWEEN_PAUSES = 200  # steps


def solve_plainly(gram: Gram, program: QuadraticProgram, start: WarmStart | None) -> Solving:
    now, everything = Iterate(gram, program), np.arange(len(program.targets))
    distance = now.start_from(start)
    yield now.snapshot
    for _ in range(_TRIES):
        block = now.block(everything)
        yield from pausing(_optimise(block, now.scale, now.rounding()), now.snapshot)
        now.accept(everything, block, distance)
        solution, _ = now.check(afresh=True)
        if solution.objective > program.ceiling:
            return solution
        if solution.status == "optimal":
            return (yield from pausing(now.refined(solution, finish), now.snapshot))
        now.stalls += 1
    return solution.changed(message=solution.message or EXHAUSTED)


def _optimise(block: Subproblem, scale: float, tolerance: float) -> Generator[None, None, None]:
    """SMO finds which points lie on the margin, and the finish puts them exactly there. `scale` is that of f."""
    yield from _approach(block, scale, tolerance)
    yield from finish(block, tolerance, 200 * len(block.x) + 1000)


def _approach(block: Subproblem, scale: float, tolerance: float) -> Generator[None, None, None]:
    """SMO in ever longer runs. After each, a guess at where it is heading may spare the rest."""
    if ascent := Ascent.if_suited(block):
        for steps in _ASCENT_STEPS:
            yield from ascent.take_steps(steps)
            if guess_roles(block, ascent):
                return
    for steps in (_FIRST_STEPS, len(block.x) // 4, 2 * len(block.x) + 200):
        if (yield from take_smo_steps(block, max(1e-3 * scale, tolerance), steps)):
            break
        if guess_roles(block):
            return
    if (free := block.free_count()) > _FEW_FREE:
        steps = min(free**2 // 20, free**3 // 12_000)  # the cheaper the solves, the fewer steps pay
        yield from take_smo_steps(block, max(1e-6 * scale, tolerance), steps)


def take_smo_steps(block: Subproblem, tolerance: float, steps: int) -> Generator[None, None, bool]:
    """Take up to so many, pausing now and then. Returns whether no violation above the tolerance is left."""
    dual, taken = as_dual(block), 0
    for taken, _ in enumerate(islice(smo_steps(dual, block, tolerance), steps), 1):
        if taken % _BETWEEN_PAUSES == 0:
            jit.spend(_BETWEEN_PAUSES * step_cost(len(block.x)))
            yield
    jit.spend(taken % _BETWEEN_PAUSES * step_cost(len(block.x)))
    write_back(dual, block)
    return taken < steps


def write_back(dual: Dual, block: Subproblem) -> None:
    block.move_to(dual.alpha * dual.y + 0.0, -dual.errors)  # adding 0 turns -0 into 0


def as_dual(block: Subproblem) -> Dual:
    """The block in the lecture's terms. Each of its variables is αy, and each residual is -E."""
    K = block.kernel_matrix()
    y = np.where(block.lower < 0, -1.0, 1.0)
    least_curvature = max(1e-15 * float(np.abs(K.diagonal()).max()), 1e-300)
    return Dual(K, y, block.upper - block.lower, np.abs(block.x), -block.residuals, least_curvature)


def smo_steps(dual: Dual, block: Subproblem, tolerance: float) -> Iterator[tuple[int, int]]:
    """Take step after step, and yield each one's pair."""
    if block.group_count == 0:
        while pair := step_without_intercept(dual, tolerance):
            yield pair
    elif block.group_count == 1:
        while pair := smo_step(dual, tolerance):
            yield pair
    else:  # the ν-SVM fixes the total of each class, so a pair must lie within one
        classes = block.groups == 0, block.groups == 1
        while pairs := [pair for among in classes if (pair := smo_step(dual, tolerance, among))]:
            yield from pairs


def step_cost(variables: int) -> float:
    return 45_000 + 20 * variables


def least_cost(gram: Gram, variables: int) -> float:
    """Of an easy program without the compiled loops, whole or in blocks. In the plane, few variables are free."""
    return 2e6 + (700 if gram.shape[1:] in ((1,), (2,)) else 2_500) * variables**1.5
