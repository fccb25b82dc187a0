"""Choosing the data, kernel, feature map and model, so that each choice leaves a scene that makes sense."""

import math
from dataclasses import replace
from typing import Any, TypeVar

from kernel_explorer.analysis.scaling import needs_scaling
from kernel_explorer.datasets.dataset import Dataset
from kernel_explorer.datasets.gallery import GALLERY
from kernel_explorer.errors import MAX_MAGNITUDE, InputError
from kernel_explorer.kernels import (
    RBF,
    Approximation,
    FeatureMap,
    FormulaMap,
    Kernel,
    Linear,
    Scaled,
    default_kernel_name,
    parse_kernel,
    parts,
    replace_part,
    scale_gamma,
    spread_gamma,
)
from kernel_explorer.kernels.base import KINDS
from kernel_explorer.models import DEFAULT_MODELS, SVC, Model
from kernel_explorer.models.fitting.model import NEAR
from kernel_explorer.models.fitting.weights import class_totals
from kernel_explorer.parameters import Parameterised
from kernel_explorer.scene.edits import hold_out
from kernel_explorer.scene.scene import Scene, Source, Split
from kernel_explorer.scene.units import in_units_of, length_unit
from kernel_explorer.scene.view_edits import fit_view, show_every_class
from kernel_explorer.scene.view_state import ViewState

P = TypeVar("P", bound=Parameterised)


def opening_scene() -> Scene:
    source = gallery_source("moons")
    return fit_view(Scene(generate(source), RBF(gamma=1.0), SVC(C=10.0), source=source))


def gallery_source(name: str, n: int | None = None, noise: float | None = None, seed: int | None = None) -> Source:
    recipe = GALLERY[name]
    return Source(
        name,
        recipe.n if n is None else n,
        recipe.noise if noise is None else noise,
        recipe.seed if seed is None else seed,
    )


def generate(source: Source) -> Dataset:
    return GALLERY[source.name].make(source.n, source.noise, source.seed)


def keep_features(data: Dataset, wanted: list[str]) -> Dataset:
    """Only these columns, each given by its name, the start of its name, or its number from 1."""
    columns = []
    for name in (name.strip().casefold() for name in wanted):
        matches = [i for i, feature in enumerate(data.features) if name in (feature.casefold(), str(i + 1))]
        matches = matches or [i for i, feature in enumerate(data.features) if feature.casefold().startswith(name)]
        if len(matches) != 1 or not data.dimension or matches[0] in columns:
            raise InputError(f"{name!r} does not pick one more of the features: {', '.join(data.features) or 'none'}.")
        columns += matches
    return data.take_features(columns)


def scaled_by_default(data: Dataset, source: Source | None) -> bool:
    """`auto`: measured data is standardised where its columns' spreads differ; generated data and pixels never are."""
    measured = source is None or source.seed is None
    if not (data.dimension and measured) or data.pixel_shape:
        return False
    if data.dates:  # a count of days is no unit for γ
        return True
    one_hot = {level.feature for level in data.levels}
    return needs_scaling(
        data.items[data.train], [i for i, name in enumerate(data.features) if name in one_hot], data.train_weights
    )


def suited_gamma(scene: Scene, rule: str = "spread") -> float:
    """γ = `spread` or `scale`, for the training points as the kernel sees them."""
    points, weights = scene.inputs[scene.data.train], scene.data.train_weights
    if not scene.data.dimension or not len(points):
        return 1.0
    if isinstance(scene.feature_map, Approximation):
        points, weights = points[:2_000], None if weights is None else weights[:2_000]
    points = scene.feature_map(points) if scene.feature_map else points
    return scale_gamma(points) if rule == "scale" else spread_gamma(points, weights)


def default_model(data: Dataset) -> Model:
    return DEFAULT_MODELS[data.task if data.labelled else "novelty"]()


def suit_model(scene: Scene) -> Scene:
    """A C or ε that was left out follows the spread of the training targets."""
    return replace(scene, model=scene.model.suited(scene.target_unit))


