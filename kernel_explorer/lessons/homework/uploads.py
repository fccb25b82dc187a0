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


@dataclass(frozen=True)
class Uploader:
    platform: Platform
    key: str  # Canvas's user id, or Moodle's participant number, which differs in each assignment
    name: str = field(default="", compare=False)  # Canvas runs it together, surname first. Empty if anonymous
    upload: int = field(default=0, compare=False)  # Canvas numbers files as they arrive
    late: bool = field(default=False, compare=False)


def uploaders(signed: Mapping[str, str]) -> dict[str, Uploader]:
    """By file, for those that have one. `signed` has each file's path, and the ID or name in it, if any.

    Students can name files as Canvas does, as in week_3_1234_ada.kexh. So those names are believed only where they tell
    most of a folder's students apart, and no two files have one number.
    """
    found: dict[str, Uploader] = {}
    folders: dict[str, dict[str, Uploader]] = defaultdict(dict)
    numbered: dict[tuple[str, int], set[str]] = defaultdict(set)
    for file in signed:
        parts = file.replace("\\", "/").split("/")
        for depth, part in enumerate(parts):  # the outermost: students name what is inside their own zips
            if match := _MOODLE.fullmatch(part):
                found[file] = Uploader("moodle", match["key"], "" if match["name"] == "Participant" else match["name"])
                break
            if (match := _CANVAS.fullmatch(part)) and (match["name"] or not match["key"].isdigit()) and "." in part:
                folder, upload = "/".join(parts[:depth]), int(match["upload"] or 0)
                name = "" if match["name"] in (None, "LATE") else match["name"]
                late = bool(match["late"]) or match["name"] == "LATE"
                folders[folder][file] = Uploader("canvas", match["key"], name, upload, late)
                numbered[folder, upload].add(part)
                break
    repeating = {folder for (folder, upload), names in numbered.items() if upload and len(names) > 1}
    for folder, files in folders.items():
        students = {signed[file] for file in files} - {""}
        if folder not in repeating and 2 * len(set(files.values())) > len(students):
            found |= files
    return found
