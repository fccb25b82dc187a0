"""The tuning map. A click on it sets the sliders."""

import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.drawing.plot import Plot
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.words import draw_heading
from kernel_explorer.engine.frame import Request
from kernel_explorer.engine.scene_fit import SceneFit
from kernel_explorer.engine.wording import parameter_title
from kernel_explorer.formatting import number
from kernel_explorer.scene.scene import Scene
from kernel_explorer.views.base import Listing, PaintContext, View
from kernel_explorer.views.common.evidence import evidence_button
from kernel_explorer.views.controls import Button, Caption, ControlList, ControlRow, Dropdown
from kernel_explorer.views.gestures import Drag, Editor, Hover, Pointer
from kernel_explorer.views.tuning.chart import draw_score_map
from kernel_explorer.views.tuning.folds import large_enough_to_sample
from kernel_explorer.views.tuning.score_map import (
    Cell,
    CellState,
    ScoreMap,
    blank_map,
    by_evidence,
    fill,
    swept,
    tunable,
    without_swept,
)
from kernel_explorer.views.tuning.settings import TuningSettings

_REPORT_EVERY = 0.12  # seconds
_MOST_FOLDS_SHOWN = 10
_ARROWS = {"Left": (0, -1), "Right": (0, 1), "Up": (1, 0), "Down": (-1, 0)}


def _subject(request: Request) -> object:
    settings = request.view.get(TuningSettings)
    scene = without_swept(request.fitted.scene, settings)
    return scene.problem, replace(settings, stopped=False, along="", samples=2)


class _DrawnMap(NamedTuple):
    scores: ScoreMap
    plot: Plot


