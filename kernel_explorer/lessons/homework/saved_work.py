"""A student's answers and goal scenes on disk.

Each step has a file for each scene that it has had. That holds an answer for each question that was asked there, so
neither a corrected lesson nor another edition of it can make an answer disappear, or pass it to another question.
"""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from kernel_explorer.errors import InputError
from kernel_explorer.files.typed_json import checked_keys, encoded, parse_document, typed
from kernel_explorer.lessons import HAND_IN_SUFFIX
from kernel_explorer.lessons.allowed import may_start_from
from kernel_explorer.lessons.homework.hand_in import StepWork, read_hand_in, work_from_json, work_to_json
from kernel_explorer.lessons.homework.marking import Marker
from kernel_explorer.lessons.homework.outline import outline_of
from kernel_explorer.lessons.homework.placing import in_words_of, still_asks
from kernel_explorer.lessons.lesson import Lesson, Question
from kernel_explorer.lessons.progress import digest, had_key, scene_key, step_keys
from kernel_explorer.lessons.question_json import question_from_json, question_to_json
from kernel_explorer.locations import state_folder

_VERSION = 1


class AnswerFiles(Protocol):
    """Where the work goes. What the disk refuses must be held, and tried again."""

    def keep_file(self, path: Path, content: bytes) -> None: ...

    def unwritten(self, path: Path) -> bytes | None: ...


class _Rehearsal:
    def __init__(self) -> None:
        self._held: dict[Path, bytes] = {}

    def keep_file(self, path: Path, content: bytes) -> None:
        self._held[path] = content

    def unwritten(self, path: Path) -> bytes | None:
        return self._held.get(path, b"")


@dataclass(frozen=True, eq=False)
class _Entry:
    """Work, with the question or the goal that it was for."""

    work: StepWork
    asked: Question | None = None
    goal: str = ""


class _StepFile(NamedTuple):
    """What a step's file held when it was last read or written."""

    stamp: object  # it changes when the file does
    work: StepWork  # for the step as it now stands
    others: list[_Entry]  # for its other editions


