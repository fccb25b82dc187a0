"""Undo and redo."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.work import Work

MAX_STEPS = 500
MAX_HELD_BYTES = 1_000_000_000


@dataclass(frozen=True)
class _Moment:
    scene: Scene
    work: Work


@dataclass(frozen=True)
class _Step:
    before: _Moment
    after: _Moment
    undone: Callable[[], None] | None = None


class History:
    """Steps with the same `merge` key in a row become one, until `end_undo_group`: that is how one drag is one step."""

    def __init__(self, scene: Scene, work: Work | None = None) -> None:
        self.scene, self.work = scene, work or Work.opened(scene)
        self._past: list[_Step] = []
        self._future: list[_Step] = []
        self._merge_key: object = None

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    @property
    def undone(self) -> Callable[[], None] | None:
        """The `undone` that was recorded with the step which Undo would take back."""
        return self._past[-1].undone if self._past else None

    def record(
        self, scene: Scene, merge: object = None, work: Work | None = None, undone: Callable[[], None] | None = None
    ) -> None:
        """`work` is for a scene that is not made from the present one. `undone` takes back what else the step did."""
        merging = merge is not None and merge == self._merge_key
        before = self._past.pop().before if merging else _Moment(self.scene, self.work)
        self.scene, self.work, self._merge_key = scene, work or self.work.after(self.scene, scene), merge
        self._past.append(_Step(before, _Moment(scene, self.work), undone))
        self._future.clear()
        affordable = MAX_HELD_BYTES // max(1, scene.data.items.nbytes)
        if len(self._past) > affordable:  # slider steps share their points, so count the copies
            copies = len({id(step.before.scene.data.items) for step in self._past})
            if copies > max(2, affordable):
                del self._past[0]
        del self._past[:-MAX_STEPS]

    def latest(self, wanted: Callable[[Scene], bool]) -> Scene | None:
        """The most recent earlier scene of this kind."""
        return next((step.before.scene for step in reversed(self._past) if wanted(step.before.scene)), None)

    def end_undo_group(self) -> None:
        self._merge_key = None

    def undo(self) -> None:
        """It is for the caller to run the step's `undone`, once it has shown the scene."""
        if self._past:
            step = self._past.pop()
            self._future.append(replace(step, undone=None))
            self._restore(step.after.scene, step.before)

    def redo(self) -> None:
        if self._future:
            self._past.append(step := self._future.pop())
            self._restore(step.before.scene, step.after)

    def _restore(self, origin: Scene, goal: _Moment) -> None:
        """Looking around is not a step, so only those parts of the view that the step changed go back."""
        changed = {name: value for name, value in vars(goal.scene.view).items() if value != getattr(origin.view, name)}
        self.scene = replace(goal.scene, view=replace(self.scene.view, **changed))
        self.work, self._merge_key = goal.work, None
