"""How large a table may grow while it is being read, and the refusal of damaged files."""

from collections.abc import Iterator
from contextlib import contextmanager

from kernel_explorer import cancellation
from kernel_explorer.errors import MAX_BYTES, MAX_POINTS, MAX_VALUES, MAX_WIDTH, InputError, check_size

MAX_MATRIX = 5_000  # rows of a Gram matrix
MAX_LEVELS = 1_000  # of a category
MAX_LINE = 1_000_000

_SPARE_COLUMNS = 200  # room for labels, and for the α and f of pairs of classes


def check_bytes(size: int, what: str) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{what} is larger than the limit of {MAX_BYTES // 1_000_000} MB.")


def check_shape(rows: int, columns: int, line: int | None = None) -> None:
    where = f"Line {line}: " if line else "Too large: "
    if rows > MAX_POINTS:
        raise InputError(f"{where}the table has more rows than the limit of {MAX_POINTS:,} points.")
    try:
        check_size(rows, columns if _too_large(rows, columns - _SPARE_COLUMNS) else 0)
    except InputError as error:
        raise InputError(f"{where}{error}") from None


def _too_large(points: int, features: int) -> bool:
    return features > MAX_WIDTH or points * features > MAX_VALUES


@contextmanager
def refusing_damage(message: str) -> Iterator[None]:
    """Turn a library's errors into an InputError, where it has no error type of its own for damaged files."""
    try:
        yield
    except (InputError, cancellation.Cancelled):
        raise
    except Exception as error:
        raise InputError(message) from error
