"""The method of ../finishing.py in a compiled loop, which updates its factorisation instead of making it anew.

A *basis* of variables moves; the others stay put. Each group has one more moving variable, its *reference*, which
keeps the total, so basis variable i moves f along dᵢ = φᵢ - φ(reference). R is triangular with RᵀR = (dᵢ·dⱼ): its
columns are the dᵢ in an orthonormal frame, and z is the change of w, in that frame, that puts the whole basis on the
margin. The method steps along z until it arrives, and then admits the worst violator, or until a variable meets its
bound, and then drops that one. Either change updates R and z in O(k²).

With explicit features the frame U itself is kept, and w moves by Uᵀz. Then f never passes through β, whose huge
terms would cancel at large C, and R comes from a QR factorisation, which does not square the condition number.
"""

from collections.abc import Generator
from typing import NamedTuple

import numpy as np

from kernel_explorer import jit
from kernel_explorer.arrays import EPS, Array
from kernel_explorer.solvers.program import Subproblem
from kernel_explorer.vectors import add, dot, ranked, value_of

# The slots of `Pivoting.state`: the size of the basis; the next variable to try for the first basis; whether a step is
# under way; the corrections in a row; whether the last column stands in for a concave direction; the pivots so far.
_SIZE, _CURSOR, _MOVING, _CORRECTIONS, _CONCAVE, _PIVOTS, STATE_SLOTS = range(7)
_PLACES = 2**20 - 1  # more than a block has variables


@jit.record
class Pivoting(NamedTuple):
    """What the method keeps between its pauses."""

    R: jit.Matrix
    U: jit.Matrix
    z: jit.Floats
    basis: jit.Integers
    references: jit.Integers  # of each group, or -1
    state: jit.Integers


class _Workspace(NamedTuple):
    seen: Array  # the x for which the residuals hold
    column: Array  # for any one step's use
    levels: Array  # b, for each group
    feature_sizes: Array
    listed: Array  # a shortlist of violators
    moved: Array  # the variables that differ from `seen`


def active_set(block: Subproblem, tolerance: float, pivots: int) -> Generator[None, None, bool]:
    """Pivot, pausing now and then. Returns whether the block reached its optimum within that many pivots."""
    m, p = len(block.x), len(block.weights)
    capacity = min(m, p + 1) if p else m
    R, U, z = np.empty((capacity, capacity)), np.empty((capacity, p)), np.empty(capacity)
    frame = Pivoting(R, U, z, np.empty(capacity, np.int64), np.full(2, -1), np.zeros(STATE_SLOTS, np.int64))
    while True:
        done, _ = pivot(block, frame, tolerance, jit.allowance())
        if done or frame.state[_PIVOTS] > pivots:
            return done
        yield


@jit.helper
def _forward(R: Array, k: int, h: Array) -> None:
    """h ← R⁻ᵀh."""
    for i in range(k):
        h[i] /= R[i, i]
        add(h[i + 1 : k], -h[i], R[i, i + 1 : k])


@jit.helper
def _project_kernel(
    K: Array, R: Array, k: int, basis: Array, references: Array, groups: Array, j: int, column: Array
) -> tuple[float, float]:
    """dⱼ in the frame, by a step of Cholesky. Returns the squared length left over, and the scale of its error."""
    own = references[groups[j]]
    for i in range(k + 1):
        v = basis[i] if i < k else j
        other = references[groups[v]]
        column[i] = K[j, v] if own < 0 else (K[j, v] - K[own, v]) - (K[j, other] - K[own, other])
    _forward(R, k, column)
    scale = abs(K[j, j]) + (abs(K[own, own]) + abs(K[j, own]) if own >= 0 else 0.0)
    return column[k] - dot(column[:k], column[:k]), scale


@jit.helper
def _project_features(features: Array, U: Array, k: int, j: int, own: int, column: Array) -> tuple[float, float]:
    """dⱼ in the frame, by Gram-Schmidt. What is left over becomes U[k]. Returns its length, and that of dⱼ."""
    rest = U[k]
    for a in range(len(rest)):
        rest[a] = features[a, j] - (features[a, own] if own >= 0 else 0.0)
    column[:k] = 0.0
    whole = length = np.sqrt(dot(rest, rest))
    for _ in range(5):
        for i in range(k):
            share = dot(U[i], rest)
            column[i] += share
            add(rest, -share, U[i])
        before, length = length, np.sqrt(dot(rest, rest))
        if k == len(rest) or length <= 1e-40 * whole:
            break
        if length > 0.5 * before:  # little cancelled, so the rest is orthogonal to the frame
            for a in range(len(rest)):
                rest[a] /= length
            return length, whole
    rest[:] = 0.0
    return 0.0, whole


