"""A student's progress through one lesson: the place, the answers, the goals met, and the changes to each step."""

from collections.abc import Iterable
from dataclasses import replace

from PySide6.QtWidgets import QWidget

from kernel_explorer.errors import InputError
from kernel_explorer.files.scene_file import open_scene, scene_to_json
from kernel_explorer.files.unsaved import Piece
from kernel_explorer.gui.controls.background import wait_for
from kernel_explorer.gui.files.unsaved.keeper import Keeper
from kernel_explorer.gui.files.unsaved.scenes import KeptHistory, StepPlace, keep_scene
from kernel_explorer.gui.preferences import preferences
from kernel_explorer.lessons.allowed import continued, may_start_from
from kernel_explorer.lessons.homework.hand_in import HandIn
from kernel_explorer.lessons.homework.saved_work import SavedWork
from kernel_explorer.lessons.lesson import Lesson, Step
from kernel_explorer.lessons.progress import digest, earlier_steps, goal_key, scene_key, step_keys
from kernel_explorer.scene.history import History
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.work import Work

_MOST_PLACES = 20  # one for each of the lessons that share a title


class Progress:
    """A rehearsal is a lecturer's trial of a lesson that is being written. Its answers are not stored."""

    def __init__(self, lesson: Lesson, rehearsal: bool = False) -> None:
        self.lesson, self.keys, self.work = lesson, step_keys(lesson), SavedWork(lesson, rehearsal)
        self.later_starts: dict[int, Scene | None] = {}  # of steps whose goal stays on record as it was first met
        self._restarts = f"restarts/{digest(lesson.title, rehearsal)}"
        self.scene_keys = [scene_key(key, step) for key, step in zip(self.keys, lesson.steps, strict=True)]
        self._ticks = [f"met/{goal_key(key, step)}" for key, step in zip(self.keys, lesson.steps, strict=True)]
        self._places = f"places/{digest(lesson.title)}"

    @property
    def place(self) -> int:
        return next((self.keys.index(key) for key in self._all_places() if key in self.keys), 0)

    @place.setter
    def place(self, index: int) -> None:
        others = [key for key in self._all_places() if key not in self.keys]
        preferences().setValue(self._places, " ".join([self.keys[index], *others][:_MOST_PLACES]))

    @property
    def reached(self) -> set[int]:
        """The steps whose goal has been met at some time."""
        stored = preferences()
        return {index for index, tick in enumerate(self._ticks) if stored.contains(tick)}

    @property
    def restarts(self) -> int:
        stored = str(preferences().value(self._restarts, 0))
        return int(stored) if stored.isdecimal() else 0

    @restarts.setter
    def restarts(self, count: int) -> None:
        preferences().setValue(self._restarts, count)

    def step(self, index: int) -> Step:
        """As this student meets it."""
        step = self.lesson.steps[index]
        start = self.later_starts.get(index, self.work.of(index).start) if step.continues else None
        return replace(step, scene=continued(step, start)) if start else step

    def hand_in(self, name: str) -> HandIn:
        works = tuple(work for work in self.work.all().values() if work.answers or work.scene)
        return HandIn(self.lesson.title, name, works, self.restarts)

    def tick(self, indices: Iterable[int]) -> None:
        stored = preferences()
        for index in indices:
            stored.setValue(self._ticks[index], True)

    def clear_ticks(self) -> None:
        stored = preferences()
        for tick in self._ticks:
            stored.remove(tick)

    def migrate(self, name: str) -> None:
        """Up to 1.1.0, the place and the ticks were kept by step number, under the lesson's name or path.

        Later they were kept by key. Either way, those of a course's earlier steps pass to the steps that replaced them.
        """
        stored, key, earlier = preferences(), f"lessons/{digest(name)}", earlier_steps(name, self.lesson)
        indices = [each.index for each in earlier] or list(range(len(self.keys)))
        if numbers := [int(word) for word in str(stored.value(key, "")).split() if word.isdecimal()]:
            self.place = indices[min(numbers[0], len(indices) - 1)]
            self.tick(indices[number] for number in numbers[1:] if number < len(indices))
            stored.remove(key)
        places = self._all_places()
        for each in earlier:
            if each.key in places and not set(places) & set(self.keys):
                self.place = each.index
            if stored.contains(tick := f"met/{each.goal_key}") and each.goal_key and tick != self._ticks[each.index]:
                self.tick([each.index])
                stored.remove(tick)

    def _all_places(self) -> list[str]:
        return str(preferences().value(self._places, "")).split()


class StepHistories:
    """Each step's scene as the student left it and, while the window stays open, its undo history."""

    def __init__(self, parent: QWidget, keeper: Keeper) -> None:
        self._parent, self._keeper = parent, keeper
        self._visited: dict[str, KeptHistory] = {}

    def changed(self, progress: Progress) -> list[int]:
        kept = {piece.label.step for piece in self._keeper.pieces()}
        return [index for index, key in enumerate(progress.scene_keys) if key in kept]

    def of(self, progress: Progress, index: int) -> tuple[KeptHistory, str]:
        """With a complaint, if the kept scene cannot be read. That file is then left as it is."""
        key, step, keeper = progress.scene_keys[index], progress.step(index), self._keeper
        pieces = [piece for piece in keeper.pieces() if piece.label.step == key]
        kept = self._visited.get(key)
        if kept and kept.step and _still_valid(kept, [piece.path for piece in pieces]):
            start = kept.step.start
            if start is step.scene or scene_to_json(start) == scene_to_json(step.scene):
                return kept, ""
        scene, source, complaint = step.scene, None, ""
        try:
            if pieces:
                scene = self._read(pieces[0])
                source = pieces[0].path if keeper.may_remove(pieces[0]) else None
            for older in filter(keeper.may_remove, pieces[1:]):  # from another window: it becomes a scene of its own
                keep_scene(keeper, self._read(older), Work(None), older.label.title)
                keeper.drop(older.path)
        except InputError as error:
            complaint = f"Your changes to this step cannot be read. {error}"
        place = StepPlace(key, f"{progress.lesson.title}, step {index + 1}", step.scene)
        kept = self._visited[key] = KeptHistory(keeper, History(scene, Work.opened(step.scene)), place, source)
        return kept, complaint

    def carry_over(self, progress: Progress, index: int) -> str:
        """Start a step from the scene of the step before, unless the student has begun it. Returns any news."""
        work = progress.work.of(index)
        if not (index and progress.lesson.steps[index].continues) or work.answers or index in self.changed(progress):
            return ""
        kept, before = self.of(progress, index - 1)[0], progress.work.of(index - 1)
        assert kept.step
        changed = before.start is not None or kept.history.scene.problem != kept.step.start.problem
        left = [scene for scene in (kept.history.scene if changed else None, before.scene) if scene]
        start = next((scene for scene in left if may_start_from(progress.lesson, index, scene)), None)
        progress.later_starts.pop(index, None)
        if work.scene:
            progress.later_starts[index] = start
        elif start is not work.start:
            progress.work.change(index, start=start)
        if changed and start is not left[0]:
            return (
                "Your scene of the step before has changes that the lesson does not allow, so it is not carried over."
            )
        return "This step starts from your scene of the step before." * (start is not None)

    def _read(self, piece: Piece) -> Scene:
        return wait_for(self._parent, "Opening the step…", lambda _: self._keeper.read(piece, open_scene))


def _still_valid(kept: KeptHistory, paths: list[object]) -> bool:
    """Not if its piece has been discarded, nor if it has nothing of its own and another window may have."""
    return kept.path in paths if kept.path else kept.history.can_undo or kept.history.can_redo
