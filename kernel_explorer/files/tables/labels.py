"""Labels, with the slips in spelling one label brought together."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace

from kernel_explorer.datasets.dataset import label_values
from kernel_explorer.files.tables.marking import unguard
from kernel_explorer.files.tables.numerals import MISSING_TEXT, canonical
from kernel_explorer.files.tables.table import JOINER, Column

_GENOTYPE = re.compile(r"(?:([a-z])[/|]?\1+[ /]?)+")
_CODE = re.compile(r"[\W\d]*+(?:[^\W\d][\W\d]*+){0,2}")  # two letters at most
_ANSWERS = {*map(frozenset, ("yn", "tf", "mf", "mw", "jn", "sn")), *(frozenset({"no", x}) for x in ("ok", "si", "sí"))}
_REGIONS = {"EU", "EMEA", "APAC", "APJ", "LATAM", "MENA", "ANZ"}
_SHORT_WORDS = {"NO", "OK", "JA", "ON", "HI", "UP"}


def label_key(label: str) -> str:
    """What the spellings of a label may share. Case, spacing, Unicode form and a closing full stop do not count."""
    return _cased_key(label).casefold()


def _cased_key(label: str) -> str:
    if "_" not in label and (values := label_values([label])):
        return canonical(values[0])
    key = " ".join(unicodedata.normalize("NFKC", label).split())
    return key.strip('"').removesuffix(".") or key


def _usual_spellings(labels: Iterable[str | None]) -> dict[str, str]:
    """For each label, its commonest spelling. Numbers have only one."""
    counts = Counter(label for label in labels if label is not None)
    ranked = [label for label, _ in counts.most_common()]
    if label_values(ranked):
        return {label: label_key(label) for label in ranked}
    keys = {label: _cased_key(label) for label in counts}
    cases: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for label, key in keys.items():
        cases[key.casefold()][key] += counts[label]
    if not _case_has_meaning(cases):
        keys = {label: key.casefold() for label, key in keys.items()}
    usual: dict[str, str] = {}
    return {label: unicodedata.normalize("NFC", usual.setdefault(keys[label], label)) for label in ranked}


def _case_has_meaning(cases: dict[str, Counter[str]]) -> bool:
    """`cases` counts, for each label in lower case, the ways in which it is written."""
    varied = {key: sorted(ways.values()) for key, ways in cases.items() if len(ways) > 1}
    if len(cases) == 1 or any(map(_GENOTYPE.fullmatch, varied)):
        return True
    if frozenset(cases) in _ANSWERS or not all(map(_CODE.fullmatch, varied)) or "no" in varied:
        return False
    # In a short code a letter's case is half of what it says, so only a rare variant is a slip.
    return any(counts[-2] > max(1, counts[-1] / 10) or counts[-1] == 1 for counts in varied.values())


def column_labels(column: Column) -> list[str | None]:
    """Each row's label, or None where it has none."""
    labels = _written(column)
    if column.exact:
        return labels
    usual = _usual_spellings(labels)
    return [None if label is None else usual[label] for label in labels]


def merged_spellings(column: Column) -> dict[str, str]:
    """The spellings that `column_labels` counts as another, and as which."""
    usual = {} if column.exact else _usual_spellings(_written(column))
    return {odd: to for odd, to in usual.items() if unicodedata.normalize("NFC", odd) != to}


def as_typed(column: Column) -> Column:
    """The column as labels that are taken letter for letter. Only an empty cell is missing."""
    if column.exact:
        return column
    if column.typed is None:
        texts = column.labels()
    else:
        texts = [unguard(cell, exact=False) or None for cell in column.typed.split(JOINER)]
    return replace(column, values=None, texts=texts, faults=(), complaint="", dated=False, exact=True)


def na_is_a_code(cells: Collection[str]) -> bool:
    """Whether NA stands among codes like itself, as North America and Namibia do."""
    others = {cell.strip() for cell in set(cells)} - MISSING_TEXT
    if others & _REGIONS:
        return True
    codes = {cell for cell in others if len(cell) == 2 and cell.isalpha() and cell.isupper()}
    letters = set("".join(codes))
    genotypes = letters <= set("ACGT") or letters <= set("AB")
    words = len(codes) <= 2 and bool(codes & _SHORT_WORDS)
    return len(codes) >= 0.8 * len(others) and not (genotypes or words)


def _written(column: Column) -> list[str | None]:
    if not column.dated or column.typed is None:
        return column.labels()
    return [None if gap else cell.strip() for cell, gap in zip(column.typed.split(JOINER), column.missing, strict=True)]