@jit.helper
def _drop(R: Array, U: Array, z: Array, basis: Array, k: int, place: int) -> None:
    """Remove a column, and rotate the frame so that R is triangular again."""
    for i in range(place + 1):
        row = R[i, place:k]
        for c in range(len(row) - 1):
            row[c] = row[c + 1]
    for i in range(place, k - 1):
        basis[i] = basis[i + 1]
        above, below = R[i, i : k - 1], R[i + 1, i:k]
        for c in range(len(above)):
            below[c] = below[c + 1]
        length = np.hypot(above[0], below[0])
        cos, sin = above[0] / length, below[0] / length
        _rotate(above, below, cos, sin)
        _rotate(U[i], U[i + 1], cos, sin)
        z[i], z[i + 1] = cos * z[i] + sin * z[i + 1], cos * z[i + 1] - sin * z[i]


@jit.helper
def _rotate(a: Array, b: Array, cos: float, sin: float) -> None:
    for c in range(len(a)):
        a[c], b[c] = cos * a[c] + sin * b[c], cos * b[c] - sin * a[c]


@jit.helper
def _replace_reference(R: Array, k: int, basis: Array, references: Array, groups: Array, group: int) -> int:
    """Make the group's first basis variable its reference. Returns its place, which the caller must drop."""
    place = 0
    while groups[basis[place]] != group:
        place += 1
    references[group] = basis[place]
    for i in range(place + 1):
        for c in range(place + 1, k):
            if groups[basis[c]] == group:
                R[i, c] -= R[i, place]
    return place


@jit.helper
def _refresh(matrix: Array, x: Array, seen: Array, r: Array, targets: Array, w: Array) -> int:
    """Bring the residuals, which hold for `seen`, up to date with x. Returns the number of rows that took."""
    if len(w):
        for v in range(len(r)):
            r[v] = targets[v]
        for a in range(len(w)):
            add(r, -w[a], matrix[a])
        return len(w)
    rows = 0
    for v in range(len(x)):
        if x[v] != seen[v]:
            add(r, seen[v] - x[v], matrix[v])
            seen[v] = x[v]
            rows += 1
    return rows


@jit.helper
def _violation(residual: float, x: float, lower: float, upper: float) -> float:
    return max(residual if x < upper else 0.0, -residual if x > lower else 0.0)


@jit.inlined
def _shortlist(
    x: Array, r: Array, lower: Array, upper: Array, groups: Array, levels: Array, limit: float, listed: Array
) -> tuple[int, float]:
    """List the worst violator of each stretch of variables, or -1. Returns the worst of all, and its violation."""
    first, second, worst = levels[0], levels[1], -1
    length = len(x) // len(listed) + 1
    for stretch in range(len(listed)):
        start, best = stretch * length, -1
        xs, rs, lows, highs, owners = x[start:], r[start:], lower[start:], upper[start:], groups[start:]
        for v in range(min(length, len(xs))):
            violation = _violation(rs[v] - (second if owners[v] else first), xs[v], lows[v], highs[v])
            key = ranked(violation, start + v, _PLACES)
            best = max(best, key if violation > limit else -1)
        listed[stretch] = best & _PLACES if best >= 0 else -1
        worst = max(worst, best)
    return (worst & _PLACES, value_of(worst)) if worst >= 0 else (-1, 0.0)


@jit.reduction
def _current(matrix: Array, r: Array, targets: Array, w: Array, moved: Array, moves: Array, v: int) -> float:
    """One residual, brought up to date with the moves made since all of them were."""
    total = 0.0
    for a in range(len(w)):
        total += matrix[a, v] * w[a]
    for i in range(len(moved)):
        total += matrix[v, moved[i]] * moves[i]
    return (targets[v] if len(w) else r[v]) - total


