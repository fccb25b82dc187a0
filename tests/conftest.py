import gc
import os
import shutil
import sys
import threading
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if sys.platform == "win32":  # where that platform finds no font by itself
    os.environ.setdefault("QT_QPA_FONTDIR", str(files("ziafont.fonts")))

# Each preference and each piece of unsaved work waits for the disk, so a test's home is in memory where there is room.
IN_MEMORY = "/dev/shm" if os.access("/dev/shm", os.W_OK) and shutil.disk_usage("/dev/shm").free > 10**9 else None


def pytest_configure(config):
    """Compile any missing loops once, on two cores, before each worker would compile them all."""
    if getattr(config.option, "numprocesses", None):
        from kernel_explorer import jit

        if jit.cache.missing():
            jit.prepare()


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """What is imported and collected lasts to the end, so the garbage collector need never visit it."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


@pytest.fixture(scope="session", autouse=True)
def compiled_loops():
    from threadpoolctl import threadpool_limits

    from kernel_explorer import jit

    jit.prepare()
    gc.freeze()
    bytes(30_000_000)  # as the app does: having freed this much, glibc keeps the memory of smaller arrays
    with threadpool_limits(1, "blas"):
        yield


@pytest.fixture
def without_loops(monkeypatch):
    """Inside `with without_loops():` all goes as where there is no numba."""
    from kernel_explorer import jit

    @contextmanager
    def without_loops():
        with monkeypatch.context() as patch:
            patch.setattr(jit, "_ready", False)
            patch.setattr(jit, "available", lambda: False)
            yield

    return without_loops


@pytest.fixture(autouse=True)
def home(monkeypatch):
    """No test sees the user's settings or recovered work."""
    with TemporaryDirectory(dir=IN_MEMORY, ignore_cleanup_errors=True) as folder:
        path = Path(folder, "home").resolve()
        monkeypatch.setenv("KERNEL_EXPLORER_HOME", str(path))
        yield path


@pytest.fixture
def launch(qtbot, monkeypatch):
    """launch(scene=None) -> a Driver on a real, settled 1280×720 window. Leaked threads and errors fail the test."""
    from tests.driver import Driver

    monkeypatch.setattr("kernel_explorer.engine.pipeline.IDLE", 0.01)  # a test never pauses to look, as a user does
    monkeypatch.setattr("kernel_explorer.engine.pipeline.SIDE_SHARE", 10)
    monkeypatch.setattr("kernel_explorer.session.teaching.reader.REST", 0.002)
    before, drivers = set(threading.enumerate()), []

    def start(scene=None, **options):
        drivers.append(Driver(scene, **options))
        return drivers[-1]

    yield start
    for driver in drivers:
        driver.close()
    assert not set(threading.enumerate()) - before
    assert not [error for driver in drivers for error in driver.errors]


@pytest.fixture
def answer(monkeypatch):
    """answer(path) is what the user picks in every file dialog from now on."""
    from PySide6.QtWidgets import QFileDialog

    def answer(path):
        for name in ("getOpenFileName", "getSaveFileName"):
            monkeypatch.setattr(QFileDialog, name, lambda *_: (str(path), ""))

    return answer
