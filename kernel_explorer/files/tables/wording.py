"""A file's own text inside a one-line message."""

from collections.abc import Sequence

from kernel_explorer.formatting import printable


def quoted(text: str, longest: int = 40) -> str:
    shown = text if len(text) <= longest else text[: longest - 1] + "…"
    return f"“{printable(shown)}”"


def listed(texts: Sequence[str], most: int = 8) -> str:
    rest = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(map(quoted, texts[:most])) + rest


def fault(line: int, name: str, cell: str, wrong: str) -> str:
    return f"Line {line}, column {quoted(name)}: {quoted(cell)} {wrong}."
