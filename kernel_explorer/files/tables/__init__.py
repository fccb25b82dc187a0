"""Data files in: read a `Table`, `choose` its columns, and turn the choice into a `Dataset`."""

# ruff: noqa: F401
from kernel_explorer.files.tables.choice import Choice, choose, default_features, find_column
from kernel_explorer.files.tables.conversion import (
    class_counts,
    classes_named,
    fillable_rows,
    to_dataset,
    with_exact_labels,
)
from kernel_explorer.files.tables.explanation import Account, accounts, choice_notes, grouped
from kernel_explorer.files.tables.held_out import filling_notes, held_out_notes, with_test_table
from kernel_explorer.files.tables.matrix import matrix_dataset
from kernel_explorer.files.tables.pixels import parse_shape, with_evident_pixels, with_pixels, without_pixels
from kernel_explorer.files.tables.reading import UnknownEncoding, parse_table, read_table
from kernel_explorer.files.tables.table import Table
from kernel_explorer.files.tables.target import Unclear, UnclearTarget, default_target, default_task
from kernel_explorer.files.tables.weights import weights_column, with_weights
