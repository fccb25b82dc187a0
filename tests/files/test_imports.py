import subprocess
import sys
from pathlib import Path

import kernel_explorer

ROOT = Path(kernel_explorer.__file__).parent


def test_files_lessons_and_hand_ins_import_without_scipy_numba_or_qt():
    paths = [path for package in ("files", "lessons") for path in (ROOT / package).rglob("[!_]*.py")]
    modules = [".".join(path.relative_to(ROOT.parent).with_suffix("").parts) for path in paths]
    code = f"""
import importlib, sys
sys.modules.update(dict.fromkeys(["scipy", "numba", "threadpoolctl", "PySide6", "sklearn"]))
print(len([importlib.import_module(name) for name in {modules!r}]))
"""
    done = subprocess.run([sys.executable, "-c", code], cwd=ROOT.parent, capture_output=True, text=True, timeout=120)
    assert modules and done.stdout == f"{len(modules)}\n", done.stderr
