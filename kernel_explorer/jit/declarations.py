"""The loops, helpers and records that the source declares, and a fingerprint of each loop. Nothing here needs numba."""

import hashlib
import importlib
from collections.abc import Callable, Iterator
from functools import cache
from types import CodeType, FunctionType, ModuleType
from typing import Annotated, Any, TypeVar

import numpy as np

from kernel_explorer.arrays import Array

F = TypeVar("F", bound=Callable[..., Any])
R = TypeVar("R", bound=type)

# For the fields of a `record`, with their types in numba's notation.
Floats = Annotated[Array, "f8[::1]"]
Integers = Annotated[Array, "i8[::1]"]
Flags = Annotated[Array, "b1[::1]"]
Matrix = Annotated[Array, "f8[:, ::1]"]
Count = Annotated[int, "i8"]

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
_EXACT = ("contract",)  # fused multiply-add, and no other liberty
_ANY_ORDER = ("contract", "reassoc", "nsz")  # lets a sum use vector instructions


class DeclaredLoop:
    def __init__(self, function: Callable[..., Any], signature: str) -> None:
        self.function = function
        self.signature = signature
        self.compiled: Callable[..., Any] | None = None

    @property
    def name(self) -> str:
        return f"{self.function.__module__.removeprefix('kernel_explorer.')}.{self.function.__name__}"

    @property
    def options(self) -> dict[str, Any]:
        return {"nogil": True, "fastmath": _EXACT, "error_model": "numpy"}

    def records(self) -> dict[str, type]:
        return {name: named_tuple for name, named_tuple in records.items() if name in self.signature}

    def callees(self) -> list["DeclaredLoop"]:
        return [each for each in _used_by(self.function) if isinstance(each, DeclaredLoop)]


loops: list[DeclaredLoop] = []
helpers: dict[Callable[..., Any], dict[str, Any]] = {}  # with numba's options for each
records: dict[str, type] = {}


def helper(function: F) -> F:
    """Declare a function that loops call. It counts no references, so it may neither make nor return an array."""
    helpers[function] = {"fastmath": _EXACT, "error_model": "numpy", "_nrt": False, "forceinline": False}
    return function


def inlined(function: F) -> F:
    """Declare a helper that is copied into its callers. A call would pass each field of its records one by one."""
    helpers[helper(function)]["forceinline"] = True
    return function


def reduction(function: F) -> F:
    """Declare a helper whose sums may be taken in any order."""
    helpers[helper(function)]["fastmath"] = _ANY_ORDER
    return function


def record(named_tuple: R) -> R:
    """Declare a named tuple that loops take. Its fields are annotated with `Floats` and the like."""
    records[named_tuple.__name__] = named_tuple
    return named_tuple


def own_loops() -> list[DeclaredLoop]:
    """All those of the package, whose modules this imports."""
    for home in _HOMES:
        importlib.import_module(f"kernel_explorer.{home}")
    return [each for each in loops if each.function.__module__.startswith("kernel_explorer.")]


@cache
def fingerprint(declared: Any) -> str:
    """Of a loop or a helper. It changes with all that is compiled into it: its code, constants, records and callees."""
    if isinstance(declared, DeclaredLoop):
        parts = [declared.signature, declared.options, declared.function, *declared.records().values()]
    else:
        name = declared.__module__, declared.__name__
        parts = [name, helpers.get(declared), declared.__code__, declared.__defaults__, *_used_by(declared)]
    return hashlib.sha256(_described(tuple(parts)).encode()).hexdigest()[:16]


def _described(value: Any) -> str:
    """The same text in every process."""
    if value is None or isinstance(value, (int, float, str)):
        return repr(value)
    if isinstance(value, (tuple, list)):
        return f"{type(value).__name__}({', '.join(map(_described, value))})"
    if isinstance(value, CodeType):
        return f"{value.co_code.hex()}{value.co_names}{value.co_argcount}{_described(value.co_consts)}"
    if isinstance(value, (DeclaredLoop, FunctionType)):
        return fingerprint(value)
    if isinstance(value, type) and issubclass(value, tuple):
        fields = [(name, getattr(kind, "__metadata__", None)) for name, kind in value.__annotations__.items()]
        return f"{value.__module__}.{value.__name__}{fields}{getattr(value, '_field_defaults', '')}"
    if isinstance(value, np.ndarray):
        return f"{value.dtype}{value.tolist()}"
    if isinstance(value, frozenset):
        return repr(sorted(map(repr, value)))
    return str(getattr(value, "__name__", None) or repr(value))


def _used_by(function: Any) -> Iterator[Any]:
    """The values from outside that a function names, also as members of our own modules."""
    names = _names_in(function.__code__)
    for value in [function.__globals__[name] for name in names if name in function.__globals__]:
        if isinstance(value, ModuleType) and value.__name__.startswith("kernel_explorer."):
            yield from (vars(value)[name] for name in names if name in vars(value))
        elif value is not function:
            yield value
    yield from (cell.cell_contents for cell in function.__closure__ or ())


def _names_in(code: CodeType) -> list[str]:
    inner = [name for each in code.co_consts if isinstance(each, CodeType) for name in _names_in(each)]
    return list(dict.fromkeys([*code.co_names, *inner]))
