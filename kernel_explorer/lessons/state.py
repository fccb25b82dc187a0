"""What a measure looks at."""

from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from kernel_explorer.engine.frame import Unavailable
from kernel_explorer.engine.scene_fit import SceneFit
from kernel_explorer.models import Fit
from kernel_explorer.scene.scene import Scene

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class State:
    """Each property raises Unavailable where the scene has no such thing."""

    fitted: SceneFit  # of the present scene, with its present view
    start: Scene  # the step as it opened

    @cached_property
    def measured(self) -> dict[str, float]:
        """The measures that have been taken of it, by name."""
        return {}

    @property
    def scene(self) -> Scene:
        return self.fitted.scene

    @property
    def fit(self) -> Fit:
        return self.fitted.fit

    @property
    def model(self) -> Fit:
        """A fit that has a model."""
        need(self.fit.has_model)
        return self.fit

    @property
    def single(self) -> Fit:
        """A model with one function f."""
        need(self.model.coef.shape[1] == 1)
        return self.fit

    def row(self, point: float) -> int:
        rows = self.scene.rows((int(point),))
        need(len(rows) == 1)
        return int(rows[0])


def need(condition: bool) -> None:
    if not condition:
        raise Unavailable


def present(value: T | None) -> T:
    if value is None:
        raise Unavailable
    return value
