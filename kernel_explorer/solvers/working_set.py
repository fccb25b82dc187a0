"""Solves the programme at any size, by solving it exactly on the few points whose role is in doubt.

Those are the points near the margin of a guess: the previous fit during a drag, or else the fit to a sample of the
points, found the same way. After each block, every point is checked against the true kernel. Violators join the next
block, and a check that finds none is the proof.
"""

from collections.abc import Generator
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from kernel_explorer import jit
from kernel_explorer.basics import EPS, Array
from kernel_explorer.solvers.active_set import active_set
from kernel_explorer.solvers.block import Block
from kernel_explorer.solvers.certificate import Certificate, certify
from kernel_explorer.solvers.gram import Gram, mismatch
from kernel_explorer.solvers.programme import Programme
from kernel_explorer.solvers.smo import smo
from kernel_explorer.solvers.solution import BLUR, BLURRED, EXHAUSTED, GAP, SLACK, Guess, Snapshot, Solution, Solving

WHOLE = 256  # up to this many points, a cold start takes them all as its one block
MAX_BLOCK = 4_000
_MANY_FREE = 1_000  # past this, SMO may reach full precision sooner than R can be built
P = dict(first=.01, settle=.06, rw=.1, close=.003, few=.06, shrink=.05, trust=1., w0=64, wv=1., r0=100, rf=1., rw2=.5, grow=1.5, wmax=600, ru=.5, pow=2., L=.4, Lm=400, s1=1., s2=.02, s3=.04, goal=.001, asl=.5, bf=3., ws=5., wf=4., wn=2., wt=.5)
_ROUNDS = 400
_NO_WEIGHTS = np.zeros(0)


def solve(gram: Gram, programme: Programme, guess: Guess | None = None) -> Solving:
    return _Search(gram, programme).run(guess)


