"""Independent pieces of work, spread over the cores.

There are as many threads as NumPy's BLAS may use, so OMP_NUM_THREADS and threadpoolctl limit both. While they run, BLAS
itself has one. How the work is cut into pieces never depends on their number, and so neither does the result.
"""

import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import cache
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

from kernel_explorer import cancellation
from kernel_explorer.cancellation import Cancelled, Interrupter, interruptible

T = TypeVar("T")
R = TypeVar("R")

WORTHWHILE = 0.004  # seconds of work, below which threads cost more than they save

_inside: ContextVar[bool] = ContextVar("inside", default=False)
_lock = threading.Lock()
_holders = 0  # of BLAS's threads
_taken: dict[str, tuple[Any, int]] = {}  # by file: each library, and the number of threads to give back to it


@contextmanager
def blas_threads_taken() -> Iterator[int]:
    """Leave BLAS one thread, and give the number that it had."""
    global _holders
    with _lock:
        _holders += 1
    try:
        yield take_new_blas()
    finally:
        with _lock:
            _holders -= 1
            while _taken and not _holders:
                library, count = _taken.popitem()[1]
                library.set_num_threads(count)


def take_new_blas() -> int:
    """SciPy brings a BLAS of its own, which may be loaded while the threads are taken."""
    with _lock:
        for library in _blas("scipy.linalg.cython_blas" in sys.modules) if _holders else ():
            if library.filepath not in _taken:
                _taken[library.filepath] = library, library.num_threads
                library.set_num_threads(1)
        return min((count for _, count in _taken.values()), default=1)


def value_seconds(dimension: int | None) -> float:
    """About how long one kernel value takes, for vectors of this dimension or, given None, for texts or graphs."""
    return 1e-8 if dimension is None else 1e-9 + 4.5e-11 * dimension


def each(work: Callable[[T], R], items: Sequence[T], seconds: float, most: int = 64) -> list[R]:
    """`work` on every item. `seconds` is a rough guess at the time that they spend without the GIL, in all.

    At `most` so many threads take part, the caller's among them. The others pause and stop with its checkpoint.
    """
    if min(len(items), most) < 2 or seconds < WORTHWHILE or _inside.get():
        return [work(item) for item in items]
    results: dict[int, R] = {}
    waiting, gate, errors = enumerate(items), threading.Lock(), list[BaseException]()
    caller = cancellation.current()

    def lead() -> None:
        with gate:
            caller.checkpoint()

    def follow() -> None:
        with gate:
            if errors:
                raise Cancelled

    def serve(checkpoint: Callable[[], None]) -> None:
        _inside.set(True)
        try:
            with interruptible(Interrupter(checkpoint, caller.out_of_time)):
                for index, item in waiting:
                    if errors:
                        return
                    checkpoint()
                    results[index] = work(item)
        except BaseException as error:
            errors.append(error)

    with blas_threads_taken() as count, ThreadPoolExecutor(count, "helper") as pool:
        others = [pool.submit(copy_context().run, serve, follow) for _ in range(min(count, len(items), most) - 1)]
        copy_context().run(serve, lead)
        try:
            while not errors and wait(others, 0.02).not_done:
                lead()
        except BaseException as error:
            errors.append(error)
    if errors:
        raise errors[0]
    return [results[index] for index in range(len(items))]


@cache
def _blas(with_scipy: bool) -> list[Any]:
    return list(ThreadpoolController().select(user_api="blas").lib_controllers)
