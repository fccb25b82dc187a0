"""What exported points add to plain CSV: an apostrophe before risky text, and marks on the names of columns."""

import re
import unicodedata
from collections.abc import Sequence

from kernel_explorer.datasets.dataset import Task
from kernel_explorer.datasets.pixels import PixelShape
from kernel_explorer.files.tables.numerals import MISSING_TEXT

MARKS: dict[Task, str] = {"classification": " [class]", "regression": " [value]"}

WEIGHTS = "sample_weight"  # a column of this name holds the weights of the points
NAMES = ("name", "point name", "name of the point")  # after a marked target, such a column names the points
_PIXEL_MARK = re.compile(r"(.+) \[([1-9][0-9]{0,5})x([1-9][0-9]{0,5}) pixels\]", re.DOTALL)
_GUARDED = re.compile(r"'[-+=@].*(?<!')", re.DOTALL)


def marked_target(names: Sequence[str]) -> tuple[int, Task] | None:
    """The last column whose name carries a mark, and the task it stands for."""
    found = [(i, task) for i, name in enumerate(names) for task, mark in MARKS.items() if name.endswith(mark)]
    return found[-1] if found else None


def pixel_mark(shape: PixelShape) -> str:
    """For the end of the first pixel's name."""
    return f" [{shape.width}x{shape.height} pixels]"


def split_pixel_mark(name: str) -> tuple[str, PixelShape | None]:
    found = _PIXEL_MARK.fullmatch(name)
    return (found[1], PixelShape(int(found[3]), int(found[2]))) if found else (name, None)


def guard(text: str) -> str:
    """Text that a spreadsheet will not evaluate and that is not read back as a missing value."""
    start = unicodedata.normalize("NFKC", text[:1])
    risky = text.strip() in MISSING_TEXT or start.isspace() or not start.isprintable() or start[0] in "=+-@'"
    return "'" + text if risky else text


def unguard(cell: str, exact: bool) -> str:
    """A cell's text. Only in a marked file is every leading apostrophe a guard, and every space meant."""
    if exact:
        return cell.removeprefix("'")
    cell = cell.strip()
    return cell[1:] if _GUARDED.fullmatch(cell) else cell
