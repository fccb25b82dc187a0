"""A student's answer on the canvas: points picked, or a line sketched."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from kernel_explorer.analysis.sketches import SketchMatch
from kernel_explorer.scene.scene import Scene

Stroke = tuple[tuple[float, float], ...]  # in the data's units

MAX_VERTICES = 5_000  # of a whole sketch


@dataclass(frozen=True, eq=False)
class Outcome:
    """How a guess compares with the fit of this scene. It is drawn only while the canvas shows that fit."""

    scene: Scene
    support: frozenset[int] = frozenset()
    sketch: SketchMatch | None = None


@dataclass(frozen=True, eq=False)
class Guess:
    kind: Literal["support", "sketch"]
    picks: frozenset[int] = frozenset()
    strokes: tuple[Stroke, ...] = ()
    outcome: Outcome | None = None  # None until the student commits

    @property
    def answer(self) -> tuple[object, ...]:
        """Empty while there is nothing to commit."""
        return tuple(sorted(self.picks) if self.kind == "support" else (each for each in self.strokes if each[1:]))


def together(scene: Scene, ids: frozenset[int]) -> frozenset[int]:
    """The training points that lie where any of these does."""
    places, rows = scene.positions @ np.array([1, 1j]), scene.rows(ids)
    return frozenset(scene.data.ids[np.isin(places, places[rows]) & ~scene.data.test].tolist())
