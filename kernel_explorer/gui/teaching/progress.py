"""A student's progress through one lesson: the place, the answers, the goals met, and the changes to each step."""

from collections.abc import Iterable

from PySide6.QtWidgets import QWidget

from kernel_explorer.errors import InputError
from kernel_explorer.files.scene_file import open_scene, scene_to_json
from kernel_explorer.files.unsaved import Piece
from kernel_explorer.gui.controls.background import wait_for
from kernel_explorer.gui.files.unsaved.keeper import Keeper
from kernel_explorer.gui.files.unsaved.scenes import KeptHistory, StepPlace, keep_scene
from kernel_explorer.gui.preferences import preferences
from kernel_explorer.lessons.allowed import may_start_from
from kernel_explorer.lessons.goals import started_from, without_uncounted_edits
from kernel_explorer.lessons.homework.grading import Graded, items_of
from kernel_explorer.lessons.homework.hand_in import HandIn
from kernel_explorer.lessons.homework.marking import Mark, Marker
from kernel_explorer.lessons.homework.saved_work import SavedWork
from kernel_explorer.lessons.lesson import Lesson, Step
from kernel_explorer.lessons.progress import digest, earlier_steps, goal_key, scene_key, step_keys
from kernel_explorer.scene.history import History
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.work import Work

_MOST_PLACES = 20  # one for each of the lessons that share a title


class Progress:
    """A rehearsal, which has no keeper, is a lecturer's trial of a lesson. Its answers are not stored."""

    def __init__(self, lesson: Lesson, keeper: Keeper | None) -> None:
        self.lesson, self.work, self._marker = lesson, SavedWork(lesson, keeper), Marker(lesson)
        self.keys, self._rehearsal = [step.id for step in lesson.steps], keeper is None
        self.later_starts: dict[int, Scene | None] = {}  # of steps whose goal stays on record as it was first met
        self.scene_keys = [
            scene_key(digest(lesson.id, step.id, outline.scene.local_key), step)
            for step, outline in zip(lesson.steps, self.work.outline.steps, strict=True)
        ]
        self._places = f"places/{lesson.id}"
        earlier = list(zip(step_keys(lesson), lesson.steps, strict=True))  # as 1.6.0 named them
        self.earlier_scene_keys = [scene_key(key, step) for key, step in earlier]
        self._ticks = [f"met/{goal_key(key, step)}" for key, step in earlier]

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
        return {index for index, work in self.work.all().items() if work.scene} | self.ticked

    @property
    def ticked(self) -> set[int]:
        """The goals that were met in 1.3.0 or before, which kept no scene to prove it."""
        stored = preferences()
        ticks = (index for index, tick in enumerate(self._ticks) if stored.contains(tick))
        return {index for index in ticks if not (self._rehearsal or self.work.has_goal_scene(index))}

    @property
    def restarts(self) -> int:
        return self.work.restarts

    def step(self, index: int) -> Step:
        """As this student meets it."""
        step = self.lesson.steps[index]
        start = self.later_starts.get(index, self.work.of(index).start) if step.continues else None
        return started_from(step, start) if start else step

    def hand_in(self, name: str) -> HandIn:
        works = tuple(work for work in self.work.all().values() if work.begun)
        return HandIn(self.lesson.title, name, works, self.restarts, self.work.outline)

    def results(self) -> Graded:
        """As the grader will see them, so far as this copy of the lesson knows the answers. It may take some fits."""
        marks, ticked = {}, self.ticked
        for item in items_of(self.lesson):
            work = self.work.of(item.index)
            if item.kind == "question":
                marks[item] = self._marker.question(item.index, work)
            else:
                marks[item] = Mark(done=bool(work.scene), right=bool(work.scene) or item.index in ticked)
        return Graded("", marks=marks)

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
        restarts = str(stored.value(f"restarts/{digest(self.lesson.title, False)}", 0))  # up to 1.6.0
        if restarts.isdecimal() and int(restarts) > self.restarts:
            self.work.restarts = int(restarts)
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
        keys = zip(progress.scene_keys, progress.earlier_scene_keys, strict=True)
        return [index for index, both in enumerate(keys) if not kept.isdisjoint(both)]

    def of(self, progress: Progress, index: int) -> tuple[KeptHistory, str]:
        """With a complaint, if the kept scene cannot be read. That file is then left as it is."""
        key, step, keeper = progress.scene_keys[index], progress.step(index), self._keeper
        pieces = [piece for piece in keeper.pieces() if piece.label.step in (key, progress.earlier_scene_keys[index])]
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
        allowed = (scene for scene in left if may_start_from(progress.lesson, index, scene))
        earned = (scene for scene in allowed if without_uncounted_edits(progress.step(index - 1), scene) is scene)
        start = next(earned, None)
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