class _Search:
    def __init__(self, gram: Gram, programme: Programme, rough: bool = False) -> None:
        self.gram, self.programme = gram, programme
        self.rough = rough  # the answer is wanted only as a guess
        self.spread = float(np.abs(programme.targets).max())
        self.features, self.origin = gram.features, None
        if gram.features is not None and programme.shift_invariant:
            self.origin = gram.features.mean(axis=0)
            self.features = gram.features - self.origin
        self.scale = self.spread or (  # of f. Where there are no targets, K sets it.
            gram.longest**2 if self.features is None else float((self.features**2).sum(axis=1).max())
        )
        self.x = np.zeros(len(programme.targets))
        self.weights = _NO_WEIGHTS
        self.kernel_part: Array | None = None  # Kβ, once it is known
        self.distance = np.zeros(len(self.x))  # from the margin, by the most trustworthy f so far
        self.doubtful = np.zeros(0, int)  # variables that the next block must hold
        self.districts: Array | None = None
        self.stalls = 0  # rounds that gained nothing
        self.best: Solution | None = None

    def run(self, guess: Guess | None) -> Solving:
        p, n = self.programme, len(self.gram)
        if guess is None:
            p.balance(self.x, _shuffled(len(self.x)))
        else:
            self.adopt(guess)
        yield self.snapshot
        width = len(self.x)
        if guess is not None:
            width = 48 + int(np.sqrt(n))
        elif n > WHOLE:
            width = yield from self.start_from_sample()
        previous, least = -np.inf, np.inf
        slack = 0.0 if guess is not None else P['first'] * self.scale  # the violation that this round may leave
        for round_ in range(_ROUNDS):
            chosen = self.choose(width)
            if len(chosen) == len(self.x) and not self.rough:
                slack = 0.0
            fresh = yield from self.improve(chosen, slack)
            solution, certificate = self.examine()
            if solution.status != "unconverged" and not fresh and not self.rough:
                self.kernel_part = None
                solution, certificate = self.examine()
            violators = np.flatnonzero(certificate.violations > max(solution.noise, slack))
            settled = self.rough and (len(violators) <= len(chosen) * P['settle'] or certificate.worst < P['rw'] * self.spread)
            if solution.status != "unconverged" or solution.objective > p.ceiling or settled:
                return solution
            stalled = solution.objective <= previous + 4 * EPS * abs(previous) and certificate.worst >= least
            self.stalls += stalled and (not slack or self.rough)
            previous, least = max(previous, solution.objective), min(least, certificate.worst)
            if self.stalls > 8 or (solution.message and self.stalls):
                break
            if self.best is None or (solution.gap or 0) <= (self.best.gap or 0):
                self.best = solution
            if guess is not None and round_ == 0 and n > 4 * WHOLE and len(violators) > n // 3 and certificate.worst > self.scale:
                return (yield from _Search(self.gram, p).run(None))  # the guess was no good
            close = certificate.worst < P['close'] * self.scale or len(violators) <= len(chosen) * P['few']
            slack = 0.0 if (close and not self.rough) or stalled else min(slack, P['shrink'] * certificate.worst)
            width = self.reconsider(certificate, violators, width)
            yield self.snapshot
        return replace(solution, message=solution.message or EXHAUSTED)

    def snapshot(self) -> Solution:
        if self.best is None:
            self.best = replace(self.examine()[0], status="unconverged")
        return self.best

    def adopt(self, guess: Guess) -> None:
        p = self.programme
        wanted = p.spread(guess.beta)
        self.x = np.minimum(np.maximum(wanted, p.lower), p.upper)
        ends = p.lower + p.upper
        np.copyto(self.x, ends, where=(p.spread(guess.bound) != 0) & (wanted * ends > 0))
        residuals = p.targets - p.spread(guess.values)
        self.distance = np.fmax(np.abs(residuals), 0.0)  # an unknown value counts as on the margin
        self.distance[np.where(residuals > 0, self.x < p.upper, self.x > p.lower)] = 0.0
        p.balance(self.x, self.distance)

    def start_from_sample(self) -> Generator[Snapshot, None, int]:
        """Take each point's role from the fit to a quarter of the points. Returns how many roles to doubt."""
        p, n = self.programme, len(self.gram)
        rows = np.flatnonzero(_shuffled(n) < max(n // 4, WHOLE // 2))
        solving = _Search(self.gram.take(rows), p.sample(rows, (n / len(rows)) ** (P['wt'] if self.spread else 1)), rough=True).run(None)
        try:
            while True:
                yield partial(self.extend, rows, next(solving))
        except StopIteration as stop:
            sample: Solution = stop.value
        self.best = self.extend(rows, lambda: sample)
        residuals = p.targets - p.spread(self.best.values - sample.intercept)
        if p.totals:
            residuals -= np.array(sample.multipliers)[p.groups]
        self.distance = np.abs(residuals)
        assert sample.bound is not None
        bound = int(np.count_nonzero(sample.bound))
        free = int(np.count_nonzero(sample.beta)) - bound
        if bound > P['bf'] * free:
            self.x = np.where(residuals > 0, p.upper, p.lower)
            width = min(int(P['wmax']), 64 + int(P['ws'] * np.sqrt(min(bound, len(rows) - bound) * (free + 2)) + P['wf'] * free))
        else:
            self.x = np.clip(p.spread(self.best.beta), p.lower, p.upper)
            self.distance = np.where(p.upper > 0, -residuals, residuals)
            width = 64 + int(P['wn'] * (free + 2 * bound))
        p.balance(self.x, self.distance)
        self.kernel_part = None
        return width

    def extend(self, rows: Array, snapshot: Snapshot) -> Solution:
        """The solution for a sample of the points, as an unfinished one for all of them."""
        sample = snapshot()
        beta = np.zeros(len(self.gram))
        beta[rows] = sample.beta
        if self.gram.features is not None and sample.weights is not None:
            values = self.gram.features @ sample.weights + sample.intercept
        else:
            values = self.gram.product(beta) + sample.intercept
        return replace(sample, beta=beta, values=values, bound=None, status="unconverged", gap=np.inf, message="")

    def reconsider(self, certificate: Certificate, violators: Array, width: int) -> int:
        """Decide what the next block holds, and return how many variables near the margin it should add."""
        if certificate.worst <= P['trust'] * self.scale or len(violators) <= width // 2:
            self.distance = np.abs(certificate.residuals)
            width = int(min(width, P['w0'] + P['wv'] * len(violators)))
            room = int(P['r0'] + P['rf'] * np.count_nonzero(self.free()) + P['rw2'] * width)
        else:  # the block was too narrow for its f to be trusted
            width = min(int(P['grow'] * width), int(P['wmax']))
            room = int(P['ru'] * width)
        if len(violators) > room:
            violators = self.assorted(violators, certificate, room)
        self.doubtful = violators
        return width

    def assorted(self, violators: Array, certificate: Certificate, count: int) -> Array:
        """The worst violators are mostly neighbours, so take the worst of each district, then the second worst, …"""
        if self.districts is None:
            landmarks = min(16 + int(P['L'] * np.count_nonzero(self.free())), int(P['Lm']))
            self.districts = self.gram.nearest(np.flatnonzero(_shuffled(len(self.gram)) < landmarks))
        sizes = certificate.violations[violators]
        wards = 2 * self.districts[violators % len(self.gram)] + (certificate.residuals[violators] > 0)
        order = np.argsort(wards - sizes / (2 * certificate.worst))
        wards, places = wards[order], np.arange(len(order))
        ranks = places - np.maximum.accumulate(np.where(np.diff(wards, prepend=-1), places, 0))
        return violators[order[np.argpartition((ranks + 1) ** P['pow'] / sizes[order], count)[:count]]]

    def free(self) -> Array:
        return (self.x > self.programme.lower) & (self.x < self.programme.upper)

    def choose(self, width: int) -> Array:
        """The free variables, the doubtful ones, and those nearest the margin."""
        x = self.x
        if 1.25 * width >= len(x) and len(x) <= MAX_BLOCK:
            return np.arange(len(x))
        free = self.free()
        priority = self.distance.copy()
        priority[free] = -1e300
        priority[self.doubtful] = -np.inf
        size = min(int(np.count_nonzero(free)) + len(self.doubtful) + width, len(x), MAX_BLOCK)
        return np.argpartition(priority, size - 1)[:size]

    def improve(self, chosen: Array, slack: float) -> Generator[Snapshot, None, bool]:
        """Optimise the chosen variables. Returns whether Kβ will have been computed afresh, rather than updated."""
        p = self.programme
        block = self.block(chosen)
        for _ in self.optimise(block, slack):
            yield self.snapshot
        before = p.beta(self.x)
        if not self.stalls:
            _snap(block.x, block.lower, block.upper, self.gram.lengths[chosen % p.points], self.spread)
        self.x[chosen], self.weights = block.x, block.weights
        p.balance(self.x, self.distance)
        p.cancel(self.x)
        if self.kernel_part is not None and self.features is None:
            beta = p.beta(self.x)
            if 2 * np.count_nonzero(beta != before) < np.count_nonzero(beta):
                self.kernel_part = self.kernel_part + self.gram.product(beta - before)
                return False
        self.kernel_part = None
        return True

    def block(self, chosen: Array) -> Block:
        p = self.programme
        rows, beta = chosen % p.points, p.beta(self.x)
        jit.spend(len(chosen) ** 2 * 12)
        weights = _NO_WEIGHTS
        if self.features is not None:
            trusted = len(self.weights) and not mismatch(self.features, self.weights, beta)
            weights = self.weights.copy() if trusted else beta @ self.features
            matrix = self.features[rows].T.copy()
            kernel_part = weights @ matrix
        else:
            matrix = self.gram.block(rows)
            if self.kernel_part is not None:
                kernel_part = self.kernel_part[rows]
            else:
                inside = np.zeros(len(self.x))
                inside[chosen] = self.x[chosen]
                outside = p.beta(self.x - inside)
                kernel_part = matrix @ (self.x[chosen] if p.signs is None else beta[rows])
                if outside.any():
                    kernel_part += self.gram.product(outside, rows)
        if p.signs is not None:
            kernel_part = kernel_part * p.signs[rows]
            matrix *= p.signs[rows]
            if self.features is None:
                matrix *= p.signs[rows, None]
        targets = p.targets[chosen]
        bounds = p.lower[chosen], p.upper[chosen]
        return Block(
            matrix, self.x[chosen], targets - kernel_part, targets, *bounds, p.groups[chosen], len(p.totals), weights
        )

    def optimise(self, block: Block, slack: float) -> Generator[None, None, None]:
        """SMO for as long as it might be the cheaper way, which is when many variables are free; then pivots."""
        m, tolerance = len(block.x), 4 * EPS * (self.spread or 1e-8 * self.scale)
        if self.features is None:
            tolerance = max(4 * EPS * self.scale, self.gram.noise(self.programme.beta(self.x)) / 2)
            taken, free = 0, block.free_count() or min(m, WHOLE) // 3 + 20
            while (steps := int(P['s1'] * free + free**2 * P['s2'] + free**3 * P['s3'] / m) - taken) > taken // 4 + 50:
                finishing = slack or (free > _MANY_FREE and not self.stalls)
                goal = (slack or SLACK / 100 * self.scale) if finishing else P['goal'] * self.scale
                if (yield from smo(block, max(goal, tolerance), steps)):
                    if finishing and self.spread:
                        return
                    break
                taken, free = taken + steps, block.free_count()
        yield from active_set(block, max(tolerance, slack * P['asl']), 200 * m + 1000)

    def examine(self) -> tuple[Solution, Certificate]:
        p, gram, x = self.programme, self.gram, self.x
        beta, weights, shift = p.beta(x), None, 0.0
        if self.features is not None and gram.features is not None:
            weights = self.weights if len(self.weights) else beta @ self.features
            self.kernel_part = self.features @ weights
            norm_squared, apart = float(weights @ weights), mismatch(self.features, weights, beta) / 2
            noise = 4 * EPS * float(gram.reach @ np.abs(weights))
            shift = 0.0 if self.origin is None else float(self.origin @ weights)
        else:
            if self.kernel_part is None:
                self.kernel_part = gram.product(beta)
            norm_squared, apart, noise = float(beta @ self.kernel_part), 0.0, gram.noise(beta)
        noise += 4 * EPS * (self.scale + float(np.abs(self.kernel_part).max()))
        certificate = certify(p, x, self.kernel_part, norm_squared)
        objective = float(p.targets @ x) - norm_squared / 2
        if not np.isfinite(objective + certificate.worst + noise):
            raise OverflowError
        size = max(abs(objective), 1e-300)
        gap = (certificate.gap + apart) / size
        unit = self.spread or float(np.ptp([*certificate.multipliers, 0.0][:2]))  # the height of the margin
        in_step = np.sqrt(apart) * gram.longest <= SLACK * unit or (self.stalls > 1 and apart <= SLACK**2 * size)
        converged = in_step and (certificate.worst <= 4 * noise or (certificate.worst <= SLACK * unit and gap <= GAP))
        blurred = 0 < BLUR * self.spread < 4 * noise
        intercept = sum(certificate.multipliers) / len(p.totals) if p.totals and p.signs is None else 0.0
        far = (x == p.lower + p.upper).reshape(-1, p.points)
        solution = Solution(
            beta=beta,
            intercept=intercept - shift,
            values=self.kernel_part + intercept,
            norm_squared=norm_squared,
            status="optimal" if converged and not blurred else "unconverged",
            objective=objective,
            gap=gap,
            weights=weights,
            bound=far[0] | far[-1],
            multipliers=tuple(b - shift for b in certificate.multipliers),
            noise=noise,
            message=BLURRED if converged and blurred else "",
        )
        return solution, certificate


@lru_cache(maxsize=16)
def _shuffled(n: int) -> Array:
    """0 … n - 1 in an order that looks random and never varies."""
    return np.random.default_rng(n).permutation(n)


@jit.loop("f8[::1], f8[::1], f8[::1], f8[::1], f8")
def _snap(x: Array, lower: Array, upper: Array, lengths: Array, spread: float) -> None:
    """Put on its bound each variable that only rounding keeps off it. When two arrive together, one always misses."""
    largest, heaviest, longest = 0.0, 0.0, 0.0
    for v in range(len(x)):
        largest = max(largest, abs(x[v]))
        heaviest = max(heaviest, abs(x[v]) * lengths[v])
        longest = max(longest, lengths[v])
    for v in range(len(x)):
        end = lower[v] if x[v] - lower[v] < upper[v] - x[v] else upper[v]
        miss = abs(x[v] - end)
        unseen = miss * lengths[v] <= 16 * EPS * heaviest or miss * lengths[v] * longest <= 1e-12 * spread
        if miss <= 1e-12 * largest and unseen:
            x[v] = end
