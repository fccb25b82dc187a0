"""What every model offers. Each one finds a function f = Σ βᵢ k(xᵢ, ·) + b, and they differ only in the loss."""

from collections.abc import Generator
from dataclasses import dataclass, replace
from typing import ClassVar, Literal, Self

from kernel_explorer.arrays import EPS, Array, variances
from kernel_explorer.errors import InputError
from kernel_explorer.kernels.base import Kernel
from kernel_explorer.models.fitting.flat import flattened
from kernel_explorer.parameters import LeftOut, LogRange, Parameterised, Range, parameter
from kernel_explorer.solvers import Gram, Solution, Solving, WarmStart
from kernel_explorer.solvers.posterior import Posterior
from kernel_explorer.solvers.solution import Solutions

# It returns the batch, whose proved outputs need no interpreting, and any that it has interpreted instead.
SolvingMany = Generator[None, None, tuple[Solutions, dict[int, Solution]]]
Task = Literal["classification", "regression", "novelty"]

NEAR = 5  # two spreads within this factor suit the same C and ε


class NoModel(Exception):
    """The data allow no such model. The message says why, and what to do."""


@dataclass(frozen=True)
class Equivalent:
    """How a copied script gets the same fit from scikit-learn: by `svm`, or else by `code`."""

    svm: str = ""  # a class in sklearn.svm that takes the model's parameters
    code: str = ""  # the body of train(X, y), which may call kernel(A, B) and returns f. Two classes are y = ±1
    weighted_code: str = ""  # the same for train(X, y, weights)
    imports: tuple[str, ...] = ()
    penalty: float = 1.0  # the code solves systems in K + penalty·I
    rounding: float = 10 * EPS  # the relative error of its f, before their condition number multiplies it
    passes: int = 0  # not 0 where the code is the perceptron's loop instead


@dataclass(frozen=True)
class Model(Parameterised):
    """The rest of the program knows a model only by what it declares here: see docs/contributing/extending.md."""

    title: ClassVar[str]  # as the drop-down shows it
    help: ClassVar[str]
    loss_name: ClassVar[str]  # labels the curve of its loss
    tasks: ClassVar[tuple[Task, ...]] = ("classification",)
    takes_weights: ClassVar[bool] = False  # `solve` and `objective` multiply each point's loss by its weight
    has_margins: ClassVar[bool] = False  # f = ±1 are margins
    sparse: ClassVar[bool] = False  # has support vectors worth ringing
    probabilistic: ClassVar[bool] = False  # f is the log-odds
    bayesian: ClassVar[bool] = False  # has a `posterior`, and so a band and an evidence
    compares_means: ClassVar[bool] = False  # w is the difference of two classes' means, so ‖w‖² is MMD²
    sequential: ClassVar[bool] = False  # learns point by point, so the order of the points matters
    counts_mistakes: ClassVar[bool] = False  # αᵢ is the number of mistakes made on point i
    max_margin: ClassVar[bool] = False  # minimises ½‖w‖² + C·hinge, by which Beat the SVM scores a line
    share_parameter: ClassVar[str] = ""  # the one that is a share of the points, and so must grow when they are pruned
    in_target_units: ClassVar[tuple[str, ...]] = ()  # the parameters that must grow with the target

    @property
    def scikit_learn(self) -> Equivalent | None:
        """Without one, a copied script calls `ke.fit`. A subclass is another model, so scripts never inherit it."""
        return None

    def unit(self, targets: Array, sample_weight: Array | None = None) -> float:
        """The factor on those parameters' defaults: the targets' spread to one digit, if that is far from 1."""
        if not self.in_target_units or not len(targets):
            return 1.0
        spread = float(variances(targets, sample_weight)) ** 0.5
        constant = spread <= 1e-14 * abs(targets[0])
        return 1.0 if constant or 1 / NEAR < spread < NEAR else float(f"{spread:.1g}")

    def suited(self, unit: float) -> Self:
        """The model with each value that was left out in this unit."""
        left_out = {name: value for name, value in self.values().items() if isinstance(value, LeftOut)}
        if not left_out:
            return self
        return replace(self, **{name: float(f"{value * unit:.12g}") for name, value in left_out.items()})

    def loss(self, f: Array, y: Array) -> Array:
        """What each point costs. y is ±1, or the target."""
        raise NotImplementedError

    def objective(self, f: Array, y: Array, norm_squared: float) -> float:
        """What the model minimises, given f at the training points and ‖w‖²; and their `weights`, if it takes any."""
        raise NotImplementedError

    def solve(self, gram: Gram, y: Array, warm_start: WarmStart | None) -> Solving:
        raise NotImplementedError

    def solve_pairs(self, gram: Gram, rows: Array, y: Array, ends: Array, beta: Array) -> SolvingMany | None:
        """Optionally, a quicker way to many outputs, given end to end. It may leave any of them unconverged."""
        return None

    def needs_features(self, kernel: Kernel, items: Array) -> bool:
        """Whether rounding would defeat a fit through K, so that a long feature map should be tried first."""
        return False

    def predictor(self) -> "Model":
        """The cheapest model that has the same f, for a valid kernel."""
        return self

    def posterior(self, gram: Gram, y: Array) -> Posterior:
        raise InputError(f"{self.title} has no uncertainty or evidence: a Gaussian process does.")

    def interpret(self, solution: Solution, gram: Gram, y: Array) -> Solution:
        """The solver's answer, finished or not, in this model's terms. May raise NoModel."""
        return flattened(solution, gram, y, self.values().get("intercept", True))


def intercept_switch() -> bool:
    return parameter(True, symbol="Intercept", help="Learn an offset b. Without it, b is fixed at 0.")


def penalty_slider() -> float:
    return parameter(
        1.0, symbol="λ", word="smoothing", slider=LogRange(1e-6, 1e4), help="Higher λ gives a smoother, flatter fit."
    )


def nu_slider(default: float, violating: str) -> float:
    text = f"At most this share of the points {violating}, and at least this share are support vectors."
    return parameter(
        default, symbol="ν", word="share that may stray", slider=Range(0.01, 1.0), least=1e-6, most=1.0, help=text
    )
