"""The Find box: a line to type in, over a grid of pages or a list of results."""

from dataclasses import replace

from PySide6.QtCore import QEvent, QModelIndex, QObject, QPersistentModelIndex, QRect, QSize, QStringListModel, Qt
from PySide6.QtGui import QHideEvent, QKeyEvent, QMouseEvent, QPainter, QPainterPath, QPixmap
from PySide6.QtWidgets import (
    QApplication,
    QLineEdit,
    QListView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from kernel_explorer.drawing.ink import Ink
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import Theme
from kernel_explorer.gui.controls.widgets import column, described, label, panel, set_shown
from kernel_explorer.gui.keys import with_native_keys
from kernel_explorer.gui.layout import WindowLayout
from kernel_explorer.gui.painter import QtPainter
from kernel_explorer.gui.style import icon, painted
from kernel_explorer.gui.teaching.prose_view import ProseView
from kernel_explorer.lessons.prose import literal, parse
from kernel_explorer.session.find.entry import Entry
from kernel_explorer.session.find.finder import NOTHING_FOUND, PROMPT, Finder, definition_for
from kernel_explorer.session.find.thumbnails import SHEET, Thumbnails, paint_thumbnail

_CARD, _ROW_HEIGHT = QSize(158, 134), 62
_WIDTH, _HEIGHT, _FOOT, _AROUND_LIST = 1150, 670, 46, 128
_MOVES = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)
_GRID_MOVES = (*_MOVES, Qt.Key.Key_Left, Qt.Key.Key_Right)
Index = QModelIndex | QPersistentModelIndex


