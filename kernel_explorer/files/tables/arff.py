"""Weka's ARFF format, and KEEL's, which adds ranges, @inputs, @outputs and <null> to it.

SciPy's reader knows neither strings nor sparse rows, and names no lines.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from kernel_explorer import cancellation
from kernel_explorer.errors import InputError
from kernel_explorer.files.tables.declared import (
    date_column,
    exact_column,
    iso_days,
    java_days,
    number_column,
    with_roles,
)
from kernel_explorer.files.tables.grid import gather
from kernel_explorer.files.tables.header import Row
from kernel_explorer.files.tables.limits import check_shape
from kernel_explorer.files.tables.lines import Progress, content_lines, part_of
from kernel_explorer.files.tables.names import says_outcome
from kernel_explorer.files.tables.table import JOINER, Column, Table
from kernel_explorer.files.tables.wording import fault, quoted
from kernel_explorer.formatting import counted

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_IN_BRACES = rf"""\{{((?:{_QUOTED}|[^}}\s,]++|[\s,])*+)\}}"""
_TOKEN = re.compile(rf"""{_QUOTED}|%.*|[^\s,'"%][^\s,%]*+|\S""")
_ATTRIBUTE = re.compile(rf"@attribute\s++({_QUOTED}|[^\s{{]++)\s*+(?:{_IN_BRACES}|(\w++)\s*+(.*))", re.IGNORECASE)
_ROLES = re.compile(r"@(?P<role>input|output)s?\b(?P<names>.*)", re.IGNORECASE)
_WEIGHT = r"\{\s*+[-+.\deE]++\s*+\}"
_SPARSE = re.compile(rf"{_IN_BRACES}[\s,]*+(?P<weight>{_WEIGHT})?\s*+(?:%.*)?")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_NUMERIC = ("numeric", "real", "integer")
_QUOTED_MARK = "\udc3f"  # stands for '?' in quotes, which is a value; no decoded text has a lone surrogate


@dataclass(frozen=True)
class _Attribute:
    name: str
    kind: str
    detail: str  # a nominal attribute's values, a date's format or a number's range, as written
    line: int


@dataclass
class _Header:
    attributes: list[_Attribute] = field(default_factory=list)
    roles: dict[str, list[int]] = field(default_factory=dict)  # KEEL's "input" and "output"
    keel: bool = False

    def values(self, text: str, line: int) -> list[str]:
        """KEEL separates values by commas alone, so they may hold spaces."""
        if self.keel and "," in text and not re.search("['\"%]", text):
            return [cell.strip() or "?" for cell in text.removesuffix(",").split(",")]
        return _values(text, line)

    def allowed(self, attribute: _Attribute) -> list[str]:
        return self.values(attribute.detail, attribute.line) if attribute.kind == "nominal" else []


def is_arff(text: str) -> bool:
    _, first = next(content_lines(text, "%"), (0, ""))
    return bool(re.match(r"@(relation|attribute)\b", first, re.IGNORECASE))


def arff_table(text: str, name: str, progress: Progress) -> Table:
    content = content_lines(text, "%", part_of(progress, 0, 0.7))
    header = _header(content)
    width = len(header.attributes)
    lines, (*typed, weights) = gather(_rows(content, header), width + 1)
    if not lines:
        raise InputError("There are no rows of data below @data.")
    others = [i for i in range(width) if i not in header.roles.get("input", range(width - 1))]
    outputs = header.roles.get("output") or others or [width - 1]
    if not header.roles and _class_may_be_elsewhere(header.attributes):
        outputs = []  # that the class comes last is only a convention, so the names decide
    columns = []
    for i, (attribute, cells) in enumerate(zip(header.attributes, typed, strict=True)):
        cancellation.checkpoint()
        progress(0.7 + 0.3 * i / width)
        column = _column(attribute, header, cells, lines)
        maybe_classes = header.keel and attribute.kind == "integer" and i in outputs  # KEEL numbers classes this way
        columns.append(replace(column, declared="") if maybe_classes else column)
    if set(weights.split(JOINER)) != {"1"}:
        columns.append(replace(number_column("row weight", weights, lines, ()), declared="weights"))
    return with_roles(Table(name, tuple(columns), lines), outputs, others if "input" in header.roles else ())


def _header(content: Iterator[tuple[int, str]]) -> _Header:
    header = _Header()
    attributes = header.attributes
    for line, text in content:
        if text.lower().startswith("@relation"):
            continue
        if text.lower().startswith("@data"):
            if len(attributes) < 2:
                raise InputError(f"Line {line}: @data needs at least two attributes above it.")
            if _values(text[5:], line):
                raise InputError(f"Line {line}: the rows must start on the line after @data.")
            return header
        if match := _ROLES.match(text):
            header.keel = True
            named = [_position(attributes, name, line) for name in _values(match["names"], line)]
            if named:
                role = match["role"].lower()
                header.roles[role] = list(dict.fromkeys([*header.roles.get(role, ()), *named]))
            continue
        attributes.append(attribute := _attribute(text, line))
        header.keel |= attribute.kind in _NUMERIC and attribute.detail.startswith("[")
        check_shape(0, len(attributes), line)
    raise InputError("The ARFF file has no @data line.")


def _attribute(text: str, line: int) -> _Attribute:
    if not (match := _ATTRIBUTE.match(text)):
        raise InputError(f"Line {line}: expected @attribute with a name and a type, or @data, not {quoted(text)}.")
    name, values, kind, detail = match.groups()
    if kind is None:
        return _Attribute(_unquoted(name), "nominal", values, line)
    if kind.lower() not in (*_NUMERIC, "string", "date"):
        raise InputError(f"Line {line}: attributes of the type {quoted(kind)} cannot be read.")
    return _Attribute(_unquoted(name), kind.lower(), detail, line)


def _position(attributes: Sequence[_Attribute], name: str, line: int) -> int:
    found = [i for i, attribute in enumerate(attributes) if attribute.name.lower() == name.lower()]
    if not found:
        raise InputError(f"Line {line}: there is no attribute {quoted(name)} above it.")
    return min(found, key=lambda i: attributes[i].name != name)


def _unquoted(token: str) -> str:
    if not re.fullmatch(_QUOTED, token):
        return token
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), token[1:-1])


