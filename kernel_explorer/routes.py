"""What the choosers of routes share: the unit of cost, and a way to overrule them.

A route is one way to compute a result that has several. Every route gives the same result, to within the tolerance of
the proof. `solvers.routes` chooses the solver's route, and `kernels` that of the kernel.

Every cost is a rough guess in nanoseconds, worked out from sizes and never timed, so a command takes the same routes on
every run.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

MILLISECOND = 1e6

# The share of its usual work that a fine picture may take. A browser is much slower, and its input must wait.
FINE_SHARE = 0.02 if sys.platform == "emscripten" else 1.0


class Forced(NamedTuple):
    """The names of routes. An empty one leaves the choice free."""

    solver: str = ""
    kernel: str = ""


_FREE = Forced()
_forced: ContextVar[Forced] = ContextVar("forced", default=_FREE)


@contextmanager
def forcing(solver: str = "", kernel: str = "") -> Iterator[None]:
    """For tests and benchmarks: on this thread, take these routes wherever they can do the work."""
    outer = _forced.get()
    token = _forced.set(Forced(solver or outer.solver, kernel or outer.kernel))
    try:
        yield
    finally:
        _forced.reset(token)


def forced() -> Forced:
    return _forced.get()


def value_cost(dimension: int | None) -> float:
    """The cost of one kernel value, for vectors of this dimension or, given None, for texts or graphs."""
    return 10.0 if dimension is None else 1 + 0.045 * dimension
