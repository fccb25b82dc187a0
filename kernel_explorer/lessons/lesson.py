"""What a lesson is made of."""

import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from kernel_explorer.scene.scene import Scene

Moves = Mapping[str, Any]  # see moves.py

COMPARISONS: dict[str, Callable[[float, float], bool]] = {
    "<=": operator.le,
    ">=": operator.ge,
    "<": operator.lt,
    ">": operator.gt,
    "=": operator.eq,
}


@dataclass(frozen=True)
class Condition:
    measure: str  # a name from measures.MEASURES, followed by its arguments
    comparison: str
    value: float
    within: float = 0.0  # how near counts as "="
    hint: str = ""  # what a goal says while this fails

    def holds(self, found: float) -> bool:
        """Never, for a measure that has no value."""
        if self.comparison == "=":
            return abs(found - self.value) <= self.within
        return COMPARISONS[self.comparison](found, self.value)

    def __str__(self) -> str:
        return f"{self.measure} {self.comparison} {self.value:.12g}" + f" ± {self.within:.12g}" * bool(self.within)


@dataclass(frozen=True)
class Check:
    """A fact that the text relies on, at the step's start or `after` some moves."""

    condition: Condition
    after: Moves = field(default_factory=dict)


@dataclass(frozen=True)
class Goal:
    conditions: tuple[Condition, ...]
    done: str = ""  # shown while every condition holds
    solution: Moves = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Step:
    title: str
    scene: Scene
    text: str = ""
    task: str = ""  # something to try; with a goal, its wording
    controls: frozenset[str] = frozenset()
    tool: str = "add"
    goal: Goal | None = None
    checks: tuple[Check, ...] = ()

    @property
    def texts(self) -> tuple[str, ...]:
        """Everything that is written in the lessons' Markdown."""
        goal = self.goal
        return self.text, self.task, *((goal.done, *(each.hint for each in goal.conditions)) if goal else ())


@dataclass(frozen=True, eq=False)
class Lesson:
    title: str
    steps: tuple[Step, ...]


def options_of(view: str) -> str:
    """The name, among a step's controls, of the strip below a view."""
    return f"{view}-options"


def step_entry(index: int, step: Step) -> str:
    """Its line in a list of the steps."""
    return f"{index + 1:\u2007>2}   {step.title}"


def step_name(index: int, title: str = "") -> str:
    return f"step {index + 1}" + f" (“{title[:60]}”)" * bool(title)
