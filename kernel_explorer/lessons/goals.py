"""Whether a goal is met and, if not, why."""

import math
from dataclasses import dataclass, replace

from kernel_explorer.formatting import number
from kernel_explorer.lessons.allowed import Allowance, without_hidden_settings
from kernel_explorer.lessons.lesson import Condition, Step
from kernel_explorer.lessons.measures import find_measure, meaning, measure, wording
from kernel_explorer.lessons.state import State

_NEEDS = {"<": "under ", "<=": "at most ", ">": "over ", ">=": "at least ", "=": ""}


@dataclass(frozen=True)
class GoalVerdict:
    failing: tuple[Condition, ...]
    reasons: tuple[str, ...]  # in plain text; there is at least one unless the goal is met
    forbidden: tuple[str, ...]  # the changes that the step does not allow

    @property
    def met(self) -> bool:
        return not self.reasons


def judge(step: Step, state: State) -> GoalVerdict:
    assert step.goal
    values = {each.measure: measure(each.measure, state) for each in step.goal.conditions}
    failing = tuple(each for each in step.goal.conditions if not each.holds(values[each.measure]))
    reasons = [_shortfall(each, values[each.measure]) for each in failing]
    if state.fit.interrupted or not state.fit.has_model:
        reasons = ["the fit is not finished" if state.fit.interrupted else "there is no model", *reasons]
    forbidden = Allowance.of(step).exceeded(state.scene)
    if not (reasons or forbidden) and not _holds_without_hidden_settings(step, state):
        forbidden = ["the pin or a view's settings"]
    return GoalVerdict(failing, (*filter(None, [refusal(forbidden)]), *reasons), tuple(forbidden))


def refusal(forbidden: list[str]) -> str:
    return f"this step does not allow a change to {' or '.join(forbidden)}" if forbidden else ""


def impossible(condition: Condition) -> bool:
    """Whether it asks for a share or a count that cannot be."""
    found, _ = find_measure(condition.measure)
    most = 1 if found.is_share else math.inf
    inside = 0 < condition.value < most
    return (found.is_share or found.is_count) and not (inside or condition.holds(0) or condition.holds(most))


def _holds_without_hidden_settings(step: Step, state: State) -> bool:
    assert step.goal
    scene, plain = state.scene, without_hidden_settings(step, state.scene)
    if (plain.view, plain.pinned) == (scene.view, scene.pinned):
        return True
    reverted = State(replace(state.fitted, scene=plain), state.start)
    return all(each.holds(measure(each.measure, reverted)) for each in step.goal.conditions)


def _shortfall(condition: Condition, value: float) -> str:
    """'support vectors: 31, needs under 20'."""
    name, is_share = condition.measure, find_measure(condition.measure)[0].is_share

    def exactly(amount: float) -> str:
        return f"{number(100 * amount, 8)}%" if is_share else number(amount, 8)

    now = "no value" if math.isnan(value) else wording(name, value)
    now = exactly(value) if now == wording(name, condition.value) else now
    near = condition.comparison == "=" and condition.within > 1e-6 * abs(condition.value)
    needed = _NEEDS[condition.comparison] + exactly(condition.value) + f" ± {exactly(condition.within)}" * near
    return f"{meaning(name)}: {now}, needs {needed}"
