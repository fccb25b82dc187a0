"""Our Qt-free rectangle and colours against Qt's and pyqtgraph's own."""

import os
import subprocess
import sys

import numpy as np
import pytest
from PySide6.QtCore import QRectF

from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import ramp


def test_a_rectangle_rounds_moves_and_meets_as_qts_does():
    random = np.random.default_rng(0)
    for a, b, edges in random.uniform(1, 100, (300, 3, 4)).tolist():
        assert Rect(*a).rounded() == QRectF(*a).toRect().getRect()
        assert Rect(*a).adjusted(*edges) == pytest.approx(QRectF(*a).adjusted(*edges).getRect())
        assert Rect(*a).contains(*b[:2]) == QRectF(*a).contains(*b[:2])
        assert (Rect(*a).overlap(Rect(*b)) or (0, 0, 0, 0)) == pytest.approx((QRectF(*a) & QRectF(*b)).getRect())


def test_the_ramp_is_viridis():
    from pyqtgraph import colormap

    assert (ramp() == colormap.get("viridis").getLookupTable(nPts=255, alpha=False)).all()


@pytest.mark.parametrize("library", ["PyQt5", "nonsense"])
def test_a_stray_choice_of_qt_for_pyqtgraph_does_no_harm(tmp_path, library):
    command = [sys.executable, "-m", "kernel_explorer", "render", "moons", "-o", str(tmp_path / "moons.png")]
    subprocess.run(command, env=os.environ | {"PYQTGRAPH_QT_LIB": library}, check=True, timeout=100)
    assert (tmp_path / "moons.png").stat().st_size > 10_000
