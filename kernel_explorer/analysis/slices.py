"""Long work as generators that pause often. Where there are no threads, input is handled only during a pause."""

import time
from collections.abc import Callable, Generator, Sequence
from contextlib import AbstractContextManager
from typing import TypeVar

from kernel_explorer import cancellation, parallel
from kernel_explorer.arrays import Array
from kernel_explorer.models.fitting.driver import side_by_side
from kernel_explorer.solvers.solution import finished

T = TypeVar("T")
S = TypeVar("S")

_SLICE = 0.12  # seconds


def until(deadline: float) -> AbstractContextManager[None]:
    """Meanwhile a fit stops at this reading of `perf_counter`, and hands back what it has."""
    checkpoint = cancellation.current().checkpoint
    return cancellation.interruptible(cancellation.Interrupter(checkpoint, lambda: time.perf_counter() > deadline))


def in_slices(
    fit: Callable[[T | None], T], start: T | None, interrupted: Callable[[T], bool]
) -> Generator[None, None, T]:
    """The whole of a fit, which carries on from an interrupted one. With threads, it takes one slice."""
    if not parallel.is_switched_off():
        return fit(start)
    while True:
        with until(time.perf_counter() + _SLICE):
            start = fit(start)
        yield
        if not interrupted(start):
            return start


def all_of(
    work: Callable[[int], Generator[None, None, T]], indices: Sequence[int], items: Array
) -> Generator[None, None, list[T]]:
    """Fits to about as many items as these: on several cores, or else in turn and with their pauses."""
    if not parallel.is_switched_off():
        return side_by_side(lambda index: finished(work(index)), indices, items)
    found = []
    for index in indices:
        found.append((yield from work(index)))
    return found


def showing(so_far: S, work: Generator[None, None, T]) -> Generator[S, None, T]:
    """The work, with `so_far` to show at each of its pauses."""
    while True:
        try:
            next(work)
        except StopIteration as stop:
            result: T = stop.value
            return result
        yield so_far
