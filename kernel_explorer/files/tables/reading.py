"""From a file or a paste to a table. The content decides the format, whatever the file is called."""

from dataclasses import replace
from pathlib import Path

from kernel_explorer.basics import MAX_BYTES, InputError
from kernel_explorer.files.tables.arff import arff_table, is_arff
from kernel_explorer.files.tables.delimited import delimited_table
from kernel_explorer.files.tables.libsvm import is_libsvm, libsvm_table
from kernel_explorer.files.tables.limits import check_bytes
from kernel_explorer.files.tables.lines import Progress, unreported
from kernel_explorer.files.tables.table import JOINER, Table
from kernel_explorer.files.tables.wording import quoted
from kernel_explorer.files.tables.workbook import workbook_table

_UNICODE = ["ascii", "utf_8", "utf_16", "utf_32"]


def read_table(path: Path, progress: Progress | None = None) -> Table:
    """Read CSV, TSV, space-separated text, xlsx, LIBSVM or ARFF."""
    progress = progress or unreported
    content = _content(path)
    if content.startswith(b"PK\x03\x04"):
        table = workbook_table(content, path.name, progress)
    elif content.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{quoted(path.name)} is an old or password-protected workbook: save it as xlsx or CSV.")
    else:
        text, encoding = _decoded(content, path.name)
        table = _text_table(text, path.name, progress)
        if encoding not in _UNICODE:
            note = "The text was read as Windows-1252. If letters look wrong, save the file as UTF-8."
            table = replace(table, notes=(note, *table.notes))
    progress(1.0)
    return table


def parse_table(text: str, name: str = "Pasted data") -> Table:
    """Read cells pasted from a spreadsheet, or the text of any of the formats."""
    check_bytes(len(text), "The text")
    return _text_table(text, name, unreported)


def _content(path: Path) -> bytes:
    shown = quoted(str(path), 200)
    try:
        if path.is_dir():
            raise InputError(f"{shown} is a folder, not a data file.")
        check_bytes(path.stat().st_size, shown)
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)  # a pipe has no size to check beforehand
    except OSError as error:
        raise InputError(f"Cannot read {shown}: {error.strerror or error}.") from error
    check_bytes(len(content), shown)
    return content


def _decoded(content: bytes, name: str) -> tuple[str, str]:
    from charset_normalizer import from_bytes

    # A table has too few letters to tell code pages apart by their statistics, which would even overrule valid UTF-8.
    # These options leave the first encoding that decodes the whole file.
    match = from_bytes(
        content, steps=1, chunk_size=1, threshold=10, cp_isolation=[*_UNICODE, "cp1252"], preemptive_behaviour=False
    ).best()
    if match is None:
        raise InputError(f"{quoted(name)} is not a table: it is neither text (UTF-8, UTF-16 or Windows-1252) nor xlsx.")
    return str(match), match.encoding


def _text_table(text: str, name: str, progress: Progress) -> Table:
    text = text.removeprefix("\ufeff").rstrip("\x1a\0")  # the end marks of DOS and of clipboards
    if JOINER in text:
        line = len(text[: text.index(JOINER) + 1].splitlines())
        raise InputError(f"Line {line} has a NUL byte, so {quoted(name)} is damaged or not text: save it as UTF-8.")
    if is_arff(text):
        return arff_table(text, name, progress)
    if is_libsvm(text):
        return libsvm_table(text, name, progress)
    return delimited_table(text, name, progress)
