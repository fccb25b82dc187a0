"""How a straight line between two classes fares by the SVM's own measures."""

import math
from dataclasses import dataclass

import numpy as np

from kernel_explorer.arrays import Array


@dataclass(frozen=True, eq=False)
class Band:
    """The line normal·x + offset = 0, with f = (normal·x + offset) / half_width, so that the edges are f = ±1."""

    normal: Array  # of length 1, towards the positive class
    offset: float
    half_width: float  # 1/‖w‖
    errors: int
    hinge: float  # Σ weight · max(0, 1 - y·f)
    cost: float  # ½‖w‖² + C·hinge, which the SVM minimises


def judge_line(points: Array, signs: Array, a: Array, b: Array, C: float, weights: Array | None = None) -> Band:
    """The line through a and b, facing the way that makes fewer errors.

    Its band reaches to the nearest point. A line with errors has no such band, and gets the one that costs least.
    """
    weights = np.ones(len(signs)) if weights is None else weights
    points, signs, weights = (each[weights > 0] for each in (points, signs, weights))
    along = (b - a) / np.hypot(*(b - a))
    normal = np.array([-along[1], along[0]])
    leads = signs * ((points - a) @ normal)
    if (errors(-leads), leads.sum()) < (errors(leads), -leads.sum()):
        normal, leads = -normal, -leads
    half = cheapest_half_width(leads, C, weights) if errors(leads) else float(leads.min())
    hinge = hinge_loss(leads, half, weights)
    cost = 0.5 / half / half + (C * hinge if hinge else 0.0)
    return Band(normal, -float(a @ normal), half, errors(leads), hinge, cost)


def errors(leads: Array) -> int:
    """`leads` are the points' distances from the line, negative on the wrong side. A point on the line is an error."""
    return int(np.count_nonzero(leads <= 0))


def hinge_loss(leads: Array, half_width: float, weights: Array | float = 1.0) -> float:
    return float((weights * np.maximum(0.0, 1 - leads / half_width)).sum())


def cheapest_half_width(leads: Array, C: float, weights: Array | float = 1.0) -> float:
    """1/s for the s ≥ 0 that minimises ½s² + C Σ max(0, 1 - s·lead).

    The slope is s - C·(the summed leads of the points inside the band), and points leave, farthest first, as s grows.
    """
    order, weighted = np.flatnonzero(leads > 0)[np.argsort(leads[leads > 0])], weights * leads
    right = leads[order][::-1]
    pulls = weighted[leads <= 0].sum() + np.cumsum(weighted[order])[::-1]  # while right[i] is the farthest one inside
    stops = np.minimum(C * pulls[pulls > 0], 1 / right[pulls > 0])
    return 1 / float(stops.max()) if len(stops) else math.inf
