"""A view as PNG, SVG or PDF, through the same painter code as the screen."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QBuffer, QMarginsF, QRect, QSize, QSizeF
from PySide6.QtGui import QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from kernel_explorer.drawing.ink import Ink
from kernel_explorer.drawing.legend import LegendRow, draw_class_row, fits_one_row, legend_rows
from kernel_explorer.drawing.limits import limited_plot
from kernel_explorer.drawing.plot import inside_axes
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import Theme
from kernel_explorer.engine.frame import Frame, Request, final_frame
from kernel_explorer.engine.scene_fit import SceneFit
from kernel_explorer.errors import InputError
from kernel_explorer.formatting import writable
from kernel_explorer.gui.files.fonts import with_fallbacks
from kernel_explorer.gui.files.formulas import FormulaPainter, Formulas, as_typed
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.view_state import ViewState
from kernel_explorer.views.base import PaintContext
from kernel_explorer.views.canvas.view import CanvasView
from kernel_explorer.views.figure_settings import Wording
from kernel_explorer.views.registry import view_class

KINDS = ("png", "svg", "pdf")
_LINE, _LABEL = 17, 20  # logical pixels for a line of the title or the legend, and for a label beside the view
SMALLEST, LARGEST = 100, 16_000  # pixels on a side


@dataclass(frozen=True)
class Page:
    """The layout's size in logical pixels, and how many real ones each becomes."""

    width: float
    height: float
    zoom: float = 1.0
    dpi: float = 96  # real pixels to an inch
    wording: Wording = Wording("")  # noqa: RUF009  (what is written around the view)
    title_lines: tuple[str, ...] = ()
    legend: tuple[LegendRow, ...] = ()  # below the view, for class names that do not fit above it
    formulas: Formulas = field(default_factory=dict, compare=False)  # in the wording and the class names

    @staticmethod
    def of_pixels(width: int, height: int) -> "Page":
        """A larger picture is the usual one magnified, and a tiny one shrunk, so that type keeps its proportion."""
        if not (min(width, height) >= SMALLEST and max(width, height) <= LARGEST):
            raise InputError(f"A picture's sides must be between {SMALLEST} and {LARGEST:,} pixels.")
        zoom = max(min(width / 1200, height / 800), min(1.0, width / 560, height / 400))
        return Page(width / zoom, height / zoom, zoom)

    @property
    def rect(self) -> Rect:
        return Rect(0, 0, self.width, self.height)

    @property
    def leading(self) -> int:
        """Of the title's lines and the legend's rows, with room for their tallest formula."""
        return max([_LINE, *(round(formula.size(14)[1]) + 2 for formula in self.formulas.values())])

    @property
    def view_rect(self) -> Rect:
        """What the words around it leave to the view."""
        words, top = self.wording, self.leading * len(self.title_lines) + 9 if self.title_lines else 0
        rect = self.rect.adjusted(_LABEL if words.ylabel else 0, top, 0, -_LABEL if words.xlabel else 0)
        return rect._replace(height=max(rect.height - self.leading * len(self.legend), self.height / 3))

    @property
    def pixels(self) -> QSize:
        return QSize(round(self.width * self.zoom), round(self.height * self.zoom))


def file_kind(path: Path) -> str:
    kind = path.suffix.lower().lstrip(".")
    if kind not in KINDS:
        raise InputError(f"A figure's name must end in .png, .svg or .pdf, which {path.name} does not.")
    return kind


def with_words(page: Page, theme: Theme, words: Wording, named: Scene | None) -> Page:
    """With the title broken into lines, and with rows for the classes of `named` if one is too few."""
    with QPainter(image := QImage(1, 1, QImage.Format.Format_RGB32)) as painter:
        ink, room = Ink(FormulaPainter(painter, page.formulas), theme), page.width - 8
        for formula in page.formulas.values():
            if formula.size(12)[0] > room:
                raise InputError(f"The formula {formula.typed[:40]} is wider than the figure. Split it up.")
        lines = [
            line
            for part in words.title.splitlines()
            for line in ([part] if ink.width_of(part, 12, True) <= room else ink.wrapped(part, room, 13, bold=True))
        ]
        above = inside_axes(page.rect, theme)
        rows = legend_rows(ink, named, page.width - 8) if named and not fits_one_row(ink, above, named) else []
    del image
    return replace(page, wording=words, title_lines=tuple(lines), legend=tuple(rows))


