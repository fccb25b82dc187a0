"""Data files in: read a `Table`, `choose` its columns, and turn the choice into a `Dataset`."""

from kernel_explorer.files.tables.choice import Choice, choose, default_features, default_task
from kernel_explorer.files.tables.conversion import class_counts, classes_named, to_dataset
from kernel_explorer.files.tables.held_out import held_out_notes, with_test_table
from kernel_explorer.files.tables.matrix import matrix_dataset
from kernel_explorer.files.tables.reading import parse_table, read_table
from kernel_explorer.files.tables.table import Table

__all__ = [
    "Choice",
    "Table",
    "choose",
    "class_counts",
    "classes_named",
    "default_features",
    "default_task",
    "held_out_notes",
    "matrix_dataset",
    "parse_table",
    "read_table",
    "to_dataset",
    "with_test_table",
]
