"""A step's numbers, words and verdict for one state of its scene."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.lessons.branches import chosen, tests_in
from kernel_explorer.lessons.goals import judge
from kernel_explorer.lessons.lesson import Moves, Step
from kernel_explorer.lessons.measures import SETUP, measure, wording
from kernel_explorer.lessons.meters import Meter, meter, metered
from kernel_explorer.lessons.moves import apply_moves
from kernel_explorer.lessons.prose import TextBlock, contents, parse
from kernel_explorer.lessons.state import State

_MORE_TO_IT = "another part of the task is still to do"


@dataclass(frozen=True)
class StepReading:
    numbers: dict[str, str]  # by placeholder
    met: bool = False
    hint: str = ""  # the one to give if the student asks
    truths: Mapping[str, bool] = field(default_factory=dict)  # by the test of an {if …}
    meters: tuple[Meter, ...] = ()
    obstacle: str = ""  # why the goal is not met, where the meters do not show it. It names no condition

    def blocks(self, text: str) -> tuple[TextBlock, ...]:
        """The text as it reads now."""
        return chosen(parse(text), self.truths)

    def task_text(self, step: Step) -> str:
        return step.goal.done or step.task if step.goal and self.met else step.task


def state_after(step: Step, moves: Moves) -> State:
    return State(fit_scene(apply_moves(step.scene, moves)), step.scene)


def read(step: Step, state: State, asking: bool = False) -> StepReading:
    """While a question is being asked the goal waits, and a hidden model's numbers read '?'."""
    hides = asking and step.question is not None and step.question.while_asking is None

    def hidden(name: str) -> bool:
        return hides and name.split()[0] not in SETUP

    def value(name: str) -> float:
        return measure(name, state)

    names = [run.content for run in contents(step.texts, "number")]
    numbers = {name: "?" if hidden(name) else wording(name, value(name)) for name in names}
    truths = {
        test: all(each.holds(value(each.measure)) for each in parts)
        for test, parts in tests_in(step.texts).items()
        if not any(hidden(each.measure) for each in parts)
    }
    reading = StepReading(numbers, truths=truths)
    if step.goal is None or asking:
        return reading
    verdict = judge(step, state)
    hint = next((each.hint for each in verdict.failing if reading.blocks(each.hint)), "")
    meters = tuple(meter(each, value(each.measure)) for each in metered(step.task, step.goal.conditions))
    obstacle = verdict.obstacle or (
        _MORE_TO_IT if meters and all(each.holds for each in meters) and not verdict.met else ""
    )
    if not verdict.forbidden and any(each.place is not None and not each.holds for each in meters):
        obstacle = ""
    hint = "" if state.fit.interrupted else hint
    return replace(reading, met=verdict.met, hint=hint, meters=meters, obstacle=obstacle)


def blanks(step: Step, state: State) -> list[str]:
    """The live numbers that are on show in this state, yet have no value."""
    reading = read(step, state)
    asked = step.question.texts if step.question else ()
    texts = step.text, reading.task_text(step), reading.hint, step.slide.line, *asked
    runs = (run for text in texts for block in reading.blocks(text) for run in block.runs)
    names = dict.fromkeys(run.content for run in runs if run.kind == "number")
    return [name for name in names if math.isnan(measure(name, state))]
