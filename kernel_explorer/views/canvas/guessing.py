"""Making a guess on the canvas, and drawing it before and after the model is revealed."""

from dataclasses import replace

import numpy as np

from kernel_explorer.analysis.sketches import SketchMatch
from kernel_explorer.arrays import Array
from kernel_explorer.drawing.ink import DASHED, Ink
from kernel_explorer.drawing.plot import Plot
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import colour
from kernel_explorer.formatting import counted
from kernel_explorer.scene.scene import Scene
from kernel_explorer.views.gestures import Drag, Editor, Pointer
from kernel_explorer.views.guess import MAX_VERTICES, Guess, Stroke, together

_SNAP = 22  # pixels within which a click picks the nearest point
_STEP = 3  # pixels between the vertices of a stroke
_WIDTH = 7
_WHISKER_EVERY = 6  # samples


def press(guess: Guess, pointer: Pointer, plot: Plot, editor: Editor) -> Drag | None:
    if guess.kind == "sketch":
        return _sketch(guess, pointer, plot, editor)
    if picked := points_near(pointer, plot, editor):
        editor.set_interaction(guess=replace(guess, picks=guess.picks ^ picked))
    return None


def points_near(pointer: Pointer, plot: Plot, editor: Editor) -> frozenset[int]:
    scene = editor.scene
    rows = scene.data.train
    distances = np.hypot(*(plot.pixels(scene.positions[rows]) - pointer.at).T)
    if distances.min(initial=np.inf) > editor.theme.px(_SNAP):
        return frozenset()
    return together(scene, frozenset({int(scene.data.ids[rows[distances.argmin()]])}))


def instruction(guess: Guess) -> str:
    if guess.kind == "support":
        return (
            f"{counted(len(guess.picks), 'point')} picked. Click again to drop one."
            if guess.picks
            else "Click points to pick them."
        )
    return "Right-click takes back a stroke." if guess.strokes else "Drag to draw."


def draw_guess(ink: Ink, plot: Plot, scene: Scene, guess: Guess, front: float) -> None:
    """Left of the pixel `front`, the model has been revealed."""
    rect, outcome = plot.rect, guess.outcome
    if front < rect.right:
        with ink.clipped(rect.adjusted(front - rect.left, 0, 0, 0)):
            _draw_strokes(ink, plot, guess.strokes)
            _draw_discs(ink, plot, scene, guess.picks, ink.theme.accent)
    if outcome and front > rect.left:
        with ink.clipped(rect._replace(width=front - rect.left)):
            if outcome.sketch:
                _draw_match(ink, plot, outcome.sketch)
            _draw_discs(ink, plot, scene, guess.picks & outcome.support, ink.theme.good)
            _draw_discs(ink, plot, scene, guess.picks - outcome.support, ink.theme.alarm, struck=True)
            _draw_discs(ink, plot, scene, outcome.support - together(scene, guess.picks), ink.theme.alarm, filled=False)


def draw_key(ink: Ink, area: Rect, guess: Guess) -> None:
    """What the colours of a revealed guess mean."""
    theme, px = ink.theme, ink.theme.px
    entries = [
        ("found", theme.good, True, False),
        ("not one", theme.alarm, True, True),
        ("missed", theme.alarm, False, False),
    ]
    if guess.outcome and guess.outcome.sketch and guess.outcome.sketch.accepted:
        entries = [("your loop", theme.good, True, False)]
    elif guess.kind == "sketch":
        entries = [
            ("near the model's line", theme.good, True, False),
            ("off it", theme.alarm, True, False),
            entries[-1],
        ]
    width = sum(ink.width_of(text) + px(40) for text, *_ in entries) + px(6)
    card = Rect(area.centre_x - width / 2, area.bottom - px(40), width, px(30))
    ink.box(card, colour(theme.paper, 0.93), theme.line, radius=8)
    x, y = card.left + px(20), card.centre_y
    for text, tint, filled, struck in entries:
        if guess.kind == "sketch" and not filled:
            ink.circle(x, y, 4, None, tint, 1.5)
        elif guess.kind == "sketch":
            ink.line(x - px(9), y, x + px(9), y, colour(tint, 0.6), _WIDTH)
        else:
            _draw_disc(ink, x, y, 8, tint, filled, struck)
        x += ink.text(x + px(14), y, text) + px(40)


