"""The points in feature space, seen so that the boundary is a straight line."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from kernel_explorer.analysis.sampling import steady_sample
from kernel_explorer.analysis.spectrum import OVERFLOWS, Components, orientation, principal_components
from kernel_explorer.arrays import Array
from kernel_explorer.engine.frame import Request, Unavailable
from kernel_explorer.engine.tabled_points import quickest_form
from kernel_explorer.errors import InputError
from kernel_explorer.kernels import Linear
from kernel_explorer.parameters import Range, parameter
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.settings import Settings, choice
from kernel_explorer.views.common.pairs import Pair, chosen_pair, data_kernel, output_index, wants_all_classes
from kernel_explorer.views.feature_space.morph import best_turn
from kernel_explorer.views.feature_space.sheet import Carried, Sheet, number_line, plane_sheet
from kernel_explorer.views.feature_space.signs import correlation, standardised, steady_sign, usual_guide
from kernel_explorer.views.probe.terms import Probe, ProbeSettings, pad_is_blank, probe, probe_shown

SAMPLE = 240  # points that choose the components; every point is then placed exactly
_TURNING = 120  # points that choose the morph's turn


def _component(default: int, way: str) -> int:
    text = f"Which kernel principal component runs {way.lower()} the picture."
    return parameter(default, symbol=way, slider=Range(1, 12), least=1, most=50, help=text)


@dataclass(frozen=True)
class FeatureSpaceSettings(Settings):
    """The pair of classes is PairSettings', and the typed sentence ProbeSettings'."""

    key = "feature-space"

    page: str = choice(
        "boundary",
        {"boundary": "Boundary"},
        "Look along the model's boundary, or along the points' principal components.",
    )
    across: int = _component(1, "Across")
    up: int = _component(2, "Up")
    morph: float = parameter(
        1.0,
        symbol="Morph",
        slider=Range(0, 1),
        least=0,
        most=1,
        help="Slide the points from where they are in the data (0) to where they are in feature space (1).",
    )


@dataclass(frozen=True, eq=False)
class Space:
    """Each point's place in a plane of feature space.

    Where there is a w, whose length is `norm`, a place is (the leading component across w, f/‖w‖). Otherwise it is the
    two leading components.
    """

    pair: Pair
    places: Array  # a row for each of pair.rows
    norm: float | None
    components: Components
    signs: Array
    sampled: bool
    origins: Array | None = None  # the places in input space, while morphing
    turn: float = 0.0  # of that space on the way, in radians
    sheet: Sheet | None = None  # what is carried with points of two features
    line: Carried | None = None  # and with points of one
    probe: Probe | None = None
    probe_place: Array | None = None
    complaint: str = ""  # why the probe is missing

    @property
    def has_sides(self) -> bool:
        """Whether a level boundary divides the picture."""
        return self.norm is not None and self.pair.fitted.fit.task != "regression"

    def place(self, items: Array, values: Array | None) -> Array:
        """Where items in the model's units land. `values` is f at them, if there is a norm."""
        if self.norm is None or values is None:
            return self.components(items) * self.signs
        along = (values - self.pair.fitted.fit.intercepts[0]) / self.norm
        return np.column_stack([self.components(items, along) * self.signs, values / self.norm])


def depends_on(request: Request) -> object:
    view = request.view
    morphing = (view.limits, view.aspect, request.width, request.height) if _morphing(request) else None
    probing = view.get(ProbeSettings) if _probing(request) else None
    return _subject(request), morphing, probing


def compute(request: Request) -> Iterator[Space]:
    subject = _subject(request)
    if request.memo.get("subject") != subject:
        request.memo.update(space=embedded(request), subject=subject)
    space: Space = request.memo["space"]
    if _morphing(request):
        with np.errstate(all="ignore"):
            space = _with_morph(request, space)
    if _probing(request) and request.fitted.fit.has_model:
        try:
            found = probe(request.fitted, request.view)
            place = space.place(request.fitted.scene.scaler(found.item), np.array([found.value]))[0]
            space = replace(space, probe=found, probe_place=place)
        except InputError as reason:
            space = replace(space, complaint=str(reason))
    yield space


def _subject(request: Request) -> object:
    fitted, view = request.fitted, request.view
    return fitted, output_index(fitted, view), wants_all_classes(fitted, view)


def _morphing(request: Request) -> bool:
    return request.view.get(FeatureSpaceSettings).morph < 1 and request.fitted.scene.data.dimension > 0


def _probing(request: Request) -> bool:
    typed = request.fitted.scene.data.kind == "text" and bool(request.view.get(ProbeSettings).text.strip())
    blank = pad_is_blank(request.fitted.scene, request.view.get(ProbeSettings))
    return typed or (probe_shown(request.view) and not blank)


