"""Telling the desktop that this app opens its three kinds of file. Only the user's own account is changed."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import platformdirs

from kernel_explorer.errors import DIALOGS, InputError
from kernel_explorer.locations import resource

FILE_KINDS = {".kex": "scene", ".kexl": "lesson", ".kexh": "hand-in"}


def associate() -> str:
    """Returns what to tell the user."""
    if sys.platform == "darwin":  # which reads them from the app's Info.plist
        if not getattr(sys, "frozen", False):
            raise InputError("On macOS only the stand-alone app opens files by double-click. Drop them on the window.")
        return "Keep the app in Applications, and its files open by double-click."
    try:
        _register_on_windows() if sys.platform == "win32" else _register_on_linux()
    except OSError as error:
        raise InputError(f"The file types cannot be registered: {error.strerror}.") from None
    return "Scenes, lessons and hand-ins now open by double-click."


def _command() -> list[str]:
    """Opens the window, with no console."""
    program, frozen = Path(sys.executable), getattr(sys, "frozen", False)
    windowed = program.with_name("Kernel Explorer.exe" if frozen else "pythonw.exe")
    module = [] if frozen else ["-P", "-m", "kernel_explorer"]
    return [str(windowed if windowed.exists() else program), *module, DIALOGS]


def _register_on_windows() -> None:
    if sys.platform == "win32":
        import ctypes
        import winreg

        for suffix, kind in FILE_KINDS.items():
            name = f"KernelExplorer{suffix}"
            for key, value in {
                suffix: name,
                name: f"Kernel Explorer {kind}",
                rf"{name}\DefaultIcon": f"{_command()[0]},0",
                rf"{name}\shell\open\command": subprocess.list2cmdline(_command()) + ' "%1"',
            }.items():
                winreg.SetValue(winreg.HKEY_CURRENT_USER, rf"Software\Classes\{key}", winreg.REG_SZ, value)
        ctypes.windll.shell32.SHChangeNotify(0x08000000, 0, None, None)  # SHCNE_ASSOCCHANGED


def _register_on_linux() -> None:
    data = platformdirs.user_data_path()
    types = {suffix: f"application/x-kernel-explorer-{kind}" for suffix, kind in FILE_KINDS.items()}
    entry = [
        "[Desktop Entry]",
        "Type=Application",
        "Name=Kernel Explorer",
        f"Exec={' '.join(map(_desktop_word, _command()))} %f",
        "Icon=kernel-explorer",
        "Categories=Education;Science;Math;",
        f"MimeType={';'.join(types.values())};",
    ]
    mime = [
        '<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">',
        *(
            f'<mime-type type="{types[suffix]}"><comment>Kernel Explorer {kind}</comment>'
            f'<glob pattern="*{suffix}"/><icon name="kernel-explorer"/></mime-type>'
            for suffix, kind in FILE_KINDS.items()
        ),
        "</mime-info>",
    ]
    for name, lines in {
        "applications/kernel-explorer.desktop": entry,
        "mime/packages/kernel-explorer.xml": mime,
        "icons/hicolor/scalable/apps/kernel-explorer.svg": [resource("icons", "app.svg").read_text(encoding="utf-8")],
    }.items():
        (data / name).parent.mkdir(parents=True, exist_ok=True)
        (data / name).write_text("\n".join(lines) + "\n", encoding="utf-8")
    for program, folder in (("update-mime-database", "mime"), ("update-desktop-database", "applications")):
        if not shutil.which(program):
            raise InputError(f"The desktop needs {program}. Install shared-mime-info and desktop-file-utils.")
        subprocess.run([program, data / folder], capture_output=True)


def _desktop_word(word: str) -> str:
    """Quoted for the Exec line, and then escaped like any value of a desktop entry."""
    quoted = '"' + re.sub(r'["`$\\]', r"\\\g<0>", word) + '"'
    return quoted.replace("\\", "\\\\").replace("%", "%%")