def load_data(scene: Scene, data: Dataset, source: Source | None = None, scaled: bool | None = None) -> Scene:
    """Other data under the same kernel and model, as far as they suit it."""
    chose_novelty = scene.task == "novelty" and scene.data.labelled
    keeps_model = data.labelled and (data.task in scene.model.tasks or chose_novelty)
    same_shape = data.dimension == scene.data.dimension
    new = Scene(
        data,
        scene.kernel if scene.kernel.domain == data.kind else parse_kernel(default_kernel_name(data.kind)),
        type(scene.model)() if keeps_model else default_model(data),
        scene.feature_map if same_shape else None,
        scaled_by_default(data, source) if scaled is None else scaled,
        source,
    )
    natural = (scene.natural_view, new.natural_view)
    main, side = ("" if name in natural else name for name in (scene.view.main, scene.view.side))
    new = replace(new, view=ViewState(main=main, side=side, layers=scene.view.layers))
    if source and scene.split.fraction:
        new = hold_out(new, replace(scene.split, last=scene.split.last and new.may_be_in_time_order))
    new = _with_suited_gamma(scene, new)
    new = _with_carried_model(scene, new)
    new = _with_suited_prior(scene, new)
    return fit_view(show_every_class(new))


def load_gallery(scene: Scene, name: str, features: list[str] | None = None) -> Scene:
    source = gallery_source(name)
    data = generate(source)
    return load_data(scene, keep_features(data, features) if features else data, source)


def regenerate(scene: Scene, **changes: Any) -> Scene:
    """The same gallery entry with another size, noise or seed. The view follows only if points would be lost."""
    if scene.source is None:
        raise InputError("These points did not come from the gallery.")
    source = replace(scene.source, **changes)
    data = generate(source)
    if data.dimension and set(scene.data.features) <= set(data.features):  # the user's choice and order of them
        data = keep_features(data, list(scene.data.features))
    if len(data.classes) == len(scene.data.classes):  # a lesson or the user may have renamed them
        data = replace(data, classes=scene.data.classes)
    new = replace(scene, data=data, source=source, split=Split())
    new = hold_out(new, scene.split) if scene.split.fraction else new
    limits, (x, y) = scene.view.limits, new.positions.T
    inside = ((limits.left < x) & (x < limits.right) & (limits.bottom < y) & (y < limits.top)).all()
    return new if inside else fit_view(new)


def standardise(scene: Scene, scaled: bool) -> Scene:
    """Set Standardise. The kernel's parameters keep their numbers, and so change their meaning."""
    return fit_view(replace(scene, scaled=scaled))


def switch_standardising(scene: Scene, scaled: bool) -> Scene:
    """Set Standardise, and convert the kernel's parameters so that they keep their meaning."""
    return scene if scaled == scene.scaled else in_units_of(scene, standardise(scene, scaled))


def uneven(scene: Scene) -> bool:
    """Whether one class has at least a fifth more points than another, counting each by its weight."""
    data = scene.data
    if scene.classes is None or len(scene.classes) < 2:
        return False
    totals = class_totals(data.targets[data.train], scene.classes, data.train_weights)
    return bool(totals.max() >= 1.2 * totals.min())


def balance(scene: Scene, on: bool) -> Scene:
    return replace(scene, class_weight="balanced" if on else ())


def set_threshold(scene: Scene, threshold: float) -> Scene:
    if not abs(threshold) <= MAX_MAGNITUDE:
        raise InputError(f"The threshold must be a finite number, no larger than {MAX_MAGNITUDE:g}.")
    return scene if threshold == scene.threshold else replace(scene, threshold=threshold)


def with_model(scene: Scene, cls: type[Model]) -> Scene:
    """Another kind of model, with those of the present one's values that suit it. Its f has a threshold of its own."""
    if type(scene.model) is cls:
        return scene
    return _with_carried_model(scene, replace(scene, model=cls(), threshold=0.0))


def choose_model(scene: Scene, cls: type[Model]) -> Scene:
    new = with_model(scene, cls)
    changed = (scene.data.classes and new.task != scene.task) or (new.model.bayesian and not len(scene.data))
    return fit_view(new) if scene.data.dimension == 1 and changed else new


def choose_kernel(scene: Scene, cls: type[Kernel]) -> Scene:
    """Another kind of kernel, keeping the present γ if there is one."""
    kernel = cls()
    if "gamma" in kernel.values():
        gamma = scene.kernel.values().get("gamma") or float(f"{suited_gamma(scene):.3g}")
        kernel = replace(kernel, gamma=gamma)  # type: ignore[call-arg]
    if "period" in kernel.values():
        kernel = replace(kernel, period=kernel.values()["period"] * length_unit(scene))  # type: ignore[call-arg]
    return replace(scene, kernel=kernel)


