"""The scenes that stand side by side in a comparison."""

import math
from dataclasses import dataclass, replace
from typing import Literal

from kernel_explorer.datasets.gallery import GALLERY
from kernel_explorer.engine.scene_fit import unsuited_labels
from kernel_explorer.engine.wording import describe_kernel, describe_model
from kernel_explorer.errors import InputError
from kernel_explorer.formatting import number
from kernel_explorer.kernels import Kernel, WeisfeilerLehman, expression, kernels_for, parse_kernel
from kernel_explorer.models import MODELS
from kernel_explorer.parameters import LogRange, Range, parameter
from kernel_explorer.scene.choices import check_suited, load_gallery, suited_gamma, with_model
from kernel_explorer.scene.edits import hold_out
from kernel_explorer.scene.parameter_refs import ParameterRef, gamma_for
from kernel_explorer.scene.scene import Scene, Split
from kernel_explorer.scene.settings import Settings, choice
from kernel_explorer.views.compare.baselines import SLIDER_NEIGHBOURS, BaselineModel, Guests, NearestNeighbours
from kernel_explorer.views.tuning.score_map import swept

MAX_PANELS = 9
_THREE_VALUES = {"C": (0.1, 10.0, 1000.0), "lambda_": (10.0, 0.1, 0.001), "passes": (1, 10, 100), "degree": (2, 3, 6)}
_USUAL_KERNELS = ("linear", "poly", "rbf", "laplacian")
TEST_SPLIT = Split(0.4, 0)
_NO_GUESTS = Guests()