def _sketch(guess: Guess, pointer: Pointer, plot: Plot, editor: Editor) -> Drag | None:
    """A drag is a stroke of its own. A click adds a corner to the last stroke."""

    def show(*strokes: Stroke) -> None:
        if sum(map(len, strokes)) <= MAX_VERTICES and editor.guess and not editor.guess.outcome:
            editor.set_interaction(guess=replace(guess, strokes=strokes))

    def place(pixel: Array) -> tuple[float, float]:
        x, y = plot.data(plot.clamped(pixel)).tolist()
        return x, y

    if pointer.right:
        show(*guess.strokes[:-1])
        return None
    stroke, last = [place(pointer.at)], pointer.at

    def drag(to: Pointer) -> None:
        nonlocal last
        if np.hypot(*(to.at - last)) > _STEP:
            last = to.at
            stroke.append(place(last))
            show(*guess.strokes, tuple(stroke))
        elif to.released and len(stroke) == 1:
            show(*guess.strokes[:-1], (*(guess.strokes or [()])[-1], *stroke))

    return drag


def _draw_strokes(ink: Ink, plot: Plot, strokes: tuple[Stroke, ...]) -> None:
    lines = [plot.pixels(np.array(stroke)) for stroke in strokes if stroke]
    ink.lines(lines, colour(ink.theme.accent, 0.25), _WIDTH + 2)
    ink.lines(lines, ink.theme.accent, 2.4)
    for x, y in (line[end].tolist() for line in lines for end in (0, -1)):
        ink.circle(x, y, 4.5, ink.theme.accent)


def _draw_match(ink: Ink, plot: Plot, found: SketchMatch) -> None:
    """Whiskers join the parts that are off to the true line. Far from the points, nothing is judged."""
    theme = ink.theme
    for x, y in plot.pixels(found.missed[::_WHISKER_EVERY]).tolist():
        ink.circle(x, y, 4, None, theme.alarm, 1.5)
    for drawn, nearest, near, judged in zip(found.drawn, found.nearest, found.near, found.judged, strict=True):
        pixels, states = plot.pixels(drawn), np.where(judged, 1 + near, 0)
        off = np.flatnonzero(states == 1)[::_WHISKER_EVERY]
        ink.segments(pixels[off], plot.pixels(nearest[off]), colour(theme.alarm, 0.45))
        cuts = [0, *(np.flatnonzero(np.diff(states)) + 1).tolist()]
        for start, end in zip(cuts, [*cuts[1:], len(states)], strict=True):
            tint = (theme.faint, theme.alarm, theme.good)[states[start]]
            ink.lines([pixels[start : end + 1]], colour(tint, 0.6), _WIDTH)


def _draw_discs(
    ink: Ink, plot: Plot, scene: Scene, ids: frozenset[int], tint: str, filled: bool = True, struck: bool = False
) -> None:
    for x, y in np.unique(plot.pixels(scene.positions[scene.rows(ids)]), axis=0).tolist():
        _draw_disc(ink, x, y, 14, tint, filled, struck)


def _draw_disc(ink: Ink, x: float, y: float, radius: float, tint: str, filled: bool, struck: bool) -> None:
    """The three kinds differ in shape too, for those who cannot tell red from green."""
    pixels = radius * ink.theme.scale
    ink.painter.circle(
        x, y, pixels, colour(tint, 0.25) if filled else None, ink.pen(tint, 2, None if filled else DASHED)
    )
    if struck:
        ink.line(x - 0.7 * pixels, y + 0.7 * pixels, x + 0.7 * pixels, y - 0.7 * pixels, tint, 2)
