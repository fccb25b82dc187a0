"""Independent pieces of work, spread over the cores.

There are as many threads as NumPy's BLAS may use, so OMP_NUM_THREADS and threadpoolctl limit both. While they run, BLAS
itself has one. How the work is cut into pieces never depends on their number, and so neither does the result.

Some BLAS libraries have one limit for the whole process, as OpenBLAS has in NumPy's wheels, and the last thread to
finish gives it back. Others, such as MKL, have a limit for each thread, which that thread gives back.
"""

import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import cache
from typing import Any, NamedTuple, TypeVar

from kernel_explorer import cancellation, forks, jit
from kernel_explorer.cancellation import Cancelled, Interrupter, interruptible
from kernel_explorer.routes import MILLISECOND

T = TypeVar("T")
R = TypeVar("R")

WORTHWHILE = 4 * MILLISECOND  # of work, below which threads cost more than they save


class _Taken(NamedTuple):
    library: Any
    threads: int  # that it had
    setting: int  # that gives them back


_inside: ContextVar[bool] = ContextVar("inside", default=False)
_lock = forks.lock()
_holders: set[int] = set()  # the threads inside `blas_threads_taken`
_taken: dict[tuple[str, int | None], _Taken] = {}  # by file, and by thread if the limit is that thread's alone
_per_thread: dict[str, bool] = {}  # by file
_sharing = sys.platform != "emscripten"  # a browser starts no threads


@contextmanager
def blas_threads_taken() -> Iterator[int]:
    """Leave BLAS one thread, and give the number that it had."""
    thread = threading.get_ident()
    if thread in _holders:
        yield take_new_blas()
        return
    try:
        with _lock:
            _holders.add(thread)
        yield take_new_blas()
    finally:
        with _lock:
            _holders.discard(thread)
            _give_back()


@contextmanager
def switched_off() -> Iterator[None]:
    """Meanwhile all work stays on the thread that asks for it."""
    global _sharing
    before, _sharing = _sharing, False
    try:
        yield
    finally:
        _sharing = before


def is_switched_off() -> bool:
    """If so, long work holds up all else until it pauses."""
    return not _sharing


def take_new_blas() -> int:
    """SciPy brings a BLAS of its own, which may be loaded while the threads are taken."""
    thread = threading.get_ident()
    with _lock:
        libraries = _blas("scipy.linalg.cython_blas" in sys.modules) if thread in _holders else []
        counts = [_take(library, thread) for library in libraries]
    return min(counts) if counts else _cores()


def _take(library: Any, thread: int) -> int:
    file, threads = library.filepath, library.num_threads
    if taken := _taken.get((file, None)) or _taken.get((file, thread)):
        return taken.threads
    if threads > 1:
        if file not in _per_thread:
            _per_thread[file] = _limit_is_per_thread(library)
        key = file, thread if _per_thread[file] else None
        _taken[key] = _Taken(library, threads, threads)  # before the change, which an interrupt or a fork may follow
        replaced = _set_threads(library, 1)
        if _per_thread[file] and library.internal_api == "mkl" and replaced is not None:
            _taken[key] = _Taken(library, threads, replaced)  # 0, if this thread followed the limit of the process
    return int(threads)


def _give_back() -> None:
    done = [threading.get_ident()] if _holders else [threading.get_ident(), None]
    for key in [key for key in _taken if key[1] in done]:
        library, _, setting = _taken[key]
        if library.num_threads == 1:  # else the program has chosen another number since
            _set_threads(library, setting)
        del _taken[key]


@forks.in_child
def _forget_other_threads() -> None:
    thread = threading.get_ident()
    _holders.intersection_update({thread})
    for key in [key for key in _taken if key[1] not in (thread, None)]:
        del _taken[key]
    if not _holders:
        _give_back()


def _limit_is_per_thread(library: Any) -> bool:
    """By trial, since it depends on how the library was built, on the system and on the version of threadpoolctl."""
    threads, other = library.num_threads, threading.Thread(target=_set_threads, args=(library, 1))
    with forks.postponed():
        try:
            other.start()
            other.join()
            return bool(library.num_threads == threads)
        finally:
            if library.num_threads != threads:
                _set_threads(library, threads)


def _set_threads(library: Any, count: int) -> Any:
    """For OpenBLAS, `set_num_threads` obeys only the first thread that calls it, and shuts out the program's others."""
    return getattr(library, "_real_set_num_threads", library.set_num_threads)(count)


def _cores() -> int:
    """For a BLAS that threadpoolctl does not know, such as Apple's Accelerate."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    limits = [os.environ.get(name, "").split(",")[0].strip() for name in ("OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")]
    return min([cores, *(int(limit) for limit in limits if limit.isdecimal() and int(limit) > 0)])


def each(work: Callable[[T], R], items: Sequence[T], cost: float, most: int = 64) -> list[R]:
    """`work` on every item. `cost` is a rough guess at the nanoseconds that they spend without the GIL, in all.

    At `most` so many threads take part, the caller's among them. The others pause and stop with its checkpoint.
    """
    if min(len(items), most) < 2 or cost < WORTHWHILE or _inside.get() or not _sharing or jit.needs_fixed_order():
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
            with blas_threads_taken(), interruptible(Interrupter(checkpoint, caller.out_of_time)):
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
    with forks.postponed():  # the search holds the lock of the system's loader
        try:
            from threadpoolctl import ThreadpoolController
        except ImportError:
            return []
        return [each for each in ThreadpoolController().select(user_api="blas").lib_controllers if each.num_threads]
