"""The licences of everything that the stand-alone app carries."""

import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib import resources
from importlib.metadata import Distribution, distribution
from pathlib import Path

from packaging.requirements import Requirement
from ziafont import Font

_KEPT = Path(__file__).parent / "licences"  # texts that their wheels leave out
_LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
_PREFACE = """Kernel Explorer includes the software below.

Qt and PySide6 are used under the GNU Lesser General Public License, version 3. They are unchanged, and are separate
files that you may replace with other builds. Their source is at https://download.qt.io/official_releases/, and the
notices of the libraries inside Qt are at https://doc.qt.io/qt-6/licenses-used-in-qt.html."""


def notices(binaries: Iterable[tuple[str, str, str]]) -> str:
    """`binaries` are PyInstaller's entries, whose second item is the file that was copied."""
    sections = {f"Python {sys.version.split()[0]}": _python_licence()}
    for each in [*_needed("kernel-explorer").values(), distribution("pyinstaller")]:
        stated = "".join(each.metadata.get_all("License-Expression") or each.metadata.get_all("License") or ())
        texts = [_read(Path(str(path.locate()))) for path in each.files or () if _is_licence(Path(path))]
        sections[f"{each.name} {each.version}"] = "\n\n".join(texts) or stated
    for name in ("ziamath.fonts", "ziafont.fonts"):
        for font in Path(str(resources.files(name))).glob("*.ttf"):
            names = Font(font).info.names
            sections[f"The font {font.stem}"] = f"{names.copyright}\n\n{names.license}"
    sections |= {path.stem: _read(path) for path in sorted(_KEPT.iterdir())}
    sections |= dict(_debian_notices([source for _, source, _ in binaries]))
    return "\n\n".join([_PREFACE, *(f"{'=' * 79}\n{title}\n{'=' * 79}\n{text}" for title, text in sections.items())])


def _needed(name: str) -> dict[str, Distribution]:
    found: dict[str, Distribution] = {}
    for requirement in map(Requirement, distribution(name).requires or ()):
        if not requirement.marker or requirement.marker.evaluate({"extra": ""}):
            found |= {requirement.name.lower(): distribution(requirement.name), **_needed(requirement.name)}
    return found


def _is_licence(path: Path) -> bool:
    return bool(_LICENCE_FILE.search(path.name)) and path.suffix not in (".py", ".pyc")


def _python_licence() -> str:
    folders = Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix)
    return _read(next(path for folder in folders for path in folder.glob("LICENSE*.txt")))


def _debian_notices(files: list[str]) -> Iterator[tuple[str, str]]:
    """Of the system's libraries."""
    patterns = [f"*/{Path(name).name}" for name in files if name.startswith(("/lib", "/usr/lib"))]
    if patterns and shutil.which("dpkg"):
        owners = subprocess.run(["dpkg", "--search", *patterns], capture_output=True, text=True).stdout
        for package in sorted({line.split(":")[0] for line in owners.splitlines()}):
            if (path := Path("/usr/share/doc", package, "copyright")).exists():
                yield package, _read(path)


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")
