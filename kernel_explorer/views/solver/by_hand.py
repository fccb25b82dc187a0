"""The linear SVM's two problems for a user to solve: the primal by moving w, and the dual by pushing each α."""

from dataclasses import dataclass

import numpy as np

from kernel_explorer.analysis.bands import Band
from kernel_explorer.analysis.box import Box
from kernel_explorer.arrays import Array
from kernel_explorer.engine.frame import Unavailable
from kernel_explorer.engine.scene_fit import SceneFit
from kernel_explorer.kernels import Linear
from kernel_explorer.views.solver.settings import SolverSettings

MOST_PUSHED = 8  # points, each with a slider
TOUCHING = 0.02  # how near y·f is to 1 for a point that counts as on its edge
_ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class HandProblem:
    """The training points in the model's units."""

    rows: Array
    points: Array
    signs: Array
    C: float
    intercept: bool
    optimum: float | None  # of both problems; None where a hard margin is impossible

    @property
    def extent(self) -> float:
        return float(np.ptp(self.points, axis=0).max()) or 1.0

    @property
    def arrow_scale(self) -> float:
        """The length on the plane of a w of length 1. It does not follow w, so an arrow is as long as its w."""
        fitting = self.extent**2 / 16
        return 1.0 if 0.5 <= fitting <= 2 else fitting  # to the axes' own scale, where that fits

    @property
    def box(self) -> Box:
        shown = self.points if self.intercept else np.vstack([self.points, np.zeros(2)])
        (left, bottom), (right, top) = shown.min(axis=0) - self.extent / 4, shown.max(axis=0) + self.extent / 4
        return Box(left, right, bottom, top)

    def band(self, w: Array, b: float) -> Band:
        norm, leads = float(np.hypot(*w)), self.signs * (self.points @ w + b)
        hinge = float(np.where(leads < 1 - _ROUNDING, 1 - leads, 0).sum())
        cost = norm**2 / 2 + (self.C * hinge if hinge else 0.0)
        return Band(w / norm, b / norm, 1 / norm, int((leads <= 0).sum()), hinge, cost)


@dataclass(frozen=True, eq=False)
class HandPrimal:
    problem: HandProblem
    w: Array
    foot: Array

    @property
    def b(self) -> float:
        return -float(self.w @ self.foot)

    @property
    def leads(self) -> Array:
        """y·f at each point. Its constraint says that this is at least 1."""
        return self.problem.signs * (self.problem.points @ self.w + self.b)

    @property
    def violated(self) -> Array:
        return self.leads < 1 - _ROUNDING


