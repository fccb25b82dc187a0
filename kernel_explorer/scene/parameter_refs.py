"""The adjustable values of a scene, under one name each."""

import math
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Literal

import numpy as np

from kernel_explorer.datasets.gallery import GALLERY, MIN_POINTS
from kernel_explorer.errors import InputError
from kernel_explorer.formatting import number
from kernel_explorer.kernels import parts, replace_part
from kernel_explorer.parameters import LogRange, Parameter, Range
from kernel_explorer.scene.choices import regenerate, suited_gamma
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.settings import Settings
from kernel_explorer.scene.units import with_suited_slider
from kernel_explorer.scene.view_edits import adjust


@dataclass(frozen=True)
class ParameterRef:
    """One parameter and its place in a scene. `owner` is the scene's field that holds it, or a view's settings."""

    name: str
    parameter: Parameter
    owner: Literal["model", "kernel", "feature_map", "source"] | type[Settings]
    path: tuple[int, ...] = ()  # to the part of a combined kernel
    decade: float = 1.0  # the power of ten by which the size of the targets has scaled its slider

    def get(self, scene: Scene) -> Any:
        return getattr(self._holder(scene), self.name if self.owner == "source" else self.parameter.name)

    def set(self, scene: Scene, value: Any) -> Scene:
        if self.owner == "source":
            return regenerate(scene, **{self.name: value})
        if isinstance(self.owner, type):
            return adjust(scene, self.owner, **{self.parameter.name: value})
        new: Any = replace(self._holder(scene), **{self.parameter.name: value})
        if self.owner == "kernel":
            new = replace_part(scene.kernel, self.path, new)
        return replace(scene, **{self.owner: new})

    def sweep(self, start: float | None = None, end: float | None = None, count: int = 48) -> list[float]:
        """Values evenly spaced along the slider, by default from end to end. Whole numbers are not repeated."""
        slider, checked = self.parameter.slider, self.parameter.checked
        assert slider
        span = type(slider)(
            checked(slider.low if start is None else start), checked(slider.high if end is None else end)
        )
        if span.low == span.high or not np.isfinite([span.low, span.high]).all():
            raise InputError("A sweep runs between two different, finite values.")
        inner = [span.at(fraction) for fraction in np.linspace(0, 1, count).tolist()[1:-1]]
        values = [span.low, *(round(value) if self.parameter.whole else value for value in inner), span.high]
        return list(dict.fromkeys(values))

    def caption(self, value: float) -> str:
        return f"{self.parameter.symbol} = {number(value, 6 if self.parameter.whole else 3)}"

    def _holder(self, scene: Scene) -> Any:
        if isinstance(self.owner, type):
            return scene.view.get(self.owner)
        return dict(parts(scene.kernel))[self.path] if self.owner == "kernel" else getattr(scene, self.owner)


def parameter_refs(scene: Scene) -> dict[str, ParameterRef]:
    """Those of the model, kernel and feature map: C, gamma, gamma-2 where the name recurs, and map-degree."""
    found = [_model_ref(scene, p) for p in scene.model.parameters()]
    for path, part in parts(scene.kernel):
        for p in part.parameters():
            found.append(ParameterRef(p.name, p if scene.feature_map else with_suited_slider(scene, p), "kernel", path))
    for p in scene.feature_map.parameters() if scene.feature_map else ():
        found.append(ParameterRef(f"map-{p.name}", with_suited_slider(scene, p), "feature_map"))
    named: dict[str, ParameterRef] = {}
    for i, ref in enumerate(found):
        earlier = sum(other.name == ref.name for other in found[:i])
        name = f"{ref.name}-{earlier + 1}" if earlier else ref.name
        named[name] = replace(ref, name=name)
    return named


def _model_ref(scene: Scene, parameter: Parameter) -> ParameterRef:
    span, decade = parameter.slider, 1.0
    if span and parameter.name in scene.model.in_target_units:
        decade = 10.0 ** round(math.log10(scene.target_unit))
        parameter = replace(parameter, slider=replace(span, low=span.low * decade, high=span.high * decade))
    elif span and scene.model.bayesian and 0 < scene.target_variance < math.inf:  # it must reach the targets' variance
        size = 100.0 ** round(math.log(scene.target_variance, 100))
        parameter = replace(parameter, slider=replace(span, low=span.low * min(size, 1), high=span.high * max(size, 1)))
    return ParameterRef(parameter.key, parameter, "model", decade=decade)


@cache
def recipe_parameters(name: str, most: int) -> dict[str, Parameter]:
    """The n and noise of a gallery set. The slider for n ends at `most`."""
    recipe = GALLERY[name]
    sizes, noises = LogRange(10, min(recipe.max_n, most)), Range(0, recipe.max_noise)
    return {
        "n": Parameter(
            "The number of points",
            1,
            "How many points to make.",
            "n",
            sizes,
            MIN_POINTS,
            recipe.max_n,
            "",
            "number of points",
        ),
        "noise": Parameter("The noise", 0.0, "How far points stray.", "noise", noises, 0, recipe.noise_limit, ""),
    }


def gamma_for(scene: Scene, ref: ParameterRef) -> float:
    """γ = `spread` for the points that this parameter acts on. A feature map's own γ meets them before the map."""
    return suited_gamma(replace(scene, feature_map=None) if ref.owner == "feature_map" else scene)
