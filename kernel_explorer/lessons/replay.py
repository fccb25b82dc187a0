"""A step's numbers and verdict for one state of its scene, and the replay that proves a lesson right."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache, partial

from kernel_explorer.engine.frame import Request, final_frame
from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.errors import InputError
from kernel_explorer.lessons.branches import chosen, tests_in
from kernel_explorer.lessons.lesson import Moves, Step
from kernel_explorer.lessons.measures import measure, wording
from kernel_explorer.lessons.moves import apply_moves, within_reach
from kernel_explorer.lessons.prose import TextBlock, contents, parse
from kernel_explorer.lessons.state import State
from kernel_explorer.views.registry import VIEWS

_START = ""


@dataclass(frozen=True)
class StepReading:
    numbers: dict[str, str]  # by placeholder
    met: bool = False
    hint: str = ""
    truths: Mapping[str, bool] = field(default_factory=dict)  # by the test of an {if …}

    def blocks(self, text: str) -> tuple[TextBlock, ...]:
        """The text as it reads now."""
        return chosen(parse(text), self.truths)

    def task_text(self, step: Step) -> str:
        """What the task's card says. A hint comes only while the goal is not met."""
        return step.goal.done or step.task if step.goal and self.met else f"{step.task}\n\n{self.hint}"


def state_after(step: Step, moves: Moves) -> State:
    return State(fit_scene(apply_moves(step.scene, moves)), step.scene)


def read(step: Step, state: State) -> StepReading:
    """A goal is met only by a finished fit."""
    value = cache(partial(measure, state=state))
    numbers = {run.content: wording(run.content, value(run.content)) for run in contents(step.texts, "number")}
    truths = {test: all(c.holds(value(c.measure)) for c in parts) for test, parts in tests_in(step.texts).items()}
    reading = StepReading(numbers, truths=truths)
    if step.goal is None or state.fit.interrupted:
        return reading
    failing = [each for each in step.goal.conditions if not each.holds(value(each.measure))]
    hint = next((each.hint for each in failing if reading.blocks(each.hint)), "")
    return replace(reading, met=state.fit.has_model and not failing, hint=hint)


def blanks(step: Step, state: State) -> list[str]:
    """The live numbers that are on show in this state, yet have no value."""
    reading = read(step, state)
    blocks = *reading.blocks(step.text), *reading.blocks(reading.task_text(step))
    names = dict.fromkeys(run.content for block in blocks for run in block.runs if run.kind == "number")
    return [name for name in names if math.isnan(measure(name, state))]


def faults(step: Step) -> list[str]:
    """Everything that is off when the step is played: nothing, for a sound step."""
    try:
        moves = [{}, *(check.after for check in step.checks), *([step.goal.solution] if step.goal else [])]
        states = {key: state_after(step, each) for key, each in {_key(each): each for each in moves}.items()}
        return [
            *_text_faults(step, states),
            *_empty_views(step, states[_START]),
            *_wrong_values(step, states),
            *_goal_faults(step, states),
        ]
    except InputError as error:
        return [str(error)]


def _key(moves: Moves) -> str:
    """The moves as they are named in a fault."""
    return f" after {dict(moves)!r}" if moves else _START


def _text_faults(step: Step, states: Mapping[str, State]) -> list[str]:
    """A step with branches means to follow the scene, so it is read after the moves too."""
    tested = dict.fromkeys(each.measure for conditions in tests_in(step.texts).values() for each in conditions)
    keys = states if tested else [_START]
    found = [f"{{{name}}} has no value{key}." for key in keys for name in blanks(step, states[key])]
    unknown = [name for name in tested if all(math.isnan(measure(name, state)) for state in states.values())]
    return found + [
        f"an {{if …}} tests {name}, which has no value at the start or after any moves." for name in unknown
    ]


def _empty_views(step: Step, start: State) -> list[str]:
    found = []
    for name in (step.scene.main_view, step.scene.view.side):
        if name in VIEWS and start.fit.has_model:
            frame = final_frame(
                Request(
                    name, VIEWS[name], start.fitted, step.scene.view, 300, 300, live=False, pinned=step.scene.pinned
                )
            )
            found += [f"the {name} view is empty: {frame.message}"] * bool(frame.message)
    return found


def _wrong_values(step: Step, states: Mapping[str, State]) -> list[str]:
    found = []
    for check in step.checks:
        value = measure(check.condition.measure, states[_key(check.after)])
        if not check.condition.holds(value):
            found.append(f"expected {check.condition}{_key(check.after)}, but found {value:.10g}.")
    return found


def _goal_faults(step: Step, states: Mapping[str, State]) -> list[str]:
    if step.goal is None:
        return []
    found = ["the goal is met before the student has done anything."] * read(step, states[_START]).met
    if step.goal.solution and not read(step, solved := states[_key(step.goal.solution)]).met:
        values = ", ".join(f"{each.measure} is {measure(each.measure, solved):.6g}" for each in step.goal.conditions)
        found.append(f"the solution does not meet the goal: {values}.")
    hidden = [name for name in step.goal.solution if not within_reach(step, name)]
    found += [f"the solution needs {name}, which the step does not show." for name in hidden]
    return found
