"""The compiled subsequence kernel against its formula, and the pairs that it keeps."""

import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose
from threadpoolctl import threadpool_limits

import kernel_explorer as ke
from kernel_explorer import parallel
from kernel_explorer.cancellation import Cancelled, Interrupter, interruptible
from kernel_explorer.kernels.fast import known_pairs, subsequences

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(autouse=True)
def tables(monkeypatch):
    monkeypatch.setattr(known_pairs, "_tables", {})
    return known_pairs._tables


@pytest.fixture
def computed(monkeypatch):
    """The number of pairs in each call of the compiled loop."""
    counts, count = [], subsequences._count
    monkeypatch.setattr(subsequences, "_count", lambda *given: counts.append(len(given[-1])) or count(*given))
    return counts


def texts(sizes, seed=0):
    random = np.random.default_rng(seed)
    return np.array(["".join(random.choice(list("abcd é🙂\ud800"), size)) for size in sizes], object)


@pytest.mark.parametrize(
    ("length", "decay"), [(1, 0.5), (2, 0.0), (3, 0.9), (4, 0.3), (4, 0.01), (5, 1.0), (8, 0.6), (12, 1.0)]
)
def test_texts_of_any_size_equal_the_formula(length, decay):
    kernel, a, b = ke.Subsequence(length, decay), texts([300, 0, 1, 12, 77], length), texts([3, 4, 40, 299, 13, 13])
    assert_allclose(kernel(a, b), kernel.evaluate(a, b), rtol=1e-13, atol=1e-30)


def test_a_value_does_not_depend_on_the_order_of_asking_or_on_the_threads(monkeypatch, tables):
    kernel, items = ke.Subsequence(), texts([*range(20, 50), 30, 30, 30])
    gram = kernel(items, items)
    tables.clear()
    assert (np.vstack([kernel(items[[i]], items) for i in reversed(range(33))])[::-1] == gram).all()
    tables.clear()
    monkeypatch.setattr(subsequences, "_PIECE", 1e5)
    monkeypatch.setattr(subsequences, "BLOCK", 200)
    monkeypatch.setattr(parallel, "WORTHWHILE", 0)
    with threadpool_limits(2, "blas"):
        assert (kernel(items, items) == gram).all() and (gram == gram.T).all()


def test_no_pair_is_computed_twice_by_a_fit_or_by_the_next(computed):
    items, labels = texts([25] * 90), np.arange(90) % 3
    for C in (1, 10):
        assert ke.fit(items, labels, ke.Subsequence(), ke.SVC(C)).status == "optimal"
    ke.Subsequence()(items, items)
    assert sum(computed) == 90 * 91 // 2


def test_memory_is_bounded_and_training_texts_come_first(monkeypatch, tables, computed):
    monkeypatch.setattr(known_pairs, "MOST_TEXTS", 10)
    monkeypatch.setattr(known_pairs, "MOST_PAIRS", 120)
    items = texts(range(10, 35))
    for decay in (0.2, 0.4, 0.6, 0.6):
        kernel = ke.Subsequence(3, decay)
        assert_allclose(kernel(items, items), kernel.evaluate(items, items), rtol=1e-13)
        assert sum(len(table._values) for table in tables.values()) <= 120
    computed.clear()
    for _ in range(2):
        kernel.adapted(items[-8:])(items[-8:], items[-8:])
    assert sum(computed) == 8 * 9 // 2


def test_a_cancelled_block_keeps_what_it_has_done(monkeypatch, computed):
    monkeypatch.setattr(subsequences, "_PIECE", 1e5)
    kernel, items = ke.Subsequence(), texts([30] * 20)

    def checkpoint():
        if sum(computed) > 60:
            raise Cancelled

    with pytest.raises(Cancelled), interruptible(Interrupter(checkpoint)):
        kernel(items, items)
    assert_allclose(kernel(items, items), kernel.evaluate(items, items), rtol=1e-13)
    assert sum(computed) == 20 * 21 // 2


def test_small_first_fits_do_without_numba():
    script = """
import sys, kernel_explorer as ke
from kernel_explorer.datasets.item_sets import graphs, sentences
for data, kernel in (sentences(), "words"), (graphs(20, 0.1, 0), "wl"), (sentences(), "subsequence"):
    assert ke.fit(data.items[::3], data.targets[::3], kernel).status == "optimal"
assert "numba" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True, timeout=100)
