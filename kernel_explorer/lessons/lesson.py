"""What a lesson is made of."""

import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from kernel_explorer.datasets.dataset import Dataset
from kernel_explorer.scene.scene import Scene

Moves = Mapping[str, Any]  # see moves.py

COMPARISONS: dict[str, Callable[[float, float], bool]] = {
    "<=": operator.le,
    ">=": operator.ge,
    "<": operator.lt,
    ">": operator.gt,
    "=": operator.eq,
}
_ROUNDING = 1e-12  # relative
MAX_MARKS = 1_000  # of one question or goal

PointEdit = Literal["points", "weights"]  # adding, moving, relabelling and deleting points; changing their weights


@dataclass(frozen=True)
class Condition:
    measure: str  # a name from measures.MEASURES, followed by its arguments
    comparison: str
    value: float
    within: float = 0.0  # how near counts as "="
    hint: str = ""  # given to a student who asks while this fails

    def holds(self, found: float) -> bool:
        """Never, for a measure that has no value. Rounding cannot decide it: 1 − 0.95 is neither over nor under 5%."""
        gap, rounding = abs(found - self.value), _ROUNDING * abs(self.value)
        if self.comparison == "=":
            return gap <= self.within + rounding
        return COMPARISONS[self.comparison](self.value if gap <= rounding else found, self.value)

    def __str__(self) -> str:
        text = f"{self.measure} {self.comparison} {self.value:.12g}"
        return f"{text} ± {self.within:.12g}" if self.within else text


@dataclass(frozen=True)
class Check:
    """A fact that the text relies on, at the step's start or `after` some moves."""

    condition: Condition
    after: Moves = field(default_factory=dict)
    always: bool = False  # and after every move that the step invites


@dataclass(frozen=True)
class Goal:
    conditions: tuple[Condition, ...]
    done: str = ""  # shown while every condition holds
    solution: Moves = field(default_factory=dict)
    sweep: bool = False  # taking a slider to its end is meant to meet it
    counts: tuple[PointEdit, ...] | None = None  # the edits that may meet it; None for those that its solution needs
    marks: float | None = None  # None for the usual 1

    @property
    def worth(self) -> float:
        return 1.0 if self.marks is None else self.marks


QuestionKind = Literal["choice", "number", "text", "support", "sketch"]


@dataclass(frozen=True)
class Option:
    text: str
    right: bool | str = False  # or conditions on the step's fit, under which it is right
    feedback: str = ""
    id: str = ""


@dataclass(frozen=True)
class Question:
    """A question about the step's scene as it opens. `answer` and `within` are kept as typed, for numbers.py."""

    kind: QuestionKind
    prompt: str
    options: tuple[Option, ...] = ()
    answer: str = ""  # a number, or the name of a live number
    within: str = ""
    accept: tuple[str, ...] = ()  # the right texts; with none, it is a written answer, which only a person can mark
    explanation: str = ""
    while_asking: Moves | None = None  # the model is on show, with these moves made; None hides it
    unit: str = ""  # of a number; numbers.unit_of supplies the per cent sign of a share
    id: str = ""
    reworded_as: str = ""  # in an edition: a later prompt that its author says asks the same
    marks: float | None = None  # None for the usual 1, all or nothing, or for none if the answer is a written one
    short: bool = False  # in a student copy: it has right texts, which have been taken out

    @property
    def on_picture(self) -> bool:
        return self.kind in ("support", "sketch")

    @property
    def is_written(self) -> bool:
        return self.kind == "text" and not (self.accept or self.short)

    @property
    def is_prediction(self) -> bool:
        """A guess on the picture at a model that is withheld, or a choice of what a change of scene will bring."""
        return self.while_asking != {} if self.on_picture else self.kind == "choice" and bool(self.while_asking)

    @property
    def worth(self) -> float:
        if self.marks is None:
            return 0.0 if self.is_written else 1.0
        return self.marks

    @property
    def texts(self) -> tuple[str, ...]:
        return self.prompt, self.explanation, *(text for each in self.options for text in (each.text, each.feedback))


@dataclass(frozen=True)
class Slide:
    """What an audience sees of the text. slides.py fills in whatever is left empty."""

    formula: str = ""
    line: str = ""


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
    question: Question | None = None
    locked: bool = False  # its points cannot be edited
    continues: bool = False  # it starts from the student's scene of the step before
    chapter: str = ""  # the title of the chapter that begins here
    slide: Slide = Slide()
    pictures: Mapping[str, bytes] = field(default_factory=dict)  # PNG or JPEG files, by the names that the text uses
    id: str = ""
    personal: bool = False  # each student gets points of their own
    has_scene: bool = True  # without one it is words and pictures alone, and `scene` is an empty stand-in
    seeds: tuple[int, ...] = ()  # in a student copy: those of a personal step's variants that are sound
    ticket: str = ""  # by which its points were dealt to a student; see homework/tickets.py

    @property
    def texts(self) -> tuple[str, ...]:
        """Everything that is written in the lessons' Markdown."""
        goal, slide = self.goal, self.slide
        return (
            *(self.text, self.task, slide.line, f"$${slide.formula}$$" if slide.formula else ""),
            *((goal.done, *(each.hint for each in goal.conditions)) if goal else ()),
            *(self.question.texts if self.question else ()),
        )

    def without_unused_pictures(self) -> "Step":
        used = {name: file for name, file in self.pictures.items() if any(f"]({name})" in each for each in self.texts)}
        return replace(self, pictures=used)


@dataclass(frozen=True, eq=False)
class Lesson:
    """Students' work is tied to the ids of the lesson and its steps, questions and options. See identity.py."""

    title: str
    steps: tuple[Step, ...]
    student_copy: bool = False  # its answers and solutions have been taken out
    id: str = ""
    id_from_title: bool = False  # its file has no id, so a change of title changes the id
    editions: tuple["Lesson", ...] = ()  # as it stood, with its answers, each time that it was handed out
    handed_out: str = ""  # when this edition was, in ISO 8601; empty if that is not known

    @property
    def sets_work(self) -> bool:
        return any(step.goal or step.question for step in self.steps)

    @property
    def is_personal(self) -> bool:
        return any(step.personal for step in self.steps)

    def chapter_of(self, index: int) -> str:
        return next((step.chapter for step in reversed(self.steps[: index + 1]) if step.chapter), "")


def worth_words(marks: float | None) -> str:
    """'2 marks'. Empty where the author has not said."""
    return "" if marks is None else f"{marks:g} {'mark' if marks == 1 else 'marks'}"


def empty_scene() -> Scene:
    """What stands in for the scene of a step that has none."""
    return Scene(Dataset(np.zeros((0, 2)), np.zeros(0), ("A", "B"), ("x₁", "x₂")))


def options_of(view: str) -> str:
    """The name, among a step's controls, of the strip below a view."""
    return f"{view}-options"


def step_entry(index: int, step: Step) -> str:
    """A step's line in a list of the steps."""
    return f"{index + 1:\u2007>2}   {step.title}"


def step_name(index: int, title: str = "") -> str:
    return f"step {index + 1} (“{title[:60]}”)" if title else f"step {index + 1}"