class TuningView(View[ScoreMap]):
    listing = Listing("Tuning", "Choose the parameters by cross-validation.", "Ctrl+6", "Tuning", "tuning")
    settings = TuningSettings
    follows_scene = True
    narrow_shape = 1.0
    _shown: _DrawnMap | None = None

    @staticmethod
    def depends_on(request: Request) -> object:
        """Neither the swept parameters nor the window count, so that moving about on the map does not restart it."""
        return tunable(request.fitted.scene) and _subject(request), request.view.get(TuningSettings).stopped

    @staticmethod
    def compute(request: Request) -> Iterator[ScoreMap]:
        scene, settings, subject = request.fitted.scene, request.view.get(TuningSettings), _subject(request)
        known, found = request.memo.get("map", (None, None))
        if known != subject:
            found = blank_map(scene, settings)
        if request.live:
            yield found
            if settings.stopped or found.finished:
                return
        reported = time.perf_counter()
        for found in fill(scene, settings, found, coarse_first=request.live):  # noqa: B020
            request.memo["map"] = subject, found
            if request.live and time.perf_counter() - reported > _REPORT_EVERY:
                yield found
                reported = time.perf_counter()
        yield found

    def shows_setting(self, name: str, scene: Scene) -> bool:
        evidence = by_evidence(scene, scene.view.get(TuningSettings))
        sampled = not evidence and large_enough_to_sample(scene)
        return {"score": scene.model.bayesian, "folds": not evidence, "points": sampled}.get(name, False)

    def paint(self, context: PaintContext) -> None:
        self._shown, found = None, self.figure_of(context.frame)
        super().paint(replace(context, stale=False) if found and _unaffected(context, found) else context)

    def draw(self, context: PaintContext, found: ScoreMap) -> None:
        ink, theme, px = context.ink, context.theme, context.theme.px
        caption = _caption(found, context.scene, roomy=context.rect.height > px(386) and theme.captions)
        hint = ink.hint("Click to try a setting.") if found.finished else ""
        room = draw_heading(ink, context.rect, _headline(found), caption, hint, share=0.16)
        if not theme.captions:  # nothing else says what the scores are
            room = room.below(room.top + ink.paragraph(room.adjusted(px(14), 0, -px(14), 0), caption, theme.muted))
        place = found.place(context.scene)
        if place is not None and 0 < found.folds <= _MOST_FOLDS_SHOWN and room.height > px(270) and theme.captions:
            room = _draw_folds(context, room, found, place)
        plot = draw_score_map(ink, room, found, place)
        self._shown = _DrawnMap(found, plot)

    @staticmethod
    def status(fitted: SceneFit, found: ScoreMap) -> str:
        return f"{found.done} of {found.scores.size} settings scored"

    @staticmethod
    def stands_for(scene: Scene, with_options: bool) -> set[str]:
        settings = scene.view.get(TuningSettings)
        if with_options or not tunable(scene):
            return set(tunable(scene))
        return {ref.name for ref in swept(scene, settings.up, settings.across)}

    def controls(self, editor: Editor, figure: ScoreMap | None) -> ControlList:
        """Both buttons always keep their room, so that the map does not jump when it is finished."""

        def use_best() -> None:
            if figure and figure.best:
                _go_to(editor, figure, figure.best)

        stopped = editor.scene.view.get(TuningSettings).stopped
        toggle, verb = partial(editor.adjust, TuningSettings, stopped=not stopped), "Resume" if stopped else "Cancel"
        scored, unfinished = bool(figure and figure.best), stopped or bool(figure and not figure.finished)
        buttons = [
            Button(
                "tuning-best", "Use best", "Move the sliders to the best setting (Return).", use_best, enabled=scored
            ),
            Button("tuning-stop", verb, "Stop computing the map, or carry on with it.", toggle, enabled=unfinished),
        ]
        scene, maximise = editor.scene, evidence_button(editor)
        beside_canvas = bool({scene.main_view, scene.view.side} & {"plane", "curve"})  # which has that button
        return [
            _parameter_menus(editor),
            ControlRow(buttons),
            replace(maximise, shown=maximise.shown and not beside_canvas),
        ]

    def press(self, pointer: Pointer, editor: Editor) -> Drag | None:
        if self._shown is None or not self._shown.plot.contains(pointer.at):
            return None
        found, plot = self._shown

        def drag(to: Pointer) -> None:
            _go_to(editor, found, _cell_at(found, plot, to.at), merge="tuning")

        drag(pointer)
        return drag

    def hover(self, pointer: Pointer, editor: Editor) -> Hover:
        if self._shown is None or not self._shown.plot.contains(pointer.at):
            return Hover()
        found, plot = self._shown
        cell = _cell_at(found, plot, pointer.at)
        measure = f"Cross-validated {found.measure}" if found.folds else "Log evidence"
        verdict = {
            CellState.WAITING: "Not computed yet.",
            CellState.SCORED: f"{measure} {number(found.scores[cell], 3 if found.folds else 5)}",
            CellState.UNCONVERGED: f"Unconverged. {found.reasons[cell]}",
            CellState.NO_MODEL: f"No model. {found.reasons[cell]}",
        }
        return Hover([found.describe(cell), verdict[found.states[cell]]])

    def key_pressed(self, name: str, editor: Editor) -> bool:
        """Arrows move a cell at a time, and Return goes to the best."""
        found = self._shown.scores if self._shown else None
        place = found.place(editor.scene) if found else None
        if found is None or place is None or name not in (*_ARROWS, "Return"):
            return False
        if name in _ARROWS:
            move = np.array(_ARROWS[name] if found.across else (sum(_ARROWS[name]), 0))
            _go_to(editor, found, _nearest(found, _nearest(found, place) + move))
        elif found.best:
            _go_to(editor, found, found.best)
        return True


def _headline(found: ScoreMap) -> str:
    if not found.finished:
        return "Looking for the best setting"
    if found.best is None:
        return "No setting has a score"
    where = f"shared by {found.ties} settings" if found.ties > 1 else f"at {found.describe(found.best)}"
    return f"Best {found.measure} on the map: {number(found.scores[found.best])}, {where}"


