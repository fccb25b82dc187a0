"""Every adjustable value of a scene's model, kernel and feature map, under one name each."""

import math
from dataclasses import dataclass, replace
from typing import Any, Literal

from kernel_explorer.kernels import parts, replace_part
from kernel_explorer.parameters import Parameter, Parameterised
from kernel_explorer.scene.scene import Scene


@dataclass(frozen=True)
class ParameterRef:
    """`name` is the parameter's (C, gamma, lambda), with -2, -3… where it recurs, and map- for the feature map."""

    name: str
    parameter: Parameter
    owner: Literal["model", "kernel", "feature_map"]
    path: tuple[int, ...] = ()
    decade: float = 1.0  # the power of ten by which its usual values follow the target; its slider has done so

    def holder(self, scene: Scene) -> Parameterised:
        return dict(parts(scene.kernel))[self.path] if self.owner == "kernel" else getattr(scene, self.owner)

    def get(self, scene: Scene) -> Any:
        return getattr(self.holder(scene), self.parameter.name)

    def set(self, scene: Scene, value: Any) -> Scene:
        new: Any = replace(self.holder(scene), **{self.parameter.name: value})
        if self.owner == "kernel":
            new = replace_part(scene.kernel, self.path, new)
        return replace(scene, **{self.owner: new})


def parameter_refs(scene: Scene) -> dict[str, ParameterRef]:
    found = [_model_ref(scene, p) for p in scene.model.parameters()]
    found += [ParameterRef(p.name, p, "kernel", path) for path, part in parts(scene.kernel) for p in part.parameters()]
    if scene.feature_map:
        found += [ParameterRef(f"map-{p.name}", p, "feature_map") for p in scene.feature_map.parameters()]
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
    return ParameterRef(parameter.key, parameter, "model", decade=decade)
