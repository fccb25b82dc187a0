"""The replay that proves a lesson right."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from kernel_explorer.engine.frame import Request, final_frame
from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.errors import InputError
from kernel_explorer.lessons.answers import AnswerKey
from kernel_explorer.lessons.branches import tests_in
from kernel_explorer.lessons.goals import impossible, judge, started_from
from kernel_explorer.lessons.invited import other_controls, point_edits, slider_ends
from kernel_explorer.lessons.lesson import Lesson, Moves, Step, step_name
from kernel_explorer.lessons.measures import measure
from kernel_explorer.lessons.moves import apply_moves, within_reach
from kernel_explorer.lessons.prose import contents
from kernel_explorer.lessons.reading import blanks, state_after
from kernel_explorer.lessons.slides import is_too_long
from kernel_explorer.lessons.state import State
from kernel_explorer.scene.scene import Scene
from kernel_explorer.views.registry import VIEWS, view_class

_START = ""


@dataclass(frozen=True)
class Finding:
    """A note is a weakness that a student can bring about. Only a fault fails the check, unless that is strict."""

    index: int  # of the step
    kind: Literal["fault", "note", "unverified"]
    text: str  # which names the step


def findings(lesson: Lesson, index: int) -> list[Finding]:
    """All that the editor's Check and `--check` have to say of a step."""
    step = lesson.steps[index]
    name = step_name(index, step.title)
    found = [Finding(index, "fault", f"{name}: {text}") for text in faults(step, lesson.student_copy)]
    found += [Finding(index, "note", f"{name}: {text}") for text in weaknesses(step)]
    if not step.has_scene and is_too_long(step):
        found.append(Finding(index, "note", f"{name}: the text is too long for one slide. Split the step."))
    if unverified(lesson, index):
        found.append(Finding(index, "unverified", f"{name}: the goal is not verified: it has no solution."))
    return found


def solved(lesson: Lesson, index: int) -> tuple[Scene | None, Scene] | None:
    """The scene that is carried over, if any, and the one that should meet the goal. None without a solution.

    A step that continues needs no solution of its own where it is to judge that of the step before.
    """
    step = lesson.steps[index]
    if step.goal and step.goal.solution:
        return None, apply_moves(step.scene, step.goal.solution)
    if step.goal and step.continues and index and (before := solved(lesson, index - 1)):
        _, left = before
        arrived = started_from(step, left)
        met = judge(arrived, State(fit_scene(arrived.scene), arrived.scene)).met
        return (left, arrived.scene) if met else None
    return None


def unverified(lesson: Lesson, index: int) -> bool:
    """Whether nothing shows that the step's goal can be met."""
    goal = lesson.steps[index].goal
    return goal is not None and not goal.solution and solved(lesson, index) is None


def weaknesses(step: Step) -> list[str]:
    """What a student can bring about, and a careful author would mend."""
    if not step.has_scene:
        return []
    found = [fault for moves in point_edits(step) for fault in _after_invited(step, moves)]
    if step.goal and not step.goal.sweep:
        swept = (moves for moves in slider_ends(step) if (state := _tried(step, moves)) and judge(step, state).met)
        found += [f"the goal is met by taking a slider to its end,{_key(moves)}." for moves in swept]
    return found


def faults(step: Step, student_copy: bool = False) -> list[str]:
    """Everything that is off when the step is played: nothing, for a sound step."""
    try:
        states = _states(step)
        return [
            *_text_faults(step, states),
            *_empty_views(step, states[_START]),
            *_wrong_values(step, states),
            *_goal_faults(step, states),
            *_question_faults(step, student_copy),
            *(fault for moves in (*slider_ends(step), *other_controls(step)) for fault in _after_invited(step, moves)),
        ]
    except InputError as error:
        return [str(error)]


def opening_faults(step: Step, student_copy: bool = False) -> list[str]:
    """The faults that take few fits to find: all but those of the views, and of the moves that the step invites."""
    try:
        states = _states(step)
        found = [*_text_faults(step, states), *_wrong_values(step, states), *_goal_faults(step, states)]
        return found or _question_faults(step, student_copy)
    except InputError as error:
        return [str(error)]


def _states(step: Step) -> dict[str, State]:
    moves = [{}, *(check.after for check in step.checks), *([step.goal.solution] if step.goal else [])]
    return {key: state_after(step, each) for key, each in {_key(each): each for each in moves}.items()}


def _key(moves: Moves) -> str:
    """The moves as they are named in a fault."""
    return f" after {dict(moves)!r}" if moves else _START


def _tried(step: Step, moves: Moves) -> State | None:
    """The state after these moves. None if the window would refuse them too."""
    try:
        return state_after(step, moves)
    except InputError:
        return None


def _after_invited(step: Step, moves: Moves) -> list[str]:
    claims = [check.condition for check in step.checks if check.always]
    if not (claims or contents(step.texts, "number")) or (state := _tried(step, moves)) is None:
        return []
    found = [f"{{{name}}} has no value" for name in blanks(step, state)]
    found += [f"{each} no longer holds" for each in claims if not each.holds(measure(each.measure, state))]
    return [f"{each}{_key(moves)[:120]}." for each in found]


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
                    name,
                    view_class(name, step.scene.view),
                    start.fitted,
                    step.scene.view,
                    300,
                    300,
                    live=False,
                    pinned=step.scene.pinned,
                )
            )
            if frame.message:
                found.append(f"the {name} view is empty: {frame.message}")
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
    found = ["the goal is met before the student has done anything."] if judge(step, states[_START]).met else []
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
