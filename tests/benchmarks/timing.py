"""Timing one piece of work, and a row of a table of such times."""

import time
from dataclasses import dataclass
from statistics import median


@dataclass(frozen=True)
class Row:
    name: str
    ours: float  # seconds
    theirs: float
    status: str
    capped: bool = False

    @property
    def ratio(self):
        return self.theirs / self.ours

    @property
    def too_slow(self):
        return self.ours > self.theirs + 0.001

    def __str__(self):
        times = f"{self.ours * 1e3:10.2f} {self.theirs * 1e3:10.2f}{'+' if self.capped else ' '}"
        return f"{self.name:52}{times}{self.ratio:9.1f}×  {self.status}{'  SLOWER' if self.too_slow else ''}"


def timed(work):
    """The result and the median time, over more runs the quicker they are."""
    times = []
    while (sum(times) < 0.05 and len(times) < 15) or (sum(times) < 0.4 and len(times) < 3):
        start = time.process_time()
        result = work()
        times.append(time.process_time() - start)
    return result, median(times)
