"""A student's answers and goal scenes on disk. Each step has a file, which is a hand-in of that one step."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from kernel_explorer.errors import InputError
from kernel_explorer.files.atomic import write_atomically
from kernel_explorer.lessons import HAND_IN_SUFFIX
from kernel_explorer.lessons.homework.hand_in import HandIn, StepWork, hand_in_bytes, read_hand_in
from kernel_explorer.lessons.lesson import Lesson
from kernel_explorer.lessons.progress import scene_key, step_keys
from kernel_explorer.locations import state_folder


class SavedWork:
    """A file is read again whenever it has changed, so two windows share one record. A rehearsal has no files."""

    def __init__(self, lesson: Lesson, rehearsal: bool = False) -> None:
        self._lesson, self._keys, self._rehearsal = lesson, step_keys(lesson), rehearsal
        self._known: dict[int, tuple[object, StepWork]] = {}  # with the stamp that its file had
        self._unwritten: set[int] = set()

    def of(self, index: int) -> StepWork:
        step, stamp = self._lesson.steps[index], self._stamp(index)
        if index not in self._known or self._known[index][0] != stamp:
            work = StepWork(self._keys[index], step.title)
            with suppress(InputError, ValueError):  # a damaged file counts as no work
                (work,) = read_hand_in(self._path(index)).steps if stamp else [work]
            asked = work.answers and step.question and work.answers.kind == step.question.kind
            self._known[index] = stamp, work if asked else replace(work, answers=None)
        return self._known[index][1]

    def change(self, index: int, **changes: Any) -> None:
        """Raises InputError if the disk refuses. The work is then still in memory, and the next change tries again."""
        self._known[index] = self._stamp(index), replace(self.of(index), **changes)
        self._unwritten.update([] if self._rehearsal else [index])
        for each in sorted(self._unwritten):
            work, path = self._known[each][1], self._path(each)
            with suppress(OSError):
                path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, hand_in_bytes(HandIn(self._lesson.title, "", (work,))))
            self._known[each] = self._stamp(each), work
            self._unwritten.remove(each)

    def all(self) -> dict[int, StepWork]:
        found = {index: self.of(index) for index in range(len(self._keys))}
        return {index: work for index, work in found.items() if work.answers or work.scene or work.start}

    def _path(self, index: int) -> Path:
        return state_folder() / "answers" / (scene_key(self._keys[index], self._lesson.steps[index]) + HAND_IN_SUFFIX)

    def _stamp(self, index: int) -> object:
        with suppress(OSError):
            found = self._path(index).stat()
            return None if self._rehearsal else (found.st_ino, found.st_mtime_ns, found.st_size)
        return None
