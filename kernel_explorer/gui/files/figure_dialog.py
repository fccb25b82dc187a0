"""The export dialog: a figure's settings beside a preview that follows them."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QCheckBox, QDialog, QFormLayout, QLineEdit, QScrollArea, QWidget

from kernel_explorer.cancellation import Cancelled, Interrupter, interruptible
from kernel_explorer.engine.scene_fit import SceneFit
from kernel_explorer.engine.worker import ThreadWorker
from kernel_explorer.errors import InputError
from kernel_explorer.formatting import number
from kernel_explorer.gui.controls.segments import Segments
from kernel_explorer.gui.controls.widgets import Menu, button, column, described, label, panel, row
from kernel_explorer.gui.files import fonts
from kernel_explorer.gui.files.styled import StyledFigure, formulas_of, page_for, size_of
from kernel_explorer.scene.view_edits import adjust
from kernel_explorer.session.document import Document
from kernel_explorer.views.figure_framing import framing_of, limit_texts, offered_options, with_framing
from kernel_explorer.views.figure_settings import CENTIMETRES, FigureSettings, parse_length, parse_points, with_options

_STYLES = {"screen": "Screen", "slide": "Slide", "print": "Print"}
_FIELDS = {  # caption, tip
    "width": ("Width", "The figure's width on the page. Empty it for the style's own."),
    "height": ("Height", "Empty it for a height that suits the width and the view."),
    "font_size": ("Font size", "In points, at the figure's true size."),
    "dpi": ("Dots per inch", "Of a PNG file, and of the shading in the others."),
    "title": ("Title", r"Written above the figure. Here and in the labels, TeX goes between dollars, as in $\gamma$."),
    "xlabel": ("x axis", "In place of the title of the horizontal axis."),
    "ylabel": ("y axis", "In place of the title of the vertical axis."),
}
_TICKS = {
    "grid": ("Grid", "Lines to read coordinates from."),
    "point_labels": ("Point labels", "Each point's name or number, where there is room."),
    "hide_model": ("Hide the model", "Only the points, on the same axes, as for an exam question."),
}


class FigureDialog(QDialog):
    """Each setting goes into the scene as it is made. `save` and `copy` are given the fit with the present settings."""

    _drawn = Signal(object)

    def __init__(
        self,
        parent: QWidget,
        document: Document,
        fitted: SceneFit,
        view: str,
        memo: dict[str, Any] | None,
        actions: Mapping[str, Callable[[SceneFit], object]],
    ) -> None:
        super().__init__(parent)
        self._document, self._fitted, self._view, self.memo = document, fitted, view, memo
        self._asked: SceneFit | None = None
        self._defaulted: set[QLineEdit] = set()  # the fields that show a default, which follows the other settings
        self._drawn.connect(self._show_figure, Qt.ConnectionType.QueuedConnection)
        self._worker = ThreadWorker("preview", self._compute, lambda fitted, error: self._drawn.emit((fitted, error)))
        self.preview, self.message = _Preview(document), label(wrap=True)
        self.style_buttons = Segments(_STYLES, "Print is black and white. Slide has large type.", self._style_picked)
        self.unit = Menu("Unit", "Of the width and the height.", self._unit_picked)
        self.font_menu = Menu("Font", "A PDF carries the font with it.", lambda name: self._store(font=name))
        self.fields = {name: self._field(name, *words) for name, words in _FIELDS.items()}
        data = fitted.scene.data
        self.names = {
            i: self._field(f"class-{i + 1}", f"Class {data.classes[i]}", "The name of this class in the figure.")
            for i in (data.class_order if data.labelled else ())
        }
        offered = offered_options(fitted.scene, view)
        self.limits = {f"{axis}lim": self._limit_fields(axis) for axis in "xy" if f"{axis}lim" in offered}
        self.ticks = {name: self._tick(name, *words) for name, words in _TICKS.items() if name in offered}
        self.copy = button("Copy", "Put the figure on the clipboard.", partial(self._act, actions["copy"]))
        self.save = button("Save…", "Save it as PDF, SVG or PNG.", partial(self._act, actions["save"]), primary=True)
        self.save.setDefault(True)
        self._lay_out()
        self._fill()
        self.setWindowTitle("Export figure")
        self.resize(980, 580)

    @property
    def settings(self) -> FigureSettings:
        return self._document.scene.view.get(FigureSettings)

    def done(self, result: int) -> None:
        self._worker.join()
        super().done(result)

    def _field(self, name: str, caption: str, tip: str) -> QLineEdit:
        made = described(QLineEdit(), caption, tip)
        made.setObjectName(f"figure-{name}")
        made.textEdited.connect(lambda _: self._typed(made))
        made.editingFinished.connect(lambda: self._restore_default(made))
        return made

    def _limit_fields(self, axis: str) -> list[QLineEdit]:
        tip = f"Where the {axis} axis ends. Empty it to leave that to the view."
        return [self._field(f"{axis}-{end}", f"{axis} {end}", tip) for end in ("from", "to")]

    def _tick(self, name: str, caption: str, tip: str) -> QCheckBox:
        made = described(QCheckBox(caption), caption, tip)
        made.setObjectName(f"figure-{name}")
        made.clicked.connect(lambda: self._store())
        return made

    def _typed(self, field: QLineEdit) -> None:
        self._defaulted.discard(field)
        self._store()

    def _restore_default(self, field: QLineEdit) -> None:
        if not field.text().strip() and field.placeholderText():
            self._defaulted.add(field)
            field.setText(field.placeholderText())

    def _set_default(self, field: QLineEdit, text: str) -> None:
        """It is shown as any other value, and as a placeholder only while the user has the field empty."""
        field.setPlaceholderText(text)
        if field in self._defaulted and field.text() != text:
            field.setText(text)

    def _chosen(self, field: QLineEdit) -> str:
        return "" if field in self._defaulted else field.text().strip()

    def _lay_out(self) -> None:
        form, fields = QFormLayout(), self.fields
        form.setContentsMargins(0, 0, 8, 0)
        form.setVerticalSpacing(8)
        form.setHorizontalSpacing(14)
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        form.addRow(label("Style"), self.style_buttons)
        form.addRow(label("Size"), row(fields["width"], label("×"), fields["height"], self.unit))
        form.addRow(label("Font"), self.font_menu)
        for name in ("font_size", "dpi", "title", "xlabel", "ylabel"):
            form.addRow(label(_FIELDS[name][0]), fields[name])
        for name, (low, high) in self.limits.items():
            form.addRow(label(f"{name[0]} limits"), row(low, label("to"), high))
        if self.ticks:
            form.addRow(row(*self.ticks.values(), None, spacing=14))
        for index, field in self.names.items():
            name = self._fitted.scene.data.classes[index]
            form.addRow(label(f"Class {name if len(name) < 11 else name[:9] + '…'}"), field)
        left = QScrollArea(widgetResizable=True)
        left.setWidget(panel(column(form, None), "panel"))
        left.setFixedWidth(370)
        left.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        left.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        body = row(left, self.preview, spacing=10)
        ends = row(
            self.message, button("Close", "The settings stay with the scene.", self.reject), self.copy, self.save
        )
        body.setStretch(1, 1)
        ends.setStretch(0, 1)
        self.setLayout(column(body, ends, spacing=10, margins=(14, 12, 14, 12)))

    def _fill(self) -> None:
        settings, unit = self.settings, CENTIMETRES[self.settings.unit]
        numbers = {"width": settings.width / unit, "height": settings.height / unit}
        numbers |= {"font_size": settings.font_size, "dpi": settings.dpi}
        texts = {
            name: number(value, 4 if name == "dpi" or value > 10 else 3) if value else ""
            for name, value in numbers.items()
        }
        for name, field in self.fields.items():
            field.setText(texts[name] if name in texts else getattr(settings.wording(self._view), name))
            field.setCursorPosition(0)
        for index, field in self.names.items():
            field.setText(settings.class_names[index] if index < len(settings.class_names) else "")
        self._defaulted = {field for field in (*self.fields.values(), *self.names.values()) if not field.text()}
        for index, field in self.names.items():
            self._set_default(field, self._fitted.scene.data.classes[index])
        for name, ends in self.limits.items():
            for field, text in zip(ends, limit_texts(self._document.scene, self._view, name), strict=True):
                field.setText(text)
        for name, tick in self.ticks.items():
            tick.setChecked(getattr(framing_of(self._document.scene, self._view), name))
        known = ["serif", "sans-serif", "monospace", *fonts.families()]
        entries = [(name, name) for name in dict.fromkeys(filter(None, [*known, settings.font]))]
        self.font_menu.offer([("As in the window", ""), *entries], settings.font)
        self.unit.offer([("cm", "cm"), ("inches", "in")], settings.unit)
        self._refresh()

    def _style_picked(self, style: str) -> None:
        self._store(style=style)

    def _unit_picked(self, unit: str) -> None:
        self._document.adjust(FigureSettings, unit=unit)
        self._fill()

    def _store(self, **changes: Any) -> None:
        """A field that cannot be read leaves its setting as it was, and says why."""
        texts, settings, complaint = (
            {name: self._chosen(each) for name, each in self.fields.items()},
            self.settings,
            "",
        )
        length = partial(parse_length, unit=settings.unit)
        readers = {
            "width": length,
            "height": length,
            "font_size": parse_points,
            "dpi": partial(parse_points, what="The dpi"),
        }
        for name, read in readers.items():
            try:
                value = read(texts[name]) if texts[name] else 0.0  # type: ignore[operator]
                changes[name] = getattr(replace(settings, **{name: value}), name)  # type: ignore[arg-type]
            except InputError as error:
                complaint = complaint or str(error)
        names = tuple(self._chosen(self.names[index]) for index in sorted(self.names))
        words = {name: texts[name] for name in ("title", "xlabel", "ylabel")}
        framing: dict[str, object] = {name: [end.text() for end in ends] for name, ends in self.limits.items()}
        scene = self._document.scene
        for name, option in (framing | {name: tick.isChecked() for name, tick in self.ticks.items()}).items():
            try:
                scene = with_framing(scene, self._view, **{name: option})
            except InputError as error:
                complaint = complaint or str(error)
        try:
            scene = adjust(scene, FigureSettings, class_names=names * any(names), **changes)
            scene = with_options(scene, self._view, **words)
            self._document.change_view(lambda _: scene)
        except InputError as error:
            complaint = str(error)
        self._refresh(complaint)

    def _refresh(self, complaint: str = "") -> None:
        settings = self.settings
        self.style_buttons.display(settings.style)
        width, height, font_size = size_of(self._document.scene, self._view)
        width, height = width / CENTIMETRES[settings.unit], height / CENTIMETRES[settings.unit]
        for name, value in (("width", width), ("height", height), ("font_size", font_size)):
            self._set_default(self.fields[name], number(value, 4))
        try:
            page = page_for(self._document.scene, self._view)
            formulas_of(self._document.scene, self._view)
        except InputError as error:
            complaint = complaint or str(error)
        for each in (self.copy, self.save):
            each.setEnabled(not complaint)
        self._asked = None if complaint else replace(self._fitted, scene=self._document.scene)
        if self._asked is None:
            return self.message.setText(complaint)
        self._set_default(self.fields["dpi"], number(page.dpi, 4))
        size = f"{number(width)} × {number(height)} {settings.unit}, with {number(font_size)} pt type"
        lacking = " Its font is not installed here." if settings.font and not fonts.installed(settings.font) else ""
        self.message.setText(f"{size}. As a PNG, {page.pixels.width():,} × {page.pixels.height():,} pixels.{lacking}")
        self._worker.post(self._asked)

    def _compute(self, fitted: SceneFit) -> None:
        def checkpoint() -> None:
            if self._worker.superseded:
                raise Cancelled

        page = page_for(fitted.scene, self._view)
        page = replace(page, zoom=min(1300 / page.width, 1100 / page.height))
        with interruptible(Interrupter(checkpoint)):
            checkpoint()
            figure = StyledFigure.of(fitted, self._view, self._document.theme, page, self.memo)
        self.memo = figure.frame.request.memo
        self._drawn.emit((fitted, figure))

    def _show_figure(self, result: tuple[SceneFit, StyledFigure | Exception]) -> None:
        fitted, figure = result
        if isinstance(figure, InputError):
            if fitted is self._asked:
                self._refresh(str(figure))
        elif isinstance(figure, Exception):
            self._document.report(figure)
        elif fitted is self._asked:
            self.preview.display(figure.image())
            self.message.setText(" ".join([self.message.text(), *figure.notes]))

    def _act(self, action: Callable[[SceneFit], object]) -> None:
        try:
            if self._asked:
                action(self._asked)
                self.accept()
        except Cancelled:
            pass
        except InputError as error:
            self.message.setText(str(error))


class _Preview(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self.image = document, QImage()
        self.setAccessibleName("Preview")
        self.setMinimumSize(320, 240)

    def display(self, image: QImage) -> None:
        self.image = image
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, density = self._document.theme, self.devicePixelRatioF()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.line)
            if self.image.isNull():
                painter.setPen(theme.ink)
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "Drawing…")
                return
            room = (QSizeF(self.width() - 24, self.height() - 24) * density).toSize()
            shown = self.image.scaled(
                room, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
            )
            place = QRectF(0, 0, shown.width() / density, shown.height() / density)
            place.moveCenter(QRectF(self.rect()).center())
            painter.drawImage(place.toRect(), shown)
