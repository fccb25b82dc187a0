import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.model_selection import cross_val_score
from sklearn.svm import SVC

from kernel_explorer.datasets.gallery import GALLERY, MIN_POINTS
from kernel_explorer.errors import MAX_SEED, InputError
from kernel_explorer.kernels import parse_kernel

GENERATED = [name for name, recipe in GALLERY.items() if recipe.n is not None]


def kept(name, n):
    return n // 2 + n // 20 if name == "rare" else n


@pytest.mark.parametrize("name", GALLERY)
def test_every_set_is_named_repeatable_and_has_all_its_classes(name):
    recipe = GALLERY[name]
    data, again = recipe.make(), recipe.make()
    assert data.name == recipe.title
    assert len(data) == kept(name, recipe.n or len(data)) >= 16
    assert data.items.tolist() == again.items.tolist()
    assert not data.classes or set(data.labels) == set(data.classes)


@pytest.mark.parametrize("name", GENERATED)
def test_every_option_has_its_effect_up_to_its_limits(name):
    recipe = GALLERY[name]

    def content(**options):
        data = recipe.make(n=31, **options)
        assert len(data) == kept(name, 31)
        return data.items.tolist(), data.targets.tolist()

    assert recipe.noise <= recipe.max_noise
    assert content(noise=0) != content(noise=recipe.max_noise) != content(noise=recipe.max_noise, seed=MAX_SEED)
    assert len(set(recipe.make(n=MIN_POINTS, noise=0.1).targets)) == 2
    assert len(recipe.make(n=recipe.max_n, noise=recipe.noise_limit)) == kept(name, recipe.max_n)


@pytest.mark.parametrize(
    ("name", "options", "first", "label"),
    [
        ("two-blobs", {}, [-8.3949, 5.1676], "0"),
        ("rings", {}, [-0.9496, -0.1281], "0"),
        ("moons", {"n": 50, "seed": 43}, [-0.9853, 0.6210], "0"),
        ("four-blobs", {}, [-1.7216, -1.4803], "1"),
        ("sixteen", {}, [0.4, -0.7], "0"),
    ],
)
def test_the_lessons_sets_start_with_their_known_points(name, options, first, label):
    data = GALLERY[name].make(**options)
    assert (data.items[0].round(4).tolist(), data.labels[0]) == (first, label)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("blobs", "linear"),
        ("near-linear", "linear"),
        ("xor", "poly(degree=2)"),
        ("spirals", "rbf(gamma=5)"),
        ("checkerboard", "rbf(gamma=3)"),
        ("sentences", "words"),
        ("sentences", "subsequence"),
        ("motifs", "subsequence"),
        ("graphs", "wl"),
        ("matrix", "precomputed"),
    ],
)
def test_the_kernel_meant_for_a_set_predicts_its_held_out_items(name, text):
    data = GALLERY[name].make()
    gram = parse_kernel(text).adapted(data.items)(data.items, data.items)
    assert cross_val_score(SVC(kernel="precomputed"), gram, data.targets).mean() > 0.85


@pytest.mark.parametrize(
    ("name", "option", "value"),
    [
        *(("moons", "n", bad) for bad in (1, 50_001, 10.5, "9", True, 10**400)),
        *(("moons", "noise", bad) for bad in (-0.1, np.nan, np.inf)),
        *(("moons", "seed", bad) for bad in (-1, 2**32, 0.5)),
        ("motifs", "noise", 1.5),
        ("iris", "n", 10),
        ("sentences", "seed", 0),
    ],
    ids=lambda value: str(value)[:10],
)
def test_bad_options_are_refused_by_name(name, option, value):
    with pytest.raises(InputError, match=rf"\b{option} (must be|does not apply)"):
        GALLERY[name].make(**{option: value})


def test_iris_is_fishers():
    data, reference = GALLERY["iris"].make(), load_iris()
    assert np.array_equal(data.items, reference.data)
    assert np.array_equal(data.targets, reference.target)
    assert data.features == tuple(reference.feature_names)


def test_penguins():
    data = GALLERY["penguins"].make()
    assert data.classes == ("Adelie", "Chinstrap", "Gentoo")
    assert np.bincount(data.targets).tolist() == [151, 68, 123]
    assert data.items[0].tolist() == [39.1, 18.7, 181, 3750]
    assert data.features[-1] == "body mass (g)"
