"""Telling whether a file is still what we read or wrote."""

import hashlib
import os
from pathlib import Path

from kernel_explorer.files.atomic import write_atomically
from kernel_explorer.scene.work import FileVersion


def version_of(path: Path) -> FileVersion:
    """Take it before reading the file, so that a change in between counts as a change afterwards."""
    digest = ""
    try:
        if path.is_file():
            with path.open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        pass  # whoever reads or writes it next says why that cannot be done
    return FileVersion(path.absolute(), digest)


def write_version(path: Path, content: bytes) -> FileVersion:
    write_atomically(path, content)
    return FileVersion(path.absolute(), hashlib.sha256(content).hexdigest())


def changed_since(known: FileVersion, path: Path) -> bool:
    """Whether `path` is that file, and someone else has written to it."""
    return same_file(known.path, path) and version_of(path).digest != known.digest


def same_file(a: Path, b: Path) -> bool:
    """Through links, and in any letter case that the disk accepts. A file that is not there equals none."""
    try:
        return os.path.samefile(a, b)
    except OSError:
        return False
