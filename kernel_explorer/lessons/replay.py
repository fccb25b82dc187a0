"""A step's numbers and verdict for one state of its scene, and the replay that proves a lesson right."""

import math
from dataclasses import dataclass

from kernel_explorer.basics import InputError
from kernel_explorer.engine.fitted import fit_scene
from kernel_explorer.engine.frame import Request, final_frame
from kernel_explorer.lessons.lesson import Moves, Step
from kernel_explorer.lessons.measures import measure, wording
from kernel_explorer.lessons.moves import apply_moves, within_reach
from kernel_explorer.lessons.prose import contents
from kernel_explorer.lessons.state import State
from kernel_explorer.scene.view import VIEWS


@dataclass(frozen=True)
class Reading:
    numbers: dict[str, str]  # by placeholder
    met: bool = False
    hint: str = ""


def state_after(step: Step, moves: Moves) -> State:
    return State(fit_scene(apply_moves(step.scene, moves)), step.scene)


def read(step: Step, state: State) -> Reading:
    """A goal is met only by a finished fit."""
    names = dict.fromkeys(run.content for run in contents(step.texts, "number"))
    numbers = {name: wording(name, measure(name, state)) for name in names}
    if step.goal is None or state.fit.interrupted:
        return Reading(numbers)
    failing = [each for each in step.goal.conditions if not each.holds(measure(each.measure, state))]
    return Reading(numbers, state.fit.has_model and not failing, next((each.hint for each in failing if each.hint), ""))


def faults(step: Step) -> list[str]:
    """Everything that is off when the step is played: nothing, for a sound step."""
    try:
        start = state_after(step, {})
        return [*_blanks(step, start), *_wrong_values(step, start), *_goal_faults(step, start)]
    except InputError as error:
        return [str(error)]


def _blanks(step: Step, start: State) -> list[str]:
    names = dict.fromkeys(run.content for run in contents((step.text, step.task), "number"))
    found = [f"{{{name}}} has no value." for name in names if math.isnan(measure(name, start))]
    for name in (step.scene.main_view, step.scene.view.side):
        if name in VIEWS and start.fit.has_model:
            frame = final_frame(
                Request(name, start.fitted, step.scene.view, 300, 300, live=False, pinned=step.scene.pinned)
            )
            found += [f"the {name} view is empty: {frame.message}"] * bool(frame.message)
    return found


def _wrong_values(step: Step, start: State) -> list[str]:
    states, found = {"{}": start}, []
    for check in step.checks:
        key = repr(dict(check.after))
        if key not in states:
            states[key] = state_after(step, check.after)
        value = measure(check.condition.measure, states[key])
        if not check.condition.holds(value):
            found.append(f"expected {check.condition}{f' after {key}' * bool(check.after)}, but found {value:.10g}.")
    return found


def _goal_faults(step: Step, start: State) -> list[str]:
    if step.goal is None:
        return []
    found = ["the goal is met before the student has done anything."] * read(step, start).met
    if step.goal.solution and not read(step, solved := state_after(step, step.goal.solution)).met:
        values = ", ".join(f"{each.measure} is {measure(each.measure, solved):.6g}" for each in step.goal.conditions)
        found.append(f"the solution does not meet the goal: {values}.")
    hidden = [name for name in step.goal.solution if not within_reach(step, name)]
    found += [f"the solution needs {name}, which the step does not show." for name in hidden]
    return found
