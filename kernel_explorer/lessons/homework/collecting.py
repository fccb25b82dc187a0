"""Finding what a class handed in. A file is known by its content, whatever its name, and may lie in a zip."""

import json
import os
import time
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from pathlib import Path, PurePosixPath

from kernel_explorer.cancellation import checkpoint
from kernel_explorer.errors import InputError
from kernel_explorer.files.versions import same_file
from kernel_explorer.lessons.homework.hand_in import HandIn, check_size, content_of, parse_hand_in
from kernel_explorer.lessons.lesson_file import naming

MAX_IN_ZIP = 5_000  # files, with those of the zips inside it
MAX_UNPACKED_BYTES = 3_000_000_000  # likewise
MARKS_HEADER = ("file", "name", "marks", "out_of", "problem")
_MARKS_STARTS = (  # of the files of marks that we write, and of the gradebooks' own
    ",".join(MARKS_HEADER).encode(),
    b"Student,ID,SIS ",
    b"Identifier,Full name,",
    *(key + b"," for key in (b"ID number", b"Email address", b"Username")),
)
FEEDBACK_START = "<!-- Kernel Explorer feedback -->\n"
_MOST_NESTED = 3  # zips within each other
_ZIP_START = b"PK"
_SYSTEM_NAMES = {".ds_store", "thumbs.db", "desktop.ini", "__macosx", ".git"}
_OFFICE_MEMBERS = {"[Content_Types].xml", "mimetype"}  # such a document is a zip too
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, OSError, EOFError, ValueError, NotImplementedError)


@dataclass(frozen=True)
class Submission:
    file: str  # its path from the folder; that of a file in a zip goes on through the zip's name
    content: Callable[[], bytes]  # raises InputError
    modified: float = 0.0  # the file's time, in seconds

    def read(self) -> HandIn:
        """Raises InputError, saying why it is no hand-in."""
        content, name = self.content(), PurePosixPath(self.file).name
        if not content.strip():
            raise InputError(f"{name} is empty.")
        start = content[:200].decode(json.detect_encoding(content), "ignore").lstrip()
        if not start.startswith("{"):
            raise InputError(f"{name} is not a Kernel Explorer hand-in.")
        if '"kernel-explorer lesson"' in start:
            raise InputError(f"{name} is a lesson, not a hand-in. Learn ▸ Hand in… saves the student's work.")
        return parse_hand_in(content, name)


def submissions_in(source: Path, *own_files: Path | None) -> list[Submission]:
    """Every file in a folder and its folders, or in a zip, but for the system's, `own_files` and what we wrote."""
    if source.is_dir():
        root = source
        paths = [path for path in _files_in(source) if not any(own and same_file(path, own) for own in own_files)]
    elif _start_of(source).startswith(_ZIP_START):
        root, paths = source.parent, [source]
    else:
        raise InputError(f"{source} is not a folder or a zip.")
    found: list[Submission] = []
    for path in paths:
        checkpoint()
        file, start = path.relative_to(root).as_posix(), _start_of(path)
        if start.startswith(_ZIP_START):
            found += _in_zip(file, partial(zipfile.ZipFile, path))
        elif not start.removeprefix(b"\xef\xbb\xbf").startswith((*_MARKS_STARTS, FEEDBACK_START.encode())):
            found.append(Submission(file, partial(content_of, path), _time_of(path)))
    if not found:
        raise InputError(f"{source} holds no hand-in, nor any other file.")
    return found


def _files_in(folder: Path) -> list[Path]:
    """A folder that cannot be looked into is listed like a file, so that it gets a row."""
    found: list[Path] = []
    errors: list[OSError] = []
    for parent, folders, files in os.walk(folder, onerror=errors.append):
        folders[:] = [name for name in folders if not _is_the_systems(name)]
        linked = [name for name in folders if Path(parent, name).is_symlink()]
        found += [Path(parent, name) for name in (*files, *linked) if not _is_the_systems(name)]
    return sorted(found + [Path(error.filename) for error in errors])


def _is_the_systems(name: str) -> bool:
    return name.casefold() in _SYSTEM_NAMES or name.startswith("._")


def _start_of(path: Path) -> bytes:
    try:
        if not path.is_file():  # opening a pipe would wait for ever
            return b""
        with path.open("rb") as file:
            return file.read(64)
    except OSError:
        return b""


def _time_of(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except OSError:
        return 0.0


def _in_zip(file: str, open_zip: Callable[[], zipfile.ZipFile]) -> list[Submission]:
    found, size = [], 0
    for submission, unpacked in _members(file, open_zip, 1):
        size += unpacked
        found += [submission] if submission else []
        if len(found) > MAX_IN_ZIP or size > MAX_UNPACKED_BYTES:
            limits = f"{MAX_IN_ZIP:,} files or {MAX_UNPACKED_BYTES // 10**9} GB"
            return [_refused(file, f"holds more than a zip's limit of {limits}.")]
    return found


def _members(file: str, open_zip: Callable[[], zipfile.ZipFile], depth: int) -> Iterator[tuple[Submission | None, int]]:
    """Each with the bytes that reading it takes. A zip inside it is None, and is followed by its own members."""
    try:
        with open_zip() as archive:
            if _OFFICE_MEMBERS & set(archive.namelist()):
                yield _refused(file, "is not a Kernel Explorer hand-in."), 0
                return
            members = [each for each in archive.infolist() if _is_a_students(each)]
            if not members:
                yield _refused(file, "is an empty zip."), 0
            for member in sorted(members, key=lambda each: each.filename):
                checkpoint()
                path, content = f"{file}/{member.filename}", partial(_unpacked, open_zip, member)
                if not _is_zip(archive, member):
                    size = min(member.file_size, MAX_UNPACKED_BYTES // 100)
                    yield Submission(path, content, time.mktime((*member.date_time, 0, 0, -1))), size
                elif depth == _MOST_NESTED:
                    yield _refused(path, f"is a zip inside {_MOST_NESTED} others. Unpack it first."), 0
                else:
                    yield None, min(member.file_size, MAX_UNPACKED_BYTES // 100)
                    yield from _members(path, partial(_open_inner, content), depth + 1)
    except InputError as error:
        yield Submission(file, partial(_refuse, str(error))), 0
    except _ZIP_ERRORS:
        yield _refused(file, "is a damaged zip."), 0


def _is_a_students(member: zipfile.ZipInfo) -> bool:
    return not member.is_dir() and not any(map(_is_the_systems, member.filename.replace("\\", "/").split("/")))


def _is_zip(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bool:
    try:
        with archive.open(member) as file:
            return file.read(2) == _ZIP_START
    except (RuntimeError, *_ZIP_ERRORS):  # reading it will say why
        return False


def _open_inner(content: Callable[[], bytes]) -> zipfile.ZipFile:
    return zipfile.ZipFile(BytesIO(content()))


def _unpacked(open_zip: Callable[[], zipfile.ZipFile], member: zipfile.ZipInfo) -> bytes:
    name = PurePosixPath(member.filename).name
    with naming(name):
        check_size(member.file_size)
    if member.flag_bits & 1:
        raise InputError(f"{name} is locked with a password.")
    try:
        with open_zip() as archive, archive.open(member) as file:
            return file.read(member.file_size)
    except _ZIP_ERRORS as error:
        raise InputError(
            f"{name} cannot be unpacked: the zip is damaged, or packed in a way that is not known."
        ) from error


def _refused(file: str, why: str) -> Submission:
    return Submission(file, partial(_refuse, f"{PurePosixPath(file).name} {why}"))


def _refuse(why: str) -> bytes:
    raise InputError(why)
