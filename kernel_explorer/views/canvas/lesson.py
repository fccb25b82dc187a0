"""What a lesson puts on the canvas: a student's guess, the model sweeping over it, and the spotlight."""

import time

import numpy as np

from kernel_explorer.analysis.box import Box
from kernel_explorer.analysis.contours import Lines
from kernel_explorer.datasets.dataset import same_points
from kernel_explorer.drawing.legend import LEGEND_HEIGHT
from kernel_explorer.drawing.plot import Plot
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.words import draw_notice
from kernel_explorer.engine.frame import Request
from kernel_explorer.scene.scene import Scene
from kernel_explorer.views.base import Overlay, PaintContext
from kernel_explorer.views.canvas import guessing
from kernel_explorer.views.canvas.spotlight import draw_spotlight
from kernel_explorer.views.gestures import Drag, Editor, Hover, Pointer
from kernel_explorer.views.guess import Guess, Outcome

REVEAL_SECONDS = 1.1  # in which the model sweeps over a guess
_KEY_HEIGHT = 42  # of the strip at the bottom that holds the instruction, or the key to a revealed guess


class LessonOverlay(Overlay[None]):
    def __init__(self) -> None:
        self._guess: Guess | None = None  # the one in this painting
        self._outcome: Outcome | None = None  # the one that is being revealed, or has been
        self._started = 0.0  # when the model began to sweep over it
        self._share = 1.0  # of the picture that the model has crossed

    @staticmethod
    def compute(request: Request, box: Box) -> None:
        """It has no figure, since it is also drawn while there is no frame."""

    def begin_painting(self, context: PaintContext, has_figure: bool) -> float:
        """The model crosses the picture once a guess has been committed, and its figure has come."""
        self._guess = _guess_to_draw(context)
        outcome = self._guess.outcome if self._guess else None
        waiting = outcome is not None and not has_figure and self._share < 1
        if outcome is not self._outcome or waiting:
            self._outcome, self._started = outcome, time.perf_counter()
        sweeps = outcome and not context.ink.exact  # an export is a still
        elapsed = min(1.0, (time.perf_counter() - self._started) / REVEAL_SECONDS) if sweeps else 1.0
        self._share = elapsed * elapsed * (3 - 2 * elapsed)  # slow at both ends
        return self._share

    def background(self, context: PaintContext, plot: Plot, level_lines: tuple[Lines, Lines] | None) -> None:
        if self._guess:
            revealed = self._share if self._guess.outcome else 0.0
            front = plot.rect.left + plot.rect.width * revealed
            guessing.draw_guess(context.ink, plot, context.scene, self._guess, front)
        if level_lines and context.spotlight:
            draw_spotlight(context.ink, plot, context.spotlight, context.fitted, *level_lines)

    def captions(self, context: PaintContext, plot: Plot) -> None:
        guess, ink, theme, rect = self._guess, context.ink, context.theme, plot.rect
        if guess is None:
            return
        if guess.outcome:
            guessing.draw_key(ink, rect, guess)
        elif (
            context.concealed and not context.scene.data.test.any()
        ):  # in the legend's row, which has room unless it names test points
            y = rect.top - theme.px(LEGEND_HEIGHT / 2)
            ink.text(rect.right, y, guessing.instruction(guess), theme.accent, align="right", room=rect.width / 2)
        else:
            draw_notice(ink, rect, guessing.instruction(guess), at_top=False, quiet=True)

    def reserved(self, context: PaintContext, plot: Plot) -> list[Rect]:
        return [plot.rect.below(plot.rect.bottom - context.theme.px(_KEY_HEIGHT))] if context.guess else []

    def withholds_model(self, state: PaintContext | Editor) -> bool:
        return state.concealed

    def owns_pointer(self, editor: Editor) -> bool:
        return _open_guess(editor) is not None

    def press(self, pointer: Pointer, plot: Plot, editor: Editor) -> Drag | None:
        guess = _open_guess(editor)
        return guessing.press(guess, pointer, plot, editor) if guess else None

    def hover(self, pointer: Pointer, plot: Plot, editor: Editor) -> Hover | None:
        guess = _open_guess(editor)
        if guess and guess.kind == "support":
            return Hover(ids=guessing.points_near(pointer, plot, editor))
        return None


def _open_guess(editor: Editor) -> Guess | None:
    """The guess that the student is still making."""
    return editor.guess if editor.guess and not editor.guess.outcome else None


def _guess_to_draw(context: PaintContext) -> Guess | None:
    """A committed guess is drawn only on the fit that it was about."""
    guess = context.guess
    if guess and guess.outcome and not _same_fit(guess.outcome.scene, context.scene):
        return None
    return guess


def _same_fit(a: Scene, b: Scene) -> bool:
    """Also for a scene that was read back from a file."""
    return a.problem[1:] == b.problem[1:] and same_points(a.data, b.data) and np.array_equal(a.data.test, b.data.test)
