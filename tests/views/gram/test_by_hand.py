import numpy as np
import pytest

from kernel_explorer.views.gram.by_hand import hand_gram


def test_three_vectors_are_drawn_exactly_when_they_exist():
    random, counts = np.random.default_rng(0), set()
    for _ in range(2000):
        gram = hand_gram((*random.choice([0.25, 1, 2], 3), *random.choice([-1, -0.5, 0, 0.5, 1], 3)))
        count = len(gram.vectors)
        assert gram.vectors @ gram.vectors.T == pytest.approx(gram.matrix[:count, :count], abs=1e-7)
        assert (count == 3) == (np.linalg.eigvalsh(gram.matrix)[0] > -1e-9)
        counts.add(count)
    assert counts == {1, 2, 3}
