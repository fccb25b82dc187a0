"""The sparse routes of the bag of words and the graph kernel, against their formulas."""

import math
import pickle
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose

from kernel_explorer import routes
from kernel_explorer.datasets.item_sets import graphs, sentences
from kernel_explorer.kernels import Graph, WeisfeilerLehman, Words, text
from kernel_explorer.kernels.fast import bags, neighbourhoods

pytestmark = pytest.mark.filterwarnings("error")

TEXTS = np.array([*sentences().items, "", "?", "xyzzy plugh", "plugh the the", "東京の天気", "東京"], object)
ODD_GRAPHS = Graph((10**30,), ()), Graph((-1, 10**30), ((0, 1),)), Graph((-1, -2, -1), ((0, 1),))
GRAPHS = np.array([*graphs(63, 0.2, 5).items, *ODD_GRAPHS])


@pytest.mark.parametrize("route", ["loop", "sparse"])
@pytest.mark.parametrize("trained_on", [0, 30, 66])
@pytest.mark.parametrize(("kernel", "items"), [(Words(), TEXTS), (WeisfeilerLehman(3), GRAPHS)], ids=["words", "wl"])
def test_any_mixture_of_training_and_new_items_equals_the_formula(monkeypatch, kernel, items, trained_on, route):
    monkeypatch.setattr(bags, "_PIECE", 300)
    monkeypatch.setattr(bags, "_DENSE_COLUMNS", 2)
    monkeypatch.setattr(neighbourhoods, "_GRAPHS", 7)
    kernel, random = kernel.adapted(items[:trained_on]), np.random.default_rng(trained_on)
    gram = kernel.evaluate(items, items)
    choices = [np.arange(66), np.arange(30), np.arange(60, 66), random.integers(66, size=40), np.array([61])]
    with routes.forcing(kernel=route):
        for rows in choices:
            assert_allclose(kernel.diagonal(items[rows]), gram[rows, rows], rtol=1e-14)
            for columns in choices:
                a, b, expected = items[rows], items[columns], gram[np.ix_(rows, columns)]
                coef = random.normal(size=(len(b), 3)) * (random.random((len(b), 3)) < 0.7)
                assert_allclose(kernel(a, b), expected, rtol=1e-14)
                assert_allclose(kernel.matvec(a, b, coef), expected @ coef, rtol=0, atol=1e-13)


def test_a_training_text_is_cut_into_words_once_even_by_the_next_fit(monkeypatch):
    seen, items = [], TEXTS + " once"
    monkeypatch.setattr(text, "words", lambda each: seen.append(each) or each.split())
    kernels = [Words().adapted(items) for _ in range(2)]
    for kernel in kernels:
        kernel(items[5:9], items), kernel.diagonal(items), kernel.matvec(items, items[::2], np.ones(33))
    assert seen == items.tolist()


def test_an_array_that_is_changed_in_place_is_read_again():
    kernel, items = Words().adapted(TEXTS), TEXTS.copy()
    for round_ in range(20):
        items[0] = " ".join(TEXTS[round_].split()[:4])  # a new object, which might get the address of the last
        assert_allclose(kernel(items[:2], items), kernel.evaluate(items[:2], items), rtol=1e-14)


def test_the_encoding_is_not_pickled_and_goes_with_its_kernel():
    kernel = Words().adapted(TEXTS[:17])
    expected, index = kernel(TEXTS, TEXTS), weakref.ref(kernel.encoded)
    stored = pickle.dumps(kernel)
    del kernel
    assert index() is None
    assert (pickle.loads(stored)(TEXTS, TEXTS) == expected).all()


def test_threads_may_share_a_kernel():
    kernel = Words().adapted(TEXTS)
    gram, batches = kernel(TEXTS, TEXTS), np.random.default_rng(0).integers(66, size=(200, 5))
    with ThreadPoolExecutor(3) as pool:
        assert (np.array(list(pool.map(lambda rows: kernel(TEXTS[rows], TEXTS), batches))) == gram[batches]).all()


def test_a_long_sum_that_cancels_keeps_its_digits():
    items, half = np.array(["word"] * 20_000, object), np.random.default_rng(0).random(10_000)
    coef = np.append(half, -np.sort(half))
    assert abs(Words().matvec(items[:1], items, coef)[0] - math.fsum(coef)) < 2e-16 * np.abs(coef).sum() / 10
