"""Chooses the solver's route. The limits here were found by measurement. They decide only how long a fit takes.

| Route        | What it does                                                          | Where                 |
|--------------|-----------------------------------------------------------------------|-----------------------|
| plain        | SMO on all of K, then the exact finish                                | plain.py              |
| plain-blocks | The same, on one block of doubtful variables after another            | fast/working_set.py   |
| blocks       | Those blocks, by compiled SMO and pivots                              | fast/working_set.py   |
| band         | Blocks, and all variables at once if many are free and K is a band    | fast/exchange.py      |
| descent      | Many small blocks in one compiled loop, on kept rows of K             | fast/descent.py       |
| batch        | The descent, for all the pairs at once, on own or shared rows of K    | fast/batch.py         |
| weights      | Newton's method on explicit features                                  | newton/method.py      |
| dense        | Newton's method on all of K                                           | newton/systems.py     |
| factored     | Newton's method, by way of a low-rank factor of K                     | newton/systems.py     |
| conjugate    | Newton's method, by conjugate gradients                               | newton/conjugate.py   |
"""

from typing import NamedTuple

import numpy as np

from kernel_explorer import jit
from kernel_explorer.routes import forced
from kernel_explorer.solvers.gram import BUDGET, Gram

PROGRAM_ROUTES = ("batch", "descent", "band", "blocks", "plain", "plain-blocks")
SMOOTH_ROUTES = ("weights", "conjugate", "dense", "factored")

SMALL_MATRIX = 300  # points, up to which Newton's method simply holds K
_PLAIN_VARIABLES = 600  # up to here the plain route is quicker whole than in blocks
_SMALL_ALONE = 500  # points, up to which a lone program in the plane goes as a batch
_SMALL_AND_WARM = 300  # the same, from an earlier fit, which leaves the blocks little to do
_FEWEST_ROWS = 60  # that even two classes far apart ask for
_HAND_MADE = 60  # points
_MOST_HELD = 5_000  # rows of a K that is held whole
_FEW_FEATURES = 150  # up to here, solving for w is as quick as going through K, and more exact
_SHORT_ROWS = 100  # coordinates, up to which a compiled loop computes a row of K about as quickly as it is looked up
_TINY = 100  # up to this many points, a direct solve is quicker than conjugate gradients
_CONDITION = 1e11  # and they are not tried if the trace of K is more than this many times λ
_WIDE = 0.15  # the mean of |K|, as a share of its largest value


class Programs(NamedTuple):
    """The quadratic programs of a fit, or one of them."""

    variables: int  # in all
    outputs: int = 1
    warm: bool = False
    together: bool = False  # the model can hand them over all at once


class SmoothLoss(NamedTuple):
    penalty: float
    retry: bool = False  # conjugate gradients have failed on it


class BatchPlan(NamedTuple):
    own_rows: int  # that a program may compute for itself; 0 if it is not to try
    most_work: float  # that it may do with them, in multiply-adds
    shares_rows: bool  # those that are left then share rows of K. Else they are left to the other routes.


def choose_route(gram: Gram, work: Programs | SmoothLoss) -> str:
    """The route that is forced, if it can do the work; else the first that can do it and suits it."""
    routes = SMOOTH_ROUTES if isinstance(work, SmoothLoss) else PROGRAM_ROUTES
    if name := forced().solver:
        if name not in (*PROGRAM_ROUTES, *SMOOTH_ROUTES):
            raise ValueError(f"There is no solver route named {name!r}.")
        if name not in ("plain", "plain-blocks", "weights", "dense", "factored"):
            jit.prepare()
        if name in routes and _can(name, gram, work, jit.ready()):
            return name
    compiled = jit.ready()
    for name in routes[:-1]:
        if _can(name, gram, work, compiled) and _suits(name, gram, work):
            return name
    return routes[-1]


def plan_batch(gram: Gram, work: Programs) -> BatchPlan:
    """Where the route is `batch`."""
    shares = _suits_shared_rows(gram, work) or (forced().solver == "batch" and _fits_whole(gram))
    size = work.variables / work.outputs
    patient = shares or (gram.features is None and size <= _SMALL_ALONE)
    return BatchPlan(_own_rows(gram, work, shares), np.inf if patient else 1e6 + 1e3 * size, shares)


def prefers_features(count: int, points: int, approximate: bool) -> bool:
    """Whether the solvers should get so many explicit features instead of K. An approximate map is meant for that."""
    return count <= _FEW_FEATURES or (approximate and count <= points / 5)


