"""The licences of everything that the stand-alone app carries. A file whose licence has no text stops the build."""

import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib.metadata import Distribution, distributions
from pathlib import Path
from typing import NamedTuple

from ziafont import Font

from kernel_explorer.locations import resource

_KEPT = Path(__file__).parent / "licences"  # texts that their packages leave out
_KEPT_FOR = {
    "python": ["Libraries inside Python"],
    "pyside6_essentials": [
        "LGPL-3",
        "GPL-3",
        "Libraries inside Qt",
        "ICU",
        "XSVG, inside Qt SVG",
        "Wintab, inside Qt for Windows",
    ],
    "shiboken6": ["LGPL-3", "GPL-3"],
    "latex2mathml": ["latex2mathml", "LPPL-1.3c"],  # the second is for its table of symbols
    "numpy": ["LGPL-2.1"],  # for libquadmath
    "scipy": ["LGPL-2.1"],
    "tqdm": ["MPL-2.0"],
    "stixtwomath-regular": ["OFL-1.1"],
}
# The kept texts cover qtbase and qtsvg. These are the libraries and plugins of Qt's other parts.
_REST_OF_QT = re.compile(
    r"^(lib)?Qt6?(?!(Core|Gui|Widgets|DBus|OpenGL|OpenGLWidgets|Svg|SvgWidgets|XcbQpa|WaylandClient|WlShellIntegration"
    r"|PrintSupport|Xml)\b)[A-Z]|^(lib)?q(tiff|webp|pdf)\b"
)
_MICROSOFT_RUNTIME = re.compile(r"(vcruntime|msvcp|vcomp)140.*\.dll", re.IGNORECASE)  # Python's licence covers it
_LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
_SHORTEST = 500  # characters. Less than this names a licence, and does not give it
_DEBIAN_DOCS, _DEBIAN_LICENCES = Path("/usr/share/doc"), Path("/usr/share/common-licenses")
_PREFACE = """Kernel Explorer includes the software below. The texts that a section refers to come at the end.

The libraries under the GNU Lesser General Public License, among them Qt, PySide6 and on Linux GLib, are unchanged. They
are separate files, which you may replace with other builds. Each section says where to get the source."""


class MissingLicence(Exception):
    pass


class _Section(NamedTuple):
    title: str
    sources: list[str]
    text: str
    appended: list[Path]


def notices(files: Iterable[Path]) -> str:
    """`files` are those that were copied into the app, or compiled into it."""
    carried = {file.resolve() for file in files}
    libraries = sorted(file.name for file in carried if file.suffix not in (".py", ".pyi"))
    if unlisted := [name for name in libraries if _REST_OF_QT.search(name)]:
        raise MissingLicence(f"The notices lack the libraries inside these parts of Qt: {', '.join(unlisted)}.")
    packages = packages_of(carried)
    others = {file for file in carried.difference(*packages.values()) if not _belongs_to_python(file)}
    sections = [
        _python(),
        *(_package(each) for each in packages if each.name != "kernel-explorer"),
        *(_font(file) for file in sorted(carried) if file.suffix in (".ttf", ".otf")),
        *_system_libraries(others),
    ]
    parts = [_PREFACE, *map(_written, sections)]
    appended = {path.name.removesuffix(".txt"): path for section in sections for path in section.appended}
    return "\n\n".join([*parts, *(_heading(f"Text: {name}") + _read(appended[name]) for name in sorted(appended))])


def packages_of(files: set[Path]) -> dict[Distribution, set[Path]]:
    """The installed packages that have some of these files, and which."""
    found = {}
    for each in sorted(distributions(), key=lambda each: each.name.lower()):
        folder = Path(str(each.locate_file(""))).resolve()
        if own := files.intersection(folder / path for path in each.files or ()):
            found[each] = own
    return found


def _written(section: _Section) -> str:
    if len(section.text) < _SHORTEST and not section.appended:
        raise MissingLicence(f"{section.title} comes with no licence text. Add it to bundle/licences and _KEPT_FOR.")
    if absent := [str(path) for path in section.appended if not path.exists()]:
        raise MissingLicence(f"The licence of {section.title} is missing: {', '.join(absent)}.")
    lines = [f"Source: {source}" for source in section.sources]
    lines += [f"See the text: {path.name.removesuffix('.txt')}" for path in section.appended]
    return _heading(section.title) + "\n".join([*lines, "", section.text])


