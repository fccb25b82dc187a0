"""What a lab's script does, warm, with one import changed: python -m tests.benchmarks.bench_labs [--seed N] [WORD…]

Only cases whose names hold all the words are run. Each fits an estimator and predicts a quarter as many new points.
Times are process CPU time on one thread. A fit must be proved, and its pickle at most twice the size of scikit-learn's.
"""

import argparse
import pickle
import sys
import warnings
from statistics import geometric_mean

import numpy as np
from scipy import ndimage, sparse
from sklearn import datasets, kernel_ridge, svm
from sklearn.feature_extraction.text import TfidfVectorizer
from threadpoolctl import threadpool_limits

from kernel_explorer import jit
from kernel_explorer import sklearn as estimators
from tests.benchmarks.timing import Row, timed


def sparse_rows(rng, n):
    X = sparse.random_array((n, 20_000), density=0.004, format="csr", rng=rng)
    X.indices, X.indptr = X.indices.astype(np.int32), X.indptr.astype(np.int32)
    return X, (X @ rng.normal(size=20_000) > 0).astype(int)


def texts(rng, n):
    """Each of four topics has its own ranking of the commoner words."""
    frequencies, y = 1 / np.arange(1, 10_001), rng.integers(4, size=n)
    ranks = [np.append(rng.permutation(1_500), np.arange(1_500, 10_000)) for _ in range(4)]
    words = [ranks[topic][rng.choice(10_000, 40, p=frequencies / frequencies.sum())] for topic in y]
    return TfidfVectorizer().fit_transform(" ".join(f"w{word}" for word in text) for text in words), y


def blobs(features, classes, spread):
    def make(rng, n):
        return datasets.make_blobs(n, features, centers=classes, cluster_std=spread, random_state=rng.integers(2**31))

    return make


def shifted_digits(rng, n):
    digits = datasets.load_digits()
    rows, images = rng.integers(len(digits.images), size=n), np.zeros((n, 28, 28))
    large = ndimage.zoom(digits.images / 16, (1, 3, 3), order=1)
    for image, row, (top, left) in zip(images, rows, rng.integers(5, size=(n, 2)), strict=True):
        image[top : top + 24, left : left + 24] = large[row]
    return images.reshape(n, -1), digits.target[rows]


def many_targets(rng, n):
    X = rng.normal(size=(n, 64))
    return X, np.tanh(X @ rng.normal(size=(64, 200)) / 8)


def shuffled(load):
    def make(rng, n):
        X, y = load(return_X_y=True)
        rows = rng.permutation(len(X))[:n]
        return X[rows], y[rows]

    return make


CASES = (  # name, training points, the data, the estimator and its options
    ("Digits", 1_400, shuffled(datasets.load_digits), "SVC", {}),
    ("Sparse 2,000 × 20,000, linear", 2_000, sparse_rows, "SVC", {"kernel": "linear"}),
    ("TF-IDF of 1,000 texts, linear", 1_000, texts, "SVC", {"kernel": "linear"}),
    ("TF-IDF of 1,000 texts, RBF", 1_000, texts, "SVC", {}),
    ("26 blobs, 8,000 × 16", 8_000, blobs(16, 26, 3.0), "SVC", {}),
    ("100 blobs, 3,000 × 16", 3_000, blobs(16, 100, 3.0), "SVC", {}),
    ("9 blobs in the plane, 4,000, RBF", 4_000, blobs(2, 9, 0.6), "SVC", {}),
    ("9 blobs in the plane, 4,000, linear", 4_000, blobs(2, 9, 0.6), "SVC", {"kernel": "linear"}),
    ("9 blobs in the plane, 4,000, cubic", 4_000, blobs(2, 9, 0.6), "SVC", {"kernel": "poly"}),
    ("Shifted digits, 6,000 × 784", 6_000, shifted_digits, "SVC", {}),
    ("Ridge, 1,000 × 64, 200 targets", 1_000, many_targets, "KernelRidge", {"kernel": "rbf"}),
    (
        "Ridge, quadratic, raw breast cancer",
        426,
        shuffled(datasets.load_breast_cancer),
        "KernelRidge",
        {"kernel": "poly", "degree": 2},
    ),
)


def measure(name, n, make, estimator, options, seed):
    """The row, and the size of our pickle against theirs."""
    X, y = make(np.random.default_rng(seed), n + n // 4)

    def script(module):
        fitted = getattr(module, estimator)(**options).fit(X[:n], y[:n])
        fitted.predict(X[n:])
        return fitted

    ours, our_time = timed(lambda: script(estimators))
    theirs, their_time = timed(lambda: script(kernel_ridge if estimator == "KernelRidge" else svm))
    size = len(pickle.dumps(ours)) / len(pickle.dumps(theirs))
    return Row(name, our_time, their_time, f"{ours.fit_.status}, pickle {size:.1f}× theirs"), size


def main(quick=False, seed=0, words=()):
    """Prints the table, and returns whether every target is met."""
    jit.prepare()
    chosen = [case for case in CASES if all(word in case[0] for word in words) and not (quick and case[1] > 3_000)]
    rows, sizes = [], []
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        for case in chosen:
            row, size = measure(*case, seed)
            print(row, flush=True)
            rows.append(row)
            sizes.append(size)
    mean = geometric_mean(row.ratio for row in rows)
    print(f"Geometric mean {mean:.1f}× (target 2×)")
    return mean >= 2 and max(sizes) <= 2 and not any(row.too_slow or "unconverged" in row.status for row in rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--seed", type=int, default=0, help="of the data")
    sys.exit(0 if main(**vars(parser.parse_args())) else 1)
