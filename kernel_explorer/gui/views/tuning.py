"""The tuning map. A click on it sets the sliders."""

from dataclasses import replace

import numpy as np
from PySide6.QtWidgets import QWidget

from kernel_explorer.arrays import Array
from kernel_explorer.engine.tuning import Cell, CellState, ScoreMap
from kernel_explorer.formatting import number
from kernel_explorer.gui.controls.tuning import ParameterMenus, ProgressButtons, go_to
from kernel_explorer.gui.document import Document
from kernel_explorer.gui.layers.plot import Plot
from kernel_explorer.gui.layers.score_map import draw_score_map
from kernel_explorer.gui.views.base import Drag, Hover, Pointer, Sheet, View
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.settings.tuning import TuningSettings

_ARROWS = {"Left": (0, -1), "Right": (0, 1), "Up": (1, 0), "Down": (-1, 0)}


class TuningView(View):
    settings = TuningSettings
    follows_scene = True
    _shown: tuple[ScoreMap, Plot] | None = None

    def paint(self, sheet: Sheet) -> None:
        self._shown = None
        super().paint(replace(sheet, stale=False) if _unaffected(sheet) else sheet)

    def draw(self, sheet: Sheet) -> None:
        found: ScoreMap = sheet.figure
        ink, theme, px = sheet.ink, sheet.theme, sheet.theme.px
        inner = sheet.rect.adjusted(px(14), px(6), -px(14), 0)
        used = ink.paragraph(inner, _caption(found, sheet.scene, inner.height() > px(380)), theme.muted)
        room = sheet.rect.adjusted(0, used + px(6), 0, 0)
        plot = draw_score_map(ink, room, found, found.place(sheet.scene))
        self._shown = found, plot

    def controls(self, document: Document) -> list[QWidget]:
        return [ParameterMenus(document), ProgressButtons(document)]

    def press(self, pointer: Pointer, document: Document) -> Drag | None:
        if self._shown is None or not self._shown[1].contains(pointer.at):
            return None
        found, plot = self._shown

        def drag(to: Pointer) -> None:
            go_to(document, found, _cell_at(found, plot, to.at), merge="tuning")

        drag(pointer)
        return drag

    def hover(self, pointer: Pointer, document: Document) -> Hover:
        if self._shown is None or not self._shown[1].contains(pointer.at):
            return Hover()
        found, cell = self._shown[0], _cell_at(*self._shown, pointer.at)
        verdict = {
            CellState.WAITING: "Not computed yet.",
            CellState.SCORED: f"Cross-validated {found.measure} {number(found.scores[cell])}",
            CellState.UNCONVERGED: f"Unconverged. {found.reasons[cell]}",
            CellState.NO_MODEL: f"No model. {found.reasons[cell]}",
        }
        return Hover([found.describe(cell), verdict[found.states[cell]]])

    def key(self, name: str, document: Document) -> bool:
        """Arrows move a cell at a time, and Return goes to the best."""
        found = self._shown[0] if self._shown else None
        place = found.place(document.scene) if found else None
        if found is None or place is None or name not in (*_ARROWS, "Return"):
            return False
        if name in _ARROWS:
            move = np.array(_ARROWS[name] if found.across else (sum(_ARROWS[name]), 0))
            go_to(document, found, _nearest(found, _nearest(found, place) + move))
        elif found.best:
            go_to(document, found, found.best)
        return True


def _unaffected(sheet: Sheet) -> bool:
    """A slow fit of the swept parameters does not age the map."""
    if sheet.figure is None:
        return False
    then, now = (sheet.figure.set(scene, (0, 0)) for scene in (sheet.fitted.scene, sheet.scene))
    return bool(then.problem == now.problem)


def _caption(found: ScoreMap, scene: Scene, roomy: bool) -> str:
    if not found.finished:
        state = "Cancelled after" if scene.view.get(TuningSettings).stopped else "Cross-validating:"
        text = f"{state} {found.done} of {found.scores.size} settings."
        return text + " Pale cells borrow a finished neighbour's colour." * (roomy and bool(found.across))
    text = f"{found.folds}-fold cross-validated {found.measure}"
    return text + (": each point is predicted by a fit that never saw it. Click to try a setting." if roomy else ".")


def _nearest(found: ScoreMap, place: Array) -> Cell:
    row, column = np.clip(np.rint(place), 0, np.array(found.scores.shape) - 1).astype(int).tolist()
    return row, column


def _cell_at(found: ScoreMap, plot: Plot, pixel: Array) -> Cell:
    place = plot.data(pixel)
    return _nearest(found, place[::-1] if found.across else place * (1, 0))
