import numpy as np
import pandas as pd
from PySide6.QtCore import QPoint, QTimer
from PySide6.QtTest import QTest
from sklearn import datasets

import kernel_explorer as ke
from tests.api.processes import python
from tests.driver import LEFT

X, y = datasets.make_moons(80, noise=0.25, random_state=0)


def test_explore_hands_back_the_edited_points(qapp):
    def add_a_point_and_close():
        window = next(w for w in qapp.topLevelWidgets() if hasattr(w, "canvas") and w.isVisible())
        QTest.mouseClick(window.canvas, LEFT, pos=QPoint(70, 45))
        window.close()

    QTimer.singleShot(0, add_a_point_and_close)
    points, labels = ke.explore(pd.DataFrame(X), np.array(["no", "yes"])[y])
    assert (points[:-1] == X).all()
    assert labels.tolist() == [*np.array(["no", "yes"])[y], "no"]


def test_a_script_that_leaves_the_window_open_exits_cleanly():
    done = python(
        "import kernel_explorer as ke; w = ke.explore([[0, 0], [1, 1]], [3, 7], block=False); print(w.result().y)"
    )
    assert (done.returncode, done.stdout, "Traceback" in done.stderr) == (0, "[3 7]\n", False)


def test_in_ipython_the_prompt_keeps_the_window_alive():
    done = python(
        "from IPython.terminal.interactiveshell import TerminalInteractiveShell as Shell\n"
        "from prompt_toolkit import application, output\n"
        "application.get_app_session()._output = output.DummyOutput()\n"  # Windows has no console behind a pipe
        "shell = Shell.instance(simple_prompt=False)\n"
        "shell.run_cell('import kernel_explorer as ke; w = ke.explore(block=False)').raise_error()\n"
        "print(shell.active_eventloop)"
    )
    assert done.stdout.split()[-1] == "qt6"
