"""Which variables the next block holds: the free ones, some violators, and those nearest the margin.

Everything here is heuristic, with sizes found by measurement. It decides how long a fit takes, never what it finds.
"""

from typing import Literal

import numpy as np

from kernel_explorer.arrays import EPS, Array
from kernel_explorer.solvers.fast.band import BandMatrix
from kernel_explorer.solvers.iterate import Iterate, shuffled
from kernel_explorer.solvers.proof import Certificate
from kernel_explorer.solvers.solution import SLACK, Solution

MAX_BLOCK = 4_000
_STALLS = 8
_FEW_FREE = 150  # up to here, single pivots cost less than a band does
_CROWDED = 100  # neighbours to a point. With more, block pivoting wanders.
_FAR_OFF = 3_000  # margins. A warm start that is still this far off after one block is worse than none.


class BlockSelector:
    def __init__(self, now: Iterate, distance: Array, width: float, warm: bool, rough: bool, may_band: bool) -> None:
        self.now, self.gram, self.warm, self.rough = now, now.gram, warm, rough
        self.slack = 0.0 if warm else 0.01 * now.scale  # the violation that the next block may leave
        self.highest, self.least = -np.inf, np.inf  # the best objective and the smallest worst violation so far
        self.distance = distance  # of each variable from the margin, by the most trustworthy f so far
        self.widest = 300 if now.gram.features is None else 800  # a block of K costs its width squared
        self.width = min(int(width), self.widest)  # how many of the nearest to take
        self.violators = np.zeros(0, int)
        self.rounds = 0
        self.cells: Array | None = None
        self.local: Array | None = None  # the next block, where the free variables alone would overfill one
        self.measured: BandMatrix | None = None
        self.may_band = may_band

    def band(self, at_once: bool) -> BandMatrix | None:
        """K as a band, if this is the round in which to try block pivoting on all the variables."""
        if not (self.may_band and (self.warm or self.rounds > 1)):
            return None
        if at_once:
            self.may_band = False
            return BandMatrix(self.gram)
        free = int(np.count_nonzero(self.now.free()))
        caution = 3 if self.rough else 1  # SMO makes a guess cheaply
        if free <= _FEW_FREE * caution:
            return None
        band = self.measured = self.measured or BandMatrix(self.gram)
        width = free * band.width / len(self.gram) / 2  # of the factor. Where it is wider still, SMO is quicker.
        crowded = band.neighbours > min(free / 6, _CROWDED / caution)
        if crowded or width**2 > (200 if self.warm else 100) * max(free, 1_000):
            return None
        self.may_band, self.measured = False, None
        return band

    def choose(self) -> Array:
        chosen = self._block(self.now.free())
        if len(chosen) == len(self.now.x) and not self.rough:
            self.slack = 0.0
        return chosen

    def review(self, solution: Solution, certificate: Certificate, size: int) -> Literal["continue", "restart", "stop"]:
        """Learn from the check that followed a block of this size."""
        now, n, worst = self.now, len(self.gram), certificate.worst
        violators = np.flatnonzero(certificate.violations > max(solution.noise, self.slack))
        few, first_warm = len(violators) <= size // 16, self.warm and self.rounds == 0
        if self.rough and (few or worst < 0.1 * now.spread):
            return "stop"
        if first_warm and n > 1_024 and len(violators) > n // 3 and worst > _FAR_OFF * now.scale:
            return "restart"
        stalled = solution.objective <= self.highest + 4 * EPS * abs(self.highest) and worst >= self.least
        now.stalls += stalled and (self.rough or not self.slack)
        if now.stalls > (0 if solution.message else _STALLS):
            return "stop"
        self.highest, self.least = max(self.highest, solution.objective), min(self.least, worst)
        slack = 0.01 * now.scale if first_warm else self.slack
        self._rank(certificate, violators, now.free())
        if self.local is not None and worst > SLACK * now.scale and not stalled:
            self.slack = worst / 30  # no one block can finish the job, so none needs to be exact
        else:
            close = not self.rough and (few or worst < 0.003 * now.scale)
            self.slack = 0.0 if close or stalled else min(slack, worst / 20)
        return "continue"

    def _block(self, free: Array) -> Array:
        if self.local is not None:
            return self.local
        size = min(int(np.count_nonzero(free)) + len(self.violators) + self.width, MAX_BLOCK)
        if size + min(size // 5, 100) >= len(free) and len(free) <= MAX_BLOCK:
            return np.arange(len(free))
        priority = self.distance.copy()
        priority[free] = -1e300
        priority[self.violators] = -np.inf
        return np.argpartition(priority, size - 1)[:size]

    def _rank(self, certificate: Certificate, violators: Array, free: Array) -> None:
        free_count = int(np.count_nonzero(free))
        self.local, self.rounds = None, self.rounds + 1
        if free_count > 0.8 * MAX_BLOCK:
            self.local = self._neighbourhood(certificate, violators, free)
            return
        violators = violators[~free[violators]]  # the free ones get in anyway
        if certificate.worst <= self.now.scale or len(violators) <= self.width // 2:
            self.distance = np.abs(certificate.residuals)
            self.width = min(self.width, 64 + len(violators) + free_count // 3)
            room = 100 + free_count + self.width // 2
        else:  # the block was too narrow for its f to be trusted
            self.width = min(int(1.5 * self.width), self.widest)
            room = (self.width + free_count) // 2
        room = min(room, MAX_BLOCK - free_count)
        self.violators = self._spread_out(violators, certificate, room, free_count)

    def _neighbourhood(self, certificate: Certificate, violators: Array, free: Array) -> Array:
        """So many are free only if the kernel is narrow, so a block of neighbours barely disturbs the rest."""
        n, worst = len(self.gram), int(certificate.violations.argmax())
        similarity = self.gram.between(slice(worst % n, worst % n + 1))[0]
        priority = np.resize(-similarity, len(free))
        inactive = ~free & (np.abs(certificate.residuals) > 2 * certificate.worst)
        inactive[violators] = False
        priority[inactive] = np.inf
        # The worst violators elsewhere join in; every other round many do, since in many dimensions few are neighbours.
        count = MAX_BLOCK // 2 if self.rounds % 2 else MAX_BLOCK // 8
        priority[np.argpartition(-certificate.violations, count)[:count]] = -np.inf
        size = min(len(free), MAX_BLOCK) if len(free) - np.count_nonzero(inactive) <= MAX_BLOCK else 3 * MAX_BLOCK // 4
        return np.argpartition(priority, size - 1)[:size]

    def _spread_out(self, violators: Array, certificate: Certificate, count: int, free_count: int) -> Array:
        """The worst violators are mostly neighbours, so take the worst of each Voronoi cell, then the next, …"""
        if len(violators) <= count:
            return violators
        if self.cells is None:
            landmarks = min(16 + free_count // 2, 400)
            self.cells = self.gram.nearest(np.flatnonzero(shuffled(len(self.gram)) < landmarks))
        sizes = certificate.violations[violators]
        buckets = 2 * self.cells[violators % len(self.gram)] + (certificate.residuals[violators] > 0)
        order = np.argsort(buckets - sizes / (2 * certificate.worst))
        buckets, places = buckets[order], np.arange(len(order))
        ranks = 1 + places - np.maximum.accumulate(np.where(np.diff(buckets, prepend=-1), places, 0))
        return violators[order[np.argpartition(ranks**2 / sizes[order], count)[:count]]]
