"""Class labels, with the spellings of one label brought together."""

import unicodedata
from collections import Counter
from collections.abc import Iterable

from kernel_explorer.datasets.dataset import label_values
from kernel_explorer.files.tables.numerals import canonical
from kernel_explorer.files.tables.table import Table


def label_key(label: str) -> str:
    """What the spellings of a label share. Case, spacing, Unicode form and a closing full stop do not count."""
    if "_" not in label and (values := label_values([label])):
        return canonical(values[0])
    key = " ".join(unicodedata.normalize("NFKC", label).casefold().split())
    return key.removesuffix(".") or key


def usual_spellings(labels: Iterable[str | None]) -> dict[str, str]:
    """For each label, its commonest spelling."""
    usual: dict[str, str] = {}
    counts = Counter(label for label in labels if label is not None)
    return {label: usual.setdefault(label_key(label), label) for label, _ in counts.most_common()}


def class_labels(table: Table, target: int) -> list[str | None]:
    """Each row's class, or None where it has none."""
    labels = table.columns[target].labels()
    if table.declared and table.declared[0] == target:
        return labels
    usual = usual_spellings(labels)
    if label_values(usual):
        usual = {label: label_key(label) for label in usual}
    return [None if label is None else unicodedata.normalize("NFC", usual[label]) for label in labels]
