"""Marks for hand-ins. Each is marked against the edition that it answered, with the lesson's corrections."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

from kernel_explorer.cancellation import Cancelled
from kernel_explorer.errors import InputError
from kernel_explorer.lessons.homework.answer_ids import AnswerId, answer_id
from kernel_explorer.lessons.homework.collecting import Submission
from kernel_explorer.lessons.homework.dealing import DEALT_TO_ANOTHER, claimed_ticket
from kernel_explorer.lessons.homework.editions import (
    edition_name,
    keeping_own_answers,
    known_editions,
    with_corrections,
)
from kernel_explorer.lessons.homework.hand_in import HandIn, StepWork
from kernel_explorer.lessons.homework.identical import Fingerprinter, WorkFingerprint
from kernel_explorer.lessons.homework.marking import Attempt, Mark, Marker, cause_of
from kernel_explorer.lessons.homework.outline import fingerprint, outline_of, pair_steps
from kernel_explorer.lessons.homework.placing import Placed, Placing, place, still_asks
from kernel_explorer.lessons.homework.shipped import shipped_name
from kernel_explorer.lessons.homework.tickets import seed_of
from kernel_explorer.lessons.lesson import Goal, Lesson, Question, Step
from kernel_explorer.lessons.variants import Chain, chains_of

ItemKind = Literal["question", "goal"]
SAME_NAME = "Another hand-in has the same name."
_UNKNOWN_EDITION = "an edition that is not on record"
_NOT_ON_RECORD = "it has changed since the student's edition, which is not on record here"
_OTHER_POINTS = "the student's points were not those that the lesson deals here, so this mark needs checking"


@dataclass(frozen=True)
class Item:
    """A question or a goal."""

    index: int  # of its step
    kind: ItemKind
    title: str
    withdrawn: bool = False  # only an earlier edition has it, and `index` is in that

    def in_lesson(self, lesson: Lesson) -> Question | Goal:
        step = lesson.steps[self.index]
        found = step.question if self.kind == "question" else step.goal
        assert found
        return found

    @property
    def heading(self) -> str:
        return f"{'earlier ' if self.withdrawn else ''}{self.index + 1} {self.kind}: {self.title}"

    @property
    def step(self) -> str:
        return f"{'Earlier step' if self.withdrawn else 'Step'} {self.index + 1}"


@dataclass(frozen=True)
class Graded:
    file: str
    name: str = ""
    marks: dict[Item, Mark] = field(default_factory=dict)  # for what the student received; empty if it was not graded
    problems: tuple[str, ...] = ()
    restarts: int = 0
    edition: str = ""  # that it answered, unless that is the lesson as it is
    id: str = ""  # the student's
    saved: str = ""  # as the hand-in has it
    modified: float = 0.0  # the file's time
    late: bool = False  # as Canvas says
    personal: tuple[Item, ...] = ()  # those of its marks whose steps were dealt by its ID
    fingerprints: tuple[WorkFingerprint, ...] = ()  # of work that no one else would repeat by chance
    doubtful: bool = False  # it may be another student's work
    index: int = 0  # among the class's files

    @property
    def total(self) -> float:
        return round(sum(mark.earned for mark in self.marks.values()), 6)

    @property
    def out_of(self) -> float:
        return round(sum(mark.worth for mark in self.marks.values()), 6)

    @property
    def revealed(self) -> int:
        return sum(mark.revealed for mark in self.marks.values())


@dataclass(frozen=True, eq=False)
class StepMet:
    step: Step | None  # on the student's own scene; None if that is refused
    work: StepWork | None
    as_written: Step


def items_of(lesson: Lesson) -> list[Item]:
    return [Item(index, kind, step.title) for index, step in enumerate(lesson.steps) for kind in _kinds(step)]


class _Edition:
    """The lesson, or an edition of it."""

    def __init__(self, edition: Lesson, corrected: Lesson, lesson: Lesson, attempt: Attempt) -> None:
        self.lesson, self.outline = replace(corrected, id_from_title=lesson.id_from_title), outline_of(edition)
        self.name = "" if edition is lesson else edition_name(edition)
        self._present, self._attempt = lesson, attempt
        self._now_at = pair_steps(self.outline, outline_of(lesson))
        self._chains = {index: chain for chain in chains_of(self.lesson) for index in chain.indices}
        self._markers: dict[tuple[tuple[int, ...], Chain | None, int], Marker] = {}

    def item(self, index: int, kind: ItemKind) -> Item:
        """The lesson's own, if it still has one in that step."""
        now = self._now_at.get(index)
        if now is not None and kind in _kinds(self._present.steps[now]):
            return Item(now, kind, self._present.steps[now].title)
        return Item(index, kind, self.lesson.steps[index].title, withdrawn=True)

    def marker(self, hand_in: HandIn, placing: Placing, placed: Placed) -> Marker:
        """A marker for one step on this student's points. Raises InputError if those are not the ID's own.

        It has the steps in the student's order, on which a step that continues depends.
        """
        order, chain = tuple(each.index for each in placing.steps), self._chains.get(placed.index)
        seed = seed_of(claimed_ticket(hand_in, placed.received.ticket), chain.size) if chain else 0
        if (key := (order, chain, seed)) not in self._markers:
            dealt = dict(zip(chain.indices, chain.variant(seed), strict=True)) if chain else {}
            steps = tuple(dealt.get(index, self.lesson.steps[index]) for index in order)
            self._markers[key] = Marker(replace(self.lesson, steps=steps), self._attempt)
        return self._markers[key]

    def mark(self, hand_in: HandIn, placing: Placing, position: int, kind: ItemKind) -> Mark:
        placed = placing.steps[position]
        work, received = placed.work, placed.received
        try:
            marker = self.marker(hand_in, placing, placed)
        except InputError as error:
            done = bool(work and (work.answers if kind == "question" else work.scene))
            mark = Mark(done, problem=str(error) if done else "")
        else:
            mark = (marker.question if kind == "question" else marker.goal)(position, work)
            if mark.done and mark.right is False and received.dealt:
                rebuilt = fingerprint(replace(marker.lesson.steps[position], ticket=received.ticket))
                mark = mark if rebuilt.matches(received.dealt) else replace(mark, problem=_OTHER_POINTS)
        if mark.done and mark.right is False and not mark.revealed and self.has_changed(placed, kind):
            return replace(mark, problem=_NOT_ON_RECORD)
        return mark

    def received(self, placing: Placing) -> Iterator[tuple[int, Placed, Item]]:
        """Each question and goal that the student had, with the place of its step in their order."""
        for position, placed in enumerate(placing.steps):
            for kind in _kinds(self.lesson.steps[placed.index]):
                if placed.received.question if kind == "question" else placed.received.goal:
                    yield position, placed, self.item(placed.index, kind)

    def has_changed(self, placed: Placed, kind: ItemKind) -> bool:
        then, now = placed.received, self.outline.steps[placed.index]
        if kind == "question" and then.question and now.question:
            return not (then.scene.matches(now.scene) and still_asks(now.question, then.question))
        return not (then.scene.matches(now.scene) and then.goal == now.goal)


