"""The one immutable document. Clicks, sliders, undo, files and lessons all make a new Scene."""

from dataclasses import dataclass, field
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from kernel_explorer.analysis.scaling import Scaler
from kernel_explorer.arrays import Array, frozen, variances
from kernel_explorer.datasets.dataset import Dataset
from kernel_explorer.errors import InputError
from kernel_explorer.kernels import RBF, FeatureMap, Kernel, Mapped
from kernel_explorer.models import SVC, Model
from kernel_explorer.models.fitting.weights import ClassWeight, loss_weights
from kernel_explorer.scene.view_state import ViewState


@dataclass(frozen=True)
class Source:
    """The gallery entry that the points came from."""

    name: str
    n: int | None = None
    noise: float | None = None
    seed: int | None = None


@dataclass(frozen=True)
class Split:
    """How the test points were drawn. The points themselves say which they are."""

    fraction: float = 0.0
    seed: int = 0
    last: bool = False  # the latest points, by date or else by row, and not a random draw


@dataclass(frozen=True, eq=False)
class Scene:
    data: Dataset
    kernel: Kernel = field(default_factory=RBF)
    model: Model = field(default_factory=SVC)
    feature_map: FeatureMap | None = None
    scaled: bool = False
    source: Source | None = None
    split: Split = field(default_factory=Split)
    view: ViewState = field(default_factory=ViewState)
    pinned: "Scene | None" = None  # an earlier scene whose boundary stays on as a ghost
    class_weight: ClassWeight = ()  # by class index
    threshold: float = 0.0  # of two classes, the second is predicted where f is above this
    origin: object = field(default_factory=object, repr=False)  # new for each scene that is loaded; edits keep it

    @property
    def problem(self) -> tuple[object, ...]:
        """Equal for two scenes when they differ only in how they are looked at, so that one fit serves both."""
        return self.data, self.kernel, self.model, self.feature_map, self.scaled, self.class_weight, self.threshold

    @cached_property
    def full_kernel(self) -> Kernel:
        """The kernel with the feature map inside it, which has met the training points if it can."""
        if self.feature_map is None:
            return self.kernel
        try:
            return Mapped(self.feature_map.adapted(self.inputs[self.counted_rows]), self.kernel)
        except InputError:  # the fit will say why
            return Mapped(self.feature_map, self.kernel)

    @property
    def task(self) -> str:
        """Where this is not one of the model's tasks, there is no fit."""
        data, tasks = self.data, self.model.tasks
        if data.task in tasks:
            return data.task
        # Classes can be regressed on if they are numbers. The order of names means nothing, outside the gallery.
        amounts = data.labelled and (self.source is not None or data.class_values is not None)
        return tasks[0] if amounts or tasks != ("regression",) else data.task

    @property
    def may_be_in_time_order(self) -> bool:
        """Whether the last points can mean the latest: they have dates, or they are the user's own."""
        return self.source is None or self.data.chronology is not None

    @property
    def natural_view(self) -> str:
        return {1: "curve", 2: "plane"}.get(self.data.dimension, "feature-space")

    @property
    def main_view(self) -> str:
        return self.view.main or self.natural_view

    @cached_property
    def scaler(self) -> Scaler:
        """Learned on the training points only."""
        return _standardised(self.data)[0] if self.scaled and self.data.dimension else Scaler()

    @cached_property
    def inputs(self) -> Array:
        """Every item as the model sees it."""
        return _standardised(self.data)[1] if self.scaled and self.data.dimension else self.data.items

    @cached_property
    def classes(self) -> Array | None:
        """The classes that have training points of any weight, in label order. None unless the model classifies."""
        data = self.data
        if not data.classes or self.task != "classification":
            return None
        present = np.bincount(data.targets[data.train], data.train_weights, len(data.classes))
        if self.class_weight != "balanced":
            present[[index for index, weight in self.class_weight if not weight]] = 0
        return np.array([i for i in data.class_order if present[i]], dtype=np.intp)

    @property
    def loss_weights(self) -> Array | None:
        """Each training point's weight times its class's. None where they are all 1."""
        data = self.data
        return loss_weights(self.targets[data.train], self.classes, data.train_weights, self.class_weight)

    @property
    def counted_rows(self) -> Array:
        """The training points that have any weight. A fit learns from these alone."""
        weights = self.loss_weights
        return self.data.train if weights is None else self.data.train[weights > 0]

    @property
    def class_names(self) -> list[str]:
        """The label of each of `classes`."""
        return [] if self.classes is None else [self.data.classes[i] for i in self.classes]

    @cached_property
    def targets(self) -> Array:
        """What the model is asked to predict. Regression on classes takes their labels, or gallery ranks."""
        data = self.data
        if not data.classes or self.task != "regression":
            return data.targets
        return self.class_targets[data.targets]

    @property
    def class_targets(self) -> Array:
        """By class index: the number that a regression is asked to predict."""
        return np.array(self.data.class_values or np.argsort(self.data.class_order), float)

    @cached_property
    def target_unit(self) -> float:
        """The size of the training targets, for the parameters that are in their units; 1 if the model has none."""
        data = self.data
        return self.model.unit(self.targets[data.train], data.train_weights) if self.task == "regression" else 1.0

    @cached_property
    def target_variance(self) -> float:
        data = self.data
        return float(variances(self.targets[data.train], data.train_weights)) if len(data.train) else 0.0

    @cached_property
    def positions(self) -> Array:
        """Where the canvas shows each point. With one feature the height is the target, or the class's rank."""
        data = self.data
        if data.dimension != 1:
            return data.items if data.dimension == 2 else np.zeros((0, 2))
        heights = self.targets if self.task == "regression" or not data.classes else self.class_heights[data.targets]
        return np.column_stack([data.items, heights])

    @property
    def class_heights(self) -> Array:
        """By class index: −1 and 1 for two classes, else 0, 1, 2…"""
        present = np.zeros(0, int) if self.classes is None else self.classes
        heights = np.zeros(len(self.data.classes))
        heights[present] = (-1, 1) if len(present) == 2 else np.arange(len(present))
        return heights

    @property
    def axis_titles(self) -> tuple[str, str]:
        data = self.data
        return data.features[0], data.features[1] if data.dimension > 1 else data.target

    @property
    def dated_axes(self) -> tuple[bool, bool]:
        """Whether each of the canvas's axes is a time axis."""
        data = self.data
        across, up = (i < data.dimension and data.features[i] in data.dates for i in (0, 1))
        return across, up

    def rows(self, ids: Array | frozenset[int] | tuple[int, ...]) -> Array:
        """The rows of those of these points that still exist, ascending."""
        known, wanted = self.data.ids, np.unique(ids if isinstance(ids, np.ndarray) else list(ids))
        rows = np.searchsorted(known, wanted)
        rows = rows[rows < len(known)]
        return rows[known[rows] == wanted[: len(rows)]]


_STANDARDISED: WeakKeyDictionary[Dataset, tuple[Scaler, Array]] = WeakKeyDictionary()


def _standardised(data: Dataset) -> tuple[Scaler, Array]:
    """All the scenes of one data set share it, so that a drag copies no points, and nor do Undo's steps."""
    if data not in _STANDARDISED:
        scaler = Scaler.learned(data.items[data.train], data.train_weights, together=data.pixel_shape is not None)
        _STANDARDISED.setdefault(data, (scaler, frozen(scaler(data.items))))
    return _STANDARDISED[data]
