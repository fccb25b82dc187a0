"""Undo and redo."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from kernel_explorer.scene.scene import Scene

MAX_STEPS = 500
MAX_HELD_BYTES = 1_000_000_000


@dataclass(frozen=True)
class _Step:
    before: Scene
    after: Scene


class History:
    """Steps with the same `merge` key in a row become one, until `seal`: that is how one drag is one step."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self._past: list[_Step] = []
        self._future: list[_Step] = []
        self._open: object = None

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def record(self, scene: Scene, merge: object = None) -> None:
        before = self._past.pop().before if merge is not None and merge == self._open else self.scene
        self._past.append(_Step(before, scene))
        self._future.clear()
        self.scene, self._open = scene, merge
        affordable = MAX_HELD_BYTES // max(1, scene.data.items.nbytes)
        if len(self._past) > affordable:  # slider steps share their points, so count the copies
            copies = len({id(step.before.data.items) for step in self._past})
            del self._past[: int(copies > max(2, affordable))]
        del self._past[:-MAX_STEPS]

    def latest(self, wanted: Callable[[Scene], bool]) -> Scene | None:
        """The most recent earlier scene of this kind."""
        return next((step.before for step in reversed(self._past) if wanted(step.before)), None)

    def seal(self) -> None:
        self._open = None

    def undo(self) -> None:
        if self._past:
            self._future.append(step := self._past.pop())
            self._travel(step.after, step.before)

    def redo(self) -> None:
        if self._future:
            self._past.append(step := self._future.pop())
            self._travel(step.before, step.after)

    def _travel(self, origin: Scene, goal: Scene) -> None:
        """Looking around is not a step, so only those parts of the view that the step changed go back."""
        changed = {name: value for name, value in vars(goal.view).items() if value != getattr(origin.view, name)}
        self.scene, self._open = replace(goal, view=replace(self.scene.view, **changed)), None
