"""What was done with each column of a table, and why."""

import re
from dataclasses import dataclass
from typing import Literal

from kernel_explorer.files.tables.choice import CHOSEN, Choice, unfit_as_feature
from kernel_explorer.files.tables.conversion import (
    encoding_of,
    fillable_rows,
    gaps,
    labelled_columns,
    pixel_shape,
    wanted_rows,
)
from kernel_explorer.files.tables.labels import merged_spellings
from kernel_explorer.files.tables.pixels import shape_text
from kernel_explorer.files.tables.table import Kind, Table
from kernel_explorer.files.tables.weights import weights_column
from kernel_explorer.files.tables.wording import listed, quoted
from kernel_explorer.formatting import counted

Role = Literal["feature", "target", "weights", "name", "split", "unused"]
ROLES: dict[Role, str] = {
    "target": "Target",
    "feature": "Feature",
    "weights": "Weights",
    "name": "Name",
    "split": "Split",
    "unused": "Not used",
}

_MOST_NAMED = 6
_EVIDENCE = {"named": "the columns are named as pixels", "alike": "neighbouring values are alike as pixels are"}


@dataclass(frozen=True)
class Account:
    name: str
    kind: Kind
    role: Role
    reason: str
    missing: int  # the rows that are skipped for a gap in it


def accounts(table: Table, choice: Choice) -> list[Account]:
    wanted, features, found = wanted_rows(table, choice), set(choice.features), []
    weights = weights_column(table, choice)
    for i, column in enumerate(table.columns):
        role: Role = "target" if i == choice.target else "feature" if i in features else "unused"
        missing = 0 if role == "unused" else int((gaps(table, choice, i) & wanted).sum())
        role = "split" if role == "unused" and column.is_split else role
        role = "weights" if i == weights else role
        role = "name" if role == "unused" and i == choice.names else role
        kind = "number" if role == "feature" and i in table.pixel_columns else column.kind
        found.append(Account(column.name, kind, role, _reason(table, choice, i, role), missing))
    return found


def choice_notes(table: Table, choice: Choice, told: list[Account]) -> list[str]:
    """A note on each thing that changed the rows or the labels."""
    notes = [f"The points are weighted by {quoted(each.name)}." for each in told if each.role == "weights"]
    notes += _pixel_notes(table, choice) + _filling_notes(table, choice)
    if costly := sorted((each for each in told if each.missing), key=lambda each: -each.missing):
        counts = [f"{each.missing:,} in {quoted(each.name)}" for each in costly[:_MOST_NAMED]]
        rest = f", and some in {counted(more, 'more column')}" if (more := len(costly[_MOST_NAMED:])) else ""
        notes.append(f"Gaps that cost rows: {', '.join(counts)}{rest}.")
    faulty = [table.columns[i] for i in sorted(choice.lenient) if encoding_of(table, choice, i) == "number"]
    outcome = "Such cells count as gaps." if choice.fill else "Such rows are skipped."
    notes += [f"{column.complaint} {outcome}" for column in faulty if column.faults][:_MOST_NAMED]
    for column in (table.columns[i] for i in labelled_columns(table, choice)):
        if merged := [f"{quoted(odd)} as {quoted(to)}" for odd, to in merged_spellings(column).items()]:
            notes.append(f"Column {quoted(column.name)} counts {', '.join(merged[:_MOST_NAMED])}.")
    return notes


def _pixel_notes(table: Table, choice: Choice) -> list[str]:
    """Only a guess needs one."""
    if not (table.pixels and table.pixels.known in _EVIDENCE and pixel_shape(table, choice)):
        return []
    return [
        f"Each row is read as a picture of {shape_text(table.pixels.shape)} pixels, since "
        f"{_EVIDENCE[table.pixels.known]}. Turn that off in the import dialog, or with --pixels none."
    ]


def _filling_notes(table: Table, choice: Choice) -> list[str]:
    if not (choice.fill and (rows := fillable_rows(table, choice))):
        return []
    return [f"Filled the gaps in {counted(rows, 'row')} with the medians of the training rows."]


def grouped(told: list[Account], role: Role) -> list[str]:
    """'“a”, “b”: each holds numbers', a line for each reason."""
    by_reason: dict[str, list[str]] = {}
    for each in told:
        if each.role == role:
            by_reason.setdefault(each.reason, []).append(each.name)
    return [
        f"{listed(columns, 20)}: {each_of(reason) if len(columns) > 1 else reason}"
        for reason, columns in by_reason.items()
    ]


def each_of(reason: str) -> str:
    """A column's reason, said of several."""
    return re.sub(r"\bit\b", "each", reason, count=1)


def _reason(table: Table, choice: Choice, index: int, role: Role) -> str:
    column = table.columns[index]
    if role == "target":
        return choice.why_target
    if role == "name":
        return "it names the points"
    if role == "feature" and table.pixels and index in table.pixels.columns:
        return f"it is one of the {shape_text(table.pixels.shape)} pixels"
    if role == "feature":
        how = ", one-hot encoded" if encoding_of(table, choice, index) == "levels" else ""
        if choice.features_given:
            return CHOSEN + how
        return column.why + (", and is the time axis" if column.dated and not how else how)
    if column.aside or column.kind in ("identifier", "constant"):
        return column.aside or column.why
    if unfit := unfit_as_feature(table, index, choice.target):
        return unfit
    if choice.features_given and column.kind == "number":
        return "it is not among the chosen features"
    return f"{column.why}, and is used only if chosen"