def _values(text: str, line: int) -> list[str]:
    """Values are separated by commas or spaces, and end at a comment."""
    if not re.search(r"""[\s'"%]""", text) and all(values := text.split(",")):
        return values
    values = []
    previous = ","
    for token in _TOKEN.findall(text):
        if token[0] == "%":
            break
        if token in ("'", '"'):
            raise InputError(f"Line {line}: a quote is never closed.")
        if token[0] in "'\"":
            values.append(_QUOTED_MARK if token[1:-1] == "?" else _unquoted(token))
        elif token != ",":
            values.append(token)
        elif previous == ",":
            values.append("?")
        previous = token
    return values


def _class_may_be_elsewhere(attributes: Sequence[_Attribute]) -> bool:
    """Whether an earlier attribute is named like a target, or only the first holds labels."""
    labels = [each for each in attributes if each.kind == "nominal"]
    return any(says_outcome(each.name) for each in attributes[:-1]) or (
        len(attributes) > 2 and labels == [attributes[0]]
    )


def _rows(content: Iterator[tuple[int, str]], header: _Header) -> Iterator[Row]:
    """Each row's values, and then its weight."""
    width = len(header.attributes)
    zeros = [(header.allowed(each) or ["0" if each.kind in _NUMERIC else "?"])[0] for each in header.attributes]
    for line, text in content:
        cells = _sparse_cells(text, line, zeros) if text.startswith("{") else header.values(text, line)
        weight = "1"
        if len(cells) > width and re.fullmatch(_WEIGHT, rest := "".join(cells[width:])):
            cells, weight = cells[:width], rest.strip("{ \t}")
        if len(cells) != width:
            raise InputError(f"Line {line} has {counted(len(cells), 'value')}, but there are {width} attributes.")
        yield Row(line, [*cells, weight])


def _sparse_cells(text: str, line: int, zeros: Sequence[str]) -> list[str]:
    match = _SPARSE.fullmatch(text)
    words = _values(match[1], line) if match else []
    if not match or len(words) % 2:
        raise InputError(f"Line {line}: a sparse row must be pairs of index and value, such as {{0 1.5, 2 yes}}.")
    cells, seen = list(zeros), set()
    for word, value in zip(words[::2], words[1::2], strict=True):
        if not re.fullmatch(r"[0-9]{1,9}", word) or int(word) >= len(cells) or int(word) in seen:
            word = word.replace(_QUOTED_MARK, "?")
            raise InputError(f"Line {line}: the index {quoted(word)} is repeated or belongs to no attribute.")
        seen.add(int(word))
        cells[int(word)] = value
    return [*cells, match["weight"]] if match["weight"] else cells


def _column(attribute: _Attribute, header: _Header, typed: str, lines: Sequence[int]) -> Column:
    name, allowed = attribute.name, set(header.allowed(attribute))
    missing = {"?"} if attribute.kind == "string" else {"?"} | ({"<null>"} - allowed)
    if attribute.kind != "string" and not allowed & {"?", _QUOTED_MARK}:
        typed = typed.replace(_QUOTED_MARK, "?")  # it cannot be a value here
    if attribute.kind in _NUMERIC:
        return number_column(name, typed, lines, missing)
    if attribute.kind == "date":
        pattern = " ".join(_values(attribute.detail, attribute.line))
        return date_column(name, typed, lines, missing, java_days(pattern) if pattern else iso_days)
    column = exact_column(name, typed, missing, "text" if attribute.kind == "string" else "category")
    if allowed and (strangers := set(column.texts) - allowed - {None, _QUOTED_MARK}):
        line, text = next((line, text) for line, text in zip(lines, column.texts, strict=True) if text in strangers)
        raise InputError(fault(line, name, str(text), "is not among the values that its @attribute declares"))
    if _QUOTED_MARK in typed:
        texts = ["?" if text == _QUOTED_MARK else text for text in column.texts]
        return replace(column, texts=texts, typed=typed.replace(_QUOTED_MARK, "?"))
    return column
