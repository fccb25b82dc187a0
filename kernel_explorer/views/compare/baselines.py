"""Models that are not kernel machines, and are known only by their predictions."""

from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from kernel_explorer.analysis.box import Box
from kernel_explorer.analysis.neighbours import k_nearest, k_nearest_by_kernel, vote
from kernel_explorer.analysis.predicted_surface import predicted_heights, predicted_regions
from kernel_explorer.analysis.scaling import Scaler
from kernel_explorer.analysis.surface import Surface, value_span
from kernel_explorer.arrays import Array
from kernel_explorer.datasets.gaps import filled
from kernel_explorer.scene.scene import Scene
from kernel_explorer.views.common.thumbnail import curve_places

SLIDER_NEIGHBOURS = 50  # so many are kept for each point, so that a drag of k measures no distance twice
_QUICK_NODES, _FINE_NODES = 6_000, 120_000


class BaselineModel(Protocol):
    """Its predictions are like a scene's targets: indices of classes, or values."""

    @property
    def title(self) -> str: ...

    @property
    def drawable(self) -> bool:
        """Whether a place on the scene's canvas is something that it can be asked about."""

    def at_rows(self, scene: Scene, learned: Array, asked: Array) -> Array:
        """What it predicts for the rows `asked`, having learned from the rows `learned`."""

    def at_places(self, scene: Scene, places: Array) -> Array:
        """What it predicts for points in the user's units, having learned from the scene's counted rows."""


@dataclass(frozen=True)
class Guests:
    """What a program adds to a comparison. It goes in the request's memo, under `Guests.key`."""

    key = "guests"

    baselines: tuple[BaselineModel, ...] = ()
    with_neighbours: bool = True
    may_validate: bool = True  # false where the points were made by steps that have learned from all of them
    remark: str = ""


@dataclass(frozen=True, eq=False)
class NearestNeighbours:
    """Euclidean distance after any standardising or, for items without coordinates, the kernel's own distance."""

    k: int
    tables: dict[object, Array] = field(default_factory=dict)  # valid while `distances_of` the scene stays equal
    drawable = True

    @property
    def title(self) -> str:
        return "1 nearest neighbour" if self.k == 1 else f"{self.k:,} nearest neighbours"

    def at_rows(self, scene: Scene, learned: Array, asked: Array) -> Array:
        count = max(self.k, SLIDER_NEIGHBOURS)
        if (key := (count, learned.tobytes(), asked.tobytes())) not in self.tables:
            data = scene.data
            items = data.items if data.gaps is None else filled(data.items, data.gaps, learned)
            self.tables[key] = learned[
                _neighbours(scene, items[learned], data.all_weights[learned], items[asked], count)
            ]
        return _vote(scene, self.tables[key][:, : self.k])

    def at_places(self, scene: Scene, places: Array) -> Array:
        data, rows = scene.data, scene.counted_rows
        return _vote(scene, rows[_neighbours(scene, data.items[rows], data.all_weights[rows], places, self.k)])


def distances_of(scene: Scene) -> object:
    """All that the distances between a scene's points depend on."""
    return scene.data, scene.scaled, None if scene.data.dimension else scene.kernel


def _neighbours(scene: Scene, known: Array, weights: Array, items: Array, count: int) -> Array:
    """For each item, its nearest among the known. As in a fit, only those are learned from."""
    data, count = scene.data, min(count, len(known))
    if not data.dimension:
        return k_nearest_by_kernel(scene.kernel.adapted(known), items, known, count)
    scaler = Scaler.learned(known, weights, together=data.pixel_shape is not None) if scene.scaled else Scaler()
    return k_nearest(scaler(items), scaler(known), count)


def _vote(scene: Scene, neighbours: Array) -> Array:
    weights = None
    if (counted := scene.loss_weights) is not None:
        weights = np.zeros(len(scene.data))
        weights[scene.data.train] = counted
    return vote(neighbours, scene.targets, weights, scene.classes)


@dataclass(frozen=True, eq=False)
class BaselineAnswers:
    """What a baseline predicts for each of a scene's points and, where it is pictured, over the canvas."""

    scene: Scene
    predicted: Array
    surface: Surface | None = None
    curve: Array | None = None

    @property
    def wrong(self) -> Array:
        return (self.predicted != self.scene.targets) & (self.scene.classes is not None)


def pictured(
    baseline: BaselineModel, answers: BaselineAnswers, box: Box, width: float, height: float, fine: bool
) -> BaselineAnswers:
    scene = answers.scene

    def predict(places: Array) -> Array:
        return baseline.at_places(scene, places)

    if scene.data.dimension == 1:
        xs = curve_places(scene, box, 2 * width)
        found = predict(xs[:, None])
        heights = found if scene.classes is None else scene.class_heights[found]
        return BaselineAnswers(scene, answers.predicted, curve=np.column_stack([xs, heights]))
    cell = max(1.0, (width * height / (_FINE_NODES if fine else _QUICK_NODES)) ** 0.5)
    size = round(width / cell), round(height / cell)
    if scene.classes is None:
        span = value_span(scene.targets[scene.data.train])
        return BaselineAnswers(scene, answers.predicted, predicted_heights(predict, span, box, *size))
    return BaselineAnswers(scene, answers.predicted, predicted_regions(predict, scene.classes, box, *size))
