"""Whether a goal is met and, if not, why."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache

from kernel_explorer.engine.scene_fit import fit_scene, shows_prior
from kernel_explorer.errors import InputError
from kernel_explorer.lessons.allowed import Allowance, continued, with_edits_of_kinds, without_hidden_settings
from kernel_explorer.lessons.lesson import Condition, PointEdit, Step
from kernel_explorer.lessons.measures import find_measure, meaning, measure
from kernel_explorer.lessons.meters import target_words, value_words
from kernel_explorer.lessons.moves import apply_moves
from kernel_explorer.lessons.state import State
from kernel_explorer.scene.scene import Scene

EVERY_EDIT: tuple[PointEdit, ...] = ("points", "weights")


@dataclass(frozen=True)
class GoalVerdict:
    failing: tuple[Condition, ...]
    reasons: tuple[str, ...]  # for teachers, in plain text; there is at least one unless the goal is met
    forbidden: tuple[str, ...]  # the changes that the step does not allow
    obstacle: str = ""  # for the student: what stands in the way, apart from the conditions

    @property
    def met(self) -> bool:
        return not self.reasons


def judge(step: Step, state: State) -> GoalVerdict:
    assert step.goal
    values = {each.measure: measure(each.measure, state) for each in step.goal.conditions}
    failing = tuple(each for each in step.goal.conditions if not each.holds(values[each.measure]))
    reasons = [_shortfall(each, values[each.measure]) for each in failing]
    unfit = "the fit is not finished" if state.fit.interrupted else "" if state.fit.has_model else "there is no model"
    reasons = [unfit, *reasons] if unfit else reasons
    forbidden = Allowance.of(step).exceeded(state.scene)
    if not (reasons or forbidden) and not _holds_without_hidden_settings(step, state):
        forbidden = ["the pin or a view's settings"]
    if not (reasons or forbidden) and not _holds(step, without_uncounted_edits(step, state.scene), state.scene):
        edited = "the points' weights" if "points" in counted_edits(step) else "the points"
        reason = f"it must be met without your changes to {edited}"
        return GoalVerdict((), (reason,), (edited,), reason)
    refused = refusal(forbidden)
    obstacle = refused or ("" if shows_prior(state.scene) else unfit)  # a prior is no fault: it awaits its points
    return GoalVerdict(failing, (*filter(None, [refused]), *reasons), tuple(forbidden), obstacle)


@lru_cache(4)
def counted_edits(step: Step) -> tuple[PointEdit, ...]:
    """The edits of the points that may meet the goal: those that its author chose, or else that its solution needs.

    Other edits cost nothing, so long as the goal is met without them too.
    """
    goal = step.goal
    assert goal
    if goal.counts is not None:
        return goal.counts
    if not goal.solution:
        scores_the_step_before = step.continues and any(each.measure.startswith("test_") for each in goal.conditions)
        return () if scores_the_step_before else ("points",)
    try:
        solved = apply_moves(step.scene, goal.solution)
    except InputError:
        return ()
    fewer: list[tuple[PointEdit, ...]] = [(), ("points",), ("weights",)]
    return next(
        (kinds for kinds in fewer if _holds(step, with_edits_of_kinds(step, solved, kinds), solved)), EVERY_EDIT
    )


def without_uncounted_edits(step: Step, scene: Scene) -> Scene:
    """The scene without the edits of its points that do not count for the goal; itself if it has none."""
    if step.goal is None or scene.data is step.scene.data:
        return scene
    return with_edits_of_kinds(step, scene, counted_edits(step))


def started_from(step: Step, start: Scene) -> Step:
    """A step that continues, as a student meets it who left the step before with this scene."""
    goal = step.goal and replace(step.goal, counts=counted_edits(step))  # its solution is for its own scene
    return replace(step, scene=continued(step, start), goal=goal)


def refusal(forbidden: list[str]) -> str:
    return f"this step does not allow a change to {' or '.join(forbidden)}" if forbidden else ""


def impossible(condition: Condition) -> bool:
    """Whether a condition asks for a share or a count that no scene can have."""
    found, _ = find_measure(condition.measure)
    most = 1 if found.is_share else math.inf
    inside = 0 < condition.value < most
    return (found.is_share or found.is_count) and not (inside or condition.holds(0) or condition.holds(most))


def _holds(step: Step, scene: Scene, known: Scene) -> bool:
    """Whether the goal's conditions hold for `scene`, given that they do for `known`."""
    assert step.goal
    if scene is known:
        return True
    state = State(fit_scene(scene), step.scene)
    return state.fit.has_model and all(each.holds(measure(each.measure, state)) for each in step.goal.conditions)


def _holds_without_hidden_settings(step: Step, state: State) -> bool:
    assert step.goal
    scene, plain = state.scene, without_hidden_settings(step, state.scene)
    if (plain.view, plain.pinned) == (scene.view, scene.pinned):
        return True
    reverted = State(replace(state.fitted, scene=plain), state.start)
    return all(each.holds(measure(each.measure, reverted)) for each in step.goal.conditions)


def _shortfall(condition: Condition, value: float) -> str:
    """A failing condition in words, such as 'support vectors: 31, needs under 20'."""
    return f"{meaning(condition.measure)}: {value_words(condition, value)}, needs {target_words(condition)}"
