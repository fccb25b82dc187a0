"""SVC and NuSVC."""

import warnings
from functools import partial
from typing import Any, Self

import numpy as np
from sklearn import svm
from sklearn.base import ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import check_random_state, compute_class_weight
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets

from kernel_explorer.arrays import Array, check_weights
from kernel_explorer.errors import InputError
from kernel_explorer.models.fitting import multiclass
from kernel_explorer.models.fitting.weights import checked_weights
from kernel_explorer.sklearn.machines import SupportVectorMachine
from kernel_explorer.sklearn.probabilities import Sigmoids, class_probabilities, fit_sigmoids
from kernel_explorer.sklearn.votes import standings

_NO_PROBABILITY = svm.SVC().get_params().get("probability", False)  # its spelling differs between versions
_PROBABILITY_IS_DEPRECATED = _NO_PROBABILITY == "deprecated"


class _Classifier(ClassifierMixin, SupportVectorMachine):
    probability: Any
    class_weight: Any
    decision_function_shape: str
    break_ties: bool
    random_state: Any

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        self._check_options()
        X, y = self._validated(X, y)
        if y.dtype.kind not in "biuU":  # those are always labels, and the check costs as much as a small fit
            check_classification_targets(y)
        classes = np.unique(y)
        if len(classes) < 2:
            raise InputError("y must hold at least two classes, but it has 1 class.")
        factors = np.ones(len(classes))
        if self.class_weight is not None:
            factors = compute_class_weight(self.class_weight, classes=classes, y=y)
            check_weights(factors, "class_weight")
        if sample_weight is not None:  # a class of no weight is left out, as happens in bagging
            weighty = np.isin(classes, y[checked_weights(sample_weight, len(y)) > 0])
            classes, factors = (classes[weighty], factors[weighty]) if weighty.sum() > 1 else (classes, factors)
        by_class = () if self.class_weight is None else tuple(zip(classes.tolist(), factors.tolist(), strict=True))
        self._solve(X, y.copy(), sample_weight, classes, by_class)
        self.classes_, self.class_weight_ = classes, factors
        self._vote_slack = self.fit_.vote_slack if len(classes) == 2 else None
        self._sigmoids = Sigmoids(np.zeros(0), np.zeros(0))
        if self._wants_probabilities():
            seed = check_random_state(self.random_state).randint(np.iinfo(np.int32).max)
            self._sigmoids = fit_sigmoids(self.fit_, seed)
        return self

    def _check_options(self) -> None:
        if self.probability not in (True, False, _NO_PROBABILITY):
            raise InputError(f"probability must be True or False, not {self.probability!r:.40}.")
        if _PROBABILITY_IS_DEPRECATED and self.probability != _NO_PROBABILITY:
            name = type(self).__name__
            warnings.warn(
                "The `probability` parameter was deprecated in scikit-learn 1.9, and version 1.11 will not have it."
                f" Use `CalibratedClassifierCV({name}(), ensemble=False)` instead of `{name}(probability=True)`.",
                FutureWarning,
                stacklevel=3,
            )
        if self.decision_function_shape not in ("ovr", "ovo"):
            raise InputError(
                f"decision_function_shape must be 'ovr' or 'ovo', not {self.decision_function_shape!r:.40}."
            )
        if not (self.class_weight in (None, "balanced") or isinstance(self.class_weight, dict)):
            raise InputError(f"class_weight must be 'balanced' or a dict, not {self.class_weight!r:.40}.")

    def _wants_probabilities(self) -> bool:
        return self.probability not in (False, _NO_PROBABILITY)

    def _offers_probabilities(self) -> bool:
        if not self._wants_probabilities():
            raise AttributeError("predict_proba is not available when probability=False")
        return True

    @available_if(_offers_probabilities)
    def predict_proba(self, X: Any) -> Array:
        """A column for each of `classes_`. The most probable class need not be the one that wins the vote."""
        X = self._new_points(X)
        if not len(self._sigmoids.slopes):
            raise NotFittedError("predict_proba is not available when fitted with probability=False")
        return self._from_values(X, lambda values: class_probabilities(-values, self._sigmoids, len(self.classes_)))

    @available_if(_offers_probabilities)
    def predict_log_proba(self, X: Any) -> Array:
        return np.log(self.predict_proba(X))

    @property
    def probA_(self) -> Array:
        """The slope of each pair's sigmoid."""
        return self._sigmoids_for("probA_").slopes

    @property
    def probB_(self) -> Array:
        """The offset of each pair's sigmoid."""
        return self._sigmoids_for("probB_").offsets

    def _sigmoids_for(self, attribute: str) -> Sigmoids:
        sigmoids = self._sigmoids
        if _PROBABILITY_IS_DEPRECATED:
            message = f"Attribute `{attribute}` was deprecated in scikit-learn 1.9, along with `probability=True`."
            warnings.warn(message, FutureWarning, stacklevel=3)
        return sigmoids

    def decision_function(self, X: Any) -> Array:
        """f for two classes. For more, a column for each pair ("ovo") or for each class ("ovr")."""
        X = self._new_points(X)
        if len(self.classes_) == 2:
            return self._from_values(X, np.ravel)
        if self.decision_function_shape == "ovo":
            return self._from_values(X, np.negative)
        return self._from_values(X, partial(standings, classes=len(self.classes_), break_ties=True))

    def predict(self, X: Any) -> Array:
        """Of classes with equal votes the first wins, unless `break_ties` is on."""
        X = self._new_points(X)
        if self.break_ties and self.decision_function_shape == "ovo":
            raise InputError("break_ties needs decision_function_shape='ovr'.")
        return self.classes_[self._from_values(X, self._winners)]

    def _winners(self, values: Array) -> Array:
        if self._vote_slack is not None:
            return multiclass.winners(values, ((0, 1),), self._vote_slack)
        return standings(values, len(self.classes_), self.break_ties).argmax(axis=1)


