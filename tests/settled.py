"""What must be true of a window once it has settled, whatever was done to it."""

from dataclasses import replace

import numpy as np
from PySide6.QtGui import QImage, QPainter

from kernel_explorer.analysis.surface import TINTS, UNDECIDED
from kernel_explorer.arrays import EPS
from kernel_explorer.drawing.ink import Ink
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.engine.frame import Request, final_frame
from kernel_explorer.engine.pipeline import MAIN, SIDE
from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.gui.painter import QtPainter
from kernel_explorer.scene.view_edits import adjust
from kernel_explorer.solvers import Gram
from kernel_explorer.solvers.solution import BLUR
from kernel_explorer.views.base import PaintContext
from kernel_explorer.views.registry import VIEWS, view_class
from kernel_explorer.views.tuning.score_map import ScoreMap
from kernel_explorer.views.tuning.settings import TuningSettings
from tests.driver import pixels_of

_ORIENTATIONS = ("axes", "vector")  # an eigenvector's sign is free, and follows the last picture so as not to flip


def check_fit(app):
    """The window's fit is that of a cold start. Returns the cold one, or None if either claims nothing."""
    warm, cold = app.document.fitted, fit_scene(app.scene)
    assert warm.scene.problem == app.scene.problem and not warm.fit.interrupted
    if warm.fit.status == "unconverged":
        assert "unconverged" in app.window.status.line.text()
    if "unconverged" in (warm.fit.status, cold.fit.status):
        return None
    assert warm.fit.status == cold.fit.status
    if cold.fit.has_model:
        size = max(1.0, np.abs(cold.fit.values).max())
        assert np.abs(warm.fit.values - cold.fit.values).max() <= min(1e-6 * size + _rounding(cold.fit), BLUR * size)
    return cold


def _rounding(fit):
    """Of a sum of kernel values whose terms cancel, as they do at large C."""
    lengths = Gram(fit.kernel, fit.items, valid=fit.valid_kernel).norms
    return 100 * EPS * lengths.max() * (lengths @ np.abs(fit.coef)).max()


def check_pictures(app, cold):
    """Each picture is the one that a new window would show. Returns the names of the views compared."""
    document, compared = app.document, []
    for place, picture in ((MAIN, app.canvas), (SIDE, app.window.side.picture)):
        name = document.view_at(place)
        if name not in VIEWS:
            continue
        shown = document.frames[place]
        assert shown.request.name == name
        if isinstance(shown.figure, ScoreMap) and not shown.figure.finished:  # cancelled, and says so
            continue
        memo = {key: kept for key, kept in shown.request.memo.items() if key.startswith(_ORIENTATIONS)}
        size, scene = picture.picture.figure_size(), app.scene
        if name == "tuning":  # a finished map stays on show after Cancel
            scene = adjust(scene, TuningSettings, stopped=False)
        request = Request(
            name, view_class(name, scene.view), document.fitted, scene.view, *size, memo=memo, pinned=scene.pinned
        )
        fresh = final_frame(request)
        assert shown.message == fresh.message
        different = _share_that_differs(_painted(app, picture, shown), _painted(app, picture, fresh))
        assert different <= (0.01 if name in ("compare", "tuning") else 0), name  # those two make warm fits
        if name == "plane" and cold and shown.figure and shown.figure.surface:
            _check_shade(shown.figure.surface, final_frame(replace(request, fitted=cold, memo={})).figure.surface)
        if shown.figure is not None:
            compared.append(name)
    return compared


def _painted(app, picture, frame):
    image, theme = QImage(picture.size(), QImage.Format.Format_RGB32), app.document.theme
    image.fill(theme.paper)
    with QPainter(image) as painter:
        sheet = PaintContext(
            Ink(QtPainter(painter, exact=True), theme), Rect(0, 0, picture.width(), picture.height()), app.scene, frame
        )
        frame.request.source().paint(sheet)
    return image


def _share_that_differs(first, second):
    return 0 if first == second else (np.abs(pixels_of(first) - pixels_of(second)).max(axis=2) > 24).mean()


def _check_shade(shown, expected):
    assert shown.box == expected.box
    if shown.shade.shape == expected.shade.shape:  # the grid's size follows the count of support vectors
        a, b = shown.shade.astype(int), expected.shade.astype(int)
        faint = (a % TINTS == 0) & (b % TINTS == 0) & (shown.span is None)  # f is all but 0
        assert ((np.abs(a - b) > 3) & ~faint & (a != UNDECIDED) & (b != UNDECIDED)).mean() < 0.01