def compute_frame(
    name: str, fitted: SceneFit, view: ViewState, page: Page, theme: Theme, memo: dict[str, Any] | None = None
) -> Frame:
    """The finished figure for this page. It may take long, and may run in any thread."""
    source = view_class(name, view)
    area = source().area(page.view_rect, theme)
    if theme.framing.has_limits and issubclass(source, CanvasView):  # whose figure is computed for what is in sight
        plot = limited_plot(area, view.limits, view.aspect, theme.framing)
        area, view = plot.rect, replace(view, limits=plot.box)
    size = int(area.width), int(area.height)
    request = Request(
        name, source, fitted, view, *size, page.zoom, live=False, memo=dict(memo or {}), pinned=fitted.scene.pinned
    )
    return final_frame(request)


def figure_image(frame: Frame, page: Page, theme: Theme) -> QImage:
    image = QImage(page.pixels, QImage.Format.Format_RGB32)
    if image.isNull():
        raise InputError("There is not enough memory for a picture of that size.")
    _paint(image, frame, page, theme)
    image.setDotsPerMeterX(round(page.dpi / 0.0254))
    image.setDotsPerMeterY(round(page.dpi / 0.0254))
    return image


def rehearse(frame: Frame, page: Page, theme: Theme) -> list[str]:
    """Paint it on nothing, for the refusals and the notes that only painting can give."""
    return _paint(QImage(1, 1, QImage.Format.Format_RGB32), frame, page, theme)


def figure_bytes(frame: Frame, page: Page, theme: Theme, kind: str) -> bytes:
    buffer, title = QBuffer(), as_typed(page.wording.title, page.formulas)
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    if kind == "png":
        figure_image(frame, page, theme).save(buffer, "PNG")  # type: ignore[call-overload]
    elif kind == "svg":
        svg = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the default, Tiny, cannot clip
        svg.setOutputDevice(buffer)
        svg.setSize(page.pixels)
        svg.setViewBox(QRect(0, 0, page.pixels.width(), page.pixels.height()))
        svg.setResolution(round(page.dpi))
        svg.setTitle(writable(title) or "Kernel Explorer")
        svg.setDescription(f"The {frame.request.name} view")
        _paint(svg, frame, page, theme)
        return with_fallbacks(bytes(buffer.data().data()).decode()).encode()
    else:
        pdf = QPdfWriter(buffer)
        pdf.setResolution(round(page.dpi))
        pdf.setTitle(title)
        pdf.setCreator("Kernel Explorer")
        pdf.setPageSize(
            QPageSize(
                QSizeF(page.pixels) * (72 / page.dpi), QPageSize.Unit.Point, "", QPageSize.SizeMatchPolicy.ExactMatch
            )
        )
        pdf.setPageMargins(QMarginsF())
        _paint(pdf, frame, page, theme)
    return bytes(buffer.data().data())


def _paint(device: QPaintDevice, frame: Frame, page: Page, theme: Theme) -> list[str]:
    with QPainter(device) as painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        painter.fillRect(QRect(0, 0, page.pixels.width() + 1, page.pixels.height() + 1), theme.paper)
        painter.scale(page.zoom, page.zoom)
        scene = replace(frame.fitted.scene, view=frame.request.view)
        ink, rect, words = Ink(FormulaPainter(painter, page.formulas), theme), page.view_rect, page.wording
        view_class(frame.request.name, frame.request.view)().paint(PaintContext(ink, rect, scene, frame, advises=False))
        widest = max(page.title_lines, key=ink.width_of, default="")
        size = next((size for size in (14, 13) if ink.width_of(widest, size, True) <= page.width - 8), 12)
        for i, line in enumerate(page.title_lines):
            ink.text(page.width / 2, (i + 0.5) * page.leading + 6.5, line, None, size, "centre", True, page.width - 8)
        if words.xlabel and not ink.has_axes:
            ink.text(rect.centre_x, rect.bottom + _LABEL / 2 - 1, words.xlabel, align="centre", room=rect.width)
        if words.ylabel and not ink.has_axes:
            ink.upright(_LABEL / 2 + 1, rect.centre_y, words.ylabel, None, 12, rect.height)
        top = rect.bottom + (_LABEL if words.xlabel else 0) - 2
        for i, row in enumerate(page.legend):
            left = (page.width - sum(width for _, width in row)) / 2 + 4
            draw_class_row(ink, left, top + (i + 0.5) * page.leading, scene, row, not theme.framing.hide_model)
    return ink.notes