def _heading(title: str) -> str:
    return f"{'=' * 79}\n{title}\n{'=' * 79}\n"


def _kept(name: str) -> list[Path]:
    """Those that the web export needs too are among the resources."""
    files = [f"{text}.txt" for text in _KEPT_FOR.get(name.lower(), ())]
    return [resource("licences", file) if resource("licences", file).exists() else _KEPT / file for file in files]


def _belongs_to_python(file: Path) -> bool:
    """A Python in /usr shares that folder with the system's libraries."""
    home = Path(sysconfig.get_path("stdlib") if sys.base_prefix == "/usr" else sys.base_prefix)
    return file.is_relative_to(home.resolve()) or bool(_MICROSOFT_RUNTIME.fullmatch(file.name))


def _python() -> _Section:
    folders, version = (Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix)), platform.python_version()
    text = _read(next(path for folder in folders for path in folder.glob("LICENSE*.txt")))
    return _Section(f"Python {version}", [f"https://www.python.org/ftp/python/{version}/"], text, _kept("python"))


def _package(package: Distribution) -> _Section:
    about, version = package.metadata, package.version
    files = [Path(str(path.locate())) for path in package.files or () if _is_licence(Path(path))]
    links = [link.split(", ") for link in about.get_all("Project-URL") or ()]
    sources = [link[-1] for link in links if re.match("source|repo|code|home", link[0], re.IGNORECASE)]
    if package.name.lower().startswith(("pyside6", "shiboken6")):
        sources = [
            f"https://download.qt.io/official_releases/QtForPython/pyside6/PySide6-{version}-src/",
            f"https://download.qt.io/archive/qt/{'.'.join(version.split('.')[:2])}/",
        ]
    text = "\n\n".join(map(_read, files))
    return _Section(f"{package.name} {version}", sources or about.get_all("Home-page") or [], text, _kept(package.name))


def _is_licence(path: Path) -> bool:
    """Some of Qt's wheels hold the commercial licence, which is not the one that we use."""
    return (
        bool(_LICENCE_FILE.search(path.name)) and path.suffix not in (".py", ".pyc") and "Commercial" not in path.name
    )


def _font(file: Path) -> _Section:
    names = Font(file).info.names
    return _Section(f"The font {file.stem}", [], f"{names.copyright}\n\n{names.license}", _kept(file.stem))


def _system_libraries(files: set[Path]) -> Iterator[_Section]:
    """A section for each source package of Debian or Ubuntu."""
    owners = {}
    for line in _dpkg("--search", *(f"*/{file.name}" for file in files)) if files else ():
        if found := re.fullmatch(r"(\S+): (/.*)", line):
            owners[Path(found[2]).resolve()] = found[1]
    if unknown := sorted(map(str, files - owners.keys())):
        raise MissingLicence(f"No package of Python, Debian or Ubuntu gives the licence of {', '.join(unknown)}.")
    sources: dict[tuple[str, str], list[Path]] = {}
    for file in sorted(files):
        name, version = _dpkg("--show", "--showformat=${source:Package}\n${source:Version}", owners[file])
        sources.setdefault((name, version), []).append(file)
    for (name, version), own in sorted(sources.items()):
        documents = sorted({_DEBIAN_DOCS / owners[file].split(":")[0] / "copyright" for file in own})
        text = "\n\n".join(dict.fromkeys(_read(path) for path in documents if path.exists()))
        cited = sorted(set(re.findall(r"common-licenses/([\w.-]*\w)", text)))
        title = f"{name} {version}: {', '.join(file.name for file in own)}"
        yield _Section(title, [_archive(name, version)], text, [_DEBIAN_LICENCES / each for each in cited])


def _archive(name: str, version: str) -> str:
    """Where a source package stays after the system has moved on to a later one."""
    if platform.freedesktop_os_release()["ID"] == "debian":
        return f"https://snapshot.debian.org/package/{name}/{version}/"
    return f"https://launchpad.net/ubuntu/+source/{name}/{version}"


def _dpkg(*arguments: str) -> list[str]:
    if not shutil.which("dpkg-query"):
        return []
    return subprocess.run(["dpkg-query", *arguments], capture_output=True, text=True).stdout.splitlines()


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")
