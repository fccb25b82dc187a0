"""Inner loops that numba compiles, without anybody having to wait for numba.

Until `ready()`, and where there is no numba, the choosers of routes take those that need only NumPy. These report to
`spend` what that costs. Once they have cost as much as loading would, and the cache is complete, each loop is loaded
at its first call. Another process fills an incomplete cache. Work waits for that only if it would take longer itself.
"""

import atexit
import importlib.util
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache as remembered
from typing import Any

from kernel_explorer import forks
from kernel_explorer.cancellation import Cancelled, Interrupter, checkpoint, interruptible
from kernel_explorer.jit import cache, declarations, processes, waiting
from kernel_explorer.jit.declarations import (
    Count,
    DeclaredLoop,
    Flags,
    Floats,
    Integers,
    Matrix,
    helper,
    inlined,
    record,
    reduction,
)
from kernel_explorer.jit.waiting import progress, progress_displayed
from kernel_explorer.routes import MILLISECOND

__all__ = [
    "Accelerated", "Count", "Flags", "Floats", "Integers", "Loop", "Matrix", "allowance", "available", "expect",
    "helper", "inlined", "loop", "needs_fixed_order", "prepare", "prepare_in_background", "preparing", "progress",
    "progress_displayed", "ready", "record", "reduction", "repeatable", "spend", "spent",
]  # fmt: skip

PATIENCE = 350 * MILLISECOND  # about what it takes to import numba and load the loops of one fit
COMPILING = 30_000 * MILLISECOND  # on two cores
_OVERDUE = 4 * COMPILING  # if the cache is still incomplete after so much work, nothing is filling it
REPEATABLE_PATIENCE = 1_500 * MILLISECOND  # more, since passing it may mean a wait for the compiler

_ready = False
_spent = 0.0
_next_look = 0.0  # the cost at which the cache is looked at again
_repeatable = False
_offered = False  # a process has been started to fill the cache
_loading = forks.lock()
_starting = forks.lock()
_exiting = False
_background: threading.Thread | None = None


class Loop(DeclaredLoop):
    """A function that runs compiled, without the GIL. It is never interpreted, so call it only once `ready()`."""

    def __call__(self, *arguments: Any) -> Any:
        if not _ready:
            raise RuntimeError(f"The loop {self.function.__name__} was called before it was compiled.")
        return (self.compiled or _loaded(self))(*arguments)


class Accelerated:
    """Decorates a plain function, for which a loop elsewhere does the same work sooner once `ready()`."""

    def __init__(self, plain: Callable[..., Any]) -> None:
        self.plain = plain
        self.loop: Loop | None = None

    def by(self, loop: Loop) -> Loop:
        self.loop = loop
        return loop

    def __call__(self, *arguments: Any) -> Any:
        if _ready and self.loop:
            return (self.loop.compiled or _loaded(self.loop))(*arguments)
        return self.plain(*arguments)


def loop(signature: str) -> Callable[[Callable[..., Any]], Loop]:
    """Declare an entry point, with its argument types in numba's notation, or the names of records."""

    def declare(function: Callable[..., Any]) -> Loop:
        declarations.loops.append(declared := Loop(function, f"({signature},)"))
        return declared

    return declare


def ready() -> bool:
    return _ready


@remembered
def available() -> bool:
    """Whether there is a numba to load. A browser has none."""
    try:
        return importlib.util.find_spec("numba") is not None and os.environ.get("NUMBA_DISABLE_JIT", "0") in ("", "0")
    except ImportError:
        return False


def preparing() -> bool:
    return not _ready and _background is not None and _background.is_alive()


def allowance() -> float:
    """The multiply-adds that one call of a loop may take, so that it returns within some tens of milliseconds."""
    return 4e7 if _ready else 5e4


def spend(cost: float) -> None:
    """Account for a piece of work that goes without the compiled loops. They may be `ready()` afterwards."""
    global _spent
    if not _ready:
        expect(cost)
        _spent += cost


def expect(cost: float) -> None:
    """Announce work that would cost at least this without the compiled loops, and whose pieces `spend` will count."""
    global _ready, _next_look
    if _ready or not available():
        return
    if preparing():  # the loops are on their way, so what has been spent does not matter
        if cost > PATIENCE and (cost > COMPILING or not cache.missing()):
            prepare()
        return
    _offer_to_compile()
    total = _spent + cost
    if cost > COMPILING or total > (REPEATABLE_PATIENCE if _repeatable else _OVERDUE):
        _complete_the_cache()
        _ready = True
    elif not _repeatable and total > PATIENCE and _spent >= _next_look:
        _next_look = _spent + PATIENCE / 3
        _ready = _ready or not cache.missing()


def spent() -> float:
    return _spent


@contextmanager
def repeatable() -> Iterator[None]:
    """Meanwhile the routes depend only on the work, and not on the cache. So do the last digits of the results."""
    global _repeatable
    before, _repeatable = _repeatable, True
    try:
        yield
    finally:
        _repeatable = before


def needs_fixed_order() -> bool:
    """Whether work must now do without threads and timed pauses, which would vary the point at which routes change."""
    return _repeatable and not _ready and available()


def prepare() -> None:
    """Load all the loops, and wait for the compiler first if the cache lacks some."""
    global _ready
    if available():
        if any(each.compiled is None for each in declarations.own_loops()):
            _complete_the_cache()
        for each in declarations.loops:
            if each.compiled is None:
                checkpoint()
                _loaded(each)
        _ready = True


def prepare_in_background() -> None:
    """Start `prepare` and return. After that no call of a loop stalls to load it. The caller shows the `progress`."""
    global _background
    with _starting:
        if _background is None and available() and not (_ready and all(each.compiled for each in declarations.loops)):
            _background = threading.Thread(target=_prepare_until_exit, name="jit", daemon=True)
            atexit.register(_stop)
            _background.start()


def _prepare_until_exit() -> None:
    def stop_at_exit() -> None:
        if _exiting:
            raise Cancelled

    with suppress(Cancelled), progress_displayed(), interruptible(Interrupter(stop_at_exit)):
        prepare()


def _stop() -> None:
    global _exiting
    _exiting = True
    if _background is not None:
        _background.join()


@forks.in_child
def _forget_the_background() -> None:
    global _background
    _background = None


def _offer_to_compile() -> None:
    global _offered
    if not _offered:
        _offered = True
        if cache.missing():
            processes.start("offer")


def _complete_the_cache() -> None:
    """Wait for another process to compile what is missing. Where none can, compile it here, which holds the GIL."""
    if not any(each.compiled is None for each in cache.missing()):
        return
    with waiting.waiting():
        with _starting:
            child = processes.finisher()
        while child and child.poll() is None and cache.missing():
            waiting.report()
            checkpoint()
            time.sleep(0.05)
        for each in cache.missing():
            waiting.report()
            _load(each, or_compile=True)
        waiting.report()


def _loaded(loop: DeclaredLoop) -> Callable[..., Any]:
    if not _load(loop, or_compile=False):  # its file is damaged, or was made for another processor
        cache.remove(loop)
        _complete_the_cache()
        _load(loop, or_compile=True)
    assert loop.compiled is not None
    return loop.compiled


def _load(loop: DeclaredLoop, or_compile: bool) -> bool:
    while not _loading.acquire(timeout=0.05):
        checkpoint()
    try:
        with forks.postponed():
            from kernel_explorer.jit import compiler

            if loop.compiled is None and not compiler.load(loop) and or_compile:
                compiler.compile_and_save(loop)
    finally:
        _loading.release()
    return loop.compiled is not None
