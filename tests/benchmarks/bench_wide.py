"""Cold fits of every shape of data, beside LIBSVM and oneDAL: python -m tests.benchmarks.bench_wide [--seed N] [WORD…]

Only cases whose names hold all the words are run. Times are process CPU time on one thread, through `ke.fit` and each
peer's `fit`. The peers stop at their default tolerance of 1e-3, and ours must prove the optimum.
"""

import argparse
import sys
import warnings
from functools import partial
from itertools import product
from statistics import geometric_mean

import numpy as np
from sklearn import datasets, kernel_ridge, svm
from sklearn.preprocessing import scale
from threadpoolctl import threadpool_limits

import kernel_explorer as ke
from kernel_explorer import jit
from tests.benchmarks.timing import Row, timed

try:
    from sklearnex import svm as onedal
except ImportError:
    onedal = None

SHAPES = (  # points, features, classes
    *product((100, 500), (2, 10, 100, 1_000), (2, 3, 12)),
    *product((2_000,), (2, 8, 30, 300), (2, 5, 12)),
    *product((5_000,), (4, 8, 30, 100), (2, 10)),
    (5_000, 1_000, 2), (20_000, 2, 12), (20_000, 8, 2), (20_000, 30, 2), (20_000, 30, 12), (20_000, 300, 4),
)  # fmt: skip
REAL = {"digits": datasets.load_digits, "wine": datasets.load_wine, "breast cancer": datasets.load_breast_cancer}
SETTINGS = ((1, 1.0), (30, 10.0))  # γ as a multiple of the default, and C
OTHER_SHAPES = ((200, 2), (200, 30), (2_000, 2), (2_000, 10), (2_000, 300), (5_000, 30))


def classes(n, d, count, seed):
    if 2**d < 2 * count:  # too few corners for make_classification
        X, y = datasets.make_blobs(n, d, centers=count, cluster_std=1.5, random_state=seed)
    else:
        informative = min(d, max(5, d // 10))
        X, y = datasets.make_classification(
            n, d, n_informative=informative, n_redundant=0, n_classes=count, random_state=seed
        )
    return scale(X), y


def amounts(n, d, seed):
    X = np.random.default_rng(seed).normal(size=(n, d))
    return X, scale(np.sin(2 * X[:, 0]) + X[:, :5].sum(axis=1) / 2 + np.random.default_rng(seed + 1).normal(0, 0.3, n))


def real(name):
    X, y = REAL[name](return_X_y=True)
    return scale(X), y


def cases(seed):
    """Each case's name, the function that makes its data, our kernel and model, and the peers' class and options."""
    named = {f"{n:,} × {d:,}, {c} classes": partial(classes, n, d, c, seed) for n, d, c in SHAPES}
    named |= {name: partial(real, name) for name in REAL}
    for (name, make), (times, C) in product(named.items(), SETTINGS):
        yield f"SVM RBF {name}, γ×{times}", make, ke.RBF, times, ke.SVC(C), "SVC", {"C": C}
    for name in (*REAL, "500 × 100, 3 classes", "2,000 × 8, 2 classes", "2,000 × 300, 5 classes"):
        yield f"SVM linear {name}", named[name], lambda _: ke.Linear(), 1, ke.SVC(), "SVC", {"kernel": "linear"}
        cubic = {"kernel": "poly", "coef0": 1}
        yield f"SVM cubic {name}", named[name], partial(ke.Polynomial, 3), 1, ke.SVC(), "SVC", cubic
        yield f"SVM sigmoid {name}", named[name], ke.Sigmoid, 1, ke.SVC(), "SVC", {"kernel": "sigmoid"}
    for (n, d), times in product(OTHER_SHAPES, (1, 30)):
        name, two, line = f"{n:,} × {d}, γ×{times}", partial(classes, n, d, 2, seed), partial(amounts, n, d, seed)
        yield f"SVR {name}", line, ke.RBF, times, ke.SVR(1.0, 0.1), "SVR", {}
        yield f"ν-SVM {name}", two, ke.RBF, times, ke.NuSVC(), "NuSVC", {}
        yield f"one-class {name}", two, ke.RBF, times, ke.OneClass(0.2), "OneClassSVM", {"nu": 0.2}
        yield f"ridge {name}", line, ke.RBF, times, ke.Ridge(intercept=False), "KernelRidge", {"kernel": "rbf"}


def peers(name, options):
    if name == "KernelRidge":
        return {"scikit-learn": kernel_ridge.KernelRidge(**options)}
    found = {"LIBSVM": getattr(svm, name)(**options)}
    return found | ({"oneDAL": onedal.SVC(n_jobs=1, **options)} if onedal and name == "SVC" else {})


def measure(name, make, kernel, times, model, peer, options):
    """A row for the fit and, for the SVM with the default RBF, one for predicting as many points again."""
    X, y = make()
    gamma = times / X.var(axis=0).sum()
    fit, ours = timed(lambda: ke.fit(X, y, kernel(gamma), model))
    rivals = peers(peer, {"gamma": gamma, **options})
    if X.size > 5_000_000 and "oneDAL" in rivals:  # LIBSVM would take many minutes
        del rivals["LIBSVM"]
    theirs = {who: timed(partial(rival.fit, X, y))[1] for who, rival in rivals.items()}
    yield Row(name, ours, min(theirs.values()), f"{fit.status}, against {min(theirs, key=theirs.get)}")
    if name.startswith("SVM RBF") and times == 1:
        U = X[:2_000] + 0.1
        theirs = min(timed(partial(rival.predict, U))[1] for rival in rivals.values())
        yield Row(name.replace("SVM RBF", "predict"), timed(partial(fit.predict, U))[1], theirs, "")


def main(quick=False, seed=0, words=()):
    """Prints the table, and returns whether every target is met."""
    jit.prepare()
    if onedal is None:
        print("oneDAL is not installed: pip install '.[dev,benchmarks]'")
    chosen = [case for case in cases(seed) if all(word in case[0] for word in words)]
    chosen = [case for case in chosen[::7] if "20,000" not in case[0]] if quick else chosen
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        rows = [print(row, flush=True) or row for case in chosen for row in measure(*case)]
    means = {}
    for kind in dict.fromkeys(row.name.split()[0] for row in rows):
        group = [row for row in rows if row.name.split()[0] == kind]
        means[kind], slower = geometric_mean(row.ratio for row in group), sum(row.too_slow for row in group)
        twice = sum(row.ratio >= 2 for row in group)
        print(f"{kind}: {len(group)} cases, geometric mean {means[kind]:.1f}×, {twice} at 2× or more, {slower} slower")
    return means.get("SVM", 4) >= 4 and not any(row.too_slow or "unconverged" in row.status for row in rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--seed", type=int, default=0, help="of the generated data")
    parser.add_argument("--quick", action="store_true", help="a subset that takes about a minute")
    sys.exit(0 if main(**vars(parser.parse_args())) else 1)
