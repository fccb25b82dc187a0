"""Keeps the library usable in a forked child, where every thread but one has vanished in the middle of its work."""

# These two lock themselves for a fork. Imported first, they do so only after `_wait`, whose threads may need them.
import concurrent.futures.thread  # noqa: F401
import importlib
import logging  # noqa: F401
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any
from weakref import WeakSet

_IMPORTED_LATE = ("kernel_explorer.", "numpy.", "scipy.")

_locks: WeakSet[Any] = WeakSet()
_changed = threading.Condition()
_postponing: list[int] = []  # threads
_modules_seen = 0


def lock() -> threading.Lock:
    """A lock that a child finds free. What it guards must be usable at every step, or else be `postponed` too."""
    new = threading.Lock()
    _locks.add(new)
    return new


@contextmanager
def postponed() -> Iterator[None]:
    """A fork by another thread waits for the end of this, which a child could not take up half done."""
    with _changed:
        _postponing.append(threading.get_ident())
    try:
        yield
    finally:
        with _changed:
            _postponing.remove(threading.get_ident())
            _changed.notify_all()


def in_child(function: Callable[[], None]) -> Callable[[], None]:
    """Declare a function that each child runs first, once its locks are free."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=function)
    return function


def _wait() -> None:
    global _modules_seen
    if (count := len(sys.modules)) != _modules_seen:  # looking takes longer than the fork
        _finish_imports()
        _locks.update(_property_locks())
        _modules_seen = count
    _changed.acquire()
    _changed.wait_for(lambda: set(_postponing) <= {threading.get_ident()})


def _free_locks() -> None:
    _changed.release()
    for each in _locks:
        each._at_fork_reinit()  # as the standard library does with its own


def _finish_imports() -> None:
    for name, module in sys.modules.copy().items():
        if name.startswith(_IMPORTED_LATE) and getattr(getattr(module, "__spec__", None), "_initializing", False):
            with suppress(ImportError):
                importlib.import_module(name)  # returns when the thread that is importing it has finished


def _property_locks() -> list[Any]:
    """Python 3.11 computes a cached property under a lock, which all the objects of the class share."""
    modules = [module for name, module in sys.modules.copy().items() if module and name.startswith("kernel_explorer.")]
    classes = {each for module in modules for each in vars(module).copy().values() if isinstance(each, type)}
    properties = [each for cls in classes for each in vars(cls).copy().values() if type(each) is cached_property]
    return [each.lock for each in properties if hasattr(each, "lock")]


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_wait, after_in_parent=_changed.release, after_in_child=_free_locks)
