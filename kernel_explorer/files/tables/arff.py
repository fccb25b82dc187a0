"""Weka's ARFF format. SciPy's reader knows neither strings nor sparse rows, and names no lines."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kernel_explorer import pace
from kernel_explorer.basics import InputError, counted
from kernel_explorer.files.tables.columns import any_column
from kernel_explorer.files.tables.grid import gather
from kernel_explorer.files.tables.header import Row
from kernel_explorer.files.tables.limits import check_shape
from kernel_explorer.files.tables.lines import Progress, content_lines, part_of
from kernel_explorer.files.tables.numerals import looks_numeric
from kernel_explorer.files.tables.roles import finished
from kernel_explorer.files.tables.table import JOINER, Column, Table
from kernel_explorer.files.tables.wording import quoted

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_TOKEN = re.compile(rf"""{_QUOTED}|%.*|[^\s,'"%][^\s,%]*+|\S""")
_ATTRIBUTE = re.compile(rf"@attribute\s++({_QUOTED}|[^\s{{]++)\s*+(?:\{{(.*)\}}|(\w++))", re.IGNORECASE)
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


@dataclass(frozen=True)
class _Attribute:
    name: str
    numeric: bool
    allowed: tuple[str, ...] = ()  # the values of a nominal attribute


def is_arff(text: str) -> bool:
    _, first = next(content_lines(text, "%"), (0, ""))
    return bool(re.match(r"@(relation|attribute)\b", first, re.IGNORECASE))


def arff_table(text: str, name: str, progress: Progress) -> Table:
    content = content_lines(text, "%", part_of(progress, 0, 0.7))
    attributes = _attributes(content)
    lines, typed = gather((Row(line, _cells(row, line, attributes)) for line, row in content), len(attributes))
    if not lines:
        raise InputError("There are no rows of data below @data.")
    columns = []
    for i, (attribute, cells) in enumerate(zip(attributes, typed, strict=True)):
        pace.checkpoint()
        progress(0.7 + 0.3 * i / len(attributes))
        columns.append(_column(attribute, cells, lines))
    return finished(Table(name, tuple(columns), lines))


def _attributes(content: Iterator[tuple[int, str]]) -> list[_Attribute]:
    attributes: list[_Attribute] = []
    for line, text in content:
        if text.lower().startswith("@relation"):
            continue
        if text.lower().startswith("@data"):
            if len(attributes) < 2:
                raise InputError(f"Line {line}: @data needs at least two attributes above it.")
            if _values(text[5:], line):
                raise InputError(f"Line {line}: the rows must start on the line after @data.")
            return attributes
        if not (match := _ATTRIBUTE.match(text)):
            raise InputError(f"Line {line}: expected @attribute with a name and a type, or @data, not {quoted(text)}.")
        kind = (match[3] or "").lower()
        if kind not in ("", "numeric", "real", "integer", "string", "date"):
            raise InputError(f"Line {line}: attributes of the type {quoted(kind)} cannot be read.")
        allowed = tuple(_values(match[2] or "", line))
        attributes.append(_Attribute(_unquoted(match[1]), kind in ("numeric", "real", "integer"), allowed))
        check_shape(0, len(attributes), line)
    raise InputError("The ARFF file has no @data line.")


def _unquoted(token: str) -> str:
    if not re.fullmatch(_QUOTED, token):
        return token
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), token[1:-1])


def _values(text: str, line: int) -> list[str]:
    """Values are separated by commas or spaces, and end at a comment."""
    values: list[str] = []
    previous = ","
    for token in _TOKEN.findall(text):
        if token[0] == "%":
            break
        if token in ("'", '"'):
            raise InputError(f"Line {line}: a quote is never closed.")
        if token != ",":
            values.append(_unquoted(token) if token[0] in "'\"" else token)
        elif previous == ",":
            values.append("?")
        previous = token
    return values


def _cells(text: str, line: int, attributes: Sequence[_Attribute]) -> list[str]:
    if text.startswith("{"):
        return _sparse_cells(text, line, attributes)
    cells = _values(text, line)
    if len(cells) != len(attributes):
        raise InputError(f"Line {line} has {counted(len(cells), 'value')}, but there are {len(attributes)} attributes.")
    return cells


def _sparse_cells(text: str, line: int, attributes: Sequence[_Attribute]) -> list[str]:
    match = re.fullmatch(rf"""\{{((?:{_QUOTED}|[^}}'"])*+)\}}\s*+(?:%.*)?""", text)
    words = _values(match[1], line) if match else []
    if not match or len(words) % 2:
        raise InputError(f"Line {line}: a sparse row must be pairs of index and value, such as {{0 1.5, 2 yes}}.")
    cells = [attribute.allowed[0] if attribute.allowed else "0" for attribute in attributes]
    seen = set()
    for word, value in zip(words[::2], words[1::2], strict=True):
        if not re.fullmatch(r"[0-9]{1,9}", word) or int(word) >= len(cells) or int(word) in seen:
            raise InputError(f"Line {line}: the index {quoted(word)} is repeated or belongs to no attribute.")
        seen.add(int(word))
        cells[int(word)] = value
    return cells


def _column(attribute: _Attribute, typed: str, lines: Sequence[int]) -> Column:
    if attribute.numeric:
        column = any_column(attribute.name, typed, lines, commas_elsewhere=False, exact=False)
        if column.numeric or column.missing.all():
            return column
    texts = [None if cell == "?" else cell for cell in typed.split(JOINER)]
    allowed = set(attribute.allowed)
    for line, text in zip(lines, texts, strict=True):
        if text is None:
            continue
        where = f"Line {line}, column {quoted(attribute.name)}: {quoted(text)}"
        if attribute.numeric and not looks_numeric(text):
            raise InputError(f"{where} is not a number.")
        if allowed and text not in allowed:
            raise InputError(f"{where} is not among the values that its @attribute declares.")
    return Column(attribute.name, texts=texts, typed=typed)
