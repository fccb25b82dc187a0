"""What a presenter draws over a slide, and the spotlight. None of it is part of a scene."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.drawing.ink import Ink
from kernel_explorer.drawing.plot import Plot
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import colour
from kernel_explorer.session.document import Document
from kernel_explorer.session.signals import Signal

PresenterTool = Literal["pen", "spotlight", "hand"]  # only the hand works the pictures

PEN_WIDTH, SPOTLIGHT_RADIUS = 2.6, 70  # before scaling
_CLICK = 3  # pixels that a click may wander and leave no mark


class InkSurface(NamedTuple):
    """A part of the window that can be drawn on. Ink keeps its place among a plot's points, or else in the part."""

    name: str
    rect: Rect  # in the window
    plot: Plot | None = None  # in the part's own pixels

    def places(self, pixels: Array) -> Array:
        own = pixels - (self.rect.left, self.rect.top)
        return self.plot.data(own) if self.plot else own / (self.rect.width, self.rect.height)

    def pixels(self, places: Array) -> Array:
        own = self.plot.pixels(places) if self.plot else places * (self.rect.width, self.rect.height)
        return own + np.array([self.rect.left, self.rect.top])


@dataclass(frozen=True, eq=False)
class PenStroke:
    surface: str  # the name of the one on which it began
    places: Array


class _Change(NamedTuple):
    strokes: tuple[PenStroke, ...]  # all that the slide has after it
    problem: object  # the scene's at that time, which tells whether an edit has come since


@dataclass
class _SlideInk:
    done: list[_Change] = field(default_factory=list)
    undone: list[_Change] = field(default_factory=list)


class Annotations:
    """Places are pixels of the window."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self.changed = Signal[()]()  # the tool, the slide, or its finished strokes
        self.outdated = Signal[Rect]()  # this part should be painted again
        self.tool: PresenterTool = "hand"
        self._slide: Hashable | None = None
        self._inks: dict[Hashable, _SlideInk] = {}
        self._drawing: tuple[InkSurface, list[Array]] | None = None
        self._spot: Array | None = None

    @property
    def strokes(self) -> tuple[PenStroke, ...]:
        return self._ink.done[-1].strokes if self._ink.done else ()

    @property
    def can_undo(self) -> bool:
        """Whether the latest thing done here was done with the pen."""
        document, done = self._document, self._ink.done
        return bool(done) and (done[-1].problem == document.scene.problem or not document.history.can_undo)

    @property
    def can_redo(self) -> bool:
        document, undone = self._document, self._ink.undone
        return bool(undone) and (undone[-1].problem == document.scene.problem or not document.history.can_redo)

    def turn_to(self, slide: Hashable | None) -> None:
        """Every slide begins with the pen. None ends the presentation, and its ink."""
        if slide == self._slide:
            return
        self._slide = slide
        if slide is None:
            self._inks.clear()
        self.pick("hand" if slide is None else "pen")

    def pick(self, tool: PresenterTool) -> None:
        self.tool, self._drawing = tool, None
        self.changed.emit()

    def press(self, surface: InkSurface, at: Array) -> None:
        self._drawing = (surface, [at]) if self.tool == "pen" else None

    def move(self, at: Array | None) -> None:
        """None once the pointer is over no surface."""
        before, self._spot = self._spot, at
        if self._drawing and at is not None:
            pixels = self._drawing[1]
            pixels.append(at)
            self._outdate(pixels[-2:], 2 * PEN_WIDTH)
        elif self.tool == "spotlight" and before is not None and at is not None:
            self._outdate([before, at], SPOTLIGHT_RADIUS + 4)
        elif self.tool == "spotlight":
            self.changed.emit()

    def release(self) -> None:
        if self._drawing:
            (surface, pixels), self._drawing = self._drawing, None
            if np.ptp(pixels, axis=0).max() > _CLICK:
                self._record((*self.strokes, PenStroke(surface.name, surface.places(np.array(pixels)))))
            self.changed.emit()

    def erase(self) -> None:
        """All of this slide's ink."""
        if self.strokes:
            self._record(())
            self.changed.emit()

    def undo(self) -> None:
        self._ink.undone.append(self._ink.done.pop())
        self.changed.emit()

    def redo(self) -> None:
        self._ink.done.append(self._ink.undone.pop())
        self.changed.emit()

    def draw(self, ink: Ink, window: Rect, surfaces: Sequence[InkSurface]) -> None:
        """Over everything else. Ink on a surface that is not on show waits for it."""
        named = {each.name: each for each in surfaces}
        lines = [named[each.surface].pixels(each.places) for each in self.strokes if each.surface in named]
        for line in [*lines, *([np.array(self._drawing[1])] if self._drawing else [])]:
            ink.round_line(line, ink.theme.alarm, PEN_WIDTH)
        if self.tool == "spotlight" and self._spot is not None:
            _draw_spotlight(ink, window, self._spot)

    @property
    def _ink(self) -> _SlideInk:
        return self._inks.setdefault(self._slide, _SlideInk())

    def _record(self, strokes: tuple[PenStroke, ...]) -> None:
        self._ink.done.append(_Change(strokes, self._document.scene.problem))
        self._ink.undone.clear()

    def _outdate(self, pixels: Sequence[Array], reach: float) -> None:
        margin = self._document.theme.px(reach)
        corner, size = np.min(pixels, axis=0) - margin, np.ptp(pixels, axis=0) + 2 * margin
        self.outdated.emit(Rect(*corner.tolist(), *size.tolist()))


def _draw_spotlight(ink: Ink, window: Rect, at: Array) -> None:
    """The shade is one outline, which runs round a large square and back round the hole."""
    angles = np.linspace(0, 2 * np.pi, 97)
    hole = ink.theme.px(SPOTLIGHT_RADIUS) * np.column_stack([np.cos(angles), np.sin(angles)])
    square = (window.width + window.height) * np.array([(1, 0), (1, -1), (-1, -1), (-1, 1), (1, 1), (1, 0)])
    ink.fill(at + np.vstack([hole, square]), colour("#000000", 0.55))
    ink.circle(float(at[0]), float(at[1]), SPOTLIGHT_RADIUS, None, ink.theme.faint)
