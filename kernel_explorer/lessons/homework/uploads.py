"""Who uploaded a file, as Canvas and Moodle say in the names that they give it. That comes from a login."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

Platform = Literal["canvas", "moodle"]

_MOODLE = re.compile(r"(?P<name>[^_]*)_(?P<key>\d+)_assignsubmission_[a-z]+(?:_.*)?")
_CANVAS = re.compile(
    r"(?:(?P<name>[\w-]+?)[_-])??(?:(?P<late>LATE|late)_)?(?P<key>\d+|anon_[A-Za-z0-9]{5})_"
    r"(?:(?P<upload>\d{1,30})_.+|(?:text|link)\.html)"
)
_CANVAS_ZIP = re.compile(r"submissions[ (\d)-]*\.zip")


@dataclass(frozen=True)
class Uploader:
    platform: Platform
    key: str  # Canvas's user id, or Moodle's participant number, which differs in each assignment
    name: str = field(default="", compare=False)  # Canvas runs it together, surname first. Empty if anonymous
    upload: int = field(default=0, compare=False)  # Canvas numbers files as they arrive
    late: bool = field(default=False, compare=False)


def uploaders(signed: Mapping[str, str]) -> dict[str, Uploader]:
    """By file, for those that have one. `signed` has each file's path, and the ID or name in it, if any."""
    levels: dict[tuple[str, ...], dict[str, str]] = defaultdict(dict)  # each folder's files, with their next part
    for file in signed:
        parts = file.replace("\\", "/").split("/")
        for depth, part in enumerate(parts):
            levels[tuple(parts[:depth])][file] = part
    found: dict[str, Uploader] = {}
    for folder in sorted(levels, key=len):  # the outermost wins: students name what is inside their own zips
        names = levels[folder]
        canvas = {file: each for file, name in names.items() if (each := _from_canvas(name))}
        numbered = {names[file]: each.upload for file, each in canvas.items() if each.upload}
        students = {signed[file] for file in canvas} - {""}
        # Students can name files as Canvas does, as in week_3_1234_ada.kexh. Its own names tell a class apart.
        telling = len(set(numbered.values())) == len(numbered) and 2 * len(set(canvas.values())) > len(students)
        if telling or (folder and _CANVAS_ZIP.fullmatch(folder[-1])):
            found = canvas | found
        found = {file: each for file, name in names.items() if (each := _from_moodle(name))} | found
    return found


def _from_moodle(name: str) -> Uploader | None:
    match = _MOODLE.fullmatch(name)
    return Uploader("moodle", match["key"], "" if match["name"] == "Participant" else match["name"]) if match else None


def _from_canvas(name: str) -> Uploader | None:
    match = _CANVAS.fullmatch(name[:300])
    if not match or "assignsubmission" in name or not (match["name"] or match["key"].startswith("anon")):
        return None
    return Uploader("canvas", match["key"], match["name"] or "", int(match["upload"] or 0), bool(match["late"]))
