"""A question's right answer, and the marking of a student's."""

import math
import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from kernel_explorer.analysis import sketches
from kernel_explorer.analysis.box import Box
from kernel_explorer.arrays import Array
from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.formatting import counted
from kernel_explorer.lessons import numbers
from kernel_explorer.lessons.branches import conditions_in
from kernel_explorer.lessons.lesson import Option, Question, Step
from kernel_explorer.lessons.measures import measure
from kernel_explorer.lessons.prose import contents, literal
from kernel_explorer.lessons.state import State
from kernel_explorer.views.common.thumbnail import thumbnail
from kernel_explorer.views.guess import Guess, Outcome, Stroke, together

Answer = Any  # of the type below for its kind
ANSWER_TYPES = {"choice": str, "number": str, "text": str, "support": tuple[int, ...], "sketch": tuple[Stroke, ...]}
MAX_TYPED, MAX_WRITTEN = 500, 5_000  # characters, of an answer in one line and of a written one
_PICTURE_TOLERANCE = 0.2
_GRID = 300


@dataclass(frozen=True, eq=False)
class Marking:
    right: bool | None  # None where the lesson does not say
    remark: str = ""  # in the lessons' Markdown
    outcome: Outcome | None = None  # to draw on the canvas
    first_remark: str | None = None  # on a miss, without the answer; None if a second try would be pointless
    share: float = 0.0  # of a guess on the picture that is not right: how much of it is, from 0 to 1


def guess_of(question: Question, answer: Answer | None, outcome: Outcome | None = None) -> Guess | None:
    if question.kind == "support":
        return Guess("support", picks=frozenset(answer or ()), outcome=outcome)
    return Guess("sketch", strokes=answer or (), outcome=outcome) if question.kind == "sketch" else None