class SavedWork:
    """A file is read again whenever it has changed, so two windows share one record. A rehearsal has no `files`."""

    def __init__(self, lesson: Lesson, files: AnswerFiles | None = None) -> None:
        self._lesson, self.outline, self._marker = lesson, outline_of(lesson), Marker(lesson)
        self._files, self._rehearsal = files or _Rehearsal(), files is None
        self._folder = state_folder() / "answers"
        self._earlier_keys = step_keys(lesson)
        self._known: dict[int, _StepFile] = {}  # by the step's index

    @property
    def restarts(self) -> int:
        with suppress(InputError):
            count: int = typed(self._read(self._path("restarts")).get("restarts", 0), int, "restarts")
            return count
        return 0

    @restarts.setter
    def restarts(self, count: int) -> None:
        self._write(self._path("restarts"), restarts=count)

    def of(self, index: int) -> StepWork:
        """A step's work. Any scene in it meets the goal as that now stands, which takes a fit if the goal changed."""
        stamp = self._stamp(self._step_path(index))
        if index not in self._known or self._known[index].stamp != stamp:
            entries = self._entries(index) if stamp else self._entries_of_1_6(index)
            work, others = self._present_work(index, entries)
            self._known[index] = _StepFile(stamp, work, others)
            if entries and not stamp:  # so that 1.6.0's work passes to one question only
                self.change(index)
        return self._known[index].work

    def change(self, index: int, **changes: Any) -> None:
        self.put(index, replace(self.of(index), **changes))

    def put(self, index: int, work: StepWork) -> None:
        self.of(index)
        others = self._known[index].others
        step, path = self.outline.steps[index], self._step_path(index)
        entries = [_Entry(work, step.question, self._goal(index)), *others]
        self._write(path, title=step.title, entries=list(map(_entry_to_json, entries)))
        self._known[index] = _StepFile(self._stamp(path), work, others)

    def clear(self, index: int) -> None:
        """Remove a step's work, and any work for other editions that would take its place."""
        self.of(index)
        stamp, _, others = self._known[index]
        others = [each for each in others if not self.usable(index, each.work, each.asked, each.goal).begun]
        self._known[index] = _StepFile(stamp, self._no_work(index), others)
        self.change(index)

    def has_goal_scene(self, index: int) -> bool:
        """Whether a scene is saved for the step's goal, in this edition or another."""
        return bool(self.of(index).scene) or any(each.work.scene for each in self._known[index].others)

    def all(self) -> dict[int, StepWork]:
        found = {index: self.of(index) for index in range(len(self._lesson.steps))}
        return {i: work for i, work in found.items() if work.begun or work.start}

    def of_any_edition(self) -> list[StepWork]:
        """All that is on disk for the lesson, whatever scenes and questions its steps had then."""
        works = []
        for path in self._folder.glob(f"{digest(self._lesson.id)}-*.json"):
            with suppress(InputError):
                works += [
                    _entry_from_json(each).work for each in typed(self._read(path).get("entries"), list, "entries")
                ]
        for path in self._folder.glob(f"*{HAND_IN_SUFFIX}"):  # as up to 1.6.0
            with suppress(InputError):
                old = read_hand_in(path)
                works += old.steps if digest(old.lesson) == self._lesson.id else ()
        return works

    def usable(self, index: int, work: StepWork, asked: Question | None, goal: str = "") -> StepWork:
        """What stands for this step of work on the same scene, done for that question and that goal."""
        step, usable = self.outline.steps[index], self._no_work(index)
        if work.start and not may_start_from(self._lesson, index, work.start):
            return usable
        usable = replace(usable, start=work.start)
        if step.question and asked and still_asks(step.question, asked):
            answers = in_words_of(step.question, work, asked).answers
            options = [each.text for each in step.question.options]
            if answers is None or (answers.kind == step.question.kind and (not options or answers.first in options)):
                if answers and options and answers.final not in options:
                    answers = replace(answers, final=answers.first)
                usable = replace(usable, answers=answers, revealed=work.revealed)
        if step.goal and work.scene and (goal == self._goal(index) or self._marker.goal(index, work).right):
            usable = replace(usable, scene=work.scene)
        return usable

    def _present_work(self, index: int, entries: list[_Entry]) -> tuple[StepWork, list[_Entry]]:
        """The work that stands for this step, and what is left for other editions. The latest entry comes first."""
        work, others = self._no_work(index), []
        for entry in entries:
            usable, left = self.usable(index, entry.work, entry.asked, entry.goal), entry.work
            if not (work.begun and (usable.start or work.start)):  # an answer and a scene must have had one start
                if (usable.answers or usable.revealed) and not (work.answers or work.revealed):
                    work = replace(work, answers=usable.answers, revealed=usable.revealed, start=usable.start)
                    left = replace(left, answers=None, revealed=False)
                if usable.scene and not work.scene:
                    work, left = replace(work, scene=usable.scene, start=usable.start), replace(left, scene=None)
                if entry is entries[0]:
                    work = replace(work, start=usable.start)
            if left.begun:
                others.append(replace(entry, work=left))
        return work, others

    def _goal(self, index: int) -> str:
        """A digest of everything that could change whether a scene meets the step's goal."""
        return digest(self.outline.steps[index].goal, self.outline.steps[index].details)

    def _no_work(self, index: int) -> StepWork:
        return StepWork(self._lesson.steps[index].id, self._lesson.steps[index].title)

    def _entries(self, index: int) -> list[_Entry]:
        with suppress(InputError):  # a damaged file counts as no work
            return list(
                map(_entry_from_json, typed(self._read(self._step_path(index)).get("entries"), list, "entries"))
            )
        return []

    def _entries_of_1_6(self, index: int) -> list[_Entry]:
        """Up to 1.6.0, each step's file was a hand-in of that one step, which did not say what had been asked."""
        step = self._lesson.steps[index]
        for key in () if self._rehearsal else dict.fromkeys((step.id, self._earlier_keys[index])):
            with suppress(InputError):
                old = read_hand_in(self._folder / (scene_key(key, step) + HAND_IN_SUFFIX))
                if digest(old.lesson) != self._lesson.id and old.lesson != self._lesson.title:
                    continue  # a copy of a lesson has the same ids for its steps
                works = [work for work in old.steps if had_key(step, work.key, old.lesson, work.title)]
                return [_Entry(work, self.outline.steps[index].question) for work in works]
        return []

    def _step_path(self, index: int) -> Path:
        step = self.outline.steps[index]
        return self._path(digest(step.id, step.scene.local_key))

    def _path(self, name: str) -> Path:
        return self._folder / f"{digest(self._lesson.id)}-{name}.json"

    def _stamp(self, path: Path) -> object:
        """A value that changes when the file does, and is empty if there is no file."""
        if (held := self._files.unwritten(path)) is not None:
            return held
        with suppress(OSError):
            found = path.stat()
            return found.st_ino, found.st_mtime_ns, found.st_size
        return b""

    def _read(self, path: Path) -> dict[str, Any]:
        try:
            content = path.read_bytes() if (held := self._files.unwritten(path)) is None else held
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error
        document, _ = parse_document(content, path.name, "progress", _VERSION)
        return document

    def _write(self, path: Path, **entries: Any) -> None:
        header = {"format": "kernel-explorer progress", "version": _VERSION, "lesson": self._lesson.title}
        self._files.keep_file(path, encoded(header | entries))


def _entry_to_json(entry: _Entry) -> dict[str, Any]:
    asked = {"asked": question_to_json(entry.asked)} if entry.asked else {}
    return {**asked, "goal": entry.goal, "work": work_to_json(entry.work)}


def _entry_from_json(value: Any) -> _Entry:
    entries = checked_keys(value, "an entry", {"asked", "goal", "work"})
    asked = question_from_json(entries["asked"]) if "asked" in entries else None
    return _Entry(work_from_json(entries.get("work")), asked, typed(entries.get("goal"), str, "goal"))
