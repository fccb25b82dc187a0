"""The plane raised into three dimensions, by an added feature or by f itself."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from kernel_explorer.analysis.box import Box
from kernel_explorer.analysis.contours import level_lines
from kernel_explorer.analysis.signs import unsigned_nodes
from kernel_explorer.analysis.solid import cube_slice, normals
from kernel_explorer.analysis.surface import grid_size
from kernel_explorer.arrays import Array
from kernel_explorer.engine.frame import Request, Unavailable
from kernel_explorer.errors import InputError
from kernel_explorer.kernels import AddGaussian, AddSquare, FeatureMap, FormulaMap, Linear, spread_gamma
from kernel_explorer.scene.choices import choose_map
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.settings import Settings, choice
from kernel_explorer.scene.view_edits import adjust
from kernel_explorer.views.common.features import coordinate_names
from kernel_explorer.views.common.pairs import Pair, chosen_pair, output_index
from kernel_explorer.views.common.panels import passes

STEEPEST = 89.0
FEATURES: list[tuple[str, FeatureMap]] = [
    ("A Gaussian bump", AddGaussian()),
    ("x₁² + x₂²", FormulaMap("x1^2 + x2^2")),
    ("x₁x₂", FormulaMap("x1*x2")),
    ("x₁³", FormulaMap("x1^3")),
    ("x₂²", AddSquare(axis=2)),
]
_DRAG_CELLS, _FINE_CELLS = 72, 216  # along each side of the sheet, at most
SHEET_BASE = 0.2  # the share of the cube's height that is left free above the floor


@dataclass(frozen=True)
class LiftSettings(Settings):
    """`height` "feature" needs a map that appends one feature, and the linear kernel. Otherwise the height is f."""

    key = "lift"

    height: Literal["feature", "f"] = choice(
        "feature",
        {"feature": "Feature", "f": "Landscape"},
        "Raise the points by the added feature, or by the model's value f.",
    )
    turn: float = -28.0  # degrees about the upright axis
    tilt: float = 20.0  # degrees above the floor: 0 looks from the side, 89 from above

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (math.isfinite(self.turn) and 0 <= self.tilt <= STEEPEST):
            raise InputError(f"The lift's turn must be finite, and its tilt between 0 and {STEEPEST:g} degrees.")


_HEADROOM = 0.3  # how far the sheet may pass the points, as a share of their range of heights


@dataclass(frozen=True, eq=False)
class Lift:
    """Every position is in a unit cube that stands on `floor` and reaches from height `low` to `high`."""

    pair: Pair
    feature: str  # the added feature's name; empty where the height is f
    floor: Box
    depth: float  # the floor's depth, as a share of its width
    low: float
    high: float
    points: Array  # a row for each of pair.rows
    sheet: Array  # (rows, columns, 3): the whole plane, lifted. It is shown between SHEET_BASE and the top
    normals: Array  # at its nodes
    values: Array | None  # f there
    plane: tuple[Array, float] | None  # the normal and offset of the plane where f is at its threshold
    outline: Array  # the part of that plane inside the cube
    cuts: dict[float, list[Array]]  # where the sheet has f at its threshold, and at ±1
    fine: bool  # false during a drag


def has_feature(scene: Scene) -> bool:
    """Whether the model is a flat plane through the two coordinates and one added feature."""
    appends = scene.feature_map is not None and scene.feature_map.appends
    return appends and scene.kernel == Linear() and scene.data.dimension == 2 and scene.task != "regression"


def with_feature(scene: Scene, feature: FeatureMap) -> Scene:
    """A Gaussian starts in the middle of the points, and about as wide as they are."""
    points = scene.inputs[scene.data.train]
    if isinstance(feature, AddGaussian) and len(points):
        gamma, x, y = (float(f"{value:.3g}") for value in (spread_gamma(points), *points.mean(axis=0)))
        feature = AddGaussian(gamma=gamma, x=x, y=y)
    return adjust(replace(choose_map(scene, feature), kernel=Linear()), LiftSettings, height="feature")


def heights(scene: Scene, points: Array | None = None) -> Array:
    """The added feature at these places in the user's units, or else at the scene's points."""
    assert scene.feature_map
    return scene.feature_map(scene.inputs if points is None else scene.scaler(points))[:, -1]


def depends_on(request: Request) -> object:
    view = request.view
    return request.fitted, output_index(request.fitted, view), view.get(LiftSettings).height, view.limits, view.aspect


def compute(request: Request) -> Iterator[Lift]:
    scene, fit = request.fitted.scene, request.fitted.fit
    if scene.data.dimension != 2:
        raise Unavailable("The lift raises a plane, so it needs exactly two features. Feature space shows any data.")
    by_feature = has_feature(scene) and request.view.get(LiftSettings).height == "feature"
    if not fit.has_model and not (by_feature and len(scene.data)):
        raise Unavailable(fit.message)
    pair = chosen_pair(request.fitted, request.view)
    for fine in passes(request):
        with np.errstate(all="ignore"):
            lift = _lifted(request, pair, by_feature, fine)
        yield lift


def _lifted(request: Request, pair: Pair, by_feature: bool, fine: bool) -> Lift:
    scene, fit = pair.fitted.scene, pair.fitted.fit
    positions, cells = scene.data.items[pair.rows], _FINE_CELLS if fine else _DRAG_CELLS
    left, right, bottom, top = request.view.limits
    floor = Box.around(np.vstack([positions, (left, bottom), (right, top)]), 0)
    cells = min(cells, grid_size(fit, cells, cells, fine)[0]) if fit.has_model else cells
    xs, ys = floor.grid(cells + 1, cells + 1)
    across, up = scene.scaler.axis(xs, 0), scene.scaler.axis(ys, 1)
    values = fit.surface(across, up) if fit.has_model else None
    nodes = np.stack(np.meshgrid(xs, ys), axis=-1)
    levels = []
    if values is not None and fit.task != "regression":
        levels = [fit.threshold, -1.0, 1.0] if fit.model.has_margins else [fit.threshold]
    if by_feature:
        raised, sheet = heights(scene)[pair.rows], heights(scene, nodes.reshape(-1, 2)).reshape(nodes.shape[:2])
    else:
        assert values is not None
        raised = scene.targets if fit.task == "regression" else pair.fitted.values[pair.rows, 0]
        sheet = values
    if not np.abs(raised).max() < 1e100:
        raise Unavailable("The height is not a finite number at some of these points: choose another feature.")
    low, high = _height_range(raised if by_feature else np.append(raised, levels), sheet)
    corner, sides = np.array([floor.left, floor.bottom, low]), np.array([floor.width, floor.height, high - low])

    def in_cube(places: Array, height: Array) -> Array:
        return (np.concatenate([places, height[..., None]], axis=-1) - corner) / sides

    cuts: dict[float, list[Array]] = {}
    plane = None
    if values is not None and levels and not fit.flat[0]:
        blank = unsigned_nodes(fit, across, up, np.abs(values - fit.threshold))
        traced = level_lines(xs, ys, values, [level * (1 - 1e-9) for level in levels], blank)
        for level, lines in zip(levels, traced, strict=True):
            cuts[level] = [
                in_cube(line, heights(scene, line) if by_feature else np.full(len(line), level)) for line in lines
            ]
        normal, offset = _true_plane(pair) if by_feature else (np.array([0.0, 0.0, 1.0]), 0.0)
        plane = normal * sides, float(normal @ corner + offset - fit.threshold)
    aspect = request.view.aspect
    depth = float(np.clip(floor.height / aspect / floor.width, 1 / 4, 4)) if aspect else 1.0
    points, lifted = in_cube(positions, raised), in_cube(nodes, sheet)
    facing = normals(lifted * (1, 1, 0.5))
    if (
        by_feature or fit.task != "regression"
    ):  # a spike may be narrower than a cell, so the nearest node moves to its tip
        column, row = np.rint(points[:, :2] * cells).astype(int).T
        lifted[row, column] = points
    return Lift(
        pair,
        scene.feature_map.names(coordinate_names(2))[-1] if by_feature and scene.feature_map else "",
        floor,
        depth,
        low,
        high,
        points,
        lifted,
        facing,
        values,
        plane,
        cube_slice(*plane) if plane else np.zeros((0, 3)),
        cuts,
        fine,
    )


def _true_plane(pair: Pair) -> tuple[Array, float]:
    """The model's w and b, for coordinates in the user's units."""
    fit, scaler = pair.fitted.fit, pair.fitted.scene.scaler
    assert fit.weights is not None
    normal, offset = fit.weights[:, 0].copy(), float(fit.intercepts[0])
    if scaler.mean is not None:
        normal[:2] /= scaler.spread
        offset -= float(normal[:2] @ scaler.mean)
    return normal, offset


def _height_range(needed: Array, sheet: Array) -> tuple[float, float]:
    """Room for what is needed, for as much of the sheet as will not flatten that, and for a gap above the floor."""
    span = Box.around(np.column_stack([needed, needed]), 0)
    finite = sheet[np.isfinite(sheet)]
    low = max(finite.min(initial=span.left), span.left - _HEADROOM * span.width)
    high = min(finite.max(initial=span.right), span.right + _HEADROOM * span.width)
    return float(low - SHEET_BASE / (1 - SHEET_BASE) * (high - low)), float(high)
