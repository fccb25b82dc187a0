"""How large a table may grow while it is being read, and the refusal of damaged files."""

from collections.abc import Iterator
from contextlib import contextmanager

from kernel_explorer import cancellation
from kernel_explorer.errors import MAX_BYTES, MAX_FEATURES, MAX_POINTS, InputError

MAX_COLUMNS = MAX_FEATURES + 200  # room for labels, and for the α and f of every pair of classes
MAX_MATRIX = 5_000  # a Gram matrix is as wide as it is long, so it may be wider than other tables
MAX_LINE = 1_000_000


def check_bytes(size: int, what: str) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{what} is larger than the limit of {MAX_BYTES // 1_000_000} MB.")


def check_shape(rows: int, columns: int, line: int | None = None) -> None:
    where = f"Line {line}: " if line else "Too large: "
    if rows > MAX_POINTS:
        raise InputError(f"{where}the table has more rows than the limit of {MAX_POINTS:,} points.")
    if columns > MAX_MATRIX or (columns > MAX_COLUMNS and rows > columns):
        raise InputError(f"{where}{columns:,} columns are more than the limit of {MAX_FEATURES:,} features.")


@contextmanager
def refusing_damage(message: str) -> Iterator[None]:
    """Turn a library's errors into an InputError, where it has no error type of its own for damaged files."""
    try:
        yield
    except (InputError, cancellation.Cancelled):
        raise
    except Exception as error:
        raise InputError(message) from error
