"""Solves a model's quadratic program, by the route that is chosen for it."""

import math

from kernel_explorer import jit
from kernel_explorer.arrays import Array
from kernel_explorer.routes import MILLISECOND
from kernel_explorer.solvers.far_points import retry_without_far_points
from kernel_explorer.solvers.fast.descent import solve_by_descent
from kernel_explorer.solvers.fast.working_set import solve_in_blocks
from kernel_explorer.solvers.gram import Gram
from kernel_explorer.solvers.plain import least_cost, solve_plainly
from kernel_explorer.solvers.program import QuadraticProgram
from kernel_explorer.solvers.routes import Programs, choose_route
from kernel_explorer.solvers.solution import EXHAUSTED, Solution, Solving, WarmStart, given_up_once

_SETTING_UP = MILLISECOND  # the cost of starting a program, and of its proof


def solve(gram: Gram, program: QuadraticProgram, start: WarmStart | None = None) -> Solving:
    def solve_rows(rows: Array) -> Solving | None:
        part = program.sample(rows, 1.0)
        return _by_best_route(gram.take(rows), part, None) if part.strictly_feasible else None

    def inactive(solution: Solution) -> Array:
        return program.inactive(solution.values - solution.intercept, solution.multipliers)

    return retry_without_far_points(gram, _by_best_route(gram, program, start), solve_rows, inactive)


def _by_best_route(gram: Gram, program: QuadraticProgram, start: WarmStart | None) -> Solving:
    """A plain route gives way to a compiled one if that becomes ready, and asks for one if it cannot finish."""
    work = Programs(len(program.targets))
    jit.expect(least_cost(gram, work.variables))
    jit.spend(_SETTING_UP)
    route = choose_route(gram, work)
    if route == "descent":
        return (yield from solve_by_descent(gram, program, start))
    if not route.startswith("plain"):
        return (yield from solve_in_blocks(gram, program, start, route))
    solving = solve_plainly(gram, program, start) if route == "plain" else solve_in_blocks(gram, program, start, route)
    solution = yield from given_up_once(lambda: choose_route(gram, work) != route, solving)
    if solution is not None and solution.message == EXHAUSTED:
        jit.expect(math.inf)
    if solution is None or (solution.message == EXHAUSTED and choose_route(gram, work) != route):
        return (yield from _by_best_route(gram, program, start))
    return solution.changed(route=route)
