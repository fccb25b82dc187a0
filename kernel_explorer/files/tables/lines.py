"""The lines of a text, one at a time, with progress and a chance to cancel."""

import re
from collections.abc import Callable, Iterator

from kernel_explorer import cancellation
from kernel_explorer.errors import InputError
from kernel_explorer.files.tables.limits import MAX_LINE

Progress = Callable[[float], None]

_LINE = re.compile(rf"[^\r\n]{{1,{MAX_LINE + 1}}}(?:\r\n?|\n)?|\r\n?|\n")
_STRIDE = 50_000  # characters between checkpoints


def unreported(_fraction: float) -> None:
    """Progress that nobody watches."""


def part_of(progress: Progress, start: float, end: float) -> Progress:
    return lambda fraction: progress(start + (end - start) * fraction)


def lines_of(text: str, progress: Progress = unreported) -> Iterator[str]:
    """Each line with its line end."""
    due = 0
    for number, match in enumerate(_LINE.finditer(text), 1):
        if match.start() >= due:
            cancellation.checkpoint()
            progress(match.start() / len(text))
            due = match.start() + _STRIDE
        if match.end() - match.start() > MAX_LINE:
            raise InputError(f"Line {number} is longer than the limit of {MAX_LINE:,} characters.")
        yield match[0]


def content_lines(text: str, comment: str, progress: Progress = unreported) -> Iterator[tuple[int, str]]:
    """The number and the stripped text of each line that is neither blank nor a comment."""
    for number, line in enumerate(lines_of(text, progress), 1):
        if (line := line.strip()) and not line.startswith(comment):
            yield number, line
