"""Parameters that are in the units of the features: γ, a period, and the centre of an added Gaussian."""

import math
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.errors import InputError
from kernel_explorer.kernels import AddGaussian, Approximation, Laplacian, parts, replace_part, spread_gamma
from kernel_explorer.parameters import LogRange, Parameter, Parameterised
from kernel_explorer.scene.scene import Scene

P = TypeVar("P", bound=Parameterised)

_MANY_POINTS = 200  # these can show a period that is a small part of their range


def in_units_of(old: Scene, new: Scene) -> Scene:
    """`new` is `old` with Standardise switched. Its parameters are converted, so that they mean what they did.

    That is exact where all the features have one spread. Elsewhere no γ gives the same fit, and a γ that suits the
    new units better than the old is left as it is.
    """
    if not (new.data.dimension and len(new.data.train)):
        return new
    exact = _has_one_spread(old, new)
    if feature_map := new.feature_map:
        feature_map = _converted(feature_map, _spread_gamma(old, mapped=False), _spread_gamma(new, mapped=False), exact)
        if isinstance(feature_map, AddGaussian):
            centre = np.resize([feature_map.x, feature_map.y], new.data.dimension)
            moved = [*new.scaler(old.scaler.inverse(centre)).tolist(), feature_map.y]
            with suppress(InputError):
                feature_map = replace(feature_map, x=moved[0], y=moved[1])
        new = replace(new, feature_map=feature_map)
    if isinstance(feature_map, Approximation):  # its features have no units
        return new
    before, after, kernel = _spread_gamma(old, mapped=True), _spread_gamma(new, mapped=True), new.kernel
    for path, _ in parts(new.kernel):
        part = dict(parts(kernel))[path]
        if part.values().keys() & {"gamma", "period"}:
            kernel = replace_part(kernel, path, _converted(part, before, after, exact and not feature_map))
    return replace(new, kernel=kernel)


def switch_note(old: Scene, new: Scene) -> str:
    """What to tell the user if only the unit changed, and yet no values of the parameters keep the kernel as it was."""
    if old.scaled == new.scaled or not (new.data.dimension and len(new.data.train) and _has_one_spread(old, new)):
        return ""
    rows = new.data.train[:: 1 + len(new.data.train) // 20]
    try:
        before, after = (_kernel_values(scene, rows) for scene in (old, new))
    except InputError:
        return ""
    if np.allclose(before, after, rtol=0.02, atol=0.02):
        return ""
    return "This kernel cannot be converted to the new units, so the fit has changed."


def _kernel_values(scene: Scene, rows: Array) -> Array:
    kernel = scene.full_kernel.adapted(scene.inputs[scene.data.train])
    return kernel(scene.inputs[rows], scene.inputs[rows])


def _has_one_spread(old: Scene, new: Scene) -> bool:
    spreads = (new if new.scaled else old).scaler.spread
    return spreads is not None and bool(np.allclose(spreads, spreads[0], rtol=0.01, atol=0))


def with_suited_slider(scene: Scene, parameter: Parameter) -> Parameter:
    """The sliders of γ and of a period move by whole decades, for data whose own scale they would miss."""
    span = parameter.slider
    if span is None or parameter.name not in ("gamma", "period") or not scene.data.dimension:
        return parameter
    if parameter.name == "period":
        unit, finest = length_unit(scene), 0.1 if len(scene.data) > _MANY_POINTS else 1.0
        return replace(parameter, slider=LogRange(span.low * unit * finest, span.high * unit))
    if 0.01 <= (gamma := 1 / _total_variance(scene)) <= 100:
        return parameter
    decade = 10.0 ** round(math.log10(gamma))
    return replace(parameter, slider=LogRange(1e-3 * decade, 1e4 * decade))


def length_unit(scene: Scene) -> float:
    """A power of ten near the spread of the points as the model sees them. It is 1 for a spread from 0.1 to 10."""
    spread = math.sqrt(_total_variance(scene)) if scene.data.dimension else 1.0
    return 1.0 if 0.1 <= spread <= 10 else 10.0 ** math.floor(math.log10(spread))


def _total_variance(scene: Scene) -> float:
    """It is asked for in every frame of a drag, so it must not go over the points."""
    variance = scene.data.dimension if scene.scaled else scene.data.total_variance
    return variance if 1e-150 < variance < 1e150 else 1.0


def _spread_gamma(scene: Scene, mapped: bool) -> float:
    """γ = `spread` for the training points, before or after the feature map."""
    points = scene.inputs[scene.data.train]
    if mapped and scene.feature_map:
        with suppress(InputError):
            points = scene.feature_map(points)
    return spread_gamma(points, scene.data.train_weights)


def _converted(holder: P, before: float, after: float, exact: bool) -> P:
    """`before` and `after` are the γ that suits the points in each unit, which is 1 / their variance."""
    values, changes = holder.values(), {}
    if "gamma" in values:
        power = 0.5 if isinstance(holder, Laplacian) else 1.0  # its γ multiplies a distance, and not a squared one
        old_misfit, new_misfit = (abs(math.log(values["gamma"]) - power * math.log(each)) for each in (before, after))
        if exact or old_misfit < new_misfit:
            changes["gamma"] = _rounded(values["gamma"] * (after / before) ** power)
    if "period" in values:
        changes["period"] = _rounded(values["period"] * (before / after) ** 0.5)
    try:
        return replace(holder, **changes)
    except InputError:  # past the parameter's limits
        return holder


def _rounded(value: float) -> float:
    """Without rounding error, so that switching there and back gives the value that was typed."""
    short = float(f"{value:.6g}")
    return short if math.isclose(short, value, rel_tol=1e-12) else value