def prefers_own_rows(dimension: int) -> bool:
    """Whether the pairs of classes had better compute the few rows that each needs than be given all of K."""
    return dimension <= _SHORT_ROWS and jit.ready()


def _can(route: str, gram: Gram, work: Programs | SmoothLoss, compiled: bool) -> bool:
    on_kernel = gram.features is None
    if isinstance(work, SmoothLoss):
        return {
            "weights": not on_kernel,
            "conjugate": on_kernel and compiled and gram.valid and not work.retry,
            "dense": on_kernel and gram.valid and len(gram) <= _MOST_HELD,
            "factored": on_kernel,
        }[route]
    match route:
        case "batch":
            return compiled and work.together and (_fits_whole(gram) or gram.row_source is not None)
        case "descent":
            return compiled and on_kernel
        case "band":
            return compiled and on_kernel and gram.valid and _in_plane(gram)
        case "blocks":
            return compiled
        case "plain":
            return work.variables <= _MOST_HELD * work.outputs
    return True


def _suits(route: str, gram: Gram, work: Programs | SmoothLoss) -> bool:
    n = len(gram)
    if isinstance(work, SmoothLoss):
        if route == "conjugate":
            return n > _TINY and bool(gram.diagonal.sum() < _CONDITION * work.penalty)
        return route != "dense" or n <= SMALL_MATRIX
    match route:
        case "batch":
            return _suits_shared_rows(gram, work) or _own_rows(gram, work, shared=False) > 0
        case "descent":
            return not work.together and _suits_descent(gram)
        case "plain":
            return work.variables <= _PLAIN_VARIABLES and not _may_have_several_answers(gram)
    return True


def _may_have_several_answers(gram: Gram) -> bool:
    """An indefinite K has many stationary points, and a few points on a lattice may have many α for their one w.

    `plain-blocks` takes the same steps as `blocks`, so the answer stays when the compiled loops have loaded.
    """
    return not gram.valid or (gram.features is not None and len(gram) <= _HAND_MADE)


def _in_plane(gram: Gram) -> bool:
    return gram.shape[1:] in ((1,), (2,)) and gram.items.dtype.kind == "f" and gram.kernel.domain == "vector"


def _fits_whole(gram: Gram) -> bool:
    return len(gram) ** 2 <= BUDGET - gram.data_size


def _own_rows(gram: Gram, work: Programs, shared: bool) -> int:
    """How many rows a program may compute for itself before the other way would have been the cheaper, or 0."""
    if gram.row_source is None or _may_have_several_answers(gram):
        return 0
    n, dimension = gram.row_source[1].shape
    size, value = work.variables / work.outputs, (0.3 if gram.features is not None else 1.5) + 0.13 * dimension
    if shared:
        other_way = n * n * (gram.value_cost / 2 + (3.0 if n > 2_500 else 0.8)) / work.outputs  # fresh memory is dear
    else:
        other_way = 400_000 + 500 * size
    rows = int(other_way / (size * value))
    if work.outputs == 1:  # nothing is shared, and large ones have short cuts
        small = size <= (_SMALL_AND_WARM if work.warm else _SMALL_ALONE)
        return rows if small and not shared and gram.features is None else 0
    return rows if rows >= _FEWEST_ROWS else 0


def _suits_shared_rows(gram: Gram, work: Programs) -> bool:
    """Large programs in few dimensions, and a lone one in the plane, have quicker ways."""
    if not _fits_whole(gram):
        return False
    if work.outputs == 1:
        return len(gram) <= 600 and gram.shape[1:] not in ((1,), (2,))
    few_features = gram.features is not None and gram.features.shape[1] <= 20  # then SMO crawls at large C
    largest = 150 if few_features and not work.warm else 1_200
    many_dimensions = gram.features is None and gram.shape[1:] >= (16,)
    return work.variables / work.outputs <= largest or (many_dimensions and work.outputs > 2)


def _suits_descent(gram: Gram) -> bool:
    """Not in the plane; nor a wide kernel on many points in few dimensions, where a sample tells most points' roles."""
    if len(gram.shape) == 1:  # for texts and graphs, Kβ is cheaper than computing the same rows of K again
        return len(gram) ** 2 <= BUDGET
    n, dimension = gram.shape
    if dimension <= 2 or dimension > 3 + n / 1_500:
        return dimension > 2
    sample = slice(None, None, 1 + n // 32)
    return bool(np.abs(gram.between(sample, sample)).mean() < _WIDE * gram.max_norm**2)
