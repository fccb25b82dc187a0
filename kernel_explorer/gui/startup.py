"""Checks to make before Qt starts, since it aborts without a display or a library, and blames the wrong one."""

import ctypes
import importlib.util
import os
import sys
from contextlib import suppress
from pathlib import Path

from kernel_explorer import forks
from kernel_explorer.errors import InputError
from kernel_explorer.process import variables_kept

_NO_DISPLAY = "To draw a picture without one: ./run render moons -o moons.png (or: kernel-explorer render …)"
_starting = forks.lock()


def has_display() -> bool:
    try:
        require_qt(display=True)
    except InputError:
        return False
    return True


def require_qt(display: bool, instead: str = _NO_DISPLAY) -> None:
    """Raise an InputError that gives the cure, unless Qt will start. `instead` says what to do without a display."""
    widgets = sys.modules.get("PySide6.QtWidgets")
    running = widgets and widgets.QApplication.instance()
    if display and running and running.property("withoutDisplay"):  # it was started only to draw files
        raise InputError(f"There is no display to open the window on. {instead}")
    if not sys.platform.startswith("linux") or running:
        return
    platform = os.environ.get("QT_QPA_PLATFORM", "")
    x11 = display and platform in ("", "xcb") and not (platform == "" and os.environ.get("WAYLAND_DISPLAY"))
    if x11 and not os.environ.get("DISPLAY"):
        raise InputError(f"There is no display to open the window on. {instead}")
    spec = importlib.util.find_spec("PySide6")
    plugin = (
        Path(str(spec and spec.origin)).parent / "Qt/plugins/platforms" / ("libqxcb.so" if x11 else "libqoffscreen.so")
    )
    try:
        if plugin.exists():
            ctypes.CDLL(str(plugin))
    except OSError as error:
        missing = str(error).split(":")[0]
        raise InputError(
            f"Qt needs the system library {missing}. On Debian or Ubuntu ./run installs it; see docs/installing.md."
        ) from None
    if x11 and not _x11_answers():
        raise InputError(f"The display {os.environ['DISPLAY']} does not answer. {instead}")


def start_qt_as_guest(display: bool) -> None:
    """In a program that may fork. A child would wait for ever for Qt's painting threads, so there are none."""
    with _starting, forks.postponed(), variables_kept("QT_NO_GUI_THREADPOOL", "PYSIDE6_OPTION_PYTHON_ENUM"):
        os.environ["QT_NO_GUI_THREADPOOL"] = "1"  # the import sets the other
        from kernel_explorer.gui.app import application

        application(display)


def show_refusal(text: str) -> None:
    """For a launch with no console. Without a display either, nothing more can be done."""
    with suppress(InputError):
        require_qt(display=True)
        from kernel_explorer.gui.app import application
        from kernel_explorer.gui.files.dialogs import refuse

        application()
        refuse(text)


def _x11_answers() -> bool:
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    answers = not xcb.xcb_connection_has_error(connection)
    xcb.xcb_disconnect(connection)
    return answers
