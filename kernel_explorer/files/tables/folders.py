"""The images in a folder or a zip, each with the class that its sub-folder names."""

import os
import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from kernel_explorer import cancellation
from kernel_explorer.errors import MAX_POINTS, InputError
from kernel_explorer.files.tables import names
from kernel_explorer.files.tables.wording import listed, quoted
from kernel_explorer.formatting import counted

_SUFFIXES = (".png", ".jpg", ".jpeg", ".jfif", ".pgm", ".ppm", ".pbm", ".pnm", ".bmp", ".gif", ".tif", ".tiff", ".webp")
_LITTER = ("__macosx", "thumbs.db", "desktop.ini", "@eadir")  # and whatever starts with a full stop
_MOST_ENTRIES = 3 * MAX_POINTS
_DEEPEST = 8
_SIDES = {
    "train": {"train", "training", "trainset"},
    "test": {"test", "testing", "testset"},
    "validation": {"val", "valid", "validation"},
}


class FolderEntry(NamedTuple):
    parts: tuple[str, ...]  # its path inside the folder
    open: Callable[[], IO[bytes]]

    @property
    def path(self) -> str:
        return "/".join(self.parts)

    @property
    def named_as_image(self) -> bool:
        return self.parts[-1].lower().endswith(_SUFFIXES)


class PlacedImage(NamedTuple):
    entry: FolderEntry
    label: str
    test: bool


def folder_entries(folder: Path) -> list[FolderEntry]:
    found: list[FolderEntry] = []
    for count, entry in enumerate(_walk(folder, (), {folder.resolve()})):
        if count > _MOST_ENTRIES:
            raise InputError(f"{quoted(folder.name)} holds more files than the limit of {MAX_POINTS:,} images.")
        if entry:
            found.append(entry)
    return found


def zip_entries(archive: zipfile.ZipFile) -> list[FolderEntry]:
    members = ((tuple(filter(None, re.split(r"[/\\]", each.filename))), each) for each in archive.infolist())
    return [
        FolderEntry(parts, partial(archive.open, member))
        for parts, member in members
        if parts and not member.is_dir() and not any(map(_is_litter, parts))
    ]


def holds_images(archive: zipfile.ZipFile) -> bool:
    """A workbook or a document may hold images too, and says what it is."""
    document = {"[Content_Types].xml", "mimetype"} & set(archive.namelist())
    return not document and any(entry.named_as_image for entry in zip_entries(archive))


def placed_images(name: str, entries: Sequence[FolderEntry]) -> tuple[list[PlacedImage], list[str]]:
    """The images in order of their paths, with 2 before 10, and notes on what was left out."""
    entries = sorted(entries, key=lambda entry: [_natural(part) for part in entry.parts])
    images = [entry for entry in entries if entry.named_as_image]
    images = images or [entry for entry in entries if len(entry.parts) > 1]  # their content will tell
    if not images:
        raise InputError(f"{quoted(name)} holds no images. It needs a sub-folder of images for each class.")
    depth = _wrapping(images, 0)
    sides = _sides({entry.parts[depth] for entry in images if len(entry.parts) > depth + 1})
    if "train" in sides.values():
        held_out = "test" if "test" in sides.values() else "validation"
        placed = []
        for folder, side in sorted(sides.items(), key=lambda each: (each[1] != "train", each[0])):
            own = [entry for entry in images if entry.parts[depth : depth + 1] == (folder,)]
            placed += _by_class(own, _wrapping(own, depth + 1), side == held_out) if side in ("train", held_out) else []
    else:
        placed = _by_class(images, depth, False)
    if not placed:
        raise InputError(
            f"The images in {quoted(name)}, such as {quoted(images[0].path, 80)}, have no class. "
            "Put those of each class in a sub-folder, and open the folder that holds the sub-folders."
        )
    if len(placed) > MAX_POINTS:
        raise InputError(f"{quoted(name)} holds {len(placed):,} images, more than the limit of {MAX_POINTS:,}.")
    used, named = {each.entry.parts for each in placed}, {entry.parts for entry in images}
    outside = [entry.path for entry in images if entry.parts not in used]
    others = [entry.path for entry in entries if entry.parts not in named]
    where = "the class folders for training and testing" if "train" in sides.values() else "the class folders"
    notes = [f"Skipped {counted(len(outside), 'image')} outside {where}: {listed(outside, 3)}."] if outside else []
    notes += (
        [f"Skipped {counted(len(others), 'file')} not of a known image type: {listed(others, 3)}."] if others else []
    )
    return placed, notes


def _walk(folder: Path, parts: tuple[str, ...], above: set[Path]) -> Iterator[FolderEntry | None]:
    """An entry for each file, and None for anything else that had to be looked at."""
    cancellation.checkpoint()
    try:
        with os.scandir(folder) as listing:
            for each in listing:
                own = (*parts, os.fsencode(each.name).decode(errors="replace"))
                wanted = not _is_litter(each.name)
                yield FolderEntry(own, partial(_opened, each.path)) if wanted and each.is_file() else None
                if wanted and each.is_dir() and len(own) < _DEEPEST and (real := Path(each).resolve()) not in above:
                    yield from _walk(Path(each), own, {*above, real})
    except OSError as error:
        raise InputError(f"Cannot read {quoted(str(folder), 200)}: {error.strerror or error}.") from error


def _opened(path: str) -> IO[bytes]:
    return open(path, "rb")


def _is_litter(name: str) -> bool:
    return name.startswith(".") or name.casefold() in _LITTER


def _natural(name: str) -> tuple[list[str], str]:
    return [piece.zfill(20) if piece.isdigit() else piece.casefold() for piece in re.split(r"(\d+)", name)], name


def _wrapping(images: Sequence[FolderEntry], depth: int) -> int:
    """How many folders wrap the class folders, as one does in most zips. The first `depth` are known to."""
    while True:
        inside = [entry.parts[depth:] for entry in images if len(entry.parts) > depth + 1]
        if len({parts[0] for parts in inside}) != 1 or 2 * sum(len(parts) > 2 for parts in inside) <= len(inside):
            return depth
        depth += 1


def _sides(folders: set[str]) -> dict[str, str]:
    """What each folder is for, if there is one for training and one to hold out. “train” alone may be a class."""
    found = {folder: side for folder in folders for side, words in _SIDES.items() if words & {*names.words(folder)}}
    return found if len(set(found.values())) > 1 else {}


def _by_class(images: Sequence[FolderEntry], depth: int, test: bool) -> list[PlacedImage]:
    return [PlacedImage(entry, entry.parts[depth], test) for entry in images if len(entry.parts) > depth + 1]
