# PyInstaller's recipe for the stand-alone app. build.py runs it.
import py_compile
import re
import sys
from importlib.metadata import version
from importlib.util import cache_from_source
from pathlib import Path

from PyInstaller.depend.bindepend import get_imports, resolve_library_path
from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

import kernel_explorer
from kernel_explorer.gui.association import FILE_KINDS

sys.path.insert(0, SPECPATH)
from macos import least_macos
from notices import notices, packages_of

WORK = Path(workpath).parent
MAC, WINDOWS = sys.platform == "darwin", sys.platform == "win32"
ICON = str(WORK / ("icon.icns" if MAC else "icon.ico"))
UNUSED_MODULES = [
    "tkinter", "IPython", "pandas", "sklearn", "matplotlib", "pytest", "setuptools", "anywidget",
    "readline", "sqlite3",
    "PIL._avif", "PySide6.QtNetwork", "PySide6.QtDBus", "scipy.stats", "scipy.signal",
    "scipy.integrate", "scipy.interpolate", "scipy.ndimage", "numba.cuda", "PySide6.QtTest",
]
NOT_IN_THE_APP = ("kernel_explorer.sklearn", "kernel_explorer.web.notebook")
UNUSED_FILES = re.compile(
    r"/translations/|opengl32sw|pyqtgraph/(colors|icons)|Qt6?(Network|Qml|Quick|EglFS|EglFs|Pdf|VirtualKeyboard)"
    r"|/plugins/(egldevice|xcbgl|wayland-graphics|generic|tls|network)|q(eglfs|linuxfb|vnc|vkkhr|minimal|gtk3|pdf)"
    r"|q(tiff|webp)\b|lib(ivi|qt)-shell|(?i:ucrtbase|api-ms-win-)"  # the last two are part of Windows
)
# Qt links to these, though the app draws without them. PyInstaller leaves them to the system, which may have none.
LINUX_LIBRARIES = ["libGL.so.1", "libEGL.so.1", "libGLX.so.0", "libGLdispatch.so.0", "libxcb.so.1"]


def bytecode():
    """numba quotes the package's source files, so they stay files. This spares compiling them each start."""
    package = Path(kernel_explorer.__file__).parent
    for source in package.rglob("*.py"):
        place = Path(cache_from_source(source.relative_to(package.parent)))
        mode = py_compile.PycInvalidationMode.UNCHECKED_HASH
        yield py_compile.compile(source, WORK / place, dfile=source.name, invalidation_mode=mode), str(place.parent)


def system_libraries():
    return [(resolve_library_path(name), ".") for name in LINUX_LIBRARIES] if sys.platform == "linux" else []


def analyse():
    typesetter = ("ziamath", "ziafont", "latex2mathml")
    ours = collect_submodules("kernel_explorer", lambda name: not name.startswith(NOT_IN_THE_APP))
    return Analysis(
        ["launch.py"],
        binaries=system_libraries(),
        datas=[
            *(each for name in ("kernel_explorer", *typesetter) for each in collect_data_files(name)),
            *(each for name in ("kernel-explorer", "latex2mathml") for each in copy_metadata(name)),
            *bytecode(),
            (str(WORK / "loops" / "*.loop"), "kernel_explorer/jit/shipped"),
        ],
        hiddenimports=[*ours, "ziamath.fonts", "ziafont.fonts", "numba._devicearray"],
        excludes=UNUSED_MODULES,
        module_collection_mode={"kernel_explorer": "py"},
    )


def used(entries):
    return [each for each in entries if not UNUSED_FILES.search(Path(each[0]).as_posix())]


def without_orphans(binaries):
    """On Linux, the system's libraries that only the unused plugins asked for, such as all of GTK."""
    system = [each for each in binaries if each[1].startswith(("/lib", "/usr/lib")) and "python" not in each[1]]
    roots = [source for _, source, kind in set(binaries) - set(system) if kind != "SYMLINK"] if system else []
    needed = {name for source in roots for name, _ in get_imports(source)}
    return [each for each in binaries if each not in system or each[0] in needed]


def carried(entries):
    """The files that the entries come from, without those that are made here."""
    files = {Path(source) for _, source, kind in entries if kind != "SYMLINK" and source not in (None, "-")}
    return {file.resolve() for file in files if not (file.is_relative_to(WORK) or file.is_relative_to(SPECPATH))}


found = analyse()
binaries, datas, modules = without_orphans(used(found.binaries)), used(found.datas), PYZ(found.pure)
files = carried([*binaries, *datas, *found.pure, *found.scripts])
(WORK / "THIRD-PARTY-NOTICES.txt").write_text(notices(files), encoding="utf-8")
datas.append(("THIRD-PARTY-NOTICES.txt", str(WORK / "THIRD-PARTY-NOTICES.txt"), "DATA"))
consoles = {"kernel-explorer": not MAC, **({"Kernel Explorer": False} if WINDOWS else {})}
programs = [
    EXE(modules, found.scripts, exclude_binaries=True, name=name, console=console, icon=ICON if MAC or WINDOWS else None)
    for name, console in consoles.items()
]
folder = COLLECT(*programs, binaries, datas, name="kernel-explorer")
if MAC:
    kinds = {f"org.kernel-explorer.{kind}": (suffix, f"Kernel Explorer {kind}") for suffix, kind in FILE_KINDS.items()}
    own = [
        {"CFBundleTypeName": title, "CFBundleTypeRole": "Editor", "LSHandlerRank": "Owner", "LSItemContentTypes": [key]}
        for key, (_, title) in kinds.items()
    ]
    tables = {"CFBundleTypeRole": "Viewer", "LSHandlerRank": "None", "LSItemContentTypes": ["public.data"]}
    BUNDLE(
        folder,
        name="Kernel Explorer.app",
        icon=ICON,
        version=version("kernel-explorer"),
        bundle_identifier="org.kernel-explorer.app",
        info_plist={
            "NSPrincipalClass": "NSApplication",
            "LSMinimumSystemVersion": least_macos(packages_of(files)),
            "CFBundleDocumentTypes": [*own, tables],
            "UTExportedTypeDeclarations": [
                {
                    "UTTypeIdentifier": key,
                    "UTTypeDescription": title,
                    "UTTypeConformsTo": ["public.data"],
                    "UTTypeTagSpecification": {"public.filename-extension": [suffix[1:]]},
                }
                for key, (suffix, title) in kinds.items()
            ],
        },
    )
else:
    (Path(folder.name) / "_internal" / "THIRD-PARTY-NOTICES.txt").rename(Path(folder.name) / "THIRD-PARTY-NOTICES.txt")
