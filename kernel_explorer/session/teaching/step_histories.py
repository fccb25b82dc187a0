"""The student's changes to each step's scene, and carrying a scene over to the next step."""

from kernel_explorer.datasets.dataset import same_points
from kernel_explorer.errors import InputError
from kernel_explorer.files.scene_file import open_scene, scene_to_json
from kernel_explorer.files.unsaved import Piece
from kernel_explorer.lessons.allowed import may_start_from
from kernel_explorer.lessons.goals import without_uncounted_edits
from kernel_explorer.scene.history import History
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.work import Work
from kernel_explorer.session.host import Host
from kernel_explorer.session.teaching.progress import Progress
from kernel_explorer.session.unsaved.keeper import Keeper
from kernel_explorer.session.unsaved.scenes import KeptHistory, StepPlace, keep_scene


class StepHistories:
    """Each step's scene as the student left it and, while the window stays open, its undo history."""

    def __init__(self, host: Host, keeper: Keeper) -> None:
        self._host, self._keeper = host, keeper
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
        if not (index and progress.lesson.steps[index].continues) or index in self.changed(progress):
            return ""
        kept, before = self.of(progress, index - 1)[0], progress.work.of(index - 1)
        assert kept.step
        if work.answers:
            if _same_fit(kept.history.scene, work.start or kept.step.start):
                return ""
            return "You have answered here, so this step does not take your later changes to the step before."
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
        return "" if start is None else "This step starts from your scene of the step before."

    def _read(self, piece: Piece) -> Scene:
        return self._host.wait_for("Opening the step…", lambda: self._keeper.read(piece, open_scene))


def _same_fit(a: Scene, b: Scene) -> bool:
    """Also where one of them has been read from a file."""
    ours, theirs = ((each.full_kernel, each.model, each.scaled, each.class_weight, each.threshold) for each in (a, b))
    return ours == theirs and same_points(a.data, b.data)


def _still_valid(kept: KeptHistory, paths: list[object]) -> bool:
    """Not if its piece has been discarded, nor if it has nothing of its own and another window may have."""
    return kept.path in paths if kept.path else kept.history.can_undo or kept.history.can_redo
