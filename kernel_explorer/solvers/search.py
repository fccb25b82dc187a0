"""The least value of a function of a few variables, each between two limits. Neither search needs derivatives.

`limits` has a row for each variable: its least and its greatest value.
"""

from collections.abc import Callable

import numpy as np

from kernel_explorer.arrays import Array

Cost = Callable[[Array], float]

_WORTH_DIVIDING = 1e-4  # the gain that a box must promise, as a share of the least cost so far
_NUDGE = 1e-5  # of a variable, to measure the slope
_LEVEL = 1e-5  # a slope that counts as none
_NO_GAIN = 1e-10  # as a share of the cost
_TRIALS = 12  # along one direction


def survey(cost: Cost, limits: Array, budget: int) -> Array:
    """The best of about `budget` places, chosen by dividing rectangles (DIRECT: Jones, Perttunen and Stuckman, 1993).

    Each box is known by the cost at its centre. Those that are low, or large, are cut into thirds.
    """
    low, width = limits[:, 0], limits[:, 1] - limits[:, 0]
    centres, cuts, costs = [np.full(len(low), 0.5)], [np.zeros(len(low), int)], [cost(low + width / 2)]
    while len(costs) < budget:
        for box in _promising(np.array(cuts), np.array(costs)):
            longest = np.flatnonzero(cuts[box] == cuts[box].min())
            thirds = np.eye(len(low)) / 3.0 ** (cuts[box].min() + 1)
            pairs = {side: (centres[box] - thirds[side], centres[box] + thirds[side]) for side in longest}
            found = {side: [cost(low + width * each) for each in pair] for side, pair in pairs.items()}
            for side in sorted(longest, key=lambda each: min(found[each])):  # the lowest get the largest boxes
                cuts[box][side] += 1
                centres += pairs[side]
                costs += found[side]
                cuts += [cuts[box].copy(), cuts[box].copy()]
    return np.asarray(low + width * centres[int(np.argmin(costs))])


def _promising(cuts: Array, costs: Array) -> list[int]:
    """The boxes that would hold the least cost for some bound on the slope. The largest is always among them."""
    order = np.argsort(costs, kind="stable")
    best = order[np.unique(cuts.sum(axis=1)[order], return_index=True)[1]]  # of each size, from the largest down
    sizes, lows = np.sqrt((9.0 ** -cuts[best]).sum(axis=1)), costs[best]
    chosen, wanted = [int(best[0])], lows.min() - _WORTH_DIVIDING * abs(lows.min())
    for i in range(1, len(best)):
        steepest = ((lows[:i] - lows[i]) / (sizes[:i] - sizes[i])).min()
        gentlest = ((lows[i] - lows[i + 1 :]) / (sizes[i] - sizes[i + 1 :])).max(initial=0.0)
        if steepest > gentlest and lows[i] - steepest * sizes[i] <= wanted:
            chosen.append(int(best[i]))
    return chosen


def descend(cost: Cost, start: Array, limits: Array, steps: int) -> Array:
    """The bottom of the valley in which `start` lies, by up to so many steps of BFGS. The first is about 1 long."""
    x, value = start, cost(start)
    slopes, curvature = _slopes(cost, x, value, limits), None
    for _ in range(steps):
        free = np.where(slopes > 0, x > limits[:, 0], x < limits[:, 1])
        if np.abs(slopes[free]).max(initial=0.0) < _LEVEL:
            break
        way = np.zeros(len(x))
        if curvature is None:
            way[free] = -slopes[free] / np.linalg.norm(slopes[free])
        else:
            way[free] = -np.linalg.lstsq(curvature[np.ix_(free, free)], slopes[free], rcond=None)[0]
        reached, lower = _along(cost, x, value, slopes, way, limits)
        if value - lower <= _NO_GAIN * max(abs(value), 1.0):
            return reached
        new_slopes = _slopes(cost, reached, lower, limits)
        curvature = _updated(curvature, reached - x, new_slopes - slopes)
        x, value, slopes = reached, lower, new_slopes
    return x


def _slopes(cost: Cost, x: Array, value: float, limits: Array) -> Array:
    nudges = np.where(x + _NUDGE > limits[:, 1], -_NUDGE, _NUDGE)
    return np.asarray((np.array([cost(x + nudge) for nudge in np.diag(nudges)]) - value) / nudges)


def _along(cost: Cost, x: Array, value: float, slopes: Array, way: Array, limits: Array) -> tuple[Array, float]:
    """A lower place and its cost, or x. The step grows while the cost falls straight, and shrinks if it rises."""
    best, least, length = x, value, 1.0
    for _ in range(_TRIALS):
        trial = np.clip(x + length * way, limits[:, 0], limits[:, 1])
        found, promised = cost(trial), float(slopes @ (x - trial))
        share = (value - found) / promised if promised > 0 else -1.0  # ½ at the bottom of a parabola
        if found < least:
            best, least = trial, found
            if share < 0.75 or length < 1:
                break
            length *= 3
        elif least < value or 0 <= promised < _NO_GAIN * max(abs(value), 1.0):
            break
        else:
            length *= max(0.5 / (1 - share), 0.1)
    return best, least


def _updated(curvature: Array | None, step: Array, change: Array) -> Array | None:
    """The guess at the second derivatives, once a step has changed the slopes by so much."""
    bend = float(step @ change)
    if bend <= 1e-10 * np.linalg.norm(step) * np.linalg.norm(change):
        return curvature
    if curvature is None:
        curvature = np.eye(len(step)) * bend / (step @ step)
    expected = curvature @ step
    return np.asarray(curvature + np.outer(change, change) / bend - np.outer(expected, expected) / (step @ expected))
