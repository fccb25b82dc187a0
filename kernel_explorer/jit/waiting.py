"""Shows how far the compiler is, while work waits for it."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from kernel_explorer import forks
from kernel_explorer.jit import cache
from kernel_explorer.jit.declarations import own_loops

_lock = forks.lock()
_threads: set[int] = set()  # that wait
_displays = 0  # how many of them follow `progress`
_tenths_printed: int | None = None  # None until the line is begun


def progress() -> float | None:
    """The share of the loops that are compiled, or None if nothing waits for them."""
    if not _threads:
        return None
    return 1 - sum(each.compiled is None for each in cache.missing()) / len(own_loops())


@contextmanager
def progress_displayed() -> Iterator[None]:
    """For a caller that shows `progress` itself. Otherwise it is printed on standard error."""
    global _displays
    _displays += 1
    try:
        yield
    finally:
        _displays -= 1


@contextmanager
def waiting() -> Iterator[None]:
    global _tenths_printed
    _threads.add(threading.get_ident())
    try:
        yield
    finally:
        with _lock:
            _threads.discard(threading.get_ident())
            if not _threads and _tenths_printed is not None:
                _print("\n")
                _tenths_printed = None


def report() -> None:
    """The line only grows, so it reads the same in a terminal, a notebook and a log."""
    global _tenths_printed
    with _lock:
        if _displays or (share := progress()) is None:
            return
        if _tenths_printed is None:
            _print("Kernel Explorer is compiling its fast solver:")
        if _tenths_printed is None or int(10 * share) > _tenths_printed:
            _tenths_printed = int(10 * share)
            _print(f" {10 * _tenths_printed}%")


def _print(text: str) -> None:
    if sys.stderr:
        with suppress(OSError, ValueError):  # it has been closed
            print(text, end="", file=sys.stderr, flush=True)


forks.in_child(_threads.clear)
