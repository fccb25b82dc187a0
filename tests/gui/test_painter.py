"""Our Qt-free rectangle, colours and pixels against Qt's and pyqtgraph's own."""

import os
import subprocess
import sys

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QRectF
from PySide6.QtGui import QImage, QPainter
from shiboken6.Shiboken import invalidate, wrapInstance

from kernel_explorer.drawing.ink import Ink
from kernel_explorer.drawing.markers import Marks, draw_points
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import DARK, LIGHT, greys, packed, ramp, rgb
from kernel_explorer.gui.painter import QtPainter


def test_a_rectangle_rounds_moves_and_meets_as_qts_does():
    random = np.random.default_rng(0)
    for a, b, edges in random.uniform(1, 100, (300, 3, 4)).tolist():
        assert Rect(*a).rounded() == QRectF(*a).toRect().getRect()
        assert Rect(*a).adjusted(*edges) == pytest.approx(QRectF(*a).adjusted(*edges).getRect())
        assert Rect(*a).contains(*b[:2]) == QRectF(*a).contains(*b[:2])
        assert (Rect(*a).overlap(Rect(*b)) or (0, 0, 0, 0)) == pytest.approx((QRectF(*a) & QRectF(*b)).getRect())


@pytest.mark.parametrize("theme", [LIGHT, DARK])
def test_the_ramp_leaves_the_paper_steadily(theme):
    contrast = np.abs(greys(ramp(theme)) - greys(rgb(theme.paper)[None]))[:, 0]
    assert contrast[0] < 8 and (np.diff(contrast) > 0.4).all()


@pytest.mark.parametrize("library", ["PyQt5", "nonsense"])
def test_a_stray_choice_of_qt_for_pyqtgraph_does_no_harm(tmp_path, library):
    command = [sys.executable, "-m", "kernel_explorer", "render", "moons", "-o", str(tmp_path / "moons.png")]
    subprocess.run(command, env=os.environ | {"PYQTGRAPH_QT_LIB": library}, check=True, timeout=100)
    assert (tmp_path / "moons.png").stat().st_size > 10_000


def painted(density, paint):
    """The channels of a 120×90 picture, which is moved and clipped as a layer or a plot is."""
    image = QImage(round(120 * density), round(90 * density), QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(density)
    image.fill("#8090a0")
    with QPainter(image) as qt:
        qt.translate(-4, 6)
        painter = QtPainter(qt)
        with painter.clipped(Rect(10, 4, 100, 70), 1.0):
            paint(painter)
    return np.frombuffer(image.constBits(), np.uint8).astype(int)


@pytest.mark.parametrize("density", [1, 1.5, 2])
@pytest.mark.parametrize("alpha", [255, 120])
@pytest.mark.parametrize("rect", [Rect(-20.3, -9.6, 170, 130.2), Rect(30, 20, 60, 40), Rect(300, 0, 50, 50)])
def test_compiled_loops_stretch_an_image_as_qt_does(qapp, without_loops, density, alpha, rect):
    channels = np.random.default_rng(0).integers(100, 160, (9, 13, 3))
    argb = packed(channels, alpha / 255)
    ours = painted(density, lambda painter: painter.image(rect, argb, True))
    with without_loops():
        theirs = painted(density, lambda painter: painter.image(rect, argb, True))
    assert np.abs(ours - theirs).max() <= 5  # Qt keeps only sixteenths of a cell


@pytest.mark.parametrize("density", [1, 1.5, 2])
def test_compiled_loops_stamp_markers_as_qt_does(qapp, without_loops, density):
    random = np.random.default_rng(0)
    places, flags = random.uniform(-40, 160, (900, 2)), random.random((2, 900)) < 0.2
    looks = Marks(random.integers(0, 12, 900), random.integers(0, 3, 900), *flags)

    def paint(painter):
        draw_points(Ink(painter, LIGHT), places, looks, 3.5, Rect(-40, -40, 200, 200))

    ours = painted(density, paint)
    with without_loops():
        assert np.abs(ours - painted(density, paint)).max() <= 3


def test_a_wrapper_that_outlived_its_widget_does_not_stop_markers_or_lines(qtbot):
    """NumPy hands out small blocks again at once, so these wrappers stand where the painter's tables will."""
    image = QImage(60, 60, QImage.Format.Format_RGB32)
    image.fill(0xFFFFFF)
    blocks = [np.empty(size) for size in range(1, 40) for _ in range(8)]
    stale = [wrapInstance(block.ctypes.data, QPoint) for block in blocks]
    del blocks
    with QPainter(image) as painter:
        ink = Ink(QtPainter(painter), LIGHT)
        plain = Marks(np.zeros(1, int), np.zeros(1, int), np.zeros(1, bool), np.zeros(1, bool))
        draw_points(ink, np.array([[20.0, 20.0]]), plain, 5, Rect(0, 0, 60, 60))
        ink.segments(np.array([[0.0, 50.0]]), np.array([[60.0, 50.0]]), LIGHT.ink, 3)
    for wrapper in stale:
        invalidate(wrapper)
    assert image.pixelColor(20, 20).name() == LIGHT.classes[0] and image.pixelColor(30, 50).name() == LIGHT.ink
