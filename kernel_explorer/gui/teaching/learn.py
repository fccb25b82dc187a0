"""The Learn panel: a card for each course, and smaller ones for the other ways to begin."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QBrush, QColor, QImage, QPainter, QPaintEvent, QTransform
from PySide6.QtWidgets import QDialog, QGridLayout, QLayout, QPushButton, QSizePolicy, QWidget

from kernel_explorer.drawing.theme import Theme
from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.gui.controls.widgets import column, described, label, row
from kernel_explorer.gui.files.figures import Page, compute_frame, figure_image
from kernel_explorer.gui.layout import WindowLayout
from kernel_explorer.gui.style import icon
from kernel_explorer.scene.scene import Scene
from kernel_explorer.session.teaching.courses import HEADING, LEAD, OTHER_STARTS, CourseCard
from kernel_explorer.views.registry import view_class

_ACROSS = 3
_BORDER = 7  # of a card, around its cover
_COVER = QSize(288, 168)
_COVER_PAGE = Page(460, 300, 1.6)  # the cover is cut from the plot on this page


class LearnPanel(QDialog):
    """A click on a card closes the panel, and gives `run` the name of the card's command."""

    def __init__(self, window: WindowLayout, cards: list[CourseCard], run: Callable[[str], object]) -> None:
        super().__init__(window)
        self._theme, self._run = window.document.theme, run
        grid = QGridLayout()
        grid.setSpacing(14)
        buttons = [self._course(number, card) for number, card in enumerate(cards, 1)]
        for index, made in enumerate(buttons):
            grid.addWidget(made, *divmod(index, _ACROSS))
        below = grid.rowCount()
        for index, entry in enumerate(OTHER_STARTS):
            grid.addWidget(self._other(*entry), below, index)
        heading = label(HEADING, "slide")
        note = label(LEAD, "lead")
        layout = column(column(heading, note, spacing=2), grid, spacing=16, margins=(24, 18, 24, 24))
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        self.setLayout(layout)
        self.setObjectName("learn")
        self.setWindowTitle("Learn")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for card, made in zip(cards, buttons, strict=True):
            if card.suggested:
                made.setFocus()

    def _course(self, number: int, card: CourseCard) -> QPushButton:
        action = label(card.action, "action")
        action.setProperty("suggested", card.suggested)
        words = column(
            label(f"COURSE {number}", "heading"),
            label(card.title.replace("-", "-\u2060"), "title", wrap=True),
            label(card.line, "lead", wrap=True),
            None,
            spacing=4,
        )
        foot = row(label(card.progress, "note"), None, action)
        below = column(words, _Steps(card.done, self._theme), foot, spacing=10, margins=(8, 0, 8, 6))
        below.setStretch(0, 1)
        layout = column(_Cover(card.cover, self._theme), below, spacing=12, margins=(_BORDER,) * 4)
        return self._card(f"course-{card.name}", f"{card.action}: {card.title}. {card.progress}", card.tip, layout)

    def _other(self, command: str, picture: str, title: str, line: str) -> QPushButton:
        sign = label()
        sign.setPixmap(icon(picture, self._theme).pixmap(20, 20))
        words = column(label(title, "strong"), label(line, "note"), spacing=1)
        return self._card(command, title, line, row(sign, words, None, spacing=12, margins=(15, 10, 12, 10)))

    def _card(self, command: str, name: str, tip: str, layout: QLayout) -> QPushButton:
        made = described(_Card(layout), name, tip)
        made.setObjectName(f"learn-{command}")
        made.clicked.connect(partial(self._choose, command))
        return made

    def _choose(self, command: str) -> None:
        self.accept()
        self._run(command)


class _Card(QPushButton):
    """A button that holds a layout, and takes its size from that."""

    def __init__(self, layout: QLayout) -> None:
        super().__init__()
        self._layout = layout
        self.setLayout(layout)
        self.setProperty("role", "card")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)

    def sizeHint(self) -> QSize:
        """As wide as a cover, however long its words are."""
        width = _COVER.width() + 2 * _BORDER
        return QSize(width, max(self._layout.heightForWidth(width), self._layout.minimumSize().height()))


class _Cover(QWidget):
    def __init__(self, scene: Scene | None, theme: Theme) -> None:
        super().__init__()
        self._brush, self._edge = QBrush(QColor(theme.soft)), QColor(theme.grid)
        if scene:
            image = _plot_of(scene, theme)
            scale = max(_COVER.width() / image.width(), _COVER.height() / image.height())
            self._brush = QBrush(image)
            self._brush.setTransform(QTransform.fromScale(scale, scale))
        self.setFixedSize(_COVER)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
            painter.setPen(self._edge)
            painter.setBrush(self._brush)
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)


class _Steps(QWidget):
    """A dash for each step, filled once it is done."""

    def __init__(self, done: tuple[bool, ...], theme: Theme) -> None:
        super().__init__()
        self._done, self._theme = done, theme
        self.setFixedHeight(5)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            for index, done in enumerate(self._done):
                pitch = self.width() / len(self._done)
                painter.setBrush(QColor(self._theme.accent if done else self._theme.line))
                painter.drawRoundedRect(QRectF(index * pitch, 0, max(pitch - 2, pitch / 2), self.height()), 1.5, 1.5)


def _plot_of(scene: Scene, theme: Theme) -> QImage:
    """The canvas without its axes."""
    page, theme, name = _COVER_PAGE, replace(theme, scale=1.0, smallest_type=0), scene.main_view
    image = figure_image(compute_frame(name, fit_scene(scene), scene.view, page, theme), page, theme)
    inside = view_class(name, scene.view)().area(page.rect, theme).adjusted(2, 2, -2, -2)
    return image.copy(*(round(each * page.zoom) for each in inside))
