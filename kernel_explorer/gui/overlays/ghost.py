"""The pinned boundary, as a broad pale stroke that the present one can lie on."""

from PySide6.QtCore import QRectF
from PySide6.QtWidgets import QWidget

from kernel_explorer.engine.overlays.ghost import Ghost
from kernel_explorer.gui.controls.pin import PinControls
from kernel_explorer.gui.document import Document
from kernel_explorer.gui.layers.plot import Plot
from kernel_explorer.gui.layers.sketch import near_pixels
from kernel_explorer.gui.overlays.base import Overlay
from kernel_explorer.gui.theme import colour
from kernel_explorer.gui.views.base import Sheet

_WIDTH, _STRENGTH = 5, 0.42


class GhostOverlay(Overlay):
    def under(self, sheet: Sheet, plot: Plot, figure: Ghost) -> None:
        lines = (near_pixels(plot, line) for line in figure.lines)
        sheet.ink.lines(lines, colour(sheet.theme.accent, _STRENGTH), _WIDTH)

    def over(self, sheet: Sheet, plot: Plot, figure: Ghost) -> None:
        ink, theme, px = sheet.ink, sheet.theme, sheet.theme.px
        room = plot.rect.width() - px(64)
        width = min(ink.width_of(figure.caption, 11), room) + px(46)
        card = QRectF(plot.rect.left() + px(8), plot.rect.bottom() - px(32), width, px(24))
        ink.box(card, colour(theme.paper, 0.93), theme.line, radius=6)
        x, y = card.left(), card.center().y()
        ink.line(x + px(9), y, x + px(29), y, colour(theme.accent, _STRENGTH), _WIDTH)
        ink.text(x + px(36), y, figure.caption, theme.muted, 11, room=room)

    def controls(self, document: Document) -> list[QWidget]:
        return [PinControls(document)]
