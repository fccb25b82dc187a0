"""The widget that shows one view, and hands it the mouse and keys."""

import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt, QTimer
from PySide6.QtGui import (
    QFocusEvent,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QSinglePointEvent,
)
from PySide6.QtWidgets import QApplication, QWidget

from kernel_explorer.drawing.graphs import draw_graph
from kernel_explorer.drawing.ink import Ink
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.words import draw_card, draw_empty_state, draw_notice
from kernel_explorer.engine.pipeline import MAIN, SLICE, VIEW_FAILED
from kernel_explorer.engine.wording import item_label
from kernel_explorer.gui.painter import LayerCache, QtPainter
from kernel_explorer.gui.panes.cadence import Cadence
from kernel_explorer.gui.panes.navigation import Navigation
from kernel_explorer.gui.speech import announce
from kernel_explorer.session.document import Document
from kernel_explorer.views.base import PaintContext, View
from kernel_explorer.views.canvas import tools
from kernel_explorer.views.canvas.spotlight import lit_points
from kernel_explorer.views.canvas.view import CanvasView
from kernel_explorer.views.concealed import concealed_frame
from kernel_explorer.views.gestures import Drag, Hover, Pointer
from kernel_explorer.views.registry import VIEWS, view_class
from kernel_explorer.views.status import shows_model

STALE_AFTER = SLICE + 0.2  # seconds without a new fit, after which the old picture is faded
_BUTTONS = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton, Qt.MouseButton.MiddleButton
_KEYS = ("Left", "Right", "Up", "Down", "Return", "Escape")


