"""Which variables the next block holds: the free ones, some violators, and those nearest the margin.

Everything here is heuristic, with sizes found by measurement. It decides how long a fit takes, never what it finds.
"""

from functools import lru_cache

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.solvers.certificate import Certificate
from kernel_explorer.solvers.gram import Gram

MAX_BLOCK = 4_000


class Selection:
    def __init__(self, gram: Gram, distance: Array, width: float) -> None:
        self.gram = gram
        self.distance = distance  # of each variable from the margin, by the most trustworthy f so far
        self.widest = 300 if gram.features is None else 800  # a block of kernel values costs its width squared
        self.width = min(int(width), self.widest)  # how many of the nearest to take
        self.violators = np.zeros(0, int)
        self.rounds = 0
        self.districts: Array | None = None
        self.local: Array | None = None  # the next block, where the free variables alone would overfill one

    def choose(self, free: Array) -> Array:
        if self.local is not None:
            return self.local
        size = min(int(np.count_nonzero(free)) + len(self.violators) + self.width, MAX_BLOCK)
        if size + min(size // 5, 100) >= len(free) and len(free) <= MAX_BLOCK:
            return np.arange(len(free))
        priority = self.distance.copy()
        priority[free] = -1e300
        priority[self.violators] = -np.inf
        return np.argpartition(priority, size - 1)[:size]

    def reconsider(self, certificate: Certificate, violators: Array, free: Array, scale: float) -> None:
        """Learn from the check that followed a block. `scale` is the natural size of f."""
        free_count = int(np.count_nonzero(free))
        self.local, self.rounds = None, self.rounds + 1
        if free_count > 0.8 * MAX_BLOCK:
            self.local = self._neighbourhood(certificate, violators, free)
            return
        violators = violators[~free[violators]]  # the free ones get in anyway
        if certificate.worst <= scale or len(violators) <= self.width // 2:
            self.distance = np.abs(certificate.residuals)
            self.width = min(self.width, 64 + len(violators) + free_count // 3)
            room = 100 + free_count + self.width // 2
        else:  # the block was too narrow for its f to be trusted
            self.width = min(int(1.5 * self.width), self.widest)
            room = (self.width + free_count) // 2
        room = min(room, MAX_BLOCK - free_count)
        self.violators = (
            self._assorted(violators, certificate, room, free_count) if len(violators) > room else violators
        )

    def _neighbourhood(self, certificate: Certificate, violators: Array, free: Array) -> Array:
        """So many are free only if the kernel is short-sighted, so a block of neighbours barely disturbs the rest."""
        n, worst = len(self.gram), int(certificate.violations.argmax())
        similarity = self.gram.kernel(self.gram.items[worst % n :][:1], self.gram.items)[0]
        priority = np.resize(-similarity, len(free))
        idle = ~free & (np.abs(certificate.residuals) > 2 * certificate.worst)
        idle[violators] = False
        priority[idle] = np.inf
        # The worst violators elsewhere join in; every other round many do, since in many dimensions few are neighbours.
        count = MAX_BLOCK // 2 if self.rounds % 2 else MAX_BLOCK // 8
        priority[np.argpartition(-certificate.violations, count)[:count]] = -np.inf
        size = min(len(free), MAX_BLOCK) if len(free) - np.count_nonzero(idle) <= MAX_BLOCK else 3 * MAX_BLOCK // 4
        return np.argpartition(priority, size - 1)[:size]

    def _assorted(self, violators: Array, certificate: Certificate, count: int, free_count: int) -> Array:
        """The worst violators are mostly neighbours, so favour the worst of each district, then the second worst, …"""
        if self.districts is None:
            landmarks = min(16 + free_count // 2, 400)
            self.districts = self.gram.nearest(np.flatnonzero(shuffled(len(self.gram)) < landmarks))
        sizes = certificate.violations[violators]
        wards = 2 * self.districts[violators % len(self.gram)] + (certificate.residuals[violators] > 0)
        order = np.argsort(wards - sizes / (2 * certificate.worst))
        wards, places = wards[order], np.arange(len(order))
        ranks = 1 + places - np.maximum.accumulate(np.where(np.diff(wards, prepend=-1), places, 0))
        return violators[order[np.argpartition(ranks**2 / sizes[order], count)[:count]]]


@lru_cache(maxsize=16)
def shuffled(n: int) -> Array:
    """0 … n - 1 in an order that looks random and never varies."""
    return np.random.default_rng(n).permutation(n)
