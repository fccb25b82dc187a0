import numpy as np

from kernel_explorer.analysis.sampling import steady_sample


def test_a_sample_is_spread_over_the_points_and_survives_an_edit():
    ids = np.arange(2000)
    sample = steady_sample(ids, 200)
    assert len(set(sample)) == 200
    for classes in (ids % 2, ids // 1000):
        assert 80 < classes[sample].sum() < 120
    fewer = np.delete(ids, sample[7])
    assert len(set(fewer[steady_sample(fewer, 200)]) - set(sample)) == 1
    assert steady_sample(ids[:5], 200).tolist() == [0, 1, 2, 3, 4]
