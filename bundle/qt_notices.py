"""Writes "licences/Libraries inside Qt.txt", which Qt's wheels lack: python bundle/qt_notices.py QTBASE_SOURCE"""

import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

_MODULES = ("qtcore", "qtgui", "qtdbus", "qtwidgets", "qtwaylandcompositor")  # the last also lists the client's


def _libraries(source: Path) -> Iterator[tuple[str, str]]:
    """The credit and the licence of each."""
    for path in sorted((source / "src").rglob("qt_attribution.json")):
        for entry in _listed(json.loads(path.read_text("utf-8"), strict=False)):
            if entry["QDocModule"] in _MODULES and "libs" in entry.get("QtParts", ["libs"]):
                files = [path.parent / name for name in _listed(entry.get("LicenseFiles") or entry.get("LicenseFile"))]
                standard = [source / "LICENSES" / f"{name}.txt" for name in re.split(" OR | AND ", entry["LicenseId"])]
                holders = _listed(entry.get("Copyright")) or [(path.parent / entry["CopyrightFile"]).read_text("utf-8")]
                credit = [f"{entry['Name']} ({entry['LicenseId']})", *_listed(entry.get("Homepage")), *holders]
                yield "\n".join(credit), "\n\n".join(file.read_text("utf-8").strip("\n") for file in files or standard)


def _listed(value: Any) -> list[Any]:
    if isinstance(value, list):
        return value
    return [value] if value else []


if __name__ == "__main__":
    source, users = Path(sys.argv[1]), defaultdict(list)
    for credit, licence in _libraries(source):
        users[licence].append(credit)
    release = re.findall(r'QT_REPO_MODULE_VERSION "(.*?)"', (source / ".cmake.conf").read_text("utf-8"))[0]
    preface = f"""These are the notices in the source of qtbase {release}, for every system.
Those of other releases are at https://doc.qt.io/qt-6/licenses-used-in-qt.html.

This software is based in part on the work of the FreeType Team, and of the Independent JPEG Group."""
    parts = [preface, *("\n\n".join([*credits, licence]) for licence, credits in users.items())]
    kept = Path(__file__).parent / "licences" / "Libraries inside Qt.txt"
    kept.write_text(f"\n\n{'-' * 79}\n".join(parts) + "\n", "utf-8")
