"""The folder of compiled loops, with one file for each. Whether it is complete can be told without importing numba.

The folder's name stands for the versions and the processor, and a file's name for the loop and its fingerprint.
"""

import hashlib
import importlib.util
import os
import platform
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
import platformdirs

from kernel_explorer.jit.declarations import DeclaredLoop, fingerprint, own_loops

SHIPPED = Path(__file__).with_name("shipped")  # only the stand-alone app has this folder
_FORMAT = 1  # of the files. Raise it whenever compiler.py would make other files from the same loops.
_NUMBA_SETTINGS = ("CPU_NAME", "CPU_FEATURES", "ENABLE_AVX", "OPT", "BOUNDSCHECK")  # those that change the code

given_folder: Path | None = None  # to a process that compiles for another


def folder() -> Path | None:
    """None if there is nowhere to write."""
    return given_folder or _find_folder()


@cache
def _find_folder() -> Path | None:
    """The shipped loops if this processor can run them, or else the first place that is complete or writable."""
    is_arm = platform.machine().lower() in ("arm64", "aarch64")
    if SHIPPED.is_dir() and (is_arm or {"AVX2", "FMA3"} <= set(_processor_features())) and not _missing_from(SHIPPED):
        return SHIPPED
    name = f"loops-{_environment_key()}"
    for root in _roots():
        if not _missing_from(root / name) or _is_writable(root / name):
            return root / name
    return None


def missing() -> list[DeclaredLoop]:
    return _missing_from(folder())


def read(loop: DeclaredLoop) -> bytes | None:
    """None if the file is absent or damaged. Damaged machine code would crash the process."""
    if place := folder():
        with suppress(OSError):
            content = (place / _file_name(loop)).read_bytes()
            if content[:32] == hashlib.sha256(content[32:]).digest():
                return content[32:]
    return None


def write(loop: DeclaredLoop, content: bytes) -> bool:
    """Replace any earlier version of the loop. Returns whether that was possible."""
    if (place := folder()) is None:
        return False
    unfinished = _new_file(place)
    try:
        unfinished.write_bytes(hashlib.sha256(content).digest() + content)
        unfinished.replace(place / _file_name(loop))
    except OSError:
        with suppress(OSError):
            unfinished.unlink()
        return False
    remove(loop, but=_file_name(loop))
    return True


def remove(loop: DeclaredLoop, but: str = "") -> None:
    if place := folder():
        with suppress(OSError):
            for path in place.glob(f"{loop.name}-*.loop"):
                if path.name != but:
                    path.unlink()


def _file_name(loop: DeclaredLoop) -> str:
    return f"{loop.name}-{fingerprint(loop)}.loop"


def _new_file(place: Path) -> Path:
    return place / f"{os.urandom(8).hex()}.part"


def _missing_from(place: Path | None) -> list[DeclaredLoop]:
    try:
        present = set(os.listdir(place)) if place else set()
    except OSError:
        present = set()
    return [each for each in own_loops() if _file_name(each) not in present]


def _roots() -> list[Path]:
    """The stand-alone app's own folder may be signed, so nothing is written there."""
    chosen = [Path(name).absolute()] if (name := os.environ.get("NUMBA_CACHE_DIR")) else []
    beside = [] if getattr(sys, "frozen", False) else [Path(__file__).with_name("__pycache__")]
    return [*chosen, *beside, Path(platformdirs.user_cache_dir("kernel-explorer", False))]


def _is_writable(place: Path) -> bool:
    try:
        place.mkdir(parents=True, exist_ok=True)
        (trial := _new_file(place)).touch()
        trial.unlink()
    except OSError:
        return False
    return True


def _environment_key() -> str:
    """It includes where the package is, so that two installations do not replace each other's files."""
    versions = [_FORMAT, sys.version, sys.flags.optimize, np.__version__, _version("numba"), _version("llvmlite")]
    settings = [os.environ.get(f"NUMBA_{name}") for name in _NUMBA_SETTINGS]
    processor = [sys.platform, platform.machine(), _processor_features()]
    return hashlib.sha256(repr([os.path.realpath(__file__), versions, settings, processor]).encode()).hexdigest()[:16]


def _version(package: str) -> bytes:
    """The file that states it. `importlib.metadata` would take longer than a small fit."""
    spec = importlib.util.find_spec(package)
    with suppress(OSError):
        if spec and spec.origin:
            return Path(spec.origin).with_name("_version.py").read_bytes()
    return b""


def _processor_features() -> list[str]:
    """As far as NumPy knows them. The exact check is made when a loop is loaded."""
    features = getattr(sys.modules.get("numpy._core._multiarray_umath"), "__cpu_features__", {})
    return [name for name, present in features.items() if present]
