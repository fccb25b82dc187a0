"""Why this prediction? f(u) taken apart into b and a term βᵢk(xᵢ, u) for each support vector."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from kernel_explorer.analysis.box import Box
from kernel_explorer.analysis.handwriting import Strokes, hand_of
from kernel_explorer.arrays import Array
from kernel_explorer.engine.frame import Unavailable
from kernel_explorer.engine.scene_fit import SceneFit
from kernel_explorer.engine.tabled_points import quickest_form
from kernel_explorer.errors import MAX_MAGNITUDE, InputError
from kernel_explorer.parameters import Range, parameter
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.settings import ALL_CLASSES, PairSettings, Settings, choice
from kernel_explorer.scene.view_edits import adjust, with_view
from kernel_explorer.scene.view_state import ViewState
from kernel_explorer.views.common.pairs import Pair, chosen_pair, output_index, pair_at, wants_all_classes
from kernel_explorer.views.controls import Button, TextBox
from kernel_explorer.views.gestures import Editor

MAX_VERTICES = 4_000  # of all the strokes
MOST_EXTRA = 3.0  # on the slider


@dataclass(frozen=True)
class ProbeSettings(Settings):
    """The probe u is `position` for one or two features. For other data it is whatever the user has made up,
    which is `position`, `text` or `strokes`, and else `item`.
    """

    key = "probe"

    page: str = choice(
        "parts",
        {"parts": "At the probe", "sum": "Everywhere", "dot": "As a dot product", "representer": "Representer"},
        "The terms of f at the probe, the functions βᵢk(xᵢ,·) adding up to f, or the theorems behind them.",
    )
    added: float = parameter(
        1.0,
        symbol="Share added",
        slider=Range(0, 1),
        least=0,
        most=1,
        help="Add the functions one by one, largest first.",
    )
    extra: float = parameter(
        1.0,
        symbol="Extra part",
        slider=Range(-MOST_EXTRA, MOST_EXTRA),
        least=-1e6,
        most=1e6,
        help="The length of g, a function that is 0 at every training point. A negative one turns it over.",
    )
    shown: bool = False  # keep the probe on the canvas while its view is closed
    position: tuple[float, ...] = ()  # in the data's units; empty for a place near the middle of the points
    text: str = ""  # a typed sentence
    item: int = -1  # a point's id; the first point where there is no such id
    alike: bool = True  # Draw shows the support vectors with the largest k
    strokes: Strokes = ()  # drawn over the picture of `item`, or on a blank one where there is no such id

    def __post_init__(self) -> None:
        super().__post_init__()
        if not all(abs(value) <= MAX_MAGNITUDE for value in self.position):
            raise InputError(f"The probe's position must be finite, and no larger than {MAX_MAGNITUDE:g}.")
        places = [value for stroke in self.strokes for vertex in stroke for value in vertex]
        if not (all(self.strokes) and len(places) <= 2 * MAX_VERTICES and all(0 <= value <= 1 for value in places)):
            raise InputError(f"Strokes have 1 to {MAX_VERTICES:,} vertices in all, with x and y from 0 to 1.")

    @property
    def handmade(self) -> tuple[object, ...]:
        return self.text, self.strokes, self.position if len(self.position) > 2 else ()


@dataclass(frozen=True, eq=False)
class Probe:
    pair: Pair
    item: Array  # u, as the only row of an array of items in the user's units
    row: int | None  # where u is one of the points
    rows: Array  # of the points with β ≠ 0, the largest |term| first
    coef: Array
    similarities: Array
    terms: Array
    intercept: float
    value: float  # f(u), as the model itself computes it
    predicted: float  # by all the outputs together: a class index, a value, or ±1

    @property
    def total(self) -> float:
        return math.fsum([*self.terms.tolist(), self.intercept])


def probe_shown(view: ViewState) -> bool:
    return "probe" in (view.main, view.side) or view.get(ProbeSettings).shown


def summing(scene: Scene, view: ViewState) -> bool:
    """Whether the probe's view is on its page of whole functions, which only a plane has."""
    return view.get(ProbeSettings).page == "sum" and scene.data.dimension == 2


def probe_item(scene: Scene, settings: ProbeSettings) -> tuple[Array, int | None]:
    """u, and its row if it is one of the points."""
    data = scene.data
    if data.pixel_shape and (settings.strokes or pad_is_blank(scene, settings)):
        return hand_of(data).picture(settings.strokes, picture_under(scene, settings))[None], None
    if len(settings.position) == data.dimension > 0:
        return np.array([settings.position], float), None
    if data.dimension in (1, 2):
        box = Box.around(scene.positions)
        return np.array([[box.left + 0.56 * box.width, box.bottom + 0.58 * box.height][: data.dimension]]), None
    if data.kind == "text" and settings.text.strip():
        return np.array([settings.text], object), None
    row = next(iter(scene.rows((settings.item,)).tolist()), 0)
    return data.items[row : row + 1], row


