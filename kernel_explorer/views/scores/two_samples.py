"""Whether two classes differ: their MMD², against a histogram of what shuffled labels give."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from kernel_explorer.analysis.box import Box
from kernel_explorer.analysis.two_samples import MAX_TESTED, TwoSampleTest, two_sample_test
from kernel_explorer.drawing.ink import Ink
from kernel_explorer.drawing.mathematics import with_minus
from kernel_explorer.drawing.plot import Plot, caption_above, draw_axes, inside_axes
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import Colour, Theme, colour
from kernel_explorer.drawing.words import draw_heading, draw_verdict
from kernel_explorer.engine.frame import Request, Unavailable
from kernel_explorer.engine.scene_fit import SceneFit
from kernel_explorer.errors import MAX_SEED
from kernel_explorer.formatting import number
from kernel_explorer.scene.settings import PairSettings
from kernel_explorer.scene.view_state import ViewState
from kernel_explorer.views.base import Listing, PaintContext, View
from kernel_explorer.views.common.pairs import data_kernel, output_index, pair_menu
from kernel_explorer.views.controls import Button, ControlList
from kernel_explorer.views.gestures import Editor
from kernel_explorer.views.scores.figure import ScoresSettings

SHUFFLES = 999
_DRAG_SAMPLE, _DRAG_SHUFFLES = 500, 199
_BINS = 30
_LEVEL = 0.05


@dataclass(frozen=True, eq=False)
class Shuffled:
    test: TwoSampleTest
    names: tuple[str, str]
    points: int


def shuffled(fitted: SceneFit, view: ViewState, quick: bool = False) -> Shuffled:
    """The permutation test of the chosen pair of classes. The model plays no part."""
    scene, data = fitted.scene, fitted.scene.data
    if scene.classes is None or len(scene.classes) < 2:
        raise Unavailable("The test compares two classes. Choose a classifier, and give it points of two classes.")
    pair = scene.classes[list(fitted.fit.pairs[output_index(fitted, view)] if fitted.fit.pairs else (0, 1))]
    rows = data.train[np.isin(data.targets[data.train], pair)]
    rows = rows[np.argsort(data.targets[rows] != pair[1], kind="stable")]  # as `ke.mmd` has them, for the same p
    y, weights = np.where(data.targets[rows] == pair[1], 1.0, -1.0), data.all_weights[rows]
    shuffles, most = (_DRAG_SHUFFLES, _DRAG_SAMPLE) if quick else (SHUFFLES, MAX_TESTED)
    seed = view.get(ScoresSettings).seed
    test = two_sample_test(data_kernel(fitted), scene.inputs[rows], y, weights, shuffles, seed, most)
    return Shuffled(test, (data.classes[pair[0]], data.classes[pair[1]]), int(np.count_nonzero(weights)))


class TwoSamplesPage(View[Shuffled]):
    listing = Listing("Two-sample test", button="Two-sample test")
    settings = ScoresSettings

    @staticmethod
    def depends_on(request: Request) -> object:
        return request.fitted, request.view.get(PairSettings), request.view.get(ScoresSettings)

    @staticmethod
    def compute(request: Request) -> Iterator[Shuffled]:
        if request.live and len(request.fitted.scene.data.train) > 200:
            yield shuffled(request.fitted, request.view, quick=True)
        yield shuffled(request.fitted, request.view)

    @staticmethod
    def status(fitted: SceneFit, found: Shuffled) -> str:
        return f"MMD² {number(found.test.tested_statistic)} · {len(found.test.null):,} shuffles"

    def controls(self, editor: Editor, figure: Shuffled | None) -> ControlList:
        again = partial(editor.adjust, ScoresSettings, seed=(editor.scene.view.get(ScoresSettings).seed + 1) % MAX_SEED)
        return [
            Button("scores-shuffle", "Shuffle again", "Shuffle the labels with the next seed.", again),
            pair_menu(editor),
        ]

    def draw(self, context: PaintContext, found: Shuffled) -> None:
        ink, theme, test = context.ink, context.theme, found.test
        first, second = (with_minus(name[:20]) for name in found.names)
        sample = ""
        if test.tested < found.points:
            sample = f"The test uses a sample of {test.tested:,} of the {found.points:,} points."
        meaning = "MMD² is the squared distance between their means in feature space."
        finding = "differ" if test.p_value <= _LEVEL else "may be alike"
        title = f"Classes {first} and {second} {finding}: p-value {number(test.p_value)}"
        rect = draw_verdict(ink, context.rect, *_verdict(theme, test))
        rect = _draw_key(ink, draw_heading(ink, rect, title, sample, meaning))
        seen, highest = test.tested_statistic, float(test.null.max())
        right = 1.08 * max(seen, highest) or 1.0
        counts, edges = np.histogram(test.null, _BINS, (0, max(highest, right / 3)))
        plot = Plot(inside_axes(rect, theme, 26), Box(-0.02 * right, right, 0, 1.08 * counts.max()))
        draw_axes(ink, plot, "MMD²", f"count, of {len(test.null)} shuffles of the labels")
        beyond = np.histogram(test.null[test.null >= seen], edges)[0]
        for heights, tint in ((counts, theme.faint), (beyond, _beyond_tint(theme))):
            for i in np.flatnonzero(heights).tolist():
                bar = plot.rect_of(Box(edges[i], edges[i + 1], 0, heights[i]))
                ink.box(bar.adjusted(0, min(0, bar.height - 1), -0.5, 0), tint)
        x, area, text = plot.pixel(seen, 0)[0], plot.rect, f"true labels: {number(seen)}"
        ink.line(x, area.top, x, area.bottom, theme.accent, 2)
        caption_above(ink, plot, x, text)


def _beyond_tint(theme: Theme) -> Colour:
    """No warning colour: many such shuffles are a harmless result."""
    return colour(theme.accent, 0.6)


def _draw_key(ink: Ink, rect: Rect) -> Rect:
    """Returns the room left below it."""
    theme, px = ink.theme, ink.theme.px
    rows = (
        (theme.faint, "shuffles with less MMD² than the true labels"),
        (_beyond_tint(theme), "shuffles with as much or more"),
    )
    for i, (tint, text) in enumerate(rows):
        y = rect.top + px(10 + 16 * i)
        ink.box(Rect(rect.left + px(14), y - px(5), px(10), px(10)), tint)
        ink.text(rect.left + px(30), y, text, theme.muted, 11, room=rect.width - px(40))
    return rect.below(rect.top + px(34))


def _verdict(theme: Theme, test: TwoSampleTest) -> tuple[str, str]:
    reached = round(test.p_value * (len(test.null) + 1)) - 1
    said = f"{reached:,} of {len(test.null):,} shuffles gave as much MMD², or more."
    if test.p_value <= _LEVEL:
        return f"{said} The p-value is at most {_LEVEL}, so they differ.", theme.good
    return f"{said} So this kernel finds no difference.", theme.muted
