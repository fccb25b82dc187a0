"""A program that calls us is left as it was. Most of these need a process that has not used the library yet."""

import gc
import logging
import os
import shutil
import subprocess
import sys
import warnings

import numpy as np
import openpyxl
import pytest
import scipy.io
import ziamath

from kernel_explorer.cli.main import main
from kernel_explorer.gui.app import tuned_for_drags
from kernel_explorer.lessons.typeset import typeset

linux = pytest.mark.skipif(sys.platform != "linux", reason="It forks, or builds a locale")

PRELUDE = """
import os, signal, sys, threading
from concurrent.futures import ThreadPoolExecutor
from threadpoolctl import threadpool_info, threadpool_limits
import kernel_explorer as ke

X, y = ke.gallery("moons", n=600)

def blas_threads():
    return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}

def in_child(work, leave=os._exit):
    if not (child := os.fork()):
        signal.alarm(60)
        leave(0 if work() else 1)
    assert os.waitpid(child, 0)[1] == 0
"""


def run(script, **environment):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("PYSIDE", "QT_NO"))}
    command = [sys.executable, "-W", "ignore:This process:DeprecationWarning", "-c", PRELUDE + script]
    done = subprocess.run(command, capture_output=True, text=True, env=inherited | environment, timeout=300)
    complaints = [line for line in done.stderr.splitlines() if "propagateSizeHints" not in line]
    assert (done.returncode, complaints) == (0, [])


@pytest.fixture
def german(tmp_path):
    """A locale whose months strptime would not know. Where the system cannot build it, C.UTF-8 shows the change too."""
    if shutil.which("localedef"):
        subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", tmp_path / "de_DE"], capture_output=True)
    if (tmp_path / "de_DE" / "LC_TIME").exists():
        return {"LC_ALL": "", "LANG": "C.UTF-8", "LC_TIME": "de_DE", "LOCPATH": f"{tmp_path}:/usr/lib/locale"}
    return {"LC_ALL": "C.UTF-8"}


@linux
def test_no_call_changes_a_setting_of_the_process(german):
    run(
        """
import gc, locale, logging, random, time, warnings
import numpy as np
from kernel_explorer.sklearn import SVC

def settings():
    return {
        "BLAS": blas_threads(),
        "locale": locale.setlocale(locale.LC_ALL),
        "environment": dict(os.environ),
        "switch interval": sys.getswitchinterval(),
        "collector": (gc.isenabled(), gc.get_threshold(), gc.get_freeze_count() > 1000),
        "signals": ([signal.getsignal(each) for each in signal.valid_signals()], signal.set_wakeup_fd(-1)),
        "hooks": (sys.excepthook, threading.excepthook, sys.stdout, sys.stderr),
        "warnings": list(warnings.filters),
        "logging": (list(logging.root.handlers), logging.root.level),
        "NumPy": (np.geterr(), np.get_printoptions()),
        "random": (random.getstate(), repr(np.random.get_state())),
        "threads": threading.enumerate(),
        "arguments": (X.tobytes(), X.flags.writeable, y.tobytes(), y.flags.writeable),
    }

def explore():
    from PySide6.QtCore import QTimer
    from PySide6.QtWidgets import QApplication
    QTimer.singleShot(0, QApplication.closeAllWindows)
    ke.explore(X[:50], y[:50])

sys.setswitchinterval(0.0002005)
signal.signal(signal.SIGTERM, lambda *_: None)
before = settings()
for call in (
    lambda: ke.fit(X, y, model=ke.GaussianProcess()).std(X),
    lambda: (ke.kernel_pca(X[:50]), ke.mmd(X[:20], X[20:40])),
    lambda: SVC().fit(X, y).predict(X),
    lambda: ke.plot(ke.fit(X[:50], y[:50]), size=(400, 300))._repr_png_(),
    explore,
):
    call()
    assert [name for name, value in settings().items() if value != before[name]] == []
assert time.strptime("3 Oct 2024", "%d %b %Y").tm_mon == 10

def limited():
    with threadpool_limits(1, "blas"):
        return blas_threads()

assert ThreadPoolExecutor(1).submit(limited).result() <= {1}, "another thread can no longer limit BLAS"
""",
        **german,
    )


