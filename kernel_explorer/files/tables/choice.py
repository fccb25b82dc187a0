"""The second step in choosing columns: from their kinds to their roles."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from kernel_explorer.datasets.dataset import Task
from kernel_explorer.errors import InputError
from kernel_explorer.files.tables import names
from kernel_explorer.files.tables.labels import label_key
from kernel_explorer.files.tables.row_names import names_column
from kernel_explorer.files.tables.table import Column, Table
from kernel_explorer.files.tables.target import (
    Target,
    Unclear,
    UnclearTarget,
    default_target,
    default_task,
    holds_classes,
    restates,
)
from kernel_explorer.files.tables.wording import listed, quoted

NO_TARGET = "none"
CHOSEN = "you chose it"

_SPELLINGS = WeakKeyDictionary[Table, dict[str, list[int]]]()  # a wide test file is searched once for each column
_MOST_LEVELS = 50  # of a category that is encoded unasked, where there are others


@dataclass(frozen=True)
class Choice:
    features: tuple[int, ...]
    target: int | None
    task: Task
    dropped: frozenset[str] = frozenset()  # class labels to leave out
    as_text: bool = False  # the one feature is compared as text, whatever its kind
    lenient: frozenset[int] = frozenset()  # features in which a cell that is no number costs its row, not the file
    fill: bool = False  # a feature's missing number is filled, and does not cost its row
    names: int | None = field(default=None, compare=False)  # the column that says what each point is called
    why_target: str = field(default=CHOSEN, compare=False)
    features_given: bool = field(default=True, compare=False)


def choose(
    table: Table,
    features: Sequence[str] | None = None,
    target: str | None = None,
    task: Task | None = None,
    prefer_regression: bool = False,
    needs_target: bool = True,
    as_text: bool = False,
    fill: bool = False,
) -> Choice:
    """Columns are given by name or by number from 1. Whatever is not given takes its default."""
    given = tuple(find_column(table, name) for name in features or ())
    found: Target | None
    if target is None:
        found = default_target(table, given) if needs_target else _labels_if_any(table, given)
    elif target.casefold() == NO_TARGET and target not in table.names:
        found = None
    else:
        found = Target(_find_target(table, target), CHOSEN)
    at = found.column if found else None
    chosen = given or default_features(table, at, as_text)
    task = task or ("classification" if at is None else default_task(table, at, prefer_regression))
    if not given and (question := counter_question(table, chosen, task)):
        raise Unclear(f"{question} Name the features with --features.")
    return Choice(
        chosen,
        at,
        task,
        as_text=as_text,
        # One or two features are the picture itself, so a slip in them is worth stopping for.
        lenient=frozenset(i for i in chosen if not given and len(chosen) > 2 and table.columns[i].faults),
        fill=fill,
        names=names_column(table, (*chosen, at)),
        why_target=found.why if found else "",
        features_given=bool(given),
    )


def counter_question(table: Table, features: Sequence[int], task: Task) -> str:
    """Beside the one feature of a regression, 1, 2, 3… under a name that says nothing may be what was varied."""
    first = table.columns[0]
    says_so = first.name == "column 1" or names.says_identifier(first.name) or names.may_say_identifier(first.name)
    if first.kind == "identifier" and first.is_whole and not says_so and task == "regression" and len(features) == 1:
        return f"{quoted(first.name)} may number the rows, or be a feature beside {quoted(table.names[features[0]])}."
    return ""


def columns_named(table: Table, name: str) -> list[int]:
    """The column of exactly this name, or else those that differ from it only in spelling."""
    if name in table.places:
        return [table.places[name]]
    return list(_by_spelling(table).get(label_key(name), ()))


def _by_spelling(table: Table) -> dict[str, list[int]]:
    if table not in _SPELLINGS:
        found = _SPELLINGS[table] = {}
        for i, title in enumerate(table.names):
            found.setdefault(label_key(title), []).append(i)
    return _SPELLINGS[table]


def find_column(table: Table, name: str) -> int:
    found = columns_named(table, name)
    found = found or [i for i, each in enumerate(table.columns) if label_key(name) in map(label_key, each.name_parts)]
    if len(found) == 1:
        return found[0]
    if found:
        raise InputError(f"{quoted(name)} could be any of the columns {listed([table.names[i] for i in found])}.")
    if (digits := name.strip()).isdecimal() and len(digits) < 9 and 1 <= int(digits) <= len(table.columns):
        return int(digits) - 1
    raise InputError(f"There is no column {quoted(name)}. The {len(table.columns)} columns are {listed(table.names)}.")


def default_features(table: Table, target: int | None, as_text: bool = False) -> tuple[int, ...]:
    """The columns to use unless the user chooses: the first of the groups below that has any column."""
    if table.pixels and target not in table.pixels.columns and not as_text:
        return tuple(table.pixels.columns)
    columns = table.columns
    free = [i for i, column in enumerate(columns) if i != target and not column.aside]
    sound = [i for i in free if not unfit_as_feature(table, i, target)]

    def of_kind(kind: str) -> list[int]:
        return [i for i in sound if columns[i].kind == kind]

    def most_varied(among: list[int]) -> list[int]:
        return sorted(among, key=lambda i: (names.says_prose(columns[i].name), columns[i].distinct))[-1:]

    def numbers() -> list[int]:
        """A constant x2 beside x1, or a blank pixel, keeps its place. Our own exports declare their dates too."""
        varied = of_kind("number") + [i for i in of_kind("date") if columns[i].declared == "input"]
        series = Counter(names.series(columns[i].name) for i in varied)
        flat = [i for i in of_kind("constant") if columns[i].numeric and not columns[i].missing.any()]
        found = varied + [i for i in flat if (name := names.series(columns[i].name)) and series[name]]
        if len(found) > 2:  # there is no plane to keep
            few = [i for i in of_kind("category") if _has_few_levels(columns[i])]
            found += [i for i in few if target is None or not restates(columns[target], columns[i])]
        return sorted(found)

    def strings() -> list[int]:
        unnamed = [i for i in of_kind("identifier") if not names.says_identifier(columns[i].name)]
        return most_varied([i for i in unnamed if not columns[i].numeric])

    groups = (
        lambda: most_varied(of_kind("text")) or strings() or most_varied(of_kind("category")) if as_text else [],
        numbers,
        lambda: most_varied(of_kind("text")),
        lambda: of_kind("date")[:1],
        lambda: [i for i in of_kind("category") if columns[i].distinct <= _MOST_LEVELS],
        lambda: [i for i in free if columns[i].kind in ("number", "date") and not _leaks(table, i, target)],
        lambda: of_kind("category"),
        lambda: strings() if target is not None and holds_classes(columns[target]) else [],
        lambda: [i for i in of_kind("constant") if columns[i].numeric and columns[i].present],
    )
    if found := next(filter(None, (group() for group in groups)), None):
        return tuple(found)
    beside = "" if target is None else f" beside the target {quoted(table.names[target])}"
    if left := "; ".join(f"{quoted(columns[i].name)}: {columns[i].why}" for i in free[:3]):
        advice = f" ({left}). To use one all the same, name it with --features."
    else:
        advice = ". Only the one-class SVM needs no target."
    raise InputError(f"There is no column of features{beside}{advice}")


def _has_few_levels(column: Column) -> bool:
    recur = column.has_few_values and column.distinct <= column.present / 2
    return recur and not (column.is_mostly_empty or names.says_identifier(column.name))


def unfit_as_feature(table: Table, index: int, target: int | None) -> str:
    """Why a column is left out although its kind would do."""
    column = table.columns[index]
    if column.declared == "input" or column.kind in ("constant", "identifier"):
        return ""
    if column.is_mostly_empty and column.kind != "category":
        return f"it is empty in {table.n_rows - column.present:,} of {table.n_rows:,} rows"
    if column.is_messy and column.kind in ("number", "date"):
        return f"{len(column.faults):,} of its cells cannot be read. {column.complaint.removesuffix('.')}"
    return "it gives the target away" if _leaks(table, index, target) else ""


def _leaks(table: Table, index: int, target: int | None) -> bool:
    column = table.columns[index]
    return target is not None and names.may_say_outcome(column.name) and restates(table.columns[target], column)


def _find_target(table: Table, name: str) -> int:
    """Under a header of 0, 1, 2, “1” is the name of one column and the number of another. Labels settle which."""
    named = find_column(table, name)
    numbered = int(name) - 1 if name.isdecimal() and len(name) < 9 else -1
    if 0 <= numbered < len(table.columns) and holds_classes(table.columns[numbered]):
        return named if holds_classes(table.columns[named]) else numbered
    return named


def _labels_if_any(table: Table, features: Sequence[int]) -> Target | None:
    """For a model that needs no target, but shows labels where there are some."""
    try:
        found = default_target(table, features)
    except UnclearTarget as unclear:
        named = [i for i in unclear.candidates if table.columns[i].kind == "category"]
        return Target(named[-1], "it holds labels") if named and table.columns[named[-1]].has_few_values else None
    except InputError:
        return None
    column = table.columns[found.column]
    labels = (holds_classes(column) or column.kind == "constant") and column.has_few_values and len(table.columns) > 1
    return found if labels or found.column == table.target else None
