"""The Qt application, and the life of a window in it."""

import atexit
import gc
import signal
import sys
import threading
from types import TracebackType

from PySide6.QtCore import QEventLoop, Qt
from PySide6.QtWidgets import QApplication
from threadpoolctl import threadpool_limits

from kernel_explorer.gui.icons import app_icon
from kernel_explorer.gui.preferences import preferences
from kernel_explorer.gui.theme import LIGHT, THEMES
from kernel_explorer.gui.window import Window
from kernel_explorer.scene.scene import Scene

_open: set[Window] = set()  # so that a window outlives the variable that held it


def application(display: bool = True) -> QApplication:
    existing = QApplication.instance()
    if isinstance(existing, QApplication):
        return existing
    offscreen = not display and sys.platform.startswith("linux")  # elsewhere the native platform has the fonts
    app = QApplication(["kernel-explorer", *(["-platform", "offscreen"] if offscreen else [])])
    app.setApplicationName("Kernel Explorer")
    app.setStyle("Fusion")
    app.setWindowIcon(app_icon())
    return app


def open_window(scene: Scene, theme: str | None = None) -> Window:
    app = application()
    system = "dark" if app.styleHints().colorScheme() == Qt.ColorScheme.Dark else "light"
    window = Window(scene, THEMES.get(theme or str(preferences().value("theme", system)), LIGHT))
    _open.add(window)
    window.closed.connect(lambda: _open.discard(window))
    window.show()
    return window


def run_until_closed(window: Window) -> None:
    """Meanwhile an unexpected error becomes a message, and the process is tuned for smooth drags."""

    def report(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        window.document.report(error)

    loop = QEventLoop()
    window.closed.connect(loop.quit)
    hook, interval = sys.excepthook, sys.getswitchinterval()
    on_main_thread = threading.current_thread() is threading.main_thread()
    handler = signal.signal(signal.SIGINT, lambda *_: window.close()) if on_main_thread else None
    sys.excepthook = report
    sys.setswitchinterval(0.0005)  # else each hand-over of the GIL between painter and worker can cost 5 ms
    gc.freeze()  # a full collection of everything imported would drop six frames
    try:
        with threadpool_limits(1, "blas"):
            loop.exec()
    finally:
        gc.unfreeze()
        sys.excepthook = hook
        sys.setswitchinterval(interval)
        if handler is not None:
            signal.signal(signal.SIGINT, handler)


@atexit.register
def _shut_down() -> None:
    for window in list(_open):
        window.shut_down()
