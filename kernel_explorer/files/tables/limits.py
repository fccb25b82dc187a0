"""How large a table may grow while it is being read."""

from kernel_explorer.basics import MAX_BYTES, MAX_FEATURES, MAX_POINTS, InputError

MAX_COLUMNS = MAX_FEATURES + 200  # room for labels, and for the α and f of every pair of classes
MAX_MATRIX = 5_000  # a Gram matrix is as wide as it is long, so it may be wider than other tables
MAX_LINE = 1_000_000


def check_bytes(size: int, what: str) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{what} is larger than the limit of {MAX_BYTES // 1_000_000} MB.")


def check_shape(rows: int, columns: int, line: int) -> None:
    if rows > MAX_POINTS:
        raise InputError(f"Line {line}: the table has more rows than the limit of {MAX_POINTS:,} points.")
    if columns > MAX_MATRIX or (columns > MAX_COLUMNS and rows > columns):
        raise InputError(f"Line {line}: {columns:,} columns are more than the limit of {MAX_FEATURES:,} features.")