def embedded(request: Request) -> Space:
    fitted, scene = request.fitted, request.fitted.scene
    whole = wants_all_classes(fitted, request.view)
    pair = Pair(fitted, np.arange(len(scene.data))) if whole else chosen_pair(fitted, request.view)
    data, fit = scene.data, pair.fitted.fit
    train = pair.rows[~data.test[pair.rows]]
    if not len(train):
        raise Unavailable("There are no points to show. Add some, or pick a data set.")
    sample, norm = train[steady_sample(data.ids[train], SAMPLE)], _norm(pair)
    kernel, items = quickest_form(scene, data_kernel(request.fitted))
    if norm is None:
        components, values = principal_components(kernel, items[sample], 2), None
    else:
        along = (pair.fitted.values[sample, 0] - fit.intercepts[0]) / norm
        components = principal_components(kernel, items[sample], 1, along)
        values = pair.fitted.values[pair.rows, 0]
    count = components.coef.shape[1]
    space = Space(pair, np.zeros((0, 2)), norm, components, np.ones(count), len(sample) < len(train))
    places = space.place(items[pair.rows], values)
    if not np.abs(places).max() < 1e100:
        raise Unavailable(OVERFLOWS)
    guide = None if values is None else _along_boundary(scene, pair.rows, values)
    for axis in range(count):
        name = f"component {axis}" if values is None else f"along the boundary {pair.name}"
        space.signs[axis] = steady_sign(places[:, axis], data, pair.rows, request.memo, name, guide)
        places[:, axis] *= space.signs[axis]
    return replace(space, places=places)


def _norm(pair: Pair) -> float | None:
    """‖w‖, where there is one w, with a direction."""
    fit = pair.fitted.fit
    if not (fit.has_model and fit.valid_kernel and len(fit.norms) == 1 and fit.norms[0] > 0):
        return None
    pull = np.abs(fit.values - fit.intercepts).max()
    return float(fit.norms[0]) if pull > 1e-10 * np.abs(fit.values).max() else None


def _along_boundary(scene: Scene, rows: Array, values: Array) -> Array:
    """What runs to the right once the plane is turned so that f rises upwards. The picture is then no mirror image."""
    guide = usual_guide(scene.data, rows)
    if scene.data.dimension != 2:
        return guide
    x, y = (standardised(column) for column in scene.data.items[rows].T)
    return correlation(values, y) * x - correlation(values, x) * y + 0.05 * guide


def _with_morph(request: Request, space: Space) -> Space:
    pair, has_height = space.pair, space.norm is not None
    scene, fit = pair.fitted.scene, pair.fitted.fit
    if scene.data.dimension == 1:
        line, origins = number_line(request, pair, space.place, has_height), scene.positions[pair.rows]
        if fit.task != "regression":
            origins[:, 1] = line.origins[0, 1]
        return replace(space, origins=origins, line=line)
    sheet = plane_sheet(request, pair, space.place, has_height) if scene.data.dimension == 2 else None
    origins = _origins(pair)
    return replace(space, origins=origins, sheet=sheet, turn=_turn(request, space, origins, sheet))


def _turn(request: Request, space: Space, origins: Array, sheet: Sheet | None) -> float:
    """Chosen by some of the points, and some of the sheet, so that the boundary beyond them stays in sight too."""
    fitted, scales = space.pair.fitted, np.ones(2)
    sample = steady_sample(fitted.scene.data.ids[space.pair.rows], _TURNING)
    positions, heights = origins[sample], space.places[sample, 1]
    if sheet:
        width, height = max(request.width, 1), max(request.height, 1)
        shown = request.view.visible(width, height)
        scales = np.array([width / shown.width, height / shown.height])
    if sheet and sheet.nodes:
        positions = np.vstack([positions, sheet.nodes.origins[4::8, 4::8].reshape(-1, 2)])
        heights = np.append(heights, sheet.nodes.places[4::8, 4::8, 1])
    rises = (
        heights * space.norm > fitted.fit.threshold if space.norm and space.has_sides else np.ones(len(heights), bool)
    )
    return best_turn(
        origins[sample] * scales, space.places[sample], positions[rises] * scales, positions[~rises] * scales
    )


def _origins(pair: Pair) -> Array:
    """The canvas's positions or, for more than two features, their two leading ordinary principal components."""
    scene = pair.fitted.scene
    if scene.data.dimension == 2:
        return scene.positions[pair.rows]
    points = scene.inputs[pair.rows] - scene.inputs[pair.rows].mean(axis=0)
    found = principal_components(Linear(), points[steady_sample(scene.data.ids[pair.rows], SAMPLE)], 2)(points)
    return found * [orientation(column, pair.rows, None) for column in found.T]


def share_of_spread(part: float, total: float) -> str:
    """Of the eigenvalues of a valid kernel. It is never rounded to all, or to nothing."""
    share = part / total if total > 0 else 1.0
    if share > 1 - 1e-9:
        return "all"
    return "over 99%" if share > 0.99 else "under 1%" if share < 0.01 else f"{share:.0%}"
