"""The licences of all that a folder carries from others."""

import re
from io import BytesIO
from zipfile import ZipFile

from kernel_explorer.locations import resource
from kernel_explorer.web.export.downloads import PYODIDE, PYTHON, WHEELS, Download, fetched

NOTICES = "THIRD-PARTY-NOTICES.txt"
_LICENCE_FILE = re.compile(r"\.dist-info/(licenses/.*[^/]|LICENSE[^/]*)$")
_PREFACE = """This page includes the software, the font and the data below. Each says where its source is.
They are unchanged, except that files which the page does not use are left out, and some modules are compiled."""
_KEPT_FOR = {"latex2mathml": ("latex2mathml", "LPPL-1.3c")}  # texts that a wheel leaves out


def notices() -> str:
    pyodide = f"https://github.com/pyodide/pyodide/tree/{PYODIDE.version}"
    sections = [
        _section(f"Pyodide {PYODIDE.version}", pyodide, _kept("MPL-2.0", "Libraries inside Pyodide")),
        _section(
            f"Python {PYTHON}", "https://www.python.org/downloads/source/", _kept("Python", "Libraries inside Python")
        ),
        *(
            _section(f"{w.name} {w.version}", f"https://pypi.org/project/{w.name}/{w.version}/", _own(w))
            for w in WHEELS
        ),
        _section("The font STIX Two Math", "https://github.com/stipub/stixfonts", _kept("OFL-1.1")),
        _section("The built-in data", "", resource("datasets", "CREDITS.md").read_text(encoding="utf-8")),
    ]
    return "\n\n".join([_PREFACE, *sections])


def _section(title: str, source: str, text: str) -> str:
    return "\n".join(["=" * 79, title, "=" * 79, f"Source: {source}\n" if source else "", text])


def _kept(*names: str) -> str:
    return "\n\n".join(resource("licences", f"{name}.txt").read_text(encoding="utf-8") for name in names)


def _own(wheel: Download) -> str:
    with ZipFile(BytesIO(fetched(wheel))) as zipped:
        texts = [zipped.read(name).decode(errors="replace") for name in zipped.namelist() if _LICENCE_FILE.search(name)]
    return "\n\n".join([*texts, _kept(*_KEPT_FOR.get(wheel.name, ()))])
