"""Draw a picture with the mouse, and see what the model makes of it."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from kernel_explorer.analysis.handwriting import hand_of
from kernel_explorer.arrays import Array
from kernel_explorer.drawing.items import draw_greys, grey_of, picture_place
from kernel_explorer.drawing.markers import style_colour
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import colour
from kernel_explorer.drawing.words import MARGIN, draw_heading
from kernel_explorer.engine.frame import Request, Unavailable
from kernel_explorer.formatting import number
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.view_edits import adjust
from kernel_explorer.views.base import Listing, PaintContext
from kernel_explorer.views.common.items import PointTile, draw_point_tiles, short_label
from kernel_explorer.views.common.marks import marks
from kernel_explorer.views.controls import Button, ControlList
from kernel_explorer.views.gestures import Drag, Editor, Hover, Pointer
from kernel_explorer.views.probe import new_point
from kernel_explorer.views.probe.new_point import Judgement, NewPointPage, alike_title
from kernel_explorer.views.probe.terms import MAX_VERTICES, ProbeSettings, pad_is_blank, picture_under

_STEP = 0.012  # of the pad, between the vertices of a stroke
_PEN_ON_PAD = 0.07  # of its side, for strokes that are scaled before the model sees them


class PadPage(NewPointPage[Judgement]):
    listing = Listing("Draw one", button="Draw")
    pad: Rect | None = None  # as last drawn

    @staticmethod
    def compute(request: Request) -> Iterator[Judgement]:
        scene = request.fitted.scene
        if not scene.data.pixel_shape or scene.data.portraits is not None:
            raise Unavailable("Drawing needs data whose features are the pixels of pictures, such as the digits.")
        if not request.live and pad_is_blank(scene, request.view.get(ProbeSettings)):
            raise Unavailable("Nothing has been drawn yet. Draw in the window, and export that scene.")
        return new_point.compute(request)

    def controls(self, editor: Editor, figure: Judgement | None) -> ControlList:
        tip = "Start again on a blank picture. A right-click on the drawing does the same."
        has_pad = editor.scene.data.pixel_shape is not None
        return [
            Button(
                "pad-clear", "Clear", tip, lambda: _clear(editor), enabled=not _is_blank(editor.scene), shown=has_pad
            )
        ]

    def subject(self, context: PaintContext, figure: Judgement | None) -> list[str]:
        return ["a pad to draw on, or select a point to see what the model makes of it"] if figure else []

    def has_pad_at(self, pixel: Array) -> bool:
        return self.pad is not None and self.pad.contains(*pixel.tolist())

    def forget(self) -> None:
        super().forget()
        self.pad = None

    def draw(self, context: PaintContext, found: Judgement) -> None:
        ink, theme, px, data = context.ink, context.theme, context.theme.px, context.fitted.scene.data
        assert data.pixel_shape and context.frame
        is_blank = _is_blank(replace(context.fitted.scene, view=context.frame.request.view))
        title = "Draw one, and the model answers" if is_blank else f"The model says {found.answer}"
        rect = draw_heading(ink, context.rect, title).adjusted(px(MARGIN), px(2), -px(MARGIN), -px(8))
        shows_alike = context.scene.view.get(ProbeSettings).alike
        if not shows_alike and rect.width < rect.height:
            side = min(rect.width, 0.7 * rect.height)
            verdict = alike = rect.below(rect.top + side + px(12))._replace(width=side)
            seen = verdict._replace(width=side / 2)
            words = verdict.adjusted(seen.width, 0, 0, 0)
        elif rect.width > 1.4 * rect.height:
            side = min(rect.height, 0.42 * rect.width)
            rest = rect.adjusted(side + px(20), 0, 0, 0)
            verdict = rest._replace(height=0.3 * side)
            seen = verdict._replace(width=verdict.height)
            alike, words = rest.below(verdict.bottom + px(8)), verdict.adjusted(seen.width + px(16), 0, 0, 0)
        else:
            side = min(0.58 * rect.width, 0.52 * rect.height)
            verdict = Rect(rect.left + side + px(14), rect.top, rect.width - side - px(14), side)
            seen = verdict._replace(height=0.52 * side)
            alike, words = rect.below(rect.top + side + px(6)), verdict.below(seen.bottom)
        self.pad = picture_place(Rect(rect.left, rect.top, side, side), data.pixel_shape)
        _draw_pad(context, self.pad)
        if is_blank:
            advice = "The answer follows each stroke."
            ink.paragraph(verdict, ink.hint(advice), theme.muted)
            return
        _draw_verdict(context, seen, words, found)
        if not shows_alike:
            return
        ink.text(alike.left, alike.top + px(10), alike_title(context.fitted), theme.muted, 11, room=alike.width)
        styles = marks(context.fitted.scene, None).styles
        tiles = [
            PointTile(row, (short_label(data, row), number(k, 2)), style_colour(styles[row], theme))
            for row, k in zip(found.rows.tolist(), found.similarities.tolist(), strict=True)
        ]
        self.point_rows = draw_point_tiles(context, alike.below(alike.top + px(22)), tiles)

    def hover(self, pointer: Pointer, editor: Editor) -> Hover:
        return Hover() if self._on_pad(pointer) else super().hover(pointer, editor)

    def press(self, pointer: Pointer, editor: Editor) -> Drag | None:
        if not (self.pad and self._on_pad(pointer)):
            return super().press(pointer, editor)
        if pointer.right:
            _clear(editor)
            return None
        pad, earlier = self.pad, editor.scene.view.get(ProbeSettings).strokes
        room, vertices = MAX_VERTICES - sum(map(len, earlier)), list[tuple[float, float]]()

        def extend(to: Pointer) -> None:
            x, y = ((to.at - (pad.left, pad.top)) / (pad.width, pad.height)).clip(0, 1).round(3).tolist()
            if len(vertices) < room and (not vertices or math.dist(vertices[-1], (x, y)) >= _STEP):
                vertices.append((x, y))
                editor.apply(lambda scene: adjust(scene, ProbeSettings, strokes=(*earlier, tuple(vertices))), "stroke")

        extend(pointer)
        return extend

    def _on_pad(self, pointer: Pointer) -> bool:
        return self.pad is not None and self.pad.contains(*pointer.at.tolist())


def _is_blank(scene: Scene) -> bool:
    return pad_is_blank(scene, scene.view.get(ProbeSettings))


def _clear(editor: Editor) -> None:
    if not _is_blank(editor.scene):
        editor.apply(lambda scene: adjust(scene, ProbeSettings, strokes=(), item=-1))
    editor.set_interaction(selection=frozenset())


def _draw_pad(context: PaintContext, pad: Rect) -> None:
    """From the present scene, so that the ink never lags behind the mouse."""
    ink, scene = context.ink, context.scene
    data, settings, hand = scene.data, scene.view.get(ProbeSettings), hand_of(scene.data)
    under = picture_under(scene, settings)
    draw_greys(ink, pad, data, hand.picture((), under))
    ink.frame(pad)
    tint, is_scaled = grey_of(data, hand.ink), under is None and hand.middle is not None
    width = _PEN_ON_PAD * pad.height if is_scaled else hand.pen_width * pad.height / hand.shape.height
    with ink.clipped(pad):
        for stroke in settings.strokes:
            vertices: Array = np.array(stroke) * (pad.width, pad.height) + (pad.left, pad.top)
            ink.round_line(vertices, tint, width / context.theme.scale)
        if under is None and not settings.strokes:
            ink.text(pad.centre_x, pad.centre_y, ink.hint("Draw here"), colour(tint, 0.7), 14, "centre", room=pad.width)


def _draw_verdict(context: PaintContext, seen: Rect, words: Rect, found: Judgement) -> None:
    ink, theme, px = context.ink, context.theme, context.theme.px
    place = draw_greys(ink, seen.adjusted(0, 0, 0, -px(18)), context.fitted.scene.data, found.probe.item[0])
    ink.box(place.adjusted(-1, -1, 1, 1), None, theme.muted)  # or ink at its edge would merge with the page
    ink.text(seen.centre_x, seen.bottom - px(8), "what it sees", theme.muted, 11, "centre", room=seen.width + px(24))
    size = next((size for size in (34, 24, 18) if ink.width_of(found.answer, size, True) <= words.width), 14)
    ink.text(words.centre_x, words.centre_y - px(4), found.answer, None, size, "centre", True, words.width)
    ink.text(
        words.centre_x, words.centre_y + px(24), found.reason, theme.muted, 11, "centre", room=words.width + px(10)
    )
