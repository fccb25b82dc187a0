"""The replay that proves a lesson right."""

import math
from collections.abc import Mapping

from kernel_explorer.engine.frame import Request, final_frame
from kernel_explorer.errors import InputError
from kernel_explorer.lessons.answers import AnswerKey
from kernel_explorer.lessons.branches import tests_in
from kernel_explorer.lessons.goals import impossible, judge
from kernel_explorer.lessons.lesson import Moves, Step
from kernel_explorer.lessons.measures import measure
from kernel_explorer.lessons.moves import within_reach
from kernel_explorer.lessons.reading import blanks, state_after
from kernel_explorer.lessons.state import State
from kernel_explorer.views.registry import VIEWS

_START = ""


def unverified(step: Step) -> bool:
    """Whether nothing shows that the step's goal can be met."""
    return step.goal is not None and not step.goal.solution


def faults(step: Step, student_copy: bool = False) -> list[str]:
    """Everything that is off when the step is played: nothing, for a sound step."""
    try:
        moves = [{}, *(check.after for check in step.checks), *([step.goal.solution] if step.goal else [])]
        states = {key: state_after(step, each) for key, each in {_key(each): each for each in moves}.items()}
        return [
            *_text_faults(step, states),
            *_empty_views(step, states[_START]),
            *_wrong_values(step, states),
            *_goal_faults(step, states),
            *_question_faults(step, student_copy),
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
    found = [f"{{{name}}} has no value{key[:200]}." for key in keys for name in blanks(step, states[key])]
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


def solution_faults(step: Step, solved: State) -> list[str]:
    assert step.goal
    verdict = judge(step, solved)
    hidden = [name for name in step.goal.solution if not within_reach(step, name)]
    found = [f"the solution needs {name}, which the step does not show." for name in hidden]
    if verdict.forbidden and not hidden:
        found.append(f"the solution changes {' and '.join(verdict.forbidden)}, which the step does not allow.")
    if verdict.failing or not (verdict.met or verdict.forbidden):
        values = ", ".join(f"{each.measure} is {measure(each.measure, solved):.6g}" for each in step.goal.conditions)
        found.append(f"the solution does not meet the goal: {values}.")
    return found


def _goal_faults(step: Step, states: Mapping[str, State]) -> list[str]:
    if step.goal is None:
        return []
    found = ["the goal is met before the student has done anything."] * judge(step, states[_START]).met
    found += [f"no scene can have {each}." for each in step.goal.conditions if impossible(each)]
    return found + (solution_faults(step, states[_key(step.goal.solution)]) if step.goal.solution else [])


def _question_faults(step: Step, student_copy: bool) -> list[str]:
    if step.question is None:
        return []
    key = AnswerKey(step, student_copy)
    if key.trouble:
        return [f"the question has no right answer: {key.trouble}."]
    found = []
    if step.question.while_asking and not state_after(step, step.question.while_asking).fit.has_model:
        found.append("the scene that the question shows has no model.")
    if key.marks and not key.mark(key.best()).right:
        found.append("the question's own answer does not earn its mark.")
    return found