def choose_map(scene: Scene, feature_map: FeatureMap | None) -> Scene:
    """A first explicit map comes with the linear kernel: the point is that a flat plane then suffices."""
    if feature_map:
        check_suited(replace(scene, feature_map=feature_map))
        feature_map(scene.inputs[:1])  # refuses a map that does not suit the data
    return replace(
        scene, feature_map=feature_map, kernel=Linear() if feature_map and not scene.feature_map else scene.kernel
    )


def pick_map(scene: Scene, cls: type[FeatureMap] | None) -> Scene:
    """A kind of map, as chosen from a menu. An approximation starts with the present γ, to match what was on show."""
    chosen = cls() if cls else None
    if isinstance(chosen, Approximation):
        known = [each.gamma for each in (scene.feature_map, scene.kernel) if isinstance(each, Approximation | RBF)]
        gamma = known[0] if known else float(f"{suited_gamma(replace(scene, feature_map=None)):.3g}")
        chosen = replace(chosen, gamma=gamma)
    if cls is FormulaMap and scene.data.dimension == 1:
        chosen = FormulaMap(text="x1^2")
    return choose_map(scene, chosen)


def check_suited(scene: Scene) -> Scene:
    """Refuse a kernel or map for another kind of data. They cannot tell: a matrix's rows look like coordinates."""
    scene.kernel.require(scene.data.kind)
    if scene.feature_map and not scene.data.dimension:
        raise InputError(f"A feature map needs coordinates, but this data has {KINDS[scene.data.kind]}.")
    return scene


def _with_values_of(old: Parameterised, new: P) -> P:
    """`new` with each of `old`'s values that it has a place for."""
    for name, value in old.values().items():
        if value == math.inf and not isinstance(new, type(old)):  # a hard margin is no reason to ask for a hard tube
            continue
        if name in new.values():
            try:
                new = replace(new, **{name: value})
            except InputError:  # it is out of this one's range
                continue
    return new


def _with_suited_gamma(old: Scene, new: Scene) -> Scene:
    """γ is in the data's units, so data of quite another size gets γ = `spread` afresh.

    So does any data, if the old γ came from that rule. Or it could drift, by way of sets that are each a little larger.
    """
    plain = [
        replace(each, feature_map=None) if isinstance(each.feature_map, Approximation) else each for each in (old, new)
    ]
    before, gamma = map(suited_gamma, plain)
    was_suited = old.kernel.values().get("gamma") == float(f"{before:.3g}")
    if old.data.dimension and 1 / 4 < gamma / before < 4 and not was_suited:
        return new
    kernel = new.kernel
    for path, part in parts(kernel):
        if "gamma" in part.values():
            kernel = replace_part(kernel, path, replace(part, gamma=float(f"{gamma:.3g}")))  # type: ignore[call-arg]
    if isinstance(feature_map := new.feature_map, Approximation):
        feature_map = replace(feature_map, gamma=float(f"{gamma:.3g}"))
    return replace(new, kernel=kernel, feature_map=feature_map)


def _with_suited_prior(old: Scene, new: Scene) -> Scene:
    """A Gaussian process's noise and its kernel's weight are in the targets' units, so other units drop them."""
    if not old.model.bayesian:
        return new
    if new.model.bayesian and old.target_variance / NEAR**2 < new.target_variance < old.target_variance * NEAR**2:
        return new
    model = replace(new.model, noise=type(new.model)().values()["noise"]) if new.model.bayesian else new.model  # type: ignore[call-arg]
    return replace(new, model=model, kernel=new.kernel.kernel if isinstance(new.kernel, Scaled) else new.kernel)


def _with_carried_model(old: Scene, new: Scene) -> Scene:
    """`new` with `old`'s values in its model, but for those in a target's units that would no longer suit.

    Where the unit changes only a little, a value that the user chose stays.
    """
    fresh, before, after = suit_model(new).model, old.target_unit, new.target_unit
    model = _with_values_of(old.model, fresh)
    if before == after:
        return suit_model(replace(new, model=model))
    usual = suit_model(replace(old, model=type(old.model)())).model.values()
    near = type(old.model) is type(fresh) and 1 / NEAR < after / before < NEAR
    chosen = {name for name, value in old.model.values().items() if near and value != usual[name]}
    sized = {*old.model.in_target_units, *fresh.in_target_units} - chosen
    return replace(new, model=replace(model, **{name: v for name, v in fresh.values().items() if name in sized}))
