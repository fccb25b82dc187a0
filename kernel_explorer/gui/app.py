"""The Qt application, and its event loop."""

import atexit
import gc
import os
import signal
import socket
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path

from PySide6 import QtCore
from PySide6.QtCore import QEvent, QEventLoop, QObject, QSocketNotifier, QTimer
from PySide6.QtGui import QFileOpenEvent, QFont, QFontDatabase, QFontInfo, QImage
from PySide6.QtWidgets import QApplication

from kernel_explorer import forks
from kernel_explorer.gui.layout import WindowLayout
from kernel_explorer.gui.style import app_icon
from kernel_explorer.parallel import blas_threads_taken
from kernel_explorer.process import locale_kept, variables_kept


class FileOpener(QObject):
    """macOS sends the application an event for a file that is double-clicked, or dropped on its icon."""

    def __init__(self, window: WindowLayout, open_file: Callable[[Path], None]) -> None:
        super().__init__(window)
        self._open_file = open_file
        application().installEventFilter(self)
        window.closed.connect(lambda: application().removeEventFilter(self))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file():
            path = Path(event.file())
            QTimer.singleShot(0, self, lambda: self._open_file(path))
            return True
        return False


def application(display: bool = True) -> QApplication:
    existing = QApplication.instance()
    if isinstance(existing, QApplication):
        return existing
    offscreen = not display and sys.platform.startswith("linux")  # elsewhere the native platform has the fonts
    with locale_kept(), variables_kept("QT_NO_GUI_THREADPOOL"):
        if (os.cpu_count() or 1) < 4:  # Qt's painting threads would wait for the workers' cores, with the GIL held
            os.environ["QT_NO_GUI_THREADPOOL"] = "1"
        app = QApplication(["kernel-explorer", *(["-platform", "offscreen"] if offscreen else [])])
        # Qt reads that variable once, when it first has work for those threads.
        QImage(1, 1, QImage.Format.Format_RGB16).convertTo(QImage.Format.Format_RGB444)
    forks.in_child(_leave_standing_at_exit)
    if threading.current_thread() is not threading.main_thread():
        _leave_standing_at_exit()
    app.setProperty("withoutDisplay", offscreen and not os.environ.get("QT_QPA_PLATFORM"))
    app.setApplicationName("Kernel Explorer")
    app.setStyle("Fusion")
    app.setWindowIcon(app_icon())
    app.setDesktopFileName("kernel-explorer")
    if not QFontInfo(app.font()).family():  # a system with no fonts. The formula typesetter carries a font.
        QFontDatabase.addApplicationFont(str(files("ziafont.fonts") / "DejaVuSans.ttf"))
        app.setFont(QFont("DejaVu Sans"))
    return app


def _leave_standing_at_exit() -> None:
    """PySide would destroy the application, which only the thread that made it may do.

    Any other thread crashes. A forked child hangs, having cut its parent's connection to the display.
    """
    atexit.unregister(vars(QtCore)["__moduleShutdown"])


@contextmanager
def tuned_for_drags() -> Iterator[None]:
    interval = sys.getswitchinterval()
    # Else each hand-over of the GIL between painter and worker can cost 5 ms. Under 1 ms, Windows spins.
    sys.setswitchinterval(0.001 if sys.platform == "win32" else 0.0002)
    bytes(30_000_000)  # having freed this much, glibc keeps smaller arrays' memory, and each picture needs no new pages
    # A full collection of everything imported would drop six frames. But thawing would also undo the program's own
    # freeze, which shows in that the collector no longer lists `sys`.
    freezing = any(each is sys for each in gc.get_objects())
    if freezing:
        gc.freeze()
    try:
        with blas_threads_taken():
            yield
    finally:
        if freezing:
            gc.unfreeze()
        sys.setswitchinterval(interval + 5e-7)  # it is rounded down to microseconds


def run_until_closed(window: WindowLayout) -> None:
    """Meanwhile an unexpected error becomes a message, and Ctrl+C closes the window."""
    loop = QEventLoop()
    window.closed.connect(loop.quit)
    hook, sys.excepthook = sys.excepthook, lambda kind, error, trace: window.document.report(error)
    try:
        with tuned_for_drags(), _interruptible(window):
            loop.exec()
    finally:
        sys.excepthook = hook


def _close_with_dialogs(window: WindowLayout) -> None:
    """A dialog runs a loop of its own, which must end before the window's can."""
    if (dialog := QApplication.activeModalWidget()) is None:
        window.close()
    elif dialog.close():
        QTimer.singleShot(0, lambda: _close_with_dialogs(window))


@contextmanager
def _interruptible(window: WindowLayout) -> Iterator[None]:
    """Python runs a signal's handler only when it next runs at all, so the signal also wakes Qt's idle loop."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    listener, ringer = socket.socketpair()
    ringer.setblocking(False)
    bell = QSocketNotifier(listener.fileno(), QSocketNotifier.Type.Read)
    bell.activated.connect(lambda: listener.recv(64))
    wakeup = signal.set_wakeup_fd(ringer.fileno())
    handlers = {
        number: signal.signal(number, lambda *_: QTimer.singleShot(0, lambda: _close_with_dialogs(window)))
        for number in (signal.SIGINT, signal.SIGTERM)
        if signal.getsignal(number) is not None  # a handler that Python did not install could not be put back
    }
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        signal.set_wakeup_fd(wakeup)
        bell.setEnabled(False)
        listener.close()
        ringer.close()
