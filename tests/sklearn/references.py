"""scikit-learn's own estimators, and points on which to compare ours with them."""

import numpy as np
from sklearn import kernel_ridge, svm
from sklearn.datasets import make_classification

from kernel_explorer import sklearn as ours

THEIRS = {name: getattr(svm, name, None) or getattr(kernel_ridge, name) for name in ours.__all__}
X, Y = make_classification(120, 5, n_informative=4, n_redundant=0, n_classes=4, weights=[0.4, 0.3, 0.2], random_state=0)
X = X * [1, 2, 1, 0.5, 1] + 1
HEIGHTS = np.sin(X[:, 0]) + 0.3 * X[:, 1]


def tight(name, **options):
    return THEIRS[name](**options, **({} if name == "KernelRidge" else {"tol": 1e-10}))


def f_of(estimator, points):
    return getattr(estimator, "decision_function", estimator.predict)(points)
