"""Which scenes of a history are unsaved work: the present one, and each that gave way to other points."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from kernel_explorer.files.scene_file import SUFFIX, scene_bytes
from kernel_explorer.files.unsaved import Label
from kernel_explorer.formatting import counted
from kernel_explorer.scene.history import History
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.work import Work
from kernel_explorer.session.unsaved.keeper import Keeper

REPLACED = "The points that you had are kept in File ▸ History."


@dataclass(frozen=True)
class StepPlace:
    """The lesson step that a history belongs to."""

    key: str
    title: str
    start: Scene


class KeptHistory:
    """`source` is the piece that the history's first scene was read from. It goes once that scene changes."""

    def __init__(
        self, keeper: Keeper, history: History, step: StepPlace | None = None, source: Path | None = None
    ) -> None:
        self._keeper, self.history, self.step = keeper, history, step
        self._scene, self._work, self._saved = history.scene, history.work, history.work.saved.scene
        self.path = source  # of the piece that holds the present scene

    @property
    def unsaved(self) -> bool:
        """In a step the views count too, since a task may be to move the probe. Panning and zooming do not."""
        return self._unsaved(self.history.scene, self.history.work)

    def update(self) -> bool:
        """Call it after every change of the history. True if points of the user's own have just been replaced."""
        old, left, path = self._scene, self._work, self.path
        scene, work = self.history.scene, self.history.work
        if scene is old and work is left and work.saved.scene is self._saved:
            return False
        self._scene, self._work, self._saved = scene, work, work.saved.scene
        outlives = work is not left and self._unsaved(old, left) and left.outlives(old, work, scene)
        kept = self._keep(old, left, None) if outlives else None
        self.path = self._keep(scene, work, self.step) if self.unsaved else None
        if path and path not in (self.path, kept):
            self._keeper.drop(path)
        return outlives and left.has_own_points(old)

    def reset(self, undone: Callable[[], None] | None = None) -> None:
        """Put a lesson's step back as it began. The work stays the same one, so its changes are not listed."""
        assert self.step
        self.history.record(self.step.start, work=self.history.work, undone=undone)
        self.update()

    def bring_back(self, scene: Scene, undone: Callable[[], None]) -> None:
        """Return to the scene from before the reset with this `undone`. Anything made since is listed by itself."""
        assert self.step
        history = self.history
        if history.undone is undone:
            history.undo()
        elif history.scene.problem != scene.problem and self._unsaved(scene, history.work):
            history.record(scene, work=Work.opened(self.step.start))
        self.update()

    def _unsaved(self, scene: Scene, work: Work) -> bool:
        if self.step is None:
            return work.unsaved(scene)
        start = self.step.start
        view = replace(scene.view, limits=start.view.limits, aspect=start.view.aspect)
        return (scene.problem, scene.pinned, view) != (start.problem, start.pinned, start.view)

    def _keep(self, scene: Scene, work: Work, step: StepPlace | None) -> Path:
        return keep_scene(self._keeper, scene, work, self.step.title if self.step else "", step.key if step else "")


def keep_scene(keeper: Keeper, scene: Scene, work: Work, title: str = "", step: str = "") -> Path:
    file, path = work.saved.file, keeper.path(work.name, SUFFIX)
    title = title or (file.path.name if file else scene.data.name or "Untitled")
    label = Label(title, counted(len(scene.data), "point"), work.has_own_points(scene), step).with_file(file)
    keeper.keep(path, label, scene, scene_bytes, scene.data.items.nbytes)
    return path