def _draw_folds(context: PaintContext, rect: Rect, found: ScoreMap, place: Array) -> Rect:
    """The folds of the cell that the sliders are on, or else of the best, at the foot. Returns the room left."""
    cell, mark = _nearest(found, place), "in the ring"
    if found.best and np.abs(place - cell).max() > 0.01:
        cell, mark = found.best, "at the star"
    ink, theme, px = context.ink, context.theme, context.theme.px
    strip = Rect(rect.left + px(14), rect.bottom - px(28), rect.width - px(28), px(22))
    ink.text(
        strip.left,
        strip.top - px(10),
        f"Each fold's score {mark}, {found.describe(cell)}:",
        theme.muted,
        11,
        room=strip.width,
    )
    scores, width = found.fold_scores[cell] or [None] * found.folds, strip.width / found.folds
    for i, score in enumerate(scores):
        box = Rect(strip.left + i * width, strip.top, width - 3, strip.height)
        ink.box(box, theme.soft, radius=4)
        ink.text(
            box.centre_x,
            box.centre_y,
            "…" if score is None else number(score, 2),
            size=11,
            align="centre",
            room=box.width,
        )
    return rect.adjusted(0, 0, 0, -px(48))


def _go_to(editor: Editor, found: ScoreMap, cell: Cell, merge: object = None) -> None:
    def edit(scene: Scene) -> Scene:
        moved = found.set(scene, cell)
        return scene if moved.problem == scene.problem else moved

    editor.apply(edit, merge)


def _parameter_menus(editor: Editor) -> ControlRow:
    """Which two parameters the map is of. Picking the other axis's parameter swaps the two."""
    settings = editor.scene.view.get(TuningSettings)
    entries = [(parameter_title(ref), name) for name, ref in tunable(editor.scene).items()]
    names = [ref.name for ref in swept(editor.scene, settings.up, settings.across)] if len(entries) > 1 else ["", ""]

    def pick(axis: int, name: str) -> None:
        if names[axis] != name:
            up, across = names[::-1] if name in names else [name if i == axis else old for i, old in enumerate(names)]
            editor.adjust(TuningSettings, up=up, across=across, up_span=(), across_span=(), stopped=False)

    def menu(axis: int, way: str) -> Dropdown:
        tip = f"The parameter that changes {way} the map."
        return Dropdown(
            f"tuning-{way}", f"Parameter {way}", tip, partial(pick, axis), entries, names[axis], characters=0
        )

    return ControlRow([menu(0, "up"), Caption("by", "note"), menu(1, "across")], len(entries) > 2)


def _unaffected(context: PaintContext, found: ScoreMap) -> bool:
    """Whether the map still holds for the present scene, because only the swept parameters have changed."""
    then, now = (found.set(scene, (0, 0)) for scene in (context.fitted.scene, context.scene))
    return then.problem == now.problem


def _caption(found: ScoreMap, scene: Scene, roomy: bool) -> str:
    if not found.finished:
        if scene.view.get(TuningSettings).stopped:
            state = "Cancelled after"
        else:
            state = "Cross-validating:" if found.folds else "Scoring:"
        text = f"{state} {found.done} of {found.scores.size} settings{found.on_sample}."
        if roomy and found.across:
            text += " Pale cells borrow a finished neighbour's colour."
        return text
    if not found.folds:
        return "The log evidence" + (
            ": how probable each setting finds the training targets." if roomy else " of the training targets."
        )
    text = f"{found.folds}-fold cross-validated {found.measure}{found.on_sample}"
    if found.in_time_order:
        return text + (", in time order: each fit learns only from earlier points." if roomy else ", in time order.")
    return text + (": each point is predicted by a fit that never saw it." if roomy else ".")


def _nearest(found: ScoreMap, place: Array) -> Cell:
    row, column = np.clip(np.rint(place), 0, np.array(found.scores.shape) - 1).astype(int).tolist()
    return row, column


def _cell_at(found: ScoreMap, plot: Plot, pixel: Array) -> Cell:
    x, y = plot.data(pixel).tolist()
    return _nearest(found, np.array([y, x] if found.across else [x, 0]))
