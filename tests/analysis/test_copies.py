import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics.pairwise import rbf_kernel

from kernel_explorer.analysis.copies import copy_groups
from kernel_explorer.analysis.cross_validation import deal
from kernel_explorer.cli.main import main
from kernel_explorer.datasets.dataset import Dataset, matrix_items
from kernel_explorer.datasets.gallery import GALLERY
from kernel_explorer.errors import InputError
from kernel_explorer.files.scene_file import scene_from_json
from kernel_explorer.kernels import RBF
from kernel_explorer.models import SVC, Ridge
from kernel_explorer.scene.edits import hold_out
from kernel_explorer.scene.scene import Scene, Split
from kernel_explorer.views.tuning.folds import folds_of
from kernel_explorer.views.tuning.score_map import blank_map
from kernel_explorer.views.tuning.settings import TuningSettings

NOISE = Path(__file__).parents[1] / "tables" / "duplicated-noise.csv"

COPIED = {
    "measurements": lambda r: r.normal(size=(60, 3)),
    "one feature": lambda r: r.normal(size=(15, 1)),
    "a measurement and a switch": lambda r: np.column_stack([r.integers(2, size=60), r.normal(size=60)]),
    "rounded": lambda r: np.unique(r.normal(size=(60, 2)).round(1), axis=0),
    "whole numbers": lambda r: np.unique(r.integers(10, size=(60, 3)), axis=0),
    "many switches": lambda r: np.unique(r.integers(2, size=(60, 10)), axis=0),
    "a switch for each row": lambda _: np.eye(60),
}
NATURAL = {
    "two switches": lambda r: r.integers(2, size=(24, 2)),
    "six switches": lambda r: r.integers(2, size=(200, 6)),
    "rare switches": lambda r: r.random((400, 6)) < 0.1,
    "a board": lambda r: r.integers(8, size=(200, 2)),
    "counts": lambda r: r.poisson(1, (400, 3)),
    "a scale": lambda r: r.integers(10, size=(40, 1)),
    "doses": lambda r: r.choice([1, 10, 100], (30, 1)),
    "one-hot": lambda r: np.eye(4)[r.integers(4, size=(300, 3))].reshape(300, -1),
    "a constant and a recoding": lambda r: r.integers(3, size=(90, 2)) @ [[1, 0, 0, 2], [0, 1, 0, 0]],
}


def scene_with(items, targets, kind="vector"):
    return Scene(Dataset(items, targets, ("a", "b", "c"), kind=kind))


def row_by_row(strata, share, seed):
    """The folds and the test set of format 1."""
    order, folds, test = np.random.default_rng(seed).permutation(len(strata)), {}, set()
    for stratum in np.unique(strata):
        members = [row for row in order if strata[row] == stratum]
        folds |= {row: (len(folds) + i) % 5 for i, row in enumerate(members)}
        test |= set(members[: min(round(share * len(members)), len(members) - 1)])
    return [folds[row] for row in range(len(strata))], [row in test for row in range(len(strata))]


def assert_kept_together(scene, originals):
    groups = copy_groups(scene.data.items, scene.data.kind)
    assert ((groups == groups[:, None]) == (originals == originals[:, None])).all()
    test = hold_out(scene, Split(0.3, 1)).data.test
    assert not set(originals[test]) & set(originals[~test])
    assert test.mean() == pytest.approx(0.3, abs=0.08)
    folds = deal(scene.data.targets, 5, 1, groups)
    assert len(set(zip(originals, folds, strict=True))) == len(set(originals))
    assert [len(fold.held_items) for fold in folds_of(scene, TuningSettings(seed=1))] == np.bincount(folds).tolist()
    assert np.ptp(np.bincount(folds)) <= 2 * np.bincount(originals).max()  # by one group of each class