class FindBox(QWidget):
    """It covers the window, and a click beside its panel closes it."""

    def __init__(self, window: WindowLayout, finder: Finder) -> None:
        super().__init__(window)
        self._window, self._finder = window, finder
        self.entries: list[Entry] = []
        self.thumbnails = Thumbnails(window.document)
        self.box = described(QLineEdit(placeholderText=PROMPT), "Find", "Type a few words.")
        self.list = QListView()
        self._model, self._foot = QStringListModel(self), ProseView(window.document, "About the result")
        self._nothing = label(NOTHING_FOUND, "note")
        self._nothing.setAlignment(Qt.AlignmentFlag.AlignCenter)
        parts = column(self.box, self.list, self._nothing, self._foot, spacing=8, margins=(14, 14, 14, 8))
        parts.setStretchFactor(self._nothing, 1)
        self._panel = panel(parts, "find-panel")
        self._panel.setParent(self)
        self._foot.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._foot.set_text_size(14)
        self._foot.setFixedHeight(_FOOT)
        self._set_up_list()
        self.setObjectName("find")
        self.box.setObjectName("find-text")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.box.textChanged.connect(self._search)
        self.box.returnPressed.connect(lambda: self._open(self.list.currentIndex()))
        self.thumbnails.arrived.connect(self.list.viewport().update)
        window.closed.connect(self.thumbnails.close)
        for watched in (self.box, window):
            watched.installEventFilter(self)
        self.hide()

    @property
    def theme(self) -> Theme:
        """Its type does not grow for an audience."""
        return replace(self._window.document.theme, scale=1.0, smallest_type=0)

    @property
    def is_grid(self) -> bool:
        return not self.box.text().strip()

    def bring_up(self) -> None:
        self.box.clear()
        self._search()
        self.show()
        self.raise_()
        self.box.setFocus()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """The keys stay in the box, and those that move go on to the results."""
        if watched is self._window and event.type() == QEvent.Type.Resize:
            self._place()
        if watched is not self.box or not isinstance(event, QKeyEvent):
            return False
        moves = event.key() in (_GRID_MOVES if self.is_grid else _MOVES)
        if event.type() == QEvent.Type.ShortcutOverride and moves:
            event.accept()
        elif event.type() != QEvent.Type.KeyPress:
            return False
        elif moves:
            QApplication.sendEvent(self.list, event)
        elif event.key() == Qt.Key.Key_Escape:
            self._dismiss()
        elif event.key() not in (Qt.Key.Key_Tab, Qt.Key.Key_Backtab):
            return False
        return True

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """No key gets through to the window below."""

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not self._panel.geometry().contains(event.position().toPoint()):
            self._dismiss()

    def hideEvent(self, event: QHideEvent) -> None:
        self.thumbnails.ask_for([])

    def _set_up_list(self) -> None:
        view = self.list
        view.setObjectName("find-results")
        view.setAccessibleName("Results")
        view.setModel(self._model)
        view.setItemDelegate(_EntryPainter(self))
        view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        view.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        view.setResizeMode(QListView.ResizeMode.Adjust)
        view.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        view.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        view.clicked.connect(self._open)
        view.selectionModel().currentChanged.connect(self._describe)
        view.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)

    def _place(self) -> None:
        self.setGeometry(self._window.rect())
        width, height = min(_WIDTH, self.width() - 40), min(_HEIGHT, self.height() - 48)
        if not self.is_grid:
            height = min(height, _AROUND_LIST + _ROW_HEIGHT * max(2, len(self.entries)))
        self._panel.setGeometry(QRect((self.width() - width) // 2, 24, width, height))

    def _search(self) -> None:
        self.entries = self._finder.results(self.box.text())
        self.list.setFlow(QListView.Flow.LeftToRight if self.is_grid else QListView.Flow.TopToBottom)
        self.list.setWrapping(self.is_grid)
        self._model.setStringList([f"{entry.title}, {entry.kind}. {entry.about}" for entry in self.entries])
        self.list.setCurrentIndex(self._model.index(0))
        self._describe(self.list.currentIndex())
        set_shown(self.list, bool(self.entries))
        set_shown(self._nothing, not self.entries)
        self._place()
        self.thumbnails.ask_for(self.entries)

    def _describe(self, index: Index) -> None:
        """A row says what it opens, which leaves the foot to its definition, or to that of a term near the top."""
        entry = self.entries[index.row()] if index.isValid() else None
        if entry is None or self.is_grid:
            text = literal(entry.about) if entry else ""
        else:
            text = definition_for(entry, self.entries)
        self._foot.display(parse(text))
        if entry and self.isVisible():
            self._window.document.spoken.emit(f"{entry.title}, {entry.kind}", False)

    def _open(self, index: Index) -> None:
        if index.isValid():
            entry = self.entries[index.row()]
            self._dismiss()
            self._finder.open(entry)

    def _dismiss(self) -> None:
        self._window.canvas.setFocus()
        self.hide()


class _EntryPainter(QStyledItemDelegate):
    def __init__(self, box: FindBox) -> None:
        super().__init__(box)
        self._box = box
        self._pictures: dict[tuple[object, Theme], QPixmap] = {}

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return _CARD if self._box.is_grid else QSize(100, _ROW_HEIGHT)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        entry, theme = self._box.entries[index.row()], self._box.theme
        ink, cell = Ink(QtPainter(painter), theme), Rect(*option.rect.getRect())  # type: ignore[misc]
        chosen = index == self._box.list.currentIndex()
        if chosen or option.state & QStyle.StateFlag.State_MouseOver:
            ink.box(cell.adjusted(1, 1, -1, -1), theme.soft if chosen else theme.grid, radius=8)
        if self._box.is_grid:
            picture = Rect(cell.left + 7, cell.top + 6, 144, 90)
            for i, line in enumerate(ink.wrapped(entry.title, picture.width)[:2]):
                ink.text(picture.centre_x, picture.bottom + 12 + 15 * i, line, align="centre", room=cell.width - 4)
        else:
            picture = Rect(cell.left + 7, cell.top + 6, 80, 50)
            left, right, y = picture.right + 14, cell.right - 14, cell.centre_y
            note = f"{entry.kind} · {with_native_keys(entry.keys)}" if entry.keys else entry.kind
            room = right - left - ink.text(right, y, note, theme.muted, 12, "right") - 14
            ink.text(left, y - 10, entry.title, size=14, bold=True, room=room)
            ink.text(left, y + 10, entry.about, theme.muted, 12, room=room)
        self._paint_picture(painter, ink, picture, entry)

    def _paint_picture(self, painter: QPainter, ink: Ink, rect: Rect, entry: Entry) -> None:
        theme, frame, place = ink.theme, self._box.thumbnails.frame_of(entry), QRect(*map(round, rect))
        ink.box(rect, theme.paper, radius=6)
        if frame is None:
            icon(entry.icon, theme).paint(painter, QRect(place.center().x() - 11, place.center().y() - 11, 24, 24))
        else:
            if (key := (frame, theme)) not in self._pictures:

                def paint(sheet: QPainter, _: Rect) -> None:
                    sheet.scale(144 / SHEET.width, 144 / SHEET.width)
                    paint_thumbnail(Ink(QtPainter(sheet, exact=True), theme), frame)

                self._pictures[key] = painted(144, 90, paint)
            outline = QPainterPath()
            outline.addRoundedRect(place, 6, 6)
            painter.save()
            painter.setClipPath(outline, Qt.ClipOperation.IntersectClip)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawPixmap(place, self._pictures[key])
            painter.restore()
        ink.box(rect.adjusted(0.5, 0.5, -0.5, -0.5), None, theme.line, radius=6)
