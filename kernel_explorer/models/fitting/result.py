"""A fitted model: f = Σ βᵢ k(xᵢ, ·) + b, with a column per output, and everything that can be asked of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from kernel_explorer.arrays import EPS, Array, any_in_row, means, r_squared
from kernel_explorer.errors import InputError
from kernel_explorer.formatting import counted
from kernel_explorer.kernels.base import Kernel
from kernel_explorer.kernels.fast.accelerator import GRID_COST
from kernel_explorer.kernels.tabled import TabledPoints
from kernel_explorer.kernels.tiles import grid_points
from kernel_explorer.models.fitting import multiclass
from kernel_explorer.models.fitting.columns import Names, reordered, row_names
from kernel_explorer.models.fitting.expansion import Expansion
from kernel_explorer.models.fitting.grams import explicit_size, posterior_of
from kernel_explorer.models.fitting.isolation import among, isolated_points
from kernel_explorer.models.fitting.model import Model, Task
from kernel_explorer.models.fitting.new_points import as_rows, checked_points, real_numbers
from kernel_explorer.models.fitting.rivals import largest_of_each_pair, outputs_of_classes, spread_out
from kernel_explorer.models.fitting.weights import checked_weights
from kernel_explorer.solvers import Proof, Status
from kernel_explorer.solvers.posterior import Posterior

_CLEAR_LEAD = 0.05  # of the size of f. Rounding error cannot undo a win by this much.
FRONTIER = 1e-9  # of a one-class threshold: an f this near 0 is on the frontier, and so inside


class Role(IntEnum):
    NONE = 0  # α = 0
    FREE = 1  # 0 < α < C: on the margin
    BOUND = 2  # α = C


class KernelRoutes(NamedTuple):
    """Names from `kernels.fast.choice.ROUTES`. A fit that keeps w takes its sums from the "features"."""

    matrix: str  # of the training points
    sums: str  # for f at the training points
    grid: str | None  # for f on 256 × 256 nodes that span them, if they lie in a plane


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """What `ke.fit` returns. With more than two classes there is an output, and so a column, for each of `pairs`.

    status: "optimal", "stationary", "unconverged" or "no-model". `message` says why.
    support, dual_coef, intercept: the indices of the points that f is made of, their β, and b.
    objective, gap: the dual objective, and the relative duality gap.
    isolated: for the one-class SVM, the training points that hardly any other is like. They count as outliers.

    >>> fit = ke.fit([0, 1, 3, 4], ["a", "a", "b", "b"], ke.Linear(), ke.SVC(C=100))
    >>> fit.status, fit.support, fit.decision_function([5]).round(6)
    ('optimal', array([1, 2]), array([3.]))
    """

    items: Array
    targets: Array
    ids: Array
    kernel: Kernel
    model: Model
    classes: Array | None
    task: Task
    status: Status
    message: str
    notable: bool  # the message is worth showing on the canvas
    compact_coef: Array  # these three have a column for each of a point's `rivals`, or just one for a lone output
    compact_values: Array
    compact_bound: Array
    intercepts: Array  # b, (outputs,)
    norms: Array  # ‖w‖, (outputs,)
    flat: Array  # which outputs have w = 0, so that f is their intercept everywhere, (outputs,)
    pairs: multiclass.Pairs = ()  # the classes of each output; the second is positive
    valid_kernel: bool = True
    gap: float | None = None
    proof: Proof | None = None  # what showed it to be optimal
    objective: float | None = None
    interrupted: bool = False
    solved_weights: Array | None = None  # w where the solver kept it: f is then computed from w, not from β
    unfinished: list[Any] = field(default_factory=list)  # the paused solvers, for the first fit that starts from this
    loss_weights: Array | None = None  # each point's weight times its class's; None where they are all 1
    solver_routes: tuple[str, ...] = ()  # those that the outputs took, each named once
    threshold: float = 0.0  # of two classes, the second is predicted where f is above this
    rounds: Array | None = None  # how many stretches of work the solver took for each output
    posteriors: list[Any] = field(default_factory=list)  # the posterior once it is known, or why there is none
    arguments: Any = None  # those of `ke.fit`, as checked, from which `ke.plot` makes a scene
    columns: Names | None = None  # of the data frame that it was fitted to
    tabled: TabledPoints | None = None  # its items, where their distances and dot products are kept
    tie_order: tuple[int, ...] = ()  # if given, classes with equal votes win in this order, as in scikit-learn

    def __repr__(self) -> str:
        return f"<Fit of {self.model} with {self.kernel} on {counted(len(self.items), 'point')}: {self.status}>"

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "unfinished": [], "posteriors": [], "tabled": None, "_by_rows": None}

    @property
    def has_model(self) -> bool:
        return self.status != "no-model"

    @cached_property
    def coef(self) -> Array:
        """β, (points, outputs)."""
        return spread_out(self.compact_coef, self.class_of)

    @cached_property
    def solved_values(self) -> Array:
        """f at the points that each output was fitted to, and 0 at the others, (points, outputs)."""
        return spread_out(self.compact_values, self.class_of)

    @cached_property
    def bound(self) -> Array:
        """Which β are at their bound, (points, outputs)."""
        return spread_out(self.compact_bound, self.class_of)

    @cached_property
    def class_of(self) -> Array:
        """Each point's index in `classes`, where there are several outputs; else 0."""
        if self.classes is None or len(self.pairs) < 2:
            return np.zeros(len(self.items), np.intp)
        return (self.classes[:, None] == self.targets).argmax(axis=0)

    @cached_property
    def expansion(self) -> Expansion:
        return self._expansion(self.kernel, self.items)

    @cached_property
    def _by_rows(self) -> Expansion | None:
        """f as a function of row numbers in the table, if there is one that serves."""
        if self.tabled is None or self.solved_weights is not None:
            return None
        kernel = self.tabled.kernel_for(self.kernel, self.items)
        return None if kernel is None else self._expansion(kernel, self.tabled.rows)

    def _expansion(self, kernel: Kernel, items: Array) -> Expansion:
        support, class_of = self.support, self.class_of.take(self.support)
        coef = self.compact_coef.take(support, axis=0)
        if self.flat.any():  # summing terms that cancel would give nothing but rounding error
            coef = np.where(self.flat[outputs_of_classes(coef.shape[1] + 1)[class_of]], 0.0, coef)
        return Expansion(kernel, items.take(support, axis=0), coef, class_of, self.intercepts, self.solved_weights)

    @property
    def kernel_routes(self) -> KernelRoutes:
        """The routes that the kernel takes now. They depend on the sizes, and on whether the loops are compiled."""
        self._require_model()
        kernel, items = self.kernel, self.items
        matrix = kernel.matrix_route(items, items).name
        if self.solved_weights is not None:
            return KernelRoutes(matrix, "features", "features" if self._planar else None)
        sums = kernel.sum_route(items, *self._sum).name
        if not self._planar:
            return KernelRoutes(matrix, sums, None)
        xs, ys = np.linspace(items.min(axis=0), items.max(axis=0), 256).T
        return KernelRoutes(matrix, sums, kernel.grid_route(xs, ys, *self._sum, self._shows_tails).name)

    @property
    def all_loss_weights(self) -> Array:
        return np.ones(len(self.items)) if self.loss_weights is None else self.loss_weights

    @cached_property
    def values(self) -> Array:
        """f at the training points, (points, outputs)."""
        if len(self.pairs) > 1:
            return self._at_training(slice(None))
        return self._without_cancelled(self.solved_values, *self._training) if self._may_cancel else self.solved_values

    @property
    def _training(self) -> tuple[Expansion, Array]:
        """f, and the training points in the form that it takes."""
        return (self._by_rows, self.tabled.rows) if self._by_rows and self.tabled else (self.expansion, self.items)

    def _at_training(self, rows: Array | slice) -> Array:
        expansion, items = self._training
        return self._evaluate(expansion, items[rows])

    def at_table_rows(self, rows: Array) -> Array:
        """f at any points of the table that it was fitted with, such as the test points."""
        assert self.tabled is not None
        return self._evaluate(self._by_rows, rows) if self._by_rows else self.outputs(self.tabled.table.points[rows])

    @property
    def margin(self) -> float | None:
        """The width of the band between f = -1 and f = 1, in feature space. Where w = 0 there is no such band."""
        if not (self.has_model and self.model.has_margins and self.valid_kernel and len(self.norms) == 1):
            return None
        return 2 / float(self.norms[0]) if self.norms[0] > 0 else None

    @cached_property
    def roles(self) -> Array:
        roles = np.zeros(len(self.items), np.intp)
        roles[self.support] = Role.FREE
        roles[any_in_row(self.compact_bound)] = Role.BOUND
        return roles

    @cached_property
    def support(self) -> Array:
        sparse = self.model.sparse or not self.has_model
        used = any_in_row(self.compact_coef != 0) if sparse else np.ones(len(self.items), bool)
        if self.loss_weights is not None:
            used = used & (self.loss_weights > 0)
        return (used | any_in_row(self.compact_bound)).nonzero()[0]

    @property
    def mistakes(self) -> int:
        """Made while learning, by a model that counts them."""
        return round(np.abs(self.compact_coef).sum())

    @property
    def dual_coef(self) -> Array:
        return self._squeezed(spread_out(self.compact_coef[self.support], self.class_of[self.support]))

    @property
    def intercept(self) -> Any:
        """b: a float, or an array where there are several outputs."""
        return float(self.intercepts[0]) if len(self.intercepts) == 1 else self.intercepts

    @cached_property
    def weights(self) -> Array | None:
        """w, (features, outputs), for the columns of `kernel.features`, where there is such a map."""
        if self.solved_weights is not None or not self.has_model:
            return self.solved_weights
        if explicit_size(self.kernel, self.items) is None:
            return None
        centres, coef = self._sum
        return self.kernel.features(centres).T @ coef

    def outputs(self, points: ArrayLike) -> Array:
        """f at these points, (points, outputs)."""
        return self.evaluate(self._checked(points))

    def decision_function(self, points: ArrayLike) -> Array:
        return self._squeezed(self.outputs(points))

    def predict(self, points: ArrayLike) -> Array:
        """Classes; values for regression; for the one-class SVM, -1 outside the boundary or at an `isolated` point."""
        items = self._checked(points)
        pieces = (items[rows] for rows in self.expansion.pieces(len(items)))
        return np.concatenate([self.predictions_at(piece, self.evaluate(piece)) for piece in pieces])

    @cached_property
    def isolated(self) -> Array:
        """The indices of a one-class SVM's training points that are outliers although they are not outside."""
        if self.task != "novelty" or not self.has_model or self.interrupted:
            return np.zeros(0, int)
        found = isolated_points(self.kernel, self.items, self.all_loss_weights)
        return found[self.predictions(self.values[found]) > 0]

    def predictions_at(self, items: Array, values: Array) -> Array:
        """`predictions` for f at these items, among which there may be isolated points."""
        found = self.predictions(values)
        if len(self.isolated):
            known = self.items[self.isolated]
            if self.kernel.domain == "matrix":  # a row's first entry only says where it came from
                items, known = items[:, 1:], known[:, 1:]
            found[among(items, known)] = -1
        return found

    def predictions(self, values: Array) -> Array:
        """What `predict` makes of f, given as (points, outputs)."""
        if self.task == "novelty":
            return np.where(values[:, 0] >= -FRONTIER * abs(self.intercepts[0]), 1, -1)
        return values[:, 0] if self.classes is None else self.classes[self.winners(values)]

    def score(self, points: ArrayLike, y: Any, sample_weight: ArrayLike | None = None) -> float:
        """The accuracy at these points or, for regression, R². For the one-class SVM, y is 1 inside and -1 outside."""
        predicted, truth = self.predict(points), np.asarray(y)
        weights = None if sample_weight is None else checked_weights(sample_weight, len(predicted))
        if truth.size != len(predicted) or not truth.size:
            raise InputError(f"There are {len(predicted):,} points but {truth.size:,} values of y.")
        if reordered(row_names(points), row_names(y)):
            raise InputError("The points and y have the same index in different orders: pass y.loc[X.index].")
        if self.task == "regression":
            return r_squared(real_numbers(truth).ravel(), predicted, weights)
        if predicted.dtype.kind == "U":  # the fit holds labels of mixed or unknown types as text
            truth = truth.astype(str)
        elif truth.dtype.kind == "U":
            raise InputError("The model was fitted to labels that are numbers, but y holds text.")
        return float(means(predicted == truth.ravel(), weights))

    def primal(self, f: Array, y: Array, norm_squared: float) -> float:
        """What the model minimises, for any f at the training points."""
        weights = () if self.loss_weights is None else (self.loss_weights,)
        return float(self.model.objective(f, y, norm_squared, *weights))

    def probability(self, points: ArrayLike) -> Array:
        """The probability of each class, (points, classes)."""
        if not self.model.probabilistic:
            raise InputError(f"{self.model.title} gives no probabilities: logistic regression does.")
        return multiclass.probabilities(self.outputs(points), self.pairs, self.vote_slack)

    def std(self, points: ArrayLike) -> Array:
        """A Gaussian process's standard deviation of f at these points. That of a new y also has the noise."""
        return np.sqrt(self.posterior.variance(self._checked(points)))

    @property
    def log_evidence(self) -> float:
        """The logarithm of the density that a Gaussian process's prior gives the training targets."""
        return self.posterior.log_evidence

    @property
    def posterior(self) -> Posterior:
        """It is worked out when first asked for. So is the InputError that says why there is none."""
        self._require_model()
        if not self.posteriors:
            try:
                self.posteriors.append(
                    posterior_of(self.items, self.targets, self.kernel, self.model, self.loss_weights)
                )
            except InputError as reason:
                self.posteriors.append(str(reason))
        if isinstance(found := self.posteriors[0], str):
            raise InputError(found)
        return found

    def winners(self, values: Array) -> Array:
        """The index of the predicted class, from values of shape (..., outputs)."""
        if self.tie_order:
            return multiclass.first_with_most_votes(np.asarray(values), self.pairs, self.tie_order)
        slack = self.resolution if self.threshold else self.vote_slack
        return multiclass.winners(np.asarray(values) - self.threshold, self.pairs or ((0, 1),), slack)

    @property
    def only_class(self) -> int | None:
        """The index in `classes` of the class predicted for all the training points, if there is one."""
        if self.task != "classification" or not self.has_model or self.interrupted:
            return None
        f = self.compact_values
        if (
            len(self.pairs) == 1
            and not self.threshold
            and f[f.argmin(), 0] < -multiclass.TIED < multiclass.TIED < f[f.argmax(), 0]
        ):
            return None
        if len(self.pairs) > 1 and len(np.unique(self.class_of[self._unbeaten])) > 1:
            return None
        winners = self.training_winners
        return int(winners[0]) if (winners == winners[0]).all() else None

    @cached_property
    def training_winners(self) -> Array:
        """The `winners` at the training points. A point that wins all the pairs of its own class needs no other f."""
        if len(self.pairs) < 2:
            return self.winners(self.values)
        winners, doubtful = self.class_of.copy(), np.flatnonzero(~self._unbeaten)
        if not len(doubtful):
            return winners
        for rows in self._training[0].pieces(len(doubtful)):
            winners[doubtful[rows]] = self.winners(self._at_training(doubtful[rows]))
        return winners

    @cached_property
    def _unbeaten(self) -> Array:
        """Which points win all the pairs of their own class, by far more than f can be in error."""
        if self.interrupted:
            return np.zeros(len(self.items), bool)
        rivals = self.compact_values.shape[1]
        leads = np.where(np.arange(rivals) < self.class_of[:, None], self.compact_values, -self.compact_values)
        clear = np.where(self.flat, np.inf, _CLEAR_LEAD * self._sizes)
        return ~any_in_row(leads <= clear[outputs_of_classes(rivals + 1)][self.class_of])

    def called_with(self, arguments: Any, columns: Names | None) -> "Fit":
        """As `dataclasses.replace`, but keeping what has been worked out so far, on which neither has any bearing."""
        new = object.__new__(Fit)
        vars(new).update(vars(self), arguments=arguments, columns=columns)
        return new

    def noting_one_answer(self, class_names: Sequence[object]) -> "Fit":
        """A classifier that always gives the same answer can be optimal and score well, so its message must tell."""
        if (index := self.only_class) is None:
            return self
        said = f"The model predicts one class, “{class_names[index]}”, for every training point"
        if self.notable or self.status != "optimal":
            return replace(self, message=f"{self.message} {said}.", notable=True)
        if self.threshold:
            return replace(self, message=f"{said}: try another threshold.", notable=True)
        values = self.model.values()
        if np.isfinite(values.get("C", np.inf)):
            cure = "a higher C or another kernel"
        else:
            cure = "a lower λ or another kernel" if "lambda_" in values else "another kernel"
        return replace(self, message=f"{said}: try {cure}.", notable=True)

    @cached_property
    def fades(self) -> Array:
        """Which outputs are kernel bumps with no intercept. Those keep their sign however far they fade."""
        has_no_intercept = not self.model.values().get("intercept") or self.model.counts_mistakes
        return (self.intercepts == 0) & (has_no_intercept and explicit_size(self.kernel, self.items) is None)

    @cached_property
    def vote_slack(self) -> Array:
        """How near 0 each output is a draw."""
        return np.where(self.fades, 0.0, multiclass.TIED * self._sizes)

    @cached_property
    def resolution(self) -> Array:
        """For each output of a classifier: two values of f that differ by no more are tied.

        Free support vectors all have f = ±1, so how far they miss that shows the rounding error, which a huge C raises.
        """
        f, free = self.solved_values, (self.coef != 0) & ~self.bound
        missed = np.where(free & self.model.has_margins, np.abs(np.abs(f) - 1), 0.0).max(axis=0, initial=0.0)
        variation = np.minimum(np.ptp(f, axis=0), self._sizes)
        rounding = 16 * EPS * np.abs(self.intercepts) + (0.0 if self.interrupted else 4 * missed)
        return multiclass.TIED * variation + rounding

    @cached_property
    def _sizes(self) -> Array:
        """Of f near the boundary, for each output."""
        return np.minimum(largest_of_each_pair(np.abs(self.compact_values), self.class_of), 1.0)

    def surface(self, xs: ArrayLike, ys: ArrayLike) -> Array:
        """f on a grid, (len(ys), len(xs)), with a last axis where there are several outputs."""
        self._require_model()
        if not self._planar:
            raise InputError("A surface needs a model of exactly two features.")
        across, up = real_numbers(xs), real_numbers(ys)
        if across.ndim != 1 or up.ndim != 1:
            raise InputError("xs and ys must each be a flat list of numbers.")
        return self._squeezed(self._grids(across, up).transpose(1, 2, 0))

    @cached_property
    def surface_cost(self) -> float:
        """Roughly the nanoseconds that `surface` takes for each node."""
        if not (self.has_model and self._planar):
            return np.inf
        if self.solved_weights is None:
            return self.kernel.grid_cost(*self._sum)
        factors = self.kernel.feature_grid(np.zeros(1), np.zeros(1), self.solved_weights[:, 0]) is not None
        return 1.5 * len(self.intercepts) + (0 if factors else 10 * len(self.solved_weights))

    @property
    def fast_surface(self) -> bool:
        """Whether `surface` is a few matrix products, rather than a kernel value per pixel and support vector."""
        return self.surface_cost <= 12 * GRID_COST * len(self.intercepts)

    @property
    def _planar(self) -> bool:
        return self.kernel.domain == "vector" and self.items.shape[1:] == (2,)

    @cached_property
    def _sum(self) -> tuple[Array, Array]:
        """The centres and coefficients of f."""
        return self.expansion.centres, spread_out(self.expansion.coef, self.expansion.class_of)

    @cached_property
    def _shows_tails(self) -> bool:
        """Whether some output has no intercept to hide the sums that have faded away."""
        _, coef = self._sum
        return bool((np.abs(self.intercepts) <= 100 * EPS * np.abs(coef).sum(axis=0)).any())

    def _grids(self, xs: Array, ys: Array) -> Array:
        """f on a grid, (outputs, len(ys), len(xs))."""
        layers = None
        if len(xs) and len(ys) and self.solved_weights is not None:
            layers = self.kernel.feature_grids(xs, ys, self.solved_weights)
        elif len(xs) and len(ys):
            layers = self.kernel.sums_on_grid(xs, ys, *self._sum, self._shows_tails)
        if layers is None:
            return self.evaluate(grid_points(xs, ys)).T.reshape(len(self.intercepts), len(ys), len(xs))
        layers += self.intercepts[:, None, None]
        return layers

    def evaluate(self, items: Array) -> Array:
        """Like `outputs`, for items that need no checking."""
        return self._evaluate(self._by_rows if len(items) == 1 and self._by_rows else self.expansion, items)

    def _evaluate(self, expansion: Expansion, items: Array) -> Array:
        return self._without_cancelled(expansion.values(items), expansion, items)

    @property
    def _may_cancel(self) -> bool:
        return bool(self.pairs and self.has_model and self.fades.any())

    def _without_cancelled(self, values: Array, expansion: Expansion, items: Array) -> Array:
        """Where f may fade, a tiny value has a sign unless it is what rounding has left of larger terms. That is 0."""
        if not self._may_cancel:
            return values
        tiny = self.fades & (values != 0) & (np.abs(values) <= multiclass.TIED * self._sizes)
        if not len(rows := np.flatnonzero(tiny.any(axis=1))):
            return values
        coef = spread_out(expansion.coef, expansion.class_of)
        terms = np.abs(expansion.kernel.matvec(items[rows], expansion.centres, np.abs(coef)))
        cleaned = values.copy()
        cleaned[rows] = np.where(tiny[rows] & (np.abs(values[rows]) <= multiclass.TIED * terms), 0.0, values[rows])
        return cleaned

    def _squeezed(self, values: Array) -> Array:
        return values[..., 0] if values.shape[-1] == 1 else values

    def _require_model(self) -> None:
        if not self.has_model:
            raise InputError(f"There is no model. {self.message}")

    def _checked(self, points: Any) -> Array:
        self._require_model()
        points = as_rows(points, getattr(self.arguments, "pixel_shape", None))
        return checked_points(points, self.kernel, self.items, self.columns)
