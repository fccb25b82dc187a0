"""Inner loops that numba compiles, without anybody having to wait for numba.

Until the compiled loops are loaded, and where there is no numba, the choosers of routes take those that need only
NumPy. These report their work to `spend`, and the loading starts once that passes `PATIENCE`. Work is counted, never
timed, so a command takes the same route on every run.
"""

import atexit
import importlib
import importlib.util
import os
import subprocess
import sys
import threading
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_args

from kernel_explorer import forks
from kernel_explorer.arrays import Array
from kernel_explorer.cancellation import checkpoint
from kernel_explorer.routes import MILLISECOND

F = TypeVar("F", bound=Callable[..., Any])
R = TypeVar("R", bound=type)

# For the fields of a `record`, with their types in numba's notation.
Floats = Annotated[Array, "f8[::1]"]
Integers = Annotated[Array, "i8[::1]"]
Flags = Annotated[Array, "b1[::1]"]
Matrix = Annotated[Array, "f8[:, ::1]"]
Count = Annotated[int, "i8"]

PATIENCE = 450 * MILLISECOND  # about what loading takes
COMPILE_OPTION = "--compile-half"  # by which the stand-alone app, having no Python to start, starts itself
# Importing these declares every loop.
_HOMES = (
    "kernels",
    "solvers",
    "solvers.lanczos",
    "models",
    "analysis.marching",
    "analysis.polylines",
    "drawing.pixels",
)
_EXACT = {"contract"}  # fused multiply-add, and no other liberty
_ANY_ORDER = {"contract", "reassoc", "nsz"}  # lets a sum use vector instructions


class Loop:
    """A function that runs compiled, without the GIL. It is never interpreted, so call it only once `ready()`."""

    def __init__(self, function: Callable[..., Any], signature: str) -> None:
        self.function = function
        self.signature = signature
        self.compiled: Callable[..., Any] | None = None

    def __call__(self, *arguments: Any) -> Any:
        if not _ready or self.compiled is None:
            raise RuntimeError(f"The loop {self.function.__name__} was called before it was compiled.")
        return self.compiled(*arguments)


class Accelerated:
    """Decorates a plain function, for which a loop elsewhere does the same work sooner once `ready()`."""

    def __init__(self, plain: Callable[..., Any]) -> None:
        self.plain = plain
        self.loop: Loop | None = None

    def by(self, loop: Loop) -> Loop:
        self.loop = loop
        return loop

    def __call__(self, *arguments: Any) -> Any:
        if _ready and self.loop and self.loop.compiled:
            return self.loop.compiled(*arguments)
        return self.plain(*arguments)


class _NotCached(BaseException):
    """Calls a compilation off. It is no Exception, so that it is not taken for a fault of the cache."""


_loops: list[Loop] = []
_helpers: list[tuple[Callable[..., Any], set[str]]] = []
_inlined: list[Callable[..., Any]] = []
_records: dict[str, type] = {}
_registered = 0  # of the helpers, with numba
_ready = False
_spent = 0.0
_loading = forks.lock()
_starting = forks.lock()
_exiting = False
_background: threading.Thread | None = None


def loop(signature: str) -> Callable[[Callable[..., Any]], Loop]:
    """Declare an entry point, with its argument types in numba's notation, or the names of records."""

    def declare(function: Callable[..., Any]) -> Loop:
        _loops.append(Loop(function, f"({signature},)"))
        return _loops[-1]

    return declare


def helper(function: F) -> F:
    """Declare a function that loops call. It counts no references, so it may neither make nor return an array."""
    _helpers.append((function, _EXACT))
    return function


def inlined(function: F) -> F:
    """Declare a helper that is copied into its callers. A call would pass each field of its records one by one."""
    _inlined.append(function)
    return helper(function)


def reduction(function: F) -> F:
    """Declare a helper whose sums may be taken in any order."""
    _helpers.append((function, _ANY_ORDER))
    return function


def record(named_tuple: R) -> R:
    """Declare a named tuple that loops take. Its fields are annotated with `Floats` and the like."""
    _records[named_tuple.__name__] = named_tuple
    return named_tuple


def ready() -> bool:
    return _ready


@cache
def available() -> bool:
    """Whether there is a numba to load. A browser has none."""
    try:
        return importlib.util.find_spec("numba") is not None
    except ImportError:
        return False


def preparing() -> bool:
    return not _ready and _background is not None and _background.is_alive()


def allowance() -> float:
    """The multiply-adds that one call of a loop may take, so that it returns within some tens of milliseconds."""
    return 4e7 if _ready else 5e4


def spend(cost: float) -> None:
    """Account for the cost of going without the compiled loops. Waits for them when that is the quicker way."""
    global _spent
    if _ready or not available():
        return
    _spent += cost
    if (cost if preparing() else _spent) > PATIENCE:
        prepare_in_background()
        while _background is not None and preparing():
            checkpoint()
            _background.join(0.02)
        prepare()


def prepare() -> None:
    """Load the compiled loops, compiling them first if no cache holds them."""
    _load(compiling=True)


