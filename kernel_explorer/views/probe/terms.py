"""Why this prediction? f(u) taken apart into b and a term βᵢk(xᵢ, u) for each support vector."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from kernel_explorer.analysis.box import Box
from kernel_explorer.arrays import Array
from kernel_explorer.engine.frame import Unavailable
from kernel_explorer.engine.scene_fit import SceneFit
from kernel_explorer.errors import MAX_MAGNITUDE, InputError
from kernel_explorer.parameters import Range, parameter
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.settings import Settings, choice
from kernel_explorer.scene.view_edits import with_view
from kernel_explorer.scene.view_state import ViewState
from kernel_explorer.views.common.pairs import Pair, chosen_pair, output_index
from kernel_explorer.views.controls import TextBox
from kernel_explorer.views.gestures import Editor


@dataclass(frozen=True)
class ProbeSettings(Settings):
    """The probe u is `position` for one or two features. For other data it is `text` if there is any, else `item`."""

    key = "probe"

    page: Literal["parts", "sum", "dot"] = choice(
        "parts",
        {"parts": "At the probe", "sum": "Everywhere", "dot": "As a dot product"},
        "The terms of f at the probe, the functions βᵢk(xᵢ,·) adding up to f, or the reproducing property.",
    )
    added: float = parameter(
        1.0,
        symbol="Share added",
        slider=Range(0, 1),
        least=0,
        most=1,
        help="Add the functions one by one, largest first.",
    )
    shown: bool = False  # keep the probe on the canvas while its view is closed
    position: tuple[float, ...] = ()  # in the data's units; empty for a place near the middle of the points
    text: str = ""  # a typed sentence
    item: int = -1  # a point's id; the first point where there is no such id

    def __post_init__(self) -> None:
        super().__post_init__()
        if not all(abs(value) <= MAX_MAGNITUDE for value in self.position):
            raise InputError(f"The probe's position must be finite, and no larger than {MAX_MAGNITUDE:g}.")

    @property
    def handmade(self) -> tuple[object, ...]:
        return (self.text,)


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
    if data.dimension in (1, 2):
        if len(settings.position) == data.dimension:
            return np.array([settings.position], float), None
        box = Box.around(scene.positions)
        return np.array([[box.left + 0.56 * box.width, box.bottom + 0.58 * box.height][: data.dimension]]), None
    if data.kind == "text" and settings.text.strip():
        return np.array([settings.text], object), None
    row = next(iter(scene.rows((settings.item,)).tolist()), 0)
    return data.items[row : row + 1], row


def probe(fitted: SceneFit, view: ViewState) -> Probe:
    fit, scene = fitted.fit, fitted.scene
    if not fit.has_model:
        raise Unavailable(fit.message)
    pair = chosen_pair(fitted, view)
    item, row = probe_item(scene, view.get(ProbeSettings))
    rows = np.flatnonzero(pair.fitted.coef[:, 0])
    coef = pair.fitted.coef[rows, 0]
    with np.errstate(all="ignore"):
        similarities = fit.kernel(scene.scaler(item), scene.inputs[rows])[0] if len(rows) else np.zeros(0)
        terms, values = coef * similarities, fitted.outputs(item)
        if not np.isfinite(np.abs(terms).sum() + values.sum()):
            raise InputError("The kernel is not a finite number at the probe: move it nearer to the points.")
    order = np.argsort(-np.abs(terms), kind="stable")
    intercept, value = float(pair.fitted.fit.intercepts[0]), float(values[0, output_index(fitted, view)])
    predicted = fit.predictions(values)[0].item()
    return Probe(
        pair, item, row, rows[order], coef[order], similarities[order], terms[order], intercept, value, predicted
    )


def open_probe(scene: Scene) -> Scene:
    """Beside the canvas, which takes back the main place if it had swapped with another view."""
    return with_view(scene, main="" if scene.view.side == scene.natural_view else scene.view.main, side="probe")


def sentence_box(editor: Editor) -> TextBox:
    """Among texts, the probe is one that the user types."""

    def enter(text: str) -> None:
        editor.adjust(ProbeSettings, text=text)

    tip = "Type any text and press Enter to see where it lands, and which items pull it there."
    scene, hint = editor.scene, "Type a new text, then press Enter"
    typed = scene.view.get(ProbeSettings).text
    return TextBox("probe-text", "New text", tip, enter, typed, 230, hint, shown=scene.data.kind == "text")


def probe_selected(ids: list[int], editor: Editor) -> None:
    """For data without a canvas, the probe is the selected item."""
    view = editor.scene.view
    if len(ids) == 1 and editor.scene.data.dimension not in (1, 2):
        editor.adjust(ProbeSettings, item=ids[0], text="" if probe_shown(view) else view.get(ProbeSettings).text)
