"""How a long computation shares its thread.

Numerical code calls `checkpoint()` between bounded pieces of work, and solvers also ask `out_of_time()` wherever they
could hand back an unfinished answer. Both do nothing unless the thread runs under an `Interrupter`.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass


class Cancelled(Exception):
    """Raised by a checkpoint to abandon work whose result nobody wants any more."""


@dataclass(frozen=True)
class Interrupter:
    checkpoint: Callable[[], None] = lambda: None  # may wait, or raise Cancelled
    out_of_time: Callable[[], bool] = lambda: False


_NEVER = Interrupter()
_current: ContextVar[Interrupter] = ContextVar("interrupter", default=_NEVER)


@contextmanager
def interruptible(interrupter: Interrupter) -> Iterator[None]:
    token = _current.set(interrupter)
    try:
        yield
    finally:
        _current.reset(token)


def current() -> Interrupter:
    return _current.get()


def checkpoint() -> None:
    _current.get().checkpoint()


def out_of_time() -> bool:
    return _current.get().out_of_time()
