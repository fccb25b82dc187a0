"""Explicit features, as Newton's steps in w take them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.solvers.gram import MOST_FEATURES, Gram, distinct_rows
from kernel_explorer.solvers.newton.normal_equations import NormalEquations, normal_equations
from kernel_explorer.solvers.newton.span import Span
from kernel_explorer.solvers.newton.systems import WeightStep, least_squares


@dataclass(frozen=True, eq=False)
class Inputs:
    """Copies of a point count as one, since their pulls must cancel exactly, before rounding parts them."""

    intercept: bool
    origin: Array
    centred: Array  # Φ less the origin
    reach: Array  # the largest size in each column of that
    distinct: Array  # its rows, without copies
    copy_of: Array  # for each point, its row among those

    @classmethod
    def of(cls, gram: Gram, intercept: bool) -> Self:
        features = gram.features
        assert features is not None
        origin = gram.centre if intercept else np.zeros(features.shape[1])
        centred = features - origin if intercept else features
        reach = np.abs(centred).max(axis=0) if intercept else gram.feature_sizes
        rows, copy_of = distinct_rows(features)
        if len(rows) == len(features):
            return cls(intercept, origin, centred, reach, centred, np.arange(len(rows)))
        return cls(intercept, origin, centred, reach, centred[rows], copy_of)

    def summed(self, values: Array) -> Array:
        """Over the copies of each distinct row."""
        return np.bincount(self.copy_of, values)

    def normal_equations(self, curvature: Array, penalty: float) -> NormalEquations | None:
        if self._span:
            return None
        return normal_equations(self.distinct, self.summed(curvature), penalty, self.intercept)

    def least_squares(self, curvature: Array, pull: Array, weights: Array, penalty: float) -> WeightStep:
        arguments = self.summed(curvature), self.summed(pull), weights, penalty, self.intercept
        return self._span.step(*arguments) if self._span else least_squares(self.distinct, *arguments)

    @cached_property
    def _span(self) -> Span | None:
        return Span.of(self.distinct) if self.distinct.shape[1] > MOST_FEATURES else None