@dataclass(frozen=True)
class CompareSettings(Settings):
    """Each list, where it is empty, stands for a choice that suits the scene."""

    key = "compare"

    by: Literal["kernel", "model", "grid", "data", "neighbours"] = choice(
        "kernel",
        {"kernel": "Kernels", "model": "Models", "grid": "C × γ", "data": "Data sets", "neighbours": "Neighbours"},
        "What differs from one panel to the next.",
    )
    kernels: tuple[str, ...] = ()  # expressions, "poly(degree=2, gamma=1)"; by "data" shows the first three
    models: tuple[str, ...] = ()  # names, "svr"; each keeps the scene's parameters where it shares them
    rows: tuple[float, ...] = ()  # by "grid": up to three values of C (of the model's first parameter), from the top
    columns: tuple[float, ...] = ()  # and of γ (of the kernel's first), from the left
    sets: tuple[str, ...] = ()  # by "data": up to three names from the gallery, a row each
    k: int = parameter(
        5,
        symbol="k",
        word="neighbours",
        slider=Range(1, SLIDER_NEIGHBOURS),
        least=1,
        most=200,
        help="So many of the nearest training points vote on a class, or have their targets averaged.",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        longest_side = max(len(self.rows), len(self.columns), len(self.sets))
        if max(len(self.kernels), len(self.models), 3 * longest_side) > MAX_PANELS:
            raise InputError(f"A comparison has at most {MAX_PANELS} panels, in at most three rows and three columns.")


@dataclass(frozen=True, eq=False)
class Variant:
    title: str
    scene: Scene
    own_data: bool = False
    row: str = ""  # its headings, where the variants form a table
    column: str = ""
    baseline: BaselineModel | None = None  # takes the place of the scene's kernel and model

    @property
    def drawable(self) -> bool:
        return self.scene.data.dimension in (1, 2) and (self.baseline is None or self.baseline.drawable)

    def promote(self, scene: Scene) -> Scene:
        """`scene` with this variant's kernel and model, and with its data if that is its own."""
        if self.own_data:
            view = replace(scene.view, limits=self.scene.view.limits, aspect=self.scene.view.aspect)
            return replace(self.scene, view=view, origin=object())
        return replace(scene, kernel=self.scene.kernel, model=self.scene.model, feature_map=self.scene.feature_map)


@dataclass(frozen=True, eq=False)
class Comparison:
    variants: list[Variant]
    columns: int | None  # where the variants form a table
    caption: str


def comparison(
    scene: Scene, settings: CompareSettings, guests: Guests = _NO_GUESTS, neighbours: NearestNeighbours | None = None
) -> Comparison:
    """`neighbours` may bring distances that are known already. Raises InputError where there is nothing to compare."""
    by = {"kernel": _by_kernel, "model": _by_model, "grid": _by_grid, "data": _by_data, "neighbours": _alone}
    found, baselines = by[settings.by](scene, settings), list(guests.baselines)
    for variant in found.variants:
        check_suited(variant.scene)
    if settings.by == "neighbours" and guests.with_neighbours:
        baselines.insert(0, neighbours or NearestNeighbours(settings.k))
        found = replace(found, caption=_about_neighbours(scene))
    if baselines:
        check_has_baselines(scene)
        beside = [Variant(each.title, scene, baseline=each) for each in baselines]
        found = replace(found, variants=[*found.variants, *beside])
    if len(found.variants) < 2:
        raise InputError("There is only one choice of that kind for this data.")
    return found


def check_has_baselines(scene: Scene) -> None:
    if scene.task == "novelty":
        raise InputError("A one-class model ignores the labels, so it has no baseline. Choose another model.")
    if scene.task == "classification" and not scene.data.classes:
        raise InputError(f"{scene.model.title} needs classes, and this target is continuous: choose SVR or ridge.")
    if reason := unsuited_labels(scene):
        raise InputError(reason)
    if not len(scene.counted_rows):
        raise InputError("There are no training points to learn from: add some.")


def _alone(scene: Scene, settings: CompareSettings) -> Comparison:
    title = f"{describe_model(scene.model)} · {describe_kernel(scene.kernel)}"
    return Comparison([Variant(title, scene)], None, "Each model has learned from the same points.")


def _about_neighbours(scene: Scene) -> str:
    rule = "are averaged" if scene.task == "regression" else "vote"
    weighted = "" if scene.loss_weights is None else ", with their weights"
    how = ", after standardising," if scene.scaled else ""
    how = how if scene.data.dimension else ", by the kernel's own distance,"
    return f"All learn from the same points. The k nearest{how} {rule}{weighted}."


def _by_kernel(scene: Scene, settings: CompareSettings) -> Comparison:
    gamma = scene.kernel.values().get("gamma") or _rounded_gamma(scene)
    kernels = [parse_kernel(text, {"gamma": gamma}) for text in settings.kernels] or _usual_kernels(scene, gamma)
    variants = [
        Variant(title, replace(scene, kernel=each)) for title, each in zip(_titles(kernels), kernels, strict=True)
    ]
    return Comparison(variants, None, f"The same points and model ({describe_model(scene.model)}) under each kernel.")


def _titles(kernels: list[Kernel]) -> list[str]:
    """Kernels that a short description would not tell apart are written out."""
    titles = [describe_kernel(kernel) for kernel in kernels]
    return [expression(each) if titles.count(title) > 1 else title for title, each in zip(titles, kernels, strict=True)]


def _usual_kernels(scene: Scene, gamma: float) -> list[Kernel]:
    """The scene's own kernel takes the place of the one of its kind, or else comes last."""
    own, kind = scene.kernel, scene.data.kind
    if kind == "graph":
        usual: list[Kernel] = [WeisfeilerLehman(rounds=rounds) for rounds in range(4)]
        return usual if own in usual else [*usual, own]
    usual = [
        parse_kernel(name, {"gamma": gamma}) for name in kernels_for(kind) if kind != "vector" or name in _USUAL_KERNELS
    ]
    kernels = [own if type(kernel) is type(own) else kernel for kernel in usual]
    return kernels if own in kernels else [*kernels, own]


def _by_model(scene: Scene, settings: CompareSettings) -> Comparison:
    for name in settings.models:
        if name not in MODELS:
            raise InputError(f"There is no model called {name[:40]!r} to compare.")
    task = "classification" if scene.data.classes and scene.task != "regression" else "regression"
    suited = [cls for cls in MODELS.values() if (scene.data.labelled and task in cls.tasks) or cls is type(scene.model)]
    scenes = [with_model(scene, cls) for cls in [MODELS[name] for name in settings.models] or suited]
    variants = [Variant(describe_model(each.model), each) for each in scenes]
    return Comparison(variants, None, "The same points and kernel under each model.")


def _by_grid(scene: Scene, settings: CompareSettings) -> Comparison:
    def along(ref: ParameterRef, given: tuple[float, ...]) -> dict[float, str]:
        return {value: f"{ref.parameter.symbol} = {number(value)}" for value in given or _three_values(scene, ref)}

    down, *others = swept(scene)
    rows = along(down, settings.rows)
    if not others:
        variants = [Variant(title, down.set(scene, value)) for value, title in rows.items()]
        return Comparison(variants, None, f"Only {down.parameter.symbol} changes: this kernel has no parameter.")
    columns = along(across := others[0], settings.columns)
    variants = [
        Variant(f"{row}, {column}", across.set(down.set(scene, first), second), row=row, column=column)
        for first, row in rows.items()
        for second, column in columns.items()
    ]
    caption = f"The same points, with {down.parameter.symbol} changing downwards and {across.parameter.symbol} across."
    return Comparison(variants, len(columns), caption)


def _three_values(scene: Scene, ref: ParameterRef) -> tuple[float, ...]:
    """Three values that do not follow the scene's own, so that promoting a panel leaves the grid as it is."""
    parameter = ref.parameter
    assert parameter.slider
    if parameter.name == "gamma":
        decade = round(math.log10(gamma_for(scene, ref)))
        return tuple(10.0 ** (decade + step) for step in (-1, 0, 1))
    if parameter.name in _THREE_VALUES:
        return tuple(float(f"{value * ref.decade:.1g}") for value in _THREE_VALUES[parameter.name])
    shares = (0.25, 0.5, 0.75) if isinstance(parameter.slider, LogRange) else (0.1, 0.4, 0.7)
    values = [float(f"{parameter.slider.at(share):.1g}") for share in shares]
    return tuple(round(value) if parameter.whole else value for value in values)


def _by_data(scene: Scene, settings: CompareSettings) -> Comparison:
    for name in settings.sets:
        if name not in GALLERY:
            raise InputError(f"There is no built-in data set called {name[:40]!r} to compare.")
    usual = ("wave", "step", "sinc") if scene.task == "regression" else ("moons", "circles", "near-linear")
    if len(settings.kernels) == 1:
        return _one_model_on_each(scene, settings.kernels[0], settings.sets or usual)
    texts, variants = settings.kernels[:3] or ("linear", "poly", "rbf"), []
    for name in settings.sets or usual:
        loaded = load_gallery(replace(scene, feature_map=None, split=Split()), name)
        loaded = hold_out(loaded, scene.split if scene.split.fraction else TEST_SPLIT)
        kernels = [parse_kernel(text, {"gamma": _rounded_gamma(loaded)}) for text in texts]
        names = [kernel.title for kernel in kernels]
        for kernel, heading in zip(kernels, names if len(set(names)) == len(names) else texts, strict=True):
            row = loaded.data.name
            variants.append(Variant(f"{row}, {heading}", replace(loaded, kernel=kernel), True, row, heading))
    return Comparison(variants, len(texts), "Built-in data sets under each kernel, scored on the hollow test points.")


def _one_model_on_each(scene: Scene, kernel: str, names: tuple[str, ...]) -> Comparison:
    """There is no kernel to choose, so no points are held out, and the feature map stays."""
    variants = []
    for name in names:
        loaded = load_gallery(replace(scene, feature_map=None, split=Split()), name)
        chosen = parse_kernel(kernel, {"gamma": _rounded_gamma(loaded)})
        variants.append(Variant(loaded.data.name, replace(loaded, kernel=chosen, feature_map=scene.feature_map), True))
    return Comparison(variants, None, "The same model on other data.")


def _rounded_gamma(scene: Scene) -> float:
    return float(f"{suited_gamma(scene):.1g}")
