"""Settings of the whole process, which belong to the program that calls us.

Each of these puts back only what it names, since the program's other threads may be changing the rest.
"""

import locale
import logging
import os
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any


@contextmanager
def variables_kept(*names: str) -> Iterator[None]:
    """Of the environment."""
    before = {name: os.environ.get(name) for name in names}
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value


@contextmanager
def locale_kept() -> Iterator[None]:
    before = locale.setlocale(locale.LC_ALL)
    try:
        yield
    finally:
        locale.setlocale(locale.LC_ALL, before)


@contextmanager
def logging_kept() -> Iterator[None]:
    """`logging.debug` configures logging if it finds no handler, and the program's `basicConfig` then does nothing."""
    handler = logging.NullHandler()
    logging.root.addHandler(handler)
    try:
        yield
    finally:
        logging.root.removeHandler(handler)


@contextmanager
def warnings_ignored(message: str = "", module: str = "") -> Iterator[None]:
    """Those that match both patterns. `catch_warnings` would put back the whole list of filters."""
    filters: Any = warnings.filters
    ignoring = "ignore", re.compile(message), Warning, re.compile(module), 0
    filters.insert(0, ignoring)
    try:
        yield
    finally:
        with suppress(ValueError):  # the program has reset the filters
            filters.remove(ignoring)
