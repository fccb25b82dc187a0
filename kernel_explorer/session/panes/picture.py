"""One view at a place: it is handed the pointer and the keys, and says when it should be painted again."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Literal

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.drawing.ink import Ink
from kernel_explorer.drawing.items import draw_point, has_pictures
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.words import draw_card, draw_empty_state, draw_notice
from kernel_explorer.engine.pipeline import MAIN, SLICE, VIEW_FAILED
from kernel_explorer.engine.wording import item_label
from kernel_explorer.session.annotations import InkSurface
from kernel_explorer.session.document import Document
from kernel_explorer.session.event_loop import Timer
from kernel_explorer.session.panes.cadence import Cadence
from kernel_explorer.session.signals import Signal
from kernel_explorer.views.base import PaintContext, View
from kernel_explorer.views.canvas import tools
from kernel_explorer.views.canvas.spotlight import lit_points
from kernel_explorer.views.canvas.view import CanvasView
from kernel_explorer.views.concealed import concealed_frame
from kernel_explorer.views.gestures import Drag, Hover, Pointer
from kernel_explorer.views.registry import VIEWS, view_class
from kernel_explorer.views.status import shows_model

MouseButton = Literal["left", "right", "middle"]
Cursor = Literal["arrow", "cross", "grab", "move"]

STALE_AFTER = SLICE + 0.2  # seconds without a new fit, after which the old picture is faded
ZOOM_PER_NOTCH = 0.85  # of a wheel
_VIEW_KEYS = ("Left", "Right", "Up", "Down", "Return", "Escape")
_AWAY = Pointer(np.full(2, -1e4))


class Picture:
    """Places are pixels from its top left corner."""

    def __init__(self, document: Document, place: str) -> None:
        self.document, self.place = document, place
        self.outdated = Signal[()]()  # it should be painted again
        self.view_changed = Signal[()]()
        self.cursor_changed = Signal[Cursor]()
        self.hint = ""
        self.in_lesson = False  # which turns its pages with the arrow keys, and gives its own advice
        self.description = ""  # of the latest painting, for a screen reader
        self.hover = Hover()
        self._bounds, self._density = Rect(0, 0, 640, 480), 1.0
        self._view: View | None = None
        self._drag: Drag | None = None
        self._button: MouseButton | None = None
        self._pointer: Pointer | None = None
        self._space_held = self._broken = self._tabbed_to = False
        self._presented = self._under_title = self._hands_off = False
        self._seen, self._pressed_on, self._history = document.scene, document.scene, document.history
        self._ageing = Timer(document.loop, STALE_AFTER + 0.03, self.outdated.emit)
        self._cadence = Cadence(document.loop, self.outdated.emit)
        document.attach(place, self.figure_size)
        document.changed.connect(self._scene_changed)
        document.frame_arrived.connect(self._frame_arrived)
        document.fit_arrived.connect(self._fit_arrived)
        document.interaction_changed.connect(self.outdated.emit)
        document.restyled.connect(self.outdated.emit)
        document.gesture_ended.connect(self.outdated.emit)  # for its description

    @property
    def view(self) -> View | None:
        name = self.document.view_at(self.place)
        cls = view_class(name, self.document.scene.view) if name in VIEWS else None
        if cls is not (self._view and type(self._view)):
            self._view, self._drag = cls() if cls else None, None
            self.view_changed.emit()
        return self._view

    def figure_size(self) -> tuple[int, int, float]:
        area = self.view.area(self._bounds, self.document.theme) if self.view else self._bounds
        return int(area.width), int(area.height), self._density

    def resize(self, width: int, height: int, density: float = 1.0) -> None:
        self._bounds, self._density = Rect(0, 0, width, height), density
        self.document.refresh()

    def set_presented(self, presented: bool, under_title: bool) -> None:
        """An audience sees no hover card. On a slide, the view's heading gives way to the step's title."""
        if (presented, under_title) != (self._presented, self._under_title):
            self._presented, self._under_title = presented, under_title
            self.outdated.emit()

    def set_hands_off(self, hands_off: bool) -> None:
        """While a presenter holds the pen or the spotlight."""
        if hands_off != self._hands_off:
            self._hands_off = hands_off
            self.cursor_changed.emit("cross" if hands_off else "arrow")
            self._look_under_pointer()

    def leaves_to_presenter(self, at: Array, button: MouseButton = "left") -> bool:
        """Whether a press here is kept from the view. Panning, answering and a pad to draw on change no fit."""
        view, guess = self.view, self.document.guess
        if not self._hands_off or view is None:
            return self._hands_off
        if isinstance(view, CanvasView):
            return not (self._space_held or button == "middle" or (guess and not guess.outcome))
        return not view.has_pad_at(at)

    def surface(self, rect: Rect) -> InkSurface:
        """For the pen. `rect` is the picture's place in the window."""
        view, scene = self.view, self.document.scene
        plot = view.plot(scene) if isinstance(view, CanvasView) else None
        return InkSurface(f"{type(view).__name__} {'plot' if plot else self.place}", rect, plot)

    def paint(self, blank_sheet: Callable[[], AbstractContextManager[Ink]]) -> None:
        """`blank_sheet` clears the picture to the theme's paper, and gives the ink to draw on it with."""
        started = time.perf_counter()
        self._cadence.painted()
        try:
            with blank_sheet() as ink:
                self._draw(ink, self._bounds)
            self._broken = False
        except Exception as error:
            with blank_sheet() as ink:
                draw_empty_state(ink, self._bounds, VIEW_FAILED)
            if not self._broken:  # the message itself causes a painting
                self.document.report_later(error)
            self._broken = True
        self.document.pipeline.painted(self.place, time.perf_counter() - started)

    def press(self, at: Array, button: MouseButton = "left", shift: bool = False) -> None:
        if self.view is None or self._drag:
            return
        self._pressed_on = self.document.scene
        if self.leaves_to_presenter(at, button):
            return
        self.document.end_undo_group()
        self.document.set_gesturing(True)
        self._button, self.hover, self._tabbed_to = button, Hover(), False
        self._drag = self.view.press(self._pointer_at(at, shift), self.document)
        self.outdated.emit()

    def move(self, at: Array, shift: bool = False) -> None:
        self._pointer = self._pointer_at(at, shift)
        if self._drag:
            before = self.document.scene
            self._drag(self._pointer)
            if self.document.scene is before:
                self.outdated.emit()
        else:
            self._look_under_pointer()

    def release(self, at: Array, button: MouseButton = "left", shift: bool = False) -> None:
        if button == self._button:
            drag, self._drag, self._pointer = self._drag, None, self._pointer_at(at, shift)
            if drag:
                drag(replace(self._pointer, released=True))
            self.document.end_undo_group()
            self.document.set_gesturing(False)
            self.outdated.emit()

    def leave(self) -> None:
        """The pointer has left the picture."""
        self._pointer = _AWAY
        self._look_under_pointer()
        self._pointer = None

    def take_back(self) -> None:
        """Undo what the latest press did to the points, since it has turned out to be the start of a pinch."""
        if self.document.scene.data is not self._pressed_on.data:
            self.document.undo()

    def navigate(self, at: Array, shift: Array, factor: float) -> None:
        """Pan by `shift`, and multiply the limits' extent by `factor` around the place `at`."""
        if self.view and not self._drag and (plot := self.view.plot_at(at, self.document.scene)):
            tools.navigate(plot, at, shift, factor, self.document)

    def key_down(self, name: str, shift: bool = False, repeated: bool = False) -> bool:
        """For Left, Right, Up, Down, Return, Escape or Space. False if the picture has no use for the key."""
        document, view = self.document, self.view
        if name in _VIEW_KEYS and repeated:
            document.set_gesturing(True)
        self.outdated.emit()
        if name == "Space":
            self._hold_space(True)
            return True
        turns_pages = (
            self.in_lesson and name in ("Left", "Right") and not (shift or document.selection or self._tabbed_to)
        )
        if turns_pages or self._hands_off or name not in _VIEW_KEYS or view is None:
            return False
        used = view.key_pressed(f"Shift+{name}" if shift else name, document)
        if used and not repeated and (words := view.pointer_words(document)):
            document.spoken.emit(words, False)
        return used

    def key_up(self, name: str) -> None:
        if name == "Space":
            self._hold_space(False)
        if not self._drag:
            self.document.set_gesturing(False)

    def focus(self, by_tab: bool) -> None:
        self._tabbed_to = by_tab
        self.outdated.emit()

    def blur(self, button_held: bool = False) -> None:
        """The keyboard's focus has left, perhaps for a slider on which a button is held."""
        self._hold_space(False)
        self._tabbed_to = False
        if not self._drag and not button_held:
            self.document.set_gesturing(False)
        if self._view:
            self._view.blur()
        self.outdated.emit()

    def _hold_space(self, held: bool) -> None:
        self._space_held = held
        self.cursor_changed.emit("move" if held else "cross" if self._hands_off else "arrow")

    def _pointer_at(self, at: Array, shift: bool) -> Pointer:
        return Pointer(at, right=self._button == "right", shift=shift, pan=self._space_held or self._button == "middle")

    def _look_under_pointer(self) -> None:
        if self.view and self._pointer and not self._drag:
            before, self.hover = self.hover, self.view.hover(_AWAY if self._hands_off else self._pointer, self.document)
            if not self._space_held:
                guess = self.document.guess
                plain: Cursor = "cross" if self._hands_off or (guess and not guess.outcome) else "arrow"
                self.cursor_changed.emit("grab" if self.hover.grab else plain)
            self.document.set_interaction(hover=self.hover.ids)
            if not self._hands_off or self.hover != before:
                self.outdated.emit()

    def _draw(self, ink: Ink, rect: Rect) -> None:
        document, view = self.document, self.view
        canvas = isinstance(view, CanvasView)
        if view is None or (document.failure and not canvas):
            draw_empty_state(ink, rect, document.failure)
            self.description = document.failure
            return
        ink.under_title = self._under_title
        view.paint(context := self._context(ink, rect))
        if view.moving:
            self._cadence.after(1 / 60)
        if document.failure:
            draw_notice(ink, view.area(rect, document.theme), document.failure)
        elif self.hint and canvas:
            draw_notice(ink, view.area(rect, document.theme), self.hint, at_top=False, quiet=True)
        if not document.gesturing:
            self.description = view.description(context)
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
        if not self._pointer or not self.hover.lines or self._drag or self._presented:
            return
        scene, lines = self.document.scene, self.hover.lines
        if self.document.concealed:
            lines = [item_label(scene.data, row) for row in scene.rows(self.hover.ids).tolist()] or ["?"]
        data, (x, y) = scene.data, self._pointer.at.tolist()
        rows = scene.rows(self.hover.ids)[:2].tolist() if has_pictures(data) else []
        room = draw_card(ink, rect, x, y, lines, ink.theme.px(110) if rows else 0)
        for i, row in enumerate(rows):
            width = room.width / len(rows)
            draw_point(ink, Rect(room.left + i * width + 2, room.top + 4, width - 4, room.height - 8), data, row)

    def _stale(self) -> bool:
        """Whether the solver has been silent about the present scene for too long."""
        return self.document.behind and time.perf_counter() - self.document.behind_since > STALE_AFTER

    def _scene_changed(self) -> None:
        """A slider changes nothing in a picture until its frame comes; nor do the points, in an inspector."""
        scene, old = self.document.scene, self._seen
        self.hover = Hover()
        if self._history is not self.document.history:  # the page was turned during a drag
            self._history, self._drag = self.document.history, None
        if not self._ageing.active:
            self._ageing.start()
        shows_points = self.place == MAIN or self._drag or isinstance(self.view, CanvasView)
        live = (shows_points and scene.data is not old.data) or (self.view and self.view.follows_scene)
        if scene.view is not old.view or self.place not in self.document.frames:
            self.outdated.emit()
        elif live:
            self._cadence.edited()
        self._seen = scene

    def _fit_arrived(self) -> None:
        self._ageing.start()
        if self.document.failure:
            self.outdated.emit()

    def _frame_arrived(self, place: str) -> None:
        if place == self.place:
            self._cadence.frame_arrived(self.document.has_current_frame(place))
            self._look_under_pointer()