class AnswerKey:
    """A question's right answer. It fits the step's scene once, and only if the question needs that."""

    def __init__(self, step: Step, student_copy: bool = False) -> None:
        assert step.question
        self._scene, self.question = step.scene, step.question
        self.marks = self.question.on_picture or not (self.question.is_written or student_copy)

    @cached_property
    def trouble(self) -> str:
        """Why no answer can be right; empty if one can."""
        kind = self.question.kind if self.marks else "text"
        if kind == "choice":
            return "" if self._right_options else "no option is right"
        if kind == "number":
            return f"{self.question.answer} has no value" if math.isnan(self._value) else ""
        if kind == "support":
            return "" if self._support else "there are no support vectors"
        return "there is no boundary among the points" if kind == "sketch" and not self._lines else ""

    def best(self) -> Answer:
        """An answer that earns the mark."""
        question = self.question
        if question.kind == "choice":
            return self._right_options[0].text
        if question.kind == "number":
            return numbers.with_unit(repr(self._value), numbers.unit_of(question))
        if question.kind == "support":
            return tuple(sorted(self._support))
        if question.kind == "sketch":
            every = 1 + sum(map(len, self._lines)) // 1000
            return tuple(tuple(map(tuple, np.vstack([line[::every], line[-1:]]).tolist())) for line in self._lines)
        return question.accept[0] if question.accept else "Any answer."

    def words(self) -> str:
        """The right answer, in the lessons' Markdown."""
        question = self.question
        if not self.marks or self.trouble:
            return ""
        if question.kind == "choice":
            return " or ".join(f"“{each.text.rstrip('.')}”" for each in self._right_options)
        if question.kind == "number":
            return literal(numbers.key_words(question, self._value))
        if question.kind == "support":
            return counted(len(self._support), "support vector")
        return literal(question.accept[0]) if question.kind == "text" else "the line in the picture"

    def mark(self, answer: Answer | None) -> Marking:
        """Mark an answer. Without an answer, the marking only tells the right one."""
        question = self.question
        if not self.marks or self.trouble:
            return Marking(None)
        told = f"The answer is {self.words().removesuffix(literal('.')).rstrip('.')}."
        if answer is None:
            return Marking(None, told)
        if question.on_picture:
            return self._mark_picks(answer) if question.kind == "support" else self._mark_sketch(answer)
        feedback = next((each.feedback for each in question.options if each.text == answer), "")
        if question.kind == "choice":
            right = answer in [each.text for each in self._right_options]
        elif question.kind == "number":
            right = numbers.is_near(question, self._value, answer)
        else:
            right = essence(answer) in map(essence, question.accept)
        if right:
            return Marking(True, feedback or told)
        return Marking(False, f"{feedback} {told}".strip(), first_remark=self._first_remark(answer, feedback))

    def _first_remark(self, answer: str, feedback: str) -> str | None:
        """Feedback with live numbers or branches is about the revealed model, and waits for it."""
        question = self.question
        if question.kind == "number":
            return numbers.direction_of_miss(question, self._value, answer)
        if question.kind == "choice" and len(question.options) - len(self._right_options) < 2:
            return None  # every option that is left is right
        return "" if contents((feedback,), "number", "branch") else feedback

    @cached_property
    def _state(self) -> State:
        return State(fit_scene(self._scene), self._scene)

    @cached_property
    def _right_options(self) -> list[Option]:
        def holds(right: bool | str) -> bool:
            tests = conditions_in(right) if right and isinstance(right, str) else ()
            return bool(right) and all(each.holds(measure(each.measure, self._state)) for each in tests)

        return [each for each in self.question.options if holds(each.right)]

    @cached_property
    def _value(self) -> float:
        """The right number, in the question's unit."""
        question = self.question
        if numbers.is_live(question):
            return numbers.live_key(question, measure(question.answer, self._state))
        return numbers.fixed_key(question)

    @property
    def _enough(self) -> float:
        within = self.question.within.strip()
        return 1 - (numbers.typed_number(within) if within else _PICTURE_TOLERANCE) - 1e-9

    @cached_property
    def _support(self) -> frozenset[int]:
        """Points that lie on one another count together, since they cannot be picked apart."""
        fitted = self._state.fitted
        return together(self._scene, frozenset(self._scene.data.ids[fitted.roles != 0].tolist()))

    def _mark_picks(self, answer: tuple[int, ...]) -> Marking:
        scene, support = self._scene, self._support
        picks = together(scene, frozenset(answer))
        hit, missed, extra = (
            len(np.unique(scene.positions[scene.rows(ids)], axis=0))
            for ids in (picks & support, support - picks, picks - support)
        )
        remark = f"You found {hit} of {hit + missed}"
        if extra:
            remark += f", and picked {counted(extra, 'other point')}"
        right = hit / (hit + missed + extra) >= self._enough
        others = len(np.unique(scene.positions[scene.data.train], axis=0)) - hit - missed
        cost = extra / max(min(hit + missed, others), 1)  # so that picking every point gains nothing
        share = max(hit / (hit + missed) - cost, 0)
        first = f"You picked {counted(hit, 'support vector')} and {counted(extra, 'other point')}."
        first = first if extra else "Your picks are right so far, but there are more."
        return Marking(right, remark + ".", Outcome(scene, support=support), None if right else first, share)

    @cached_property
    def _lines(self) -> list[Array]:
        scene = self._scene
        if not len(scene.data):
            return []
        found = thumbnail(self._state.fitted, Box.around(scene.positions, 0.25), _GRID, _GRID, fine=True)
        if found.surface:
            return list(found.surface.boundary)
        return [] if found.curve is None else [found.curve]

    def _mark_sketch(self, answer: tuple[Stroke, ...]) -> Marking:
        scene, box = self._scene, Box.around(self._scene.positions, 0)
        aspect = scene.view.aspect
        units = (
            np.array([1, aspect]) * max(box.width, box.height / aspect) if aspect else np.array([box.width, box.height])
        )
        strokes = [np.array(stroke, float).reshape(-1, 2) for stroke in answer]
        in_plane = scene.task == "classification" and scene.data.dimension == 2
        classes = scene.data.targets if in_plane else np.zeros_like(scene.data.targets)
        found = sketches.match(strokes, self._lines, scene.positions, classes, units)
        if found.share < self._enough and classes.any():
            training = scene.data.train
            if loop := sketches.loop_size(strokes, self._lines, scene.positions[training], classes[training], units):
                return Marking(True, _loop_remark(loop), Outcome(scene, sketch=sketches.accepted(found)))
        remark = f"Your line and the model's agree along {math.floor(100 * found.share + 1e-9)}% of the way."
        right = found.share >= self._enough
        return Marking(right, remark, Outcome(scene, sketch=found), None if right else remark, found.share)


def _loop_remark(size: float) -> str:
    """`size` is the sketched loop's width, as a multiple of the model's."""
    if size < 0.9:
        difference = "is wider, and keeps further from the points inside"
    elif size > 1.1:
        difference = "is tighter, and keeps further from the points outside"
    else:
        difference = "is of about the same size, but takes another course"
    return f"Your loop separates the classes. The model's {difference}."


def essence(text: str) -> str:
    """A text without case, accents, spaces, hyphens between words, closing punctuation or an opening article."""
    letters = "".join(
        each for each in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(each)
    )
    words = re.sub(r"^(?:the|an?)\s+(?=\S)", "", letters.replace("−", "-").strip().strip("\"'“”‘’").rstrip(".!?"))
    return re.sub(r"\s|(?<=[^\W\d]{2})[-‐–](?=[^\W\d]{2})", "", words)
