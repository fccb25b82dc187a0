import subprocess
import sys

import pytest

SCRIPT = """
import signal
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QDialog
from kernel_explorer.gui.app import run_until_closed
from tests.driver import Driver, when_shown

app = Driver()
when_shown(QDialog, lambda dialog: signal.raise_signal(signal.SIGTERM))
QTimer.singleShot(0, lambda: app.trigger("export"))
run_until_closed(app.window)
print("closed")
"""


@pytest.mark.sweep
def test_a_signal_closes_the_window_while_a_dialog_is_open(home):
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stdout) == (0, "closed\n")
