"""Every slider that a scene has on offer, under one name each, for lessons to set and for Sweep to play."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np

from kernel_explorer.datasets.gallery import GALLERY, MIN_POINTS
from kernel_explorer.errors import InputError
from kernel_explorer.formatting import number
from kernel_explorer.parameters import LogRange, Parameter, Range
from kernel_explorer.scene.choices import regenerate
from kernel_explorer.scene.parameter_refs import parameter_refs
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.settings import Settings
from kernel_explorer.scene.view_edits import adjust
from kernel_explorer.views.registry import settings_by_key

_MOST_SWEPT = 2_000  # points


@dataclass(frozen=True)
class Dial:
    parameter: Parameter
    span: Range
    set: Callable[[Scene, Any], Scene]

    def values(self, start: float | None = None, end: float | None = None, count: int = 48) -> list[float]:
        """Evenly spaced along the slider, by default from end to end. Whole numbers are not repeated."""
        checked = self.parameter.checked
        span = type(self.span)(
            checked(self.span.low if start is None else start), checked(self.span.high if end is None else end)
        )
        if span.low == span.high or not np.isfinite([span.low, span.high]).all():
            raise InputError("A sweep runs between two different, finite values.")
        inner = [span.at(fraction) for fraction in np.linspace(0, 1, count).tolist()[1:-1]]
        values = [span.low, *(round(value) if self.parameter.whole else value for value in inner), span.high]
        return list(dict.fromkeys(values))

    def caption(self, value: float) -> str:
        return f"{self.parameter.symbol} = {number(value, 6 if self.parameter.whole else 3)}"


def dials(scene: Scene) -> dict[str, Dial]:
    """The parameters (C, gamma), the gallery's n and noise, and the sliders of the open views (curve.added)."""
    setters: dict[str, tuple[Parameter, Callable[[Scene, Any], Scene]]]
    setters = {name: (ref.parameter, ref.set) for name, ref in parameter_refs(scene).items()}
    if scene.source and scene.source.seed is not None:
        for name, parameter in recipe_parameters(scene.source.name, _MOST_SWEPT).items():
            setters[name] = parameter, partial(_regenerate, name)
    for key, cls in settings_by_key().items():
        if key in (scene.main_view, scene.view.side):
            setters |= {f"{key}.{each.name}": (each, partial(_adjust, cls, each.name)) for each in cls.parameters()}
    return {name: Dial(each, each.slider, setter) for name, (each, setter) in setters.items() if each.slider}


def find_dial(scene: Scene, name: str) -> Dial:
    offered = dials(scene)
    if name not in offered:
        raise InputError(f"This scene has no slider {name[:40]!r}. It has: {', '.join(offered) or 'none'}.")
    return offered[name]


@cache
def recipe_parameters(name: str, most: int) -> dict[str, Parameter]:
    """The n and noise of a gallery set. The slider for n ends at `most`."""
    recipe = GALLERY[name]
    sizes, noises = LogRange(10, min(recipe.max_n, most)), Range(0, recipe.max_noise)
    return {
        "n": Parameter("The number of points", 1, "How many points to make.", "n", sizes, MIN_POINTS, recipe.max_n, ""),
        "noise": Parameter("The noise", 0.0, "How far points stray.", "noise", noises, 0, recipe.noise_limit, ""),
    }


def _regenerate(name: str, scene: Scene, value: float) -> Scene:
    return regenerate(scene, **{name: value})


def _adjust(cls: type[Settings], name: str, scene: Scene, value: float) -> Scene:
    return adjust(scene, cls, **{name: value})