def picture_under(scene: Scene, settings: ProbeSettings) -> Array | None:
    """The one that the strokes are drawn over."""
    rows = scene.rows((settings.item,))
    return scene.data.items[rows[0]] if len(rows) else None


def pad_is_blank(scene: Scene, settings: ProbeSettings) -> bool:
    return settings.page == "draw" and not settings.strokes and picture_under(scene, settings) is None


def probe(fitted: SceneFit, view: ViewState, closest: bool = False) -> Probe:
    """Of many classes it takes the chosen pair or, if all are chosen or `closest` is set, u's closest contest."""
    fit, scene = fitted.fit, fitted.scene
    if not fit.has_model:
        raise Unavailable(fit.message)
    settings = view.get(ProbeSettings)
    item, row = probe_item(scene, settings)
    if row is not None and not (closest or wants_all_classes(fitted, view) or len(scene.rows((settings.item,)))):
        row = int(next(iter(chosen_pair(fitted, view).rows), row))  # with nothing selected, a point of the pair
        item = scene.data.items[row : row + 1]
    with np.errstate(all="ignore"):
        values, output = fitted.outputs(item), output_index(fitted, view)
        if fitted.output_count > 1 and (closest or wants_all_classes(fitted, view)):
            output = fitted.closest_contest(values[0])
        pair = pair_at(fitted, output)
        rows = np.flatnonzero(pair.fitted.coef[:, 0])
        coef = pair.fitted.coef[rows, 0]
        kernel, items = quickest_form(scene, fit.kernel)
        similarities = kernel(scene.scaler(item), items[rows])[0] if len(rows) else np.zeros(0)
        terms = coef * similarities
        if not np.isfinite(np.abs(terms).sum() + values.sum()):
            raise InputError("The kernel is not a finite number at the probe: move it nearer to the points.")
    order = np.argsort(-np.abs(terms), kind="stable")
    intercept, value = float(pair.fitted.fit.intercepts[0]), float(values[0, output])
    predicted = fit.predictions(values)[0].item()
    return Probe(
        pair, item, row, rows[order], coef[order], similarities[order], terms[order], intercept, value, predicted
    )


def open_probe(scene: Scene) -> Scene:
    """Beside the canvas, which takes back the main place if it had swapped with another view."""
    return with_view(scene, main="" if scene.view.side == scene.natural_view else scene.view.main, side="probe")


def new_item_control(editor: Editor) -> TextBox | Button:
    """Where there is no canvas to put the probe on, the user types a text, draws a picture or makes up a row."""
    scene, data = editor.scene, editor.scene.data
    settings = scene.view.get(ProbeSettings)
    if data.kind == "text":
        tip = "Type any text and press Enter to see where it lands, and which items pull it there."
        hint = "Type a new text, then press Enter"
        return TextBox("probe-text", "New text", tip, partial(_type, editor), settings.text, 230, hint)
    page, text = ("draw", "Draw one") if data.pixel_shape else ("row", "Make up a row")

    def open_page() -> None:
        start = {"item": -1} if data.pixel_shape and not settings.strokes else {}
        editor.adjust(PairSettings, output=ALL_CLASSES)  # since it may be of any class
        editor.change_view(lambda scene: open_probe(adjust(scene, ProbeSettings, page=page, **start)))

    shown = data.dimension > 2 and not editor.in_lesson and not probe_shown(scene.view)
    return Button("probe-new", text, "See what the model makes of a point of your own.", open_page, shown=shown)


def _type(editor: Editor, text: str) -> None:
    editor.adjust(ProbeSettings, text=text)


def probe_selected(ids: list[int], editor: Editor) -> None:
    """For data without a canvas, the probe is the selected item. While it is on show, that replaces a made-up one."""
    view = editor.scene.view
    settings = view.get(ProbeSettings)
    if len(ids) != 1 or editor.scene.data.dimension in (1, 2):
        return
    if not probe_shown(view):
        editor.adjust(ProbeSettings, item=settings.item if settings.strokes else ids[0])
    elif settings.strokes or settings.position:  # which Undo brings back
        editor.apply(lambda scene: adjust(scene, ProbeSettings, item=ids[0], position=(), strokes=()))
    else:
        editor.adjust(ProbeSettings, item=ids[0], text="")