@linux
def test_a_child_fits_whatever_another_thread_was_doing_at_the_fork():
    run("""
import time
from functools import cached_property
from kernel_explorer import jit, parallel
from kernel_explorer.kernels.fast import known_pairs
from kernel_explorer.solvers.gram import Gram

before = blas_threads()
held, finished = threading.Event(), threading.Event()

def fits():
    texts = ke.fit(["ab", "abc", "cd", "cde"], [0, 0, 1, 1], ke.Subsequence())
    return ke.fit(X, y).status == texts.status == "optimal" and blas_threads() == before

def hold_everything():
    properties = [each for each in vars(Gram).values() if isinstance(each, cached_property)]
    locks = [jit._loading, jit._starting, parallel._lock, known_pairs._lock]
    locks += [each.lock for each in properties if hasattr(each, "lock")]
    with parallel.blas_threads_taken():
        [each.acquire() for each in locks]
        held.set()
        finished.wait()
        [each.release() for each in locks]

(holder := threading.Thread(target=hold_everything, daemon=True)).start()
held.wait()
in_child(fits)
finished.set()
holder.join()

def importing(name):
    while name not in sys.modules:
        time.sleep(0.001)

threading.Thread(target=__import__, args=["scipy.special"]).start()
importing("scipy.special")
in_child(lambda: ke.fit(X[:20], y[:20], model=ke.Logistic()).status == "optimal")

jit.prepare_in_background()
importing("numba")
in_child(fits)
""")


@linux
def test_a_program_that_plots_on_a_thread_can_plot_in_a_child_and_exit():
    run("""
os.cpu_count = lambda: 8  # where Qt would paint on threads of its own
fit = ke.fit(X[:30], y[:30])
picture = lambda: ke.plot(fit)._repr_png_()
with ThreadPoolExecutor(1) as pool:
    first = pool.submit(picture).result()
in_child(lambda: picture() == first)
""")


@linux
def test_a_fork_in_the_middle_of_another_threads_first_plot_leaves_the_child_able_to_plot():
    run("""
fit = ke.fit(X[:30], y[:30])
picture = lambda: ke.plot(fit)._repr_png_()
threading.Thread(target=picture).start()
while "PySide6" not in sys.modules:
    threading.Event().wait(0.001)
in_child(picture)
""")


@linux
def test_a_child_that_exits_leaves_the_application_and_its_windows_to_the_parent():
    run("""
window = ke.explore(X[:10], y[:10], block=False)
from PySide6.QtWidgets import QApplication
parent = os.getpid()
for ending in (window.closed, QApplication.instance().destroyed):
    ending.connect(lambda *_, pid=os.getpid, leave=os._exit: pid() == parent or leave(1))
in_child(lambda: True, leave=sys.exit)
window.close()
""")


def test_the_window_leaves_frozen_what_the_program_froze():
    gc.freeze()  # and never thawed, since the other tests run frozen too
    with tuned_for_drags():
        pass
    assert gc.get_freeze_count() > 1000


def test_a_formula_leaves_logging_and_the_typesetter_unconfigured(monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [])
    monkeypatch.setattr(ziamath.config, "svg2", True)
    assert "<symbol" not in typeset.__wrapped__("x^2").drawing
    assert logging.root.handlers == [] and ziamath.config.svg2


def test_reading_a_file_leaves_the_warning_filters(tmp_path):
    rows = [[0.5, 1.0, 0], [1.5, 3.0, 1], [2.5, 2.0, 0], [3.5, 0.0, 1]]
    np.save(tmp_path / "a.npy", rows)
    scipy.io.savemat(tmp_path / "a.mat", {"data": rows})
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    before = list(warnings.filters)
    for name in ("a.npy", "a.mat", "a.xlsx"):
        assert main(["fit", str(tmp_path / name)]) == 0
        assert warnings.filters == before