class Grader:
    def __init__(self, lesson: Lesson, attempt: Attempt = "first") -> None:
        self.lesson, self.attempt, self.items = lesson, attempt, items_of(lesson)
        self.out_of = round(sum(item.in_lesson(lesson).worth for item in self.items), 6)
        earlier = known_editions(lesson)
        forms = zip([*earlier, lesson], [*with_corrections(lesson, earlier), lesson], strict=True)
        self._editions = [_Edition(edition, corrected, lesson, attempt) for edition, corrected in forms]
        self._untouched: set[int] | None = None  # steps with no work in any hand-in that does not list its steps
        self._answered: set[_Edition] = set()

    def grade_files(self, submissions: Iterable[Submission]) -> list[Graded]:
        """A row for each file. `class_marks` says whose each is, and which count."""
        fingerprinter = Fingerprinter(self.lesson)
        rows = [replace(self._grade_file(each, fingerprinter), modified=each.modified) for each in submissions]
        names = Counter(_same_person(row.name) for row in rows if row.marks and row.name.strip())
        return [
            replace(row, problems=(*row.problems, SAME_NAME))
            if row.marks and names[_same_person(row.name)] > 1
            else row
            for row in rows
        ]

    def grade(self, hand_in: HandIn, file: str = "") -> Graded:
        if (found := self._edition_of(hand_in)) is None:
            return Graded(
                file, hand_in.name, problems=(f"It is for another lesson, “{hand_in.lesson}”.",), id=hand_in.id
            )
        edition, placing = found
        marks = {}
        for position, placed, item in edition.received(placing):
            mark = edition.mark(hand_in, placing, position, item.kind)
            mark = replace(mark, answer_id=answer_id(hand_in, placed, item.kind, self.attempt))
            marks[item] = _weighted(mark, item.in_lesson(edition.lesson if item.withdrawn else self.lesson))
        problems = [f"{item.step}: {mark.problem}." for item, mark in marks.items() if mark.problem]
        if strays := [f"“{work.title[:60]}”" for work in placing.strays]:
            problems.append(f"It has work for steps that this edition lacks or has changed: {', '.join(strays[:5])}.")
        known = hand_in.edition is None or placing.unchanged == len(edition.outline.steps) == len(hand_in.edition.steps)
        if hand_in.edition is None and self.lesson.id_from_title and not edition.name:
            untouched = {item.index for item in marks} - {each.index for each in placing.steps if each.work}
            self._untouched = untouched if self._untouched is None else self._untouched & untouched
        if not known and len(self._editions) > 1 and len(marks) < len(items_of(edition.lesson)):
            problems.append("It lists less work than the edition that it is closest to had.")
        if not hand_in.name.strip():
            problems.append("It has no name.")
        self._answered.add(edition)
        name = edition.name if known else _UNKNOWN_EDITION
        row = Graded(file, hand_in.name, marks, tuple(dict.fromkeys(problems)), hand_in.restarts, name, hand_in.id)
        copied = any(mark.problem == DEALT_TO_ANOTHER for mark in marks.values())
        return replace(row, saved=hand_in.saved, doubtful=copied)

    def work_for(self, hand_in: HandIn, wanted: Item) -> tuple[Step, StepWork] | None:
        """The student's work on an item, with its step as this student met it. It may raise InputError."""
        if found := self._edition_of(hand_in):
            edition, placing = found
            for position, placed, item in edition.received(placing):
                if item == wanted and placed.work:
                    return edition.marker(hand_in, placing, placed).step_for(position, placed.work), placed.work
        return None

    def answer_ids(self, hand_in: HandIn) -> dict[Item, AnswerId]:
        found = self._edition_of(hand_in)
        received = found[0].received(found[1]) if found else ()
        return {item: answer_id(hand_in, placed, item.kind, self.attempt) for _, placed, item in received}

    def steps_met(self, hand_in: HandIn) -> dict[Item, StepMet]:
        """As `work_for`, for all that the student received, answered or not."""
        met: dict[Item, StepMet] = {}
        if found := self._edition_of(hand_in):
            edition, placing = found
            for position, placed, item in edition.received(placing):
                try:
                    step = edition.marker(hand_in, placing, placed).step_for(position, placed.work or StepWork("", ""))
                except InputError:
                    step = None
                met[item] = StepMet(step, placed.work, edition.lesson.steps[placed.index])
        return met

    def remarks(self) -> list[str]:
        """What the lecturer should know of the editions that the hand-ins so far have answered."""
        remarks = []
        kept = {
            edition.item(index, "question").index
            for edition in self._answered
            for index in keeping_own_answers(edition.lesson, self.lesson)
        }
        if kept and not shipped_name(self.lesson.id):  # a course's revisions are not the lecturer's to look over
            remarks.append(
                f"In {_steps(kept)}, the answer changed along with the words or the scene, so earlier editions are "
                "marked by their own answer. If that was wrong, correct it on the step's Question page in the editor."
            )
        if self._untouched:
            remarks.append(
                f"No hand-in from 1.6.0 or before has work for {_steps(self._untouched)}, and those do not say which "
                "steps they had. If you added that later, grade them with the lesson as you handed it out."
            )
        return remarks

    def _edition_of(self, hand_in: HandIn) -> tuple[_Edition, Placing] | None:
        """The latest that agrees best. A hand-in of version 1 is older than any record, and so takes the earliest."""
        editions = self._editions if hand_in.edition is None else self._editions[::-1]
        found = []
        for edition in editions:
            if placing := place(hand_in, edition.lesson, edition.outline):
                if placing.is_exact:
                    return edition, placing
                found.append((edition, placing))

        def agreement(candidate: tuple[_Edition, Placing]) -> tuple[int, int]:
            edition, placing = candidate
            return placing.unchanged, -len(edition.outline.steps)

        return max(found, key=agreement, default=None)

    def _personal(self, hand_in: HandIn) -> tuple[Item, ...]:
        """A step that goes on from a personal one has its points."""
        if not any(step.personal for each in self._editions for step in each.lesson.steps):
            return ()
        found = self._edition_of(hand_in)
        assert found
        edition, placing = found
        dealt: list[bool] = []
        for step in edition.lesson.steps:
            dealt.append(step.personal or bool(step.continues and dealt and dealt[-1]))
        return tuple(item for _, placed, item in edition.received(placing) if dealt[placed.index])

    def _grade_file(self, submission: Submission, fingerprinter: Fingerprinter) -> Graded:
        try:
            hand_in = submission.read()
            row = self.grade(hand_in, submission.file)
            return (
                replace(row, personal=self._personal(hand_in), fingerprints=fingerprinter.fingerprints(hand_in))
                if row.marks
                else row
            )
        except Cancelled:
            raise
        except Exception as error:  # whatever a file holds, it may cost only its own row
            return Graded(submission.file, problems=(cause_of(error),))


def _weighted(mark: Mark, asked: Question | Goal) -> Mark:
    """Part of the marks can be earned only where the author has said how many there are."""
    return replace(mark, worth=asked.worth, share=0.0 if asked.marks is None else mark.share)


def _steps(indices: set[int]) -> str:
    return f"{'step' if len(indices) == 1 else 'steps'} {', '.join(str(index + 1) for index in sorted(indices))}"


def _kinds(step: Step) -> list[ItemKind]:
    kinds: list[ItemKind] = ["question", "goal"]
    return [kind for kind in kinds if getattr(step, kind)]


def _same_person(name: str) -> str:
    """One name can be encoded in several ways, and can hold characters that do not show."""
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKD", name).casefold())
    return " ".join("".join(each for each in folded if unicodedata.category(each) != "Cf").replace("’", "'").split())
