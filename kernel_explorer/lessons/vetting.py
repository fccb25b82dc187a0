"""Whether a variant of a personal step is sound, and so may be dealt."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kernel_explorer.cancellation import checkpoint
from kernel_explorer.datasets.dataset import same_rows
from kernel_explorer.errors import InputError
from kernel_explorer.lessons.allowed import Allowance
from kernel_explorer.lessons.goals import judge
from kernel_explorer.lessons.lesson import Lesson, Moves, Step
from kernel_explorer.lessons.moves import apply_moves, moves_between, sliders, within_reach
from kernel_explorer.lessons.reading import state_after
from kernel_explorer.lessons.replay import opening_faults, solved
from kernel_explorer.lessons.variants import Chain
from kernel_explorer.scene import edits
from kernel_explorer.scene.choices import regenerate
from kernel_explorer.scene.scene import Scene

_SLIDER_STOPS = 9
_NAMED_POINTS = re.compile(r"\b(?:[Pp]oint|alpha|beta|moved|listed_as)[ _{]+(\d{1,9}(?: \d{1,9})*)")


class Vetted(NamedTuple):
    steps: tuple[Step, ...]  # with solutions of their own; none if there is a fault
    fault: str = ""


def vet(chain: Chain, seed: int, student_copy: bool = False) -> Vetted:
    steps: list[Step] = []
    for own, step in zip(chain.steps, chain.variant(seed), strict=True):
        checkpoint()
        if fault := _missing_point(own, step) or next(iter(opening_faults(step, student_copy)), ""):
            return Vetted((), fault)
        if step.goal and not student_copy and not _is_met_on_arrival(own, (*steps, step)):
            solution = solution_for(own, step)
            if solution is None:
                tried = "neither the solution nor any one slider" if own.goal and own.goal.solution else ""
                return Vetted((), f"{tried or 'there is no solution, and no one slider'} meets the goal.")
            step = replace(step, goal=replace(step.goal, solution=solution))
        steps.append(step)
    return Vetted(tuple(steps))


def solution_for(own: Step, step: Step) -> Moves | None:
    """Moves that meet the goal of `step`, which is the author's `own` on other points."""
    return next((moves for moves in _attempts(own, step) if _meets_goal(step, moves)), None)


def _missing_point(own: Step, step: Step) -> str:
    """A sample must hold the points that the step speaks of."""
    conditions = [*(step.goal.conditions if step.goal else ()), *(check.condition for check in step.checks)]
    words = "\n".join([*step.texts, *(each.measure for each in conditions)])
    named = {int(point) for points in _NAMED_POINTS.findall(words) for point in points.split()}
    missing = [point for point in sorted(named) if len(own.scene.rows((point,))) > len(step.scene.rows((point,)))]
    return f"point {missing[0]} is not in the sample." if missing else ""


def _is_met_on_arrival(own: Step, steps: tuple[Step, ...]) -> bool:
    """Whether the last step only judges the solution of the one before it, and that is good enough."""
    return bool(own.goal and not own.goal.solution and solved(Lesson("", steps), len(steps) - 1))


def _attempts(own: Step, step: Step) -> Iterator[Moves]:
    """The author's solution, and then that with each of the step's sliders at some of its stops."""
    solution: Moves = {}
    with suppress(InputError):
        solution = _repeated(own, step.scene)
    if solution:
        yield solution
    for name, ref in sliders(step.scene).items():
        if within_reach(step, name):
            rest = {key: value for key, value in solution.items() if key != name}
            yield from (rest | {name: value} for value in ref.sweep(count=_SLIDER_STOPS))


def _meets_goal(step: Step, moves: Moves) -> bool:
    try:
        return all(within_reach(step, name) for name in moves) and judge(step, state_after(step, moves)).met
    except InputError:
        return False


def _repeated(own: Step, start: Scene) -> Moves:
    """The step's solution, for other points. Where a recorded one holds the author's, its edits are made again."""
    assert own.goal
    solution = own.goal.solution
    if "data" not in solution.get("scene", {}):
        return solution
    done = apply_moves(own.scene, solution)
    scene = replace(done, data=start.data, source=start.source, split=start.split, pinned=start.pinned)
    if done.source and done.source != own.scene.source:
        scene = regenerate(scene, n=done.source.n, noise=done.source.noise)
    if done.split != own.scene.split:
        scene = edits.hold_out(scene, done.split)
    before, after = Allowance.of(own).given_points(done), done.data
    if before.items.shape[1:] != after.items.shape[1:] or after.classes != start.data.classes:
        raise InputError("the solution has other data.")
    shared, old, new = np.intersect1d(before.ids, after.ids, return_indices=True)
    moved = shared[~same_rows(before.items[old], after.items[new]) & np.isin(shared, scene.data.ids)]
    if len(moved) and after.dimension in (1, 2):
        scene = edits.place_points(scene, moved, done.positions[done.rows(moved)])
    for row in new[before.all_weights[old] != after.all_weights[new]]:
        scene = edits.set_weight(scene, (int(after.ids[row]),), float(after.all_weights[row]))
    added = after.take(~np.isin(after.ids, before.ids))
    scene = replace(scene, data=scene.data.with_points(added.items, added.targets, test=False))
    return moves_between(start, edits.delete_points(scene, np.setdiff1d(before.ids, after.ids)))
