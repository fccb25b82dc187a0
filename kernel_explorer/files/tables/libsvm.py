"""LIBSVM's format: a label, then index:value for each value that is not zero."""

import re
from itertools import islice

import numpy as np

from kernel_explorer import cancellation
from kernel_explorer.arrays import Array
from kernel_explorer.errors import MAX_MAGNITUDE, MAX_WIDTH, InputError
from kernel_explorer.files.tables.declared import undeclared_column, with_roles
from kernel_explorer.files.tables.limits import check_shape
from kernel_explorer.files.tables.lines import Progress, content_lines, part_of
from kernel_explorer.files.tables.table import JOINER, Column, Table
from kernel_explorer.files.tables.wording import quoted

_PAIR = r"[0-9]++:(?:[-+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?|[nN]a[nN])"
_PAIRS = re.compile(rf"(?:{_PAIR}(?:\s++|$))*+")
_START = re.compile(r"(?:[-+.,\d]++|[^\s,;]++)\s++(?:qid|\d++):[^\s,;:]++(?:\s++\d++:|\s*+(?:#|$))")
_QUERY = re.compile(r"qid:\S++\s*+")


def is_libsvm(text: str) -> bool:
    lines = [line for _, line in islice(content_lines(text[:200_000], "#"), 50)]
    telling = [line for line in lines if not re.fullmatch(r"[-+.\w]+", line)]  # a bare label is a row of zeros
    matching = sum(bool(_START.match(line)) for line in telling)
    return matching > 0 if len(telling) <= 2 else 2 * matching > len(telling)


def libsvm_table(text: str, name: str, progress: Progress) -> Table:
    lines: list[int] = []
    labels: list[str] = []
    rows: list[tuple[Array, Array]] = []
    first, last, queries = 1, 0, False
    for line, content in content_lines(text, "#", part_of(progress, 0, 0.9)):
        label, *rest = content.partition("#")[0].split(maxsplit=1)
        if ":" in label or "," in label:
            raise InputError(f"Line {line} must start with one label, not {quoted(label)}.")
        pairs = rest[0] if rest else ""
        if query := _QUERY.match(pairs):
            pairs, queries = pairs[query.end() :], True
        if pairs.startswith("0:?"):  # a precomputed test point needs no serial number
            pairs = "0:nan" + pairs[3:]
        indices, values = _entries(pairs, line)
        lines.append(line)
        labels.append(label)
        rows.append((indices, values))
        if len(indices):
            first, last = min(first, int(indices.min())), max(last, int(indices.max()))
        check_shape(len(lines), last, line)
    if last < first:
        raise InputError("There is no data: no line has an index:value pair.")

    dense = np.zeros((len(rows), last + 1), order="F")
    for row, (indices, values) in enumerate(rows):
        cancellation.checkpoint()
        dense[row, indices] = values
    columns = [Column(f"feature {i}", dense[:, i], declared="input") for i in range(first, last + 1)]
    notes = ["The qid: fields, which group rows for ranking, are passed over."] if queries else []
    if first == 0 and last <= len(rows) and np.array_equal(np.sort(dense[:, 0]), np.arange(1, len(rows) + 1)):
        columns[0] = Column("serial", dense[:, 0], declared="identifier")
        notes.append("Index 0 numbers the rows, as in a precomputed kernel matrix, and is not a feature.")
    columns.append(undeclared_column("label", JOINER.join(labels), lines))
    table = Table(name, tuple(columns), lines, tuple(notes), has_header=False, sparse=True)
    return with_roles(table, [len(columns) - 1])


def _entries(pairs: str, line: int) -> tuple[Array, Array]:
    if not _PAIRS.fullmatch(pairs):
        wrong = next(pair for pair in pairs.split() if not _PAIRS.fullmatch(pair))
        raise InputError(f"Line {line}: {quoted(wrong)} is not an index and a number, such as 3:0.5.")
    words = pairs.replace(":", " ").split()
    numbers = np.array(words, dtype=float)
    indices, values = numbers[::2], numbers[1::2].copy()
    if len(indices) and indices.max() > MAX_WIDTH:
        index = quoted(words[2 * indices.argmax()])
        raise InputError(f"Line {line}: the index {index} is beyond the limit of {MAX_WIDTH:,} features.")
    if len(set(indices.tolist())) < len(indices):
        raise InputError(f"Line {line} gives the same index twice.")
    if (np.abs(values) > MAX_MAGNITUDE).any():
        raise InputError(f"Line {line} has a value larger than the limit of {MAX_MAGNITUDE:g}.")
    return indices.astype(np.int32), values