@jit.inlined
def _next_listed(
    block: Subproblem, seen: Array, references: Array, listed: Array, limit: float, moved: Array, moves: Array
) -> tuple[int, float]:
    """The worst violator left on the shortlist, or -1, and its residual. Far cheaper than looking at every variable."""
    matrix, x, r, targets, lower, upper, groups, _, w = block
    count = 0
    for v in range(0 if len(w) else len(x)):
        moved[count], moves[count] = v, x[v] - seen[v]
        count += x[v] != seen[v]
    moved = moved[:count]
    first = _current(matrix, r, targets, w, moved, moves, references[0]) if references[0] >= 0 else 0.0
    second = _current(matrix, r, targets, w, moved, moves, references[1]) if references[1] >= 0 else 0.0
    place, worst, found = -1, limit, 0.0
    for i in range(len(listed)):
        v = listed[i]
        if v >= 0:
            residual = _current(matrix, r, targets, w, moved, moves, v) - (second if groups[v] else first)
            violation = _violation(residual, x[v], lower[v], upper[v])
            if violation > worst:
                place, worst, found = i, violation, residual
            elif violation <= 0:
                listed[i] = -1
    if place < 0:
        return -1, 0.0
    j, listed[place] = listed[place], -1
    return j, found


@jit.inlined
def _step(block: Subproblem, frame: Pivoting, k: int, move: Array) -> tuple[float, int]:
    """Go along z as far as the bounds allow. Returns the share gone, and what stopped it: a place, k + group, or -1."""
    x, lower, upper, groups = block.x, block.lower, block.upper, block.groups
    R, z, basis, references = frame.R, frame.z, frame.basis, frame.references
    move[k] = move[k + 1] = 0.0
    for i in range(k - 1, -1, -1):
        move[i] = (z[i] - dot(R[i, i + 1 : k], move[i + 1 : k])) / R[i, i]
        move[k + groups[basis[i]]] -= move[i]
    share, stop = 1.0, -1
    for i in range(k + 2):
        v = basis[i] if i < k else references[i - k]
        if v >= 0 and move[i] != 0:
            reach = ((upper[v] if move[i] > 0 else lower[v]) - x[v]) / move[i]
            if reach < share:
                share, stop = reach, i
    for i in range(k + 2):
        v = basis[i] if i < k else references[i - k]
        if i == stop:
            x[v] = upper[v] if move[i] > 0 else lower[v]
        elif v >= 0:
            x[v] = min(max(x[v] + share * move[i], lower[v]), upper[v])
    return share, stop


@jit.helper
def _prepare(block: Subproblem, frame: Pivoting, space: _Workspace) -> None:
    """At the very start, each group's reference is the variable that is farthest from its bounds."""
    x, groups, deepest = block.x, block.groups, space.column
    deepest[0] = deepest[1] = -1.0
    for v in range(len(x)):
        space.seen[v] = x[v]
        depth = min(x[v] - block.lower[v], block.upper[v] - x[v])
        if block.group_count and frame.state[_CURSOR] == 0 and depth > deepest[groups[v]]:
            frame.references[groups[v]], deepest[groups[v]] = v, depth
    for a in range(len(block.weights)):
        size, row = 0.0, block.matrix[a]
        for v in range(len(x)):
            size = max(size, abs(row[v]))
        space.feature_sizes[a] = size


@jit.inlined
def _move(block: Subproblem, frame: Pivoting, column: Array) -> int:
    """Step along z, and drop the variable that stops the step, if any. Returns the work."""
    R, U, z, basis, references, state = frame
    k = state[_SIZE]
    share, stop = _step(block, frame, k, column)
    for i in range(k):
        add(block.weights, share * z[i], U[i])
        z[i] *= 1 - share
    if stop >= 0:
        place = stop if stop < k else _replace_reference(R, k, basis, references, block.groups, stop - k)
        _drop(R, U, z, basis, k, place)
        k -= 1
        if state[_CONCAVE] and place < k:  # the last column was a stand-in, good for one step only
            k -= 1
    state[_SIZE], state[_MOVING], state[_CONCAVE] = k, stop >= 0 and not state[_CONCAVE], 0
    state[_PIVOTS] += 1
    return 2 * k * (k + len(block.weights)) + 50