class Picture(QWidget):
    def __init__(self, document: Document, place: str) -> None:
        super().__init__()
        self.document, self.place = document, place
        self.hint = ""
        self.in_lesson = False  # which turns its pages with the arrow keys, and gives its own advice
        self._view: View | None = None
        self._drag: Drag | None = None
        self._button = Qt.MouseButton.NoButton
        self._pointer: Pointer | None = None
        self._layers: LayerCache = {}
        self._hover = Hover()
        self._space = self._broken = self._tabbed_to = False
        self._seen, self._pressed_on, self._history = document.scene, document.scene, document.history
        self._ageing = QTimer(self, singleShot=True, interval=int(STALE_AFTER * 1000) + 30)
        self._ageing.timeout.connect(self.update)
        self._cadence = Cadence(self, self.update)
        Navigation(self, self._navigate, self._take_back)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.setMinimumSize(260, 220)
        document.attach(place, self.figure_size)
        document.changed.connect(self._scene_changed)
        document.frame_arrived.connect(self._frame_arrived)
        document.fit_arrived.connect(self._fit_arrived)
        document.interaction_changed.connect(self.update)
        document.restyled.connect(self.update)
        document.gesture_ended.connect(self.update)  # for its description

    @property
    def view(self) -> View | None:
        name = self.document.view_at(self.place)
        cls = view_class(name, self.document.scene.view) if name in VIEWS else None
        if cls is not (self._view and type(self._view)):
            self._view, self._drag = cls() if cls else None, None
            self.setAccessibleName(f"{self._view.listing.title if self._view else ''} picture")
            self._layers.clear()
        return self._view

    @property
    def _bounds(self) -> Rect:
        return Rect(0, 0, self.width(), self.height())

    def figure_size(self) -> tuple[int, int, float]:
        area = self.view.area(self._bounds, self.document.theme) if self.view else self._bounds
        return int(area.width), int(area.height), self.devicePixelRatioF()

    def paintEvent(self, event: QPaintEvent) -> None:
        started = time.perf_counter()
        self._cadence.painted()
        try:
            self._paint(self._draw)
            self._broken = False
        except Exception as error:
            self._paint(lambda ink, rect: draw_empty_state(ink, rect, VIEW_FAILED))
            if not self._broken:  # the message itself causes a painting
                self.document.report_later(error)
            self._broken = True
        self.document.pipeline.painted(self.place, time.perf_counter() - started)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.document.refresh()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.view is None or self._drag or event.button() not in _BUTTONS:
            return
        self.document.end_undo_group()
        self.document.set_gesturing(True)
        self._button, self._hover, self._tabbed_to = event.button(), Hover(), False
        self._pressed_on = self.document.scene
        self._drag = self.view.press(self._read(event), self.document)
        self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pointer = self._read(event)
        if self._drag:
            before = self.document.scene
            self._drag(self._pointer)
            if self.document.scene is before:
                self.update()
        else:
            self._look_under_pointer()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == self._button:
            drag, self._drag, self._pointer = self._drag, None, self._read(event)
            if drag:
                drag(replace(self._pointer, released=True))
            self.document.end_undo_group()
            self.document.set_gesturing(False)
            self.update()

    def leaveEvent(self, event: QEvent) -> None:
        self._pointer = Pointer(np.full(2, -1e4))
        self._look_under_pointer()
        self._pointer = None

    def keyPressEvent(self, event: QKeyEvent) -> None:
        name = QKeySequence(event.key()).toString().replace("Enter", "Return").replace("Esc", "Escape")
        shift = "Shift+" if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else ""
        if name in _KEYS and event.isAutoRepeat():
            self.document.set_gesturing(True)
        turns_pages = (
            self.in_lesson and name in ("Left", "Right") and not (shift or self.document.selection or self._tabbed_to)
        )
        if event.key() == Qt.Key.Key_Space:
            self._hold_space(True)
        elif (
            turns_pages or name not in _KEYS or not self.view or not self.view.key_pressed(shift + name, self.document)
        ):
            super().keyPressEvent(event)
        elif not event.isAutoRepeat() and (words := self.view.pointer_words(self.document)):
            announce(self, words)
        self.update()

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and not event.isAutoRepeat():
            self._hold_space(False)
        if not event.isAutoRepeat() and not self._drag:
            self.document.set_gesturing(False)

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._tabbed_to = event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason)
        self.update()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._hold_space(False)
        self._tabbed_to = False
        if not self._drag and not QApplication.mouseButtons():
            self.document.set_gesturing(False)
        if self._view:
            self._view.blur()
        self.update()

    def _navigate(self, place: QPointF, shift: QPointF, factor: float) -> None:
        at = np.array([place.x(), place.y()])
        if self.view and not self._drag and (plot := self.view.plot_at(at, self.document.scene)):
            tools.navigate(plot, at, np.array([shift.x(), shift.y()]), factor, self.document)

    def _take_back(self) -> None:
        if self.document.scene.data is not self._pressed_on.data:
            self.document.undo()

    def _hold_space(self, held: bool) -> None:
        self._space = held
        self.setCursor(Qt.CursorShape.SizeAllCursor if held else Qt.CursorShape.ArrowCursor)

    def _read(self, event: QSinglePointEvent) -> Pointer:
        return Pointer(
            np.array([event.position().x(), event.position().y()]),
            right=self._button == Qt.MouseButton.RightButton,
            shift=bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier),
            pan=self._space or self._button == Qt.MouseButton.MiddleButton,
        )

    def _look_under_pointer(self) -> None:
        if self.view and self._pointer and not self._drag:
            self._hover = self.view.hover(self._pointer, self.document)
            if not self._space:
                guess, shapes = self.document.guess, Qt.CursorShape
                plain = shapes.CrossCursor if guess and not guess.outcome else shapes.ArrowCursor
                self.setCursor(shapes.OpenHandCursor if self._hover.grab else plain)
            self.document.set_interaction(hover=self._hover.ids)
            self.update()

    def _paint(self, draw: Callable[[Ink, Rect], None]) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self.document.theme.paper)
            draw(Ink(QtPainter(painter, layers=self._layers), self.document.theme), self._bounds)

    def _draw(self, ink: Ink, rect: Rect) -> None:
        document, view = self.document, self.view
        canvas = isinstance(view, CanvasView)
        if view is None or (document.failure and not canvas):
            draw_empty_state(ink, rect, document.failure)
            self.setAccessibleDescription(document.failure)
            return
        view.paint(context := self._context(ink, rect))
        if view.moving:
            self._cadence.after(1 / 60)
        if document.failure:
            draw_notice(ink, view.area(rect, document.theme), document.failure)
        elif self.hint and canvas:
            draw_notice(ink, view.area(rect, document.theme), self.hint, at_top=False, quiet=True)
        if not document.gesturing:
            self.setAccessibleDescription(view.description(context))
        if self._tabbed_to:
            ink.box(rect.adjusted(2, 2, -2, -2), None, document.theme.accent, radius=6, width=1.5)
        self._draw_card(ink, rect)

    def _context(self, ink: Ink, rect: Rect) -> PaintContext:
        document, scene, concealed = self.document, self.document.scene, self.document.concealed
        lit = lit_points(document.spotlight, scene, None if concealed or not shows_model(scene) else document.fitted)
        return PaintContext(
            ink,
            rect,
            scene,
            concealed_frame(document.view_at(self.place), scene) if concealed else document.frames.get(self.place),
            document.hover | lit,
            document.selection,
            stale=self._stale() and not concealed,
            advises=not self.in_lesson,
            concealed=concealed,
            guess=document.guess,
            spotlight=document.spotlight,
        )

    def _draw_card(self, ink: Ink, rect: Rect) -> None:
        if not self._pointer or not self._hover.lines or self._drag:
            return
        scene, lines = self.document.scene, self._hover.lines
        if self.document.concealed:
            lines = [item_label(scene.data, row) for row in scene.rows(self._hover.ids).tolist()] or ["?"]
        graphs = scene.data.items[scene.rows(self._hover.ids)] if scene.data.kind == "graph" else np.zeros(0, object)
        x, y = self._pointer.at.tolist()
        room = draw_card(ink, rect, x, y, lines, ink.theme.px(120) if len(graphs) else 0)
        for i, graph in enumerate(graphs):
            width = room.width / len(graphs)
            draw_graph(ink, Rect(room.left + i * width, room.top, width, room.height), graph)

    def _stale(self) -> bool:
        """Whether the solver has been silent about the present scene for too long."""
        return self.document.behind and time.perf_counter() - self.document.behind_since > STALE_AFTER

    def _scene_changed(self) -> None:
        """A slider changes nothing in a picture until its frame comes; nor do the points, in an inspector."""
        scene, old = self.document.scene, self._seen
        self._hover = Hover()
        if self._history is not self.document.history:  # the page was turned during a drag
            self._history, self._drag = self.document.history, None
        if not self._ageing.isActive():
            self._ageing.start()
        shows_points = self.place == MAIN or self._drag or isinstance(self.view, CanvasView)
        live = (shows_points and scene.data is not old.data) or (self.view and self.view.follows_scene)
        if scene.view is not old.view or self.place not in self.document.frames:
            self.update()
        elif live:
            self._cadence.edited()
        self._seen = scene

    def _fit_arrived(self) -> None:
        self._ageing.start()
        if self.document.failure:
            self.update()

    def _frame_arrived(self, place: str) -> None:
        if place == self.place:
            self._cadence.frame_arrived(self.document.frames[place].fitted.scene.problem == self.document.scene.problem)
            self._look_under_pointer()