def prepare_in_background() -> None:
    """Start `prepare` and return. Other processes do any compiling, which would hold the GIL for seconds."""
    global _background
    with _starting:
        if _background is None and not _ready and available():
            _background = threading.Thread(target=_prepare_politely, name="jit", daemon=True)
            atexit.register(_stop)
            _background.start()


def _stop() -> None:
    global _exiting
    _exiting = True
    if _background is not None:
        _background.join()


@forks.in_child
def _forget_the_background() -> None:
    global _background
    _background = None


def _prepare_politely() -> None:
    try:
        _load(compiling=False)
    except _NotCached:
        _compile_elsewhere()
        with suppress(_NotCached):
            _load(compiling=True)


def _compile_elsewhere() -> None:
    if _exiting:
        return
    paths = [str(Path(__file__).parents[1]), *filter(None, [os.environ.get("PYTHONPATH")])]
    children = []
    with suppress(OSError), forks.postponed():  # Popen waits for a pipe to close, which a fork would hold open
        for linked in (True, False):
            child = subprocess.Popen(
                [sys.executable, COMPILE_OPTION, str(linked)]
                if getattr(sys, "frozen", False)
                else [sys.executable, "-P", "-c", f"from kernel_explorer import jit; jit.compile_half({linked})"],
                env={**os.environ, "PYTHONPATH": os.pathsep.join(paths)},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
            children.append(child)
    for child in children:
        while child.poll() is None:
            time.sleep(0.05)
            if _exiting:
                child.kill()
                child.wait()


def compile_half(linked: bool) -> None:
    """The loops that call one another, or else the rest. The two take about as long."""
    _declare_all()
    calls = [(each, other) for each in _loops for other in _named(each.function) if isinstance(other, Loop)]
    _loops[:] = [each for each in _loops if any(each in call for call in calls) == linked]
    prepare()


def _declare_all() -> None:
    for home in _HOMES:
        importlib.import_module(f"kernel_explorer.{home}")


def _load(compiling: bool) -> None:
    global _ready, _registered
    with _loading, forks.postponed():
        if _ready:
            return
        import numba
        from numba.core import event
        from numba.extending import register_jitable, typeof_impl

        class Gate(event.Listener):
            """Numba announces each compilation, that is, each miss of its cache. Raising here calls it off."""

            def on_start(self, announcement: Any) -> None:
                ours = threading.current_thread() is _background
                if ours and (_exiting or not compiling):
                    raise _NotCached

            def on_end(self, announcement: Any) -> None:
                pass

        _declare_all()
        for function, liberties in _helpers[_registered:]:
            inlined = function in _inlined
            register_jitable(fastmath=liberties, error_model="numpy", _nrt=False, forceinline=inlined)(function)
        _registered = len(_helpers)
        typeof_impl.register(Loop)(lambda each, _: numba.typeof(each.compiled))  # so that loops can call earlier ones
        njit = partial(numba.njit, nogil=True, fastmath=_EXACT, error_model="numpy")
        with event.install_listener("numba:compile", Gate()):
            for each in _loops:
                if each.compiled is None:
                    try:
                        each.compiled = _cached(each, njit)
                    except Exception:  # the cache is unwritable; a real fault will be raised again
                        compiling = True
                        each.compiled = njit(_types(each.signature))(each.function)
        _ready = True


def _types(signature: str) -> Any:
    """numba's types for a signature in our own source. numba reads its notation in the same way."""
    from numba import types

    names = dict(vars(types))
    for name, named_tuple in _records.items():
        if name in signature:
            fields = [eval(get_args(each)[1], names) for each in named_tuple.__annotations__.values()]
            names[name] = types.BaseTuple.from_types(fields, named_tuple)
    return eval(signature, names)


def _cached(each: Loop, njit: Callable[..., Any]) -> Any:
    """The compiled loop, by way of numba's cache, which is written afresh if it cannot be read."""
    sources = b"".join(Path(name).read_bytes() for name in sorted(_helper_files(each.function)))
    fields = [list(named_tuple.__annotations__) for name, named_tuple in _records.items() if name in each.signature]
    stamp = zlib.crc32(sources + repr(fields).encode())
    each.function.__qualname__ = f"{each.function.__name__}_{stamp}"  # the cache itself watches only the loop's file
    try:
        return njit(_types(each.signature), cache=True)(each.function)
    except Exception:
        njit(cache=True)(each.function).recompile()  # given no signature, this only empties the cache's index
        return njit(_types(each.signature), cache=True)(each.function)


def _named(function: Callable[..., Any]) -> list[Any]:
    return [function.__globals__.get(name) for name in function.__code__.co_names]


def _helper_files(function: Callable[..., Any]) -> set[str]:
    """The other files whose helpers or loops a function calls, directly or not."""
    named = _named(function)
    called = [each for each, _ in _helpers if each is not function and any(each is other for other in named)]
    called += [each.function for each in named if isinstance(each, Loop)]
    files = {name for each in called for name in (each.__code__.co_filename, *_helper_files(each))}
    return files - {function.__code__.co_filename}
