"""What goes on each sheet of pictures."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.drawing.items import has_pictures
from kernel_explorer.engine.frame import Request, Unavailable
from kernel_explorer.engine.scene_fit import SceneFit
from kernel_explorer.engine.wording import alphas
from kernel_explorer.errors import InputError
from kernel_explorer.kernels import Linear, computes
from kernel_explorer.scene.settings import PairSettings, Settings, choice
from kernel_explorer.views.common.pairs import Pair, chosen_pair, output_index, wants_all_classes
from kernel_explorer.views.feature_space.components import Projection, projection, with_steady_signs
from kernel_explorer.views.feature_space.figure import FeatureSpaceSettings

PER_SHEET = 48
NEEDS_LINEAR = "w has a weight for each pixel only with the linear kernel. With this one, it is no picture."


@dataclass(frozen=True)
class PicturesSettings(Settings):
    key = "pictures"

    page: Literal["support", "mistakes", "w", "components"] = choice(
        "support",
        {"support": "Support vectors", "mistakes": "Mistakes", "w": "w", "components": "Components"},
        "Which pictures to show.",
    )
    sheet: int = 0  # where they need several, counting from 0; the last if there are fewer
    bare: bool = False  # in place of the support vectors, every training picture with only its label

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.sheet < 0:
            raise InputError("sheet must be 0 or more.")


@dataclass(frozen=True, eq=False)
class PointSheets:
    """Points, with the largest α first."""

    pair: Pair  # which may stand for all the classes
    rows: Array
    alphas: Array  # of each; where there are several pairs of classes, its largest
    are_mistakes: bool

    def __len__(self) -> int:
        return len(self.rows)


@dataclass(frozen=True, eq=False)
class PlainSheets:
    """The training points in their own order, with nothing of the model."""

    rows: Array

    def __len__(self) -> int:
        return len(self.rows)


@dataclass(frozen=True, eq=False)
class WeightSheets:
    outputs: list[int]  # none unless the kernel is linear
    weights: Array  # a row for each

    def __len__(self) -> int:
        return len(self.outputs)


Sheets = PointSheets | PlainSheets | WeightSheets | Projection


def depends_on(request: Request) -> object:
    settings = request.view.get(PicturesSettings)
    return request.fitted, settings.page, settings.bare, request.view.get(PairSettings)


def compute(request: Request) -> Iterator[Sheets]:
    fitted, page = request.fitted, request.view.get(PicturesSettings).page
    data = fitted.scene.data
    if not (data.pixel_shape or (has_pictures(data) and page in ("support", "mistakes"))):
        raise Unavailable("This page needs data that are pictures, such as the digits.")
    if page == "components":
        found = projection(fitted, FeatureSpaceSettings())
        yield with_steady_signs(request, found, range(found.scores.shape[1]))
    elif page == "support" and request.view.get(PicturesSettings).bare:
        yield PlainSheets(data.train)
    elif not fitted.fit.has_model:
        raise Unavailable(fitted.fit.message)
    elif page == "w":
        if not (request.live or computes(fitted.scene.full_kernel, Linear)):  # the window offers that kernel instead
            raise Unavailable(NEEDS_LINEAR)
        every = wants_all_classes(fitted, request.view)
        yield weight_sheets(fitted, list(range(fitted.output_count)) if every else [output_index(fitted, request.view)])
    elif page == "mistakes" or wants_all_classes(fitted, request.view):
        yield point_sheets(Pair(fitted, np.arange(len(data))), page == "mistakes")
    else:
        yield point_sheets(chosen_pair(fitted, request.view), mistakes=False)


def point_sheets(pair: Pair, mistakes: bool) -> PointSheets:
    fitted = pair.fitted
    if mistakes and fitted.fit.task == "regression":
        raise Unavailable(
            "A regression has no list of mistakes: every prediction is a little off. Scores shows how far."
        )
    rows = np.flatnonzero(fitted.wrong if mistakes else fitted.coef.any(axis=1))
    of_pairs = alphas(fitted)[rows]
    largest = of_pairs[np.arange(len(rows)), np.abs(of_pairs).argmax(axis=1)]
    order = np.argsort(-np.abs(largest), kind="stable")
    return PointSheets(pair, rows[order], largest[order], mistakes)


def weight_sheets(fitted: SceneFit, outputs: list[int]) -> WeightSheets:
    if not computes(fitted.scene.full_kernel, Linear):
        return WeightSheets([], np.zeros(0))
    fit = fitted.fit
    if fit.solved_weights is not None:
        return WeightSheets(outputs, fit.solved_weights[:, outputs].T)
    return WeightSheets(outputs, fit.coef[fit.support][:, outputs].T @ fit.items[fit.support])