def test_random_labels_on_repeated_rows_score_as_chance(capsys):
    assert main(["tune", str(NOISE), "--cells", "3", "--rows", "C=1:100", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["best"]["score"] < 0.62
    main(["fit", str(NOISE), "--split", "0.4", "--gamma", "100", "--C", "100", "--json"])
    report = json.loads(capsys.readouterr().out)
    assert report["test_errors"] / report["n_test"] > 0.3


@pytest.mark.parametrize("same_labels", [True, False])
@pytest.mark.parametrize("name", COPIED)
def test_copies_stay_together(name, same_labels):
    random = np.random.default_rng(0)
    rows = COPIED[name](random)
    originals = random.permutation(np.repeat(np.arange(len(rows)), random.integers(1, 5, len(rows))))
    targets = originals % 2 if same_labels else random.integers(2, size=len(originals))
    assert_kept_together(scene_with(rows[originals], targets), originals)


@pytest.mark.parametrize("kind", ["text", "graph", "matrix"])
def test_copies_of_other_items_stay_together(kind):
    originals = np.tile(np.arange(20), 3)
    if kind == "matrix":
        items = matrix_items(rbf_kernel(np.random.default_rng(0).normal(size=(20, 7))[originals]))
    else:
        items = GALLERY["sentences" if kind == "text" else "graphs"].make().items[originals]
    assert_kept_together(scene_with(items, originals % 2, kind), originals)


def test_zero_has_no_sign():
    assert copy_groups(np.array([[0.0, 1.1], [-0.0, 1.1], [0.3, 5], [9, 0.2]]), "vector").tolist() == [0, 0, 1, 2]


@pytest.mark.parametrize("name", NATURAL)
def test_natural_repeats_are_not_copies(name):
    for seed in range(5):
        items = NATURAL[name](np.random.default_rng(seed)).astype(float)
        assert len(set(copy_groups(items, "vector"))) == len(items)


def test_parity_can_be_learned():
    items = np.random.default_rng(0).integers(2, size=(160, 4))
    folds = folds_of(scene_with(items, items.sum(axis=1) % 2), TuningSettings())
    assert [fold.score(fold.fit(RBF(2.0), SVC(C=10))) for fold in folds] == [1] * 5


@pytest.mark.parametrize("seed", range(20))
def test_without_repeats_rows_are_dealt_one_by_one(seed):
    random = np.random.default_rng(seed)
    n, share = random.integers(1, 60), random.choice([0.1, 0.25, 0.5, 0.95])
    scene = scene_with(random.normal(size=(n, 2)), random.choice(3, n, p=[0.1, 0.6, 0.3]))
    folds, test = row_by_row(scene.data.targets, share, seed)
    assert deal(scene.data.targets, 5, seed, copy_groups(scene.data.items, "vector")).tolist() == folds
    assert hold_out(scene, Split(share, seed)).data.test.tolist() == test


@pytest.mark.parametrize("seed", range(8))
def test_a_file_without_points_keeps_its_split(seed):
    data = scene_from_json({"source": {"name": "iris"}, "split": {"fraction": 0.5, "seed": seed}}).data
    assert data.test.tolist() == row_by_row(data.targets, 0.5, seed)[1]


@pytest.mark.parametrize("seed", range(20))
def test_every_class_keeps_a_training_point(seed):
    random = np.random.default_rng(seed)
    scene = scene_with(random.normal(size=(6, 2))[random.integers(6, size=12)], random.integers(3, size=12))
    data = hold_out(scene, Split(0.9, seed)).data
    assert set(data.targets[data.train]) == set(data.targets)


def test_copies_do_not_count_towards_the_points_that_folds_need():
    rows = np.random.default_rng(0).normal(size=(33, 2))
    originals = np.append(np.arange(30), np.repeat([30, 31, 32], 10))
    scene = scene_with(rows[originals], originals >= 30)
    with pytest.raises(InputError, match=r"Class b has only 3 distinct training points.*use 3 folds"):
        blank_map(scene, TuningSettings())
    assert all(set(fold.held_targets) == {0, 1} for fold in folds_of(scene, TuningSettings(folds=3)))
    regression = replace(scene, data=Dataset(rows[np.arange(27) // 3], np.arange(27) / 2), model=Ridge())
    with pytest.raises(InputError, match="10 distinct training points"):
        blank_map(regression, TuningSettings())


@pytest.mark.parametrize(("levels", "columns"), [(5, 3), (2, 6)])
def test_a_discrete_table_pasted_several_times_is_copies(levels, columns):
    rows = np.random.default_rng(0).integers(levels, size=(110, columns)).astype(float)
    assert copy_groups(rows, "vector").max() == 109
    assert copy_groups(np.tile(rows, (4, 1)), "vector").max() + 1 == len(np.unique(rows, axis=0))
