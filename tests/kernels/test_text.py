import math
from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.feature_extraction.text import TfidfVectorizer

from kernel_explorer.datasets.item_sets import sentences
from kernel_explorer.errors import InputError
from kernel_explorer.kernels import Subsequence, Words
from kernel_explorer.kernels.text import MAX_CHARACTERS

pytestmark = pytest.mark.filterwarnings("error")


def texts(*each):
    return np.array(each, dtype=object)


def test_words_match_scikit_learn_on_training_and_new_texts():
    train = sentences().items[:40]
    new = texts(*sentences().items[40:], "", "xyzzy", "The OVEN, the oven!", "crème brûlée in a pan")
    vectorizer = TfidfVectorizer(token_pattern=r"\w+").fit(train)
    expected = (vectorizer.transform(new) @ vectorizer.transform([*train, *new]).T).toarray()
    assert_allclose(Words().adapted(train)(new, texts(*train, *new)), expected, rtol=0, atol=1e-14)


def test_words_learn_from_the_latest_training_texts_only():
    first, second = texts("a b", "a c"), texts("a b", "b c")
    assert Words().adapted(first).adapted(second) == Words().adapted(second) != Words().adapted(first)
    assert_allclose(Words()(first, first), [[1, 0.5], [0.5, 1]])


def test_texts_without_words_are_like_nothing():
    empty = texts("", "?!")
    assert not Words().adapted(empty)(empty, texts("word", "")).any()


@pytest.mark.parametrize("length", [1, 2, 3, 5])
@pytest.mark.parametrize("decay", [0.0, 0.4, 1.0])
def test_subsequences_equal_a_brute_force_count(length, decay):
    rng = np.random.default_rng(length)
    strings = texts(*("".join(rng.choice(list("ab é🙂"), size, p=[0.4, 0.3, 0.1, 0.1, 0.1])) for size in range(12)))

    def unit_features(text):
        weights = Counter()
        for places in combinations(range(len(text)), length):
            weights["".join(text[i] for i in places)] += decay ** (places[-1] - places[0] + 1 - length)
        size = math.hypot(*weights.values())
        return {spelt: weight / size for spelt, weight in weights.items()}

    features = [unit_features(text) for text in strings]
    expected = np.array([[sum(w * v.get(spelt, 0) for spelt, w in u.items()) for v in features] for u in features])
    assert_allclose(Subsequence(length, decay)(strings, strings), expected, rtol=1e-13)
    assert_allclose(Subsequence(length, decay).diagonal(strings), np.diagonal(expected), rtol=1e-13)


def test_cat_and_car_by_hand():
    """They share only "ca"; each also has one unbroken pair of its own, and one with a gap."""
    assert Subsequence(2, 0.5)(texts("cat"), texts("car"))[0, 0] == pytest.approx(1 / (2 + 0.5**2))


def test_the_longest_text_is_taken_and_a_longer_one_refused():
    longest, kernel = texts("a" * MAX_CHARACTERS), Subsequence(12, 1.0)
    assert kernel.adapted(longest)(longest, longest)[0, 0] == pytest.approx(1)
    for use in kernel.adapted, lambda items: kernel(items, longest):
        with pytest.raises(InputError, match="up to 300 characters"):
            use(longest + "a")