@jit.inlined
def _look_at_all(block: Subproblem, frame: Pivoting, space: _Workspace, tolerance: float) -> tuple[int, float, float]:
    """The worst violator and its residual, or -1 if there is none or the basis must first go back on the margin.

    Also the violation for which a shortlisted variable may then be admitted without a look at the rest.
    """
    R, _, z, basis, references, state = frame
    r, groups, levels, k = block.residuals, block.groups, space.levels, state[_SIZE]
    for group in range(block.group_count):
        levels[group] = r[references[group]] if references[group] >= 0 else 0.0
    limit, drift = tolerance, 0.0
    for a in range(len(block.weights)):
        limit += 4 * EPS * space.feature_sizes[a] * abs(block.weights[a])
    for i in range(k):
        z[i] = r[basis[i]] - levels[groups[basis[i]]]
        drift = max(drift, abs(z[i]))
    j, worst = _shortlist(block.x, r, block.lower, block.upper, groups, levels, limit, space.listed)
    if drift > max(limit, 1e-6 * worst) and state[_CORRECTIONS] < 3:
        _forward(R, k, z)
        state[_CORRECTIONS] += 1
        state[_MOVING] = 1
        return -1, 0.0, np.inf
    if worst <= 1.001 * drift:
        return -1, 0.0, np.inf
    far_off = len(space.listed) > 1 and worst > 1e4 * max(limit, drift)
    return j, r[j] - levels[groups[j]], worst / 8 if far_off else np.inf


@jit.inlined
def _admit(block: Subproblem, frame: Pivoting, column: Array, j: int, residual: float, starting: bool) -> int:
    """Add variable j to the basis, unless the first basis is being made and j depends on it. Returns the work."""
    R, U, z, basis, references, state = frame
    p = len(block.weights)
    k = state[_SIZE] = min(state[_SIZE], len(z) - 1)  # only a stand-in column can have filled the last place
    # A column that depends on the others gets a tiny pivot: the step is then so long that a bound must stop it.
    if p:
        length, whole = _project_features(block.matrix, U, k, j, references[block.groups[j]], column)
        independent = length > 1e-10 * whole
        length = max(length, 1e-45 * whole, 1e-120)
    else:
        rest, scale = _project_kernel(block.matrix, R, k, basis, references, block.groups, j, column)
        independent = rest > 1e-12 * scale
        length = max(np.sqrt(max(rest, 2 * EPS * scale)), 1e-100)
        state[_CONCAVE] = not starting and rest < -1e-9 * scale
    if independent or not starting:
        for i in range(k):
            R[i, k] = column[i]
        R[k, k], basis[k], state[_SIZE] = length, j, k + 1
    if not starting:
        z[:k] = 0.0
        z[k] = residual / length
        state[_MOVING], state[_CORRECTIONS] = 1, 0
    return k * (k + 4 * p) + 50


@jit.loop("Subproblem, Pivoting, f8, f8")
def pivot(block: Subproblem, frame: Pivoting, tolerance: float, allowance: float) -> tuple[bool, float]:
    """Whether the optimum is reached, and the work done."""
    m, p = len(block.x), len(block.weights)
    listed = np.empty(1 + m // 24 if m > 300 else 1, np.int64)
    space = _Workspace(np.empty(m), np.empty(m + 2), np.zeros(2), np.zeros(p), listed, np.empty(m, np.int64))
    return _pivot(block, frame, space, tolerance, allowance)


@jit.helper
def _pivot(
    block: Subproblem, frame: Pivoting, space: _Workspace, tolerance: float, allowance: float
) -> tuple[bool, float]:
    """Apart from `pivot`, since counting the references to so many arrays would double its time."""
    matrix, x, r, targets, lower, upper, groups, _, w = block
    m, p, state, references, listed = len(x), len(w), frame.state, frame.references, space.listed
    _prepare(block, frame, space)
    work, done, worthwhile = 0.0, False, np.inf
    while work < allowance and not done:
        if state[_MOVING]:
            work += _move(block, frame, space.column)
            continue
        starting, j, residual = state[_CURSOR] < m, -1, 0.0
        if starting:  # the first basis is made of the variables that are free already
            j = state[_CURSOR]
            state[_CURSOR] += 1
            if not lower[j] < x[j] < upper[j] or j == references[groups[j]]:
                continue
        elif worthwhile < np.inf:
            work += m + len(listed) * (state[_SIZE] + p)
            j, residual = _next_listed(block, space.seen, references, listed, worthwhile, space.moved, space.column)
        if j < 0:
            work += m * (_refresh(matrix, x, space.seen, r, targets, w) + 3)
            j, residual, worthwhile = _look_at_all(block, frame, space, tolerance)
            done = j < 0 and not state[_MOVING]
        if j >= 0:
            work += _admit(block, frame, space.column, j, residual, starting)
    _refresh(matrix, x, space.seen, r, targets, w)
    return done, work