class SVC(_Classifier):
    """`sklearn.svm.SVC`, solved exactly. `kernel` may also be one of ours, and `gap_` is the proof.

    >>> SVC(kernel="linear", C=100).fit([[0], [1], [3], [4]], ["a", "a", "b", "b"]).support_.tolist()
    [1, 2]
    """

    def __init__(
        self,
        *,
        C: float = 1.0,
        kernel: Any = "rbf",
        degree: int = 3,
        gamma: Any = "scale",
        coef0: float = 0.0,
        shrinking: bool = True,
        probability: Any = _NO_PROBABILITY,
        tol: float = 1e-3,
        cache_size: float = 200,
        class_weight: Any = None,
        verbose: Any = False,
        max_iter: int = -1,
        decision_function_shape: str = "ovr",
        break_ties: bool = False,
        random_state: Any = None,
    ) -> None:
        self.C, self.kernel, self.degree = C, kernel, degree
        self.gamma, self.coef0, self.shrinking = gamma, coef0, shrinking
        self.probability, self.tol, self.cache_size = probability, tol, cache_size
        self.class_weight, self.verbose, self.max_iter = class_weight, verbose, max_iter
        self.decision_function_shape, self.break_ties, self.random_state = (
            decision_function_shape,
            break_ties,
            random_state,
        )


class NuSVC(_Classifier):
    """`sklearn.svm.NuSVC`, solved exactly. Unlike that, it honours `class_weight`."""

    def __init__(
        self,
        *,
        nu: float = 0.5,
        kernel: Any = "rbf",
        degree: int = 3,
        gamma: Any = "scale",
        coef0: float = 0.0,
        shrinking: bool = True,
        probability: Any = _NO_PROBABILITY,
        tol: float = 1e-3,
        cache_size: float = 200,
        class_weight: Any = None,
        verbose: Any = False,
        max_iter: int = -1,
        decision_function_shape: str = "ovr",
        break_ties: bool = False,
        random_state: Any = None,
    ) -> None:
        self.nu, self.kernel, self.degree = nu, kernel, degree
        self.gamma, self.coef0, self.shrinking = gamma, coef0, shrinking
        self.probability, self.tol, self.cache_size = probability, tol, cache_size
        self.class_weight, self.verbose, self.max_iter = class_weight, verbose, max_iter
        self.decision_function_shape, self.break_ties, self.random_state = (
            decision_function_shape,
            break_ties,
            random_state,
        )
