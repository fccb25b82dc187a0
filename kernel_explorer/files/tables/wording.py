"""A file's own text inside a one-line message."""

from collections.abc import Mapping, Sequence

from kernel_explorer.basics import printable


def quoted(text: str, longest: int = 40) -> str:
    shown = text if len(text) <= longest else text[: longest - 1] + "…"
    return f"“{printable(shown)}”"


def listed(texts: Sequence[str], most: int = 8) -> str:
    rest = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(map(quoted, texts[:most])) + rest


def complaint(name: str, cells: Sequence[str], lines: Sequence[int], faults: Mapping[int, str]) -> str:
    """What is wrong with the first of a column's faulty rows."""
    if not faults:
        return ""
    row = min(faults)
    return f"Line {lines[row]}, column {quoted(name)}: {quoted(cells[row].strip())} {faults[row]}."