@dataclass(frozen=True, eq=False)
class HandDual:
    problem: HandProblem
    alphas: Array  # always allowed: within [0, C] and, with an intercept, balanced
    most: float  # the end of the sliders

    @property
    def terms(self) -> Array:
        """αᵢyᵢxᵢ, a row each."""
        return (self.alphas * self.problem.signs)[:, None] * self.problem.points

    @property
    def w(self) -> Array:
        return self.terms.sum(axis=0)

    @property
    def objective(self) -> float:
        return float(self.alphas.sum() - self.w @ self.w / 2)

    @property
    def b(self) -> float:
        """The b that puts the pushing points on their edges on average, and at the optimum exactly."""
        problem, free = self.problem, np.where(self.alphas < self.problem.C, self.alphas, 0)
        if not (problem.intercept and self.alphas.any()):
            return 0.0
        wanted = problem.signs - problem.points @ self.w  # the b that puts each point on its edge
        if free.any():
            return float(np.average(wanted, weights=free))
        above = (problem.signs > 0) == (self.alphas == 0)  # with every α at a bound, b lies between these and the rest
        ends = []
        if above.any():
            ends.append(wanted[above].max())
        if not above.all():
            ends.append(wanted[~above].min())
        return float(np.mean(ends))

    @property
    def leads(self) -> Array:
        return self.problem.signs * (self.problem.points @ self.w + self.b)

    def pushed(self, index: int, value: float) -> Array:
        """The αs once one is set. With an intercept the other class pushes back, each point in proportion to its α."""
        problem, alphas = self.problem, self.alphas.copy()
        value = float(np.clip(value, 0, self.most))
        if problem.intercept:
            change = value - alphas[index]
            shares = self._pushing_back(index, rising=change > 0)
            if not shares.any():
                return alphas
            shares = shares / shares.sum()
            change = min(change, float(((self.most - alphas)[shares > 0] / shares[shares > 0]).min()))
            alphas, value = alphas + change * shares, alphas[index] + change
        alphas[index] = value
        alphas[alphas <= _ROUNDING * self.most] = 0
        alphas[alphas > (1 - _ROUNDING) * self.most] = self.most
        return alphas

    def _pushing_back(self, index: int, rising: bool) -> Array:
        """The proportions in which the points of the other class follow this one's α, so that Σαy stays 0."""
        problem = self.problem
        rivals = problem.signs != problem.signs[index]
        if not rising:
            return np.where(rivals, self.alphas, 0)
        can_rise = rivals & (self.alphas < self.most)
        shares = np.where(can_rise, self.alphas, 0)
        if not shares.any():  # none of them is pushing yet, so the nearest begins
            distances = np.hypot(*(problem.points - problem.points[index]).T)
            nearest = np.where(can_rise, distances, np.inf).argmin()
            if rivals[nearest]:
                shares[nearest] = 1
        return shares


def hand_primal(fitted: SceneFit, settings: SolverSettings) -> HandPrimal:
    problem = _problem(fitted)
    w = np.array(settings.w) if settings.w else np.array([1.0, 0.5]) * 4 / problem.extent
    foot = np.array(settings.foot) if settings.foot else problem.points.mean(axis=0)
    return HandPrimal(problem, w, foot if problem.intercept else np.zeros(2))


def hand_dual(fitted: SceneFit, settings: SolverSettings) -> HandDual:
    problem = _problem(fitted)
    if len(problem.rows) > MOST_PUSHED:
        raise Unavailable(f"Each point gets a slider for its α, so this page takes at most {MOST_PUSHED} points.")
    largest = float(np.abs(fitted.coef).max()) if problem.optimum is not None else 16 / problem.extent**2
    most = min(problem.C, float(f"{2 * largest:.1g}"))
    pushed = dict(settings.alphas)
    alphas = np.clip([pushed.get(point, 0.0) for point in fitted.scene.data.ids[problem.rows].tolist()], 0, problem.C)
    totals = np.array([alphas[problem.signs == sign].sum() for sign in problem.signs])
    if problem.intercept:  # a point may have been deleted or relabelled since
        alphas = np.where(
            totals > totals.min() * (1 + _ROUNDING), alphas * totals.min() / np.maximum(totals, 1e-300), alphas
        )
    return HandDual(problem, alphas, max(most, float(alphas.max())))


def _problem(fitted: SceneFit) -> HandProblem:
    scene, fit = fitted.scene, fitted.fit
    if scene.data.dimension != 2 or scene.classes is None or len(scene.classes) != 2:
        raise Unavailable("Solving by hand needs two classes of points in the plane.")
    if not scene.model.max_margin or scene.full_kernel != Linear():
        raise Unavailable("Solving by hand is for the SVM with the linear kernel, where w is an arrow in the plane.")
    if fit.loss_weights is not None:
        raise Unavailable("Solving by hand counts every point once. Switch Balance off, and give every point weight 1.")
    rows, values = scene.data.train, scene.model.values()
    signs = np.where(scene.targets[rows] == scene.classes[1], 1.0, -1.0)
    optimum = fit.objective if fit.status == "optimal" else None
    return HandProblem(rows, scene.inputs[rows], signs, values["C"], values["intercept"], optimum)
