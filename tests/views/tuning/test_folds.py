"""The sample that stands for many points."""

import json
from dataclasses import replace

import numpy as np
import pytest
from sklearn import svm

import kernel_explorer as ke
from kernel_explorer.cli.main import main
from kernel_explorer.datasets.dataset import Dataset
from kernel_explorer.scene.choices import gallery_source, generate
from kernel_explorer.scene.scene import Scene
from kernel_explorer.views.tuning.folds import folds_of, sample_of
from kernel_explorer.views.tuning.score_map import blank_map, fill
from kernel_explorer.views.tuning.settings import TuningSettings

SMALL = TuningSettings(cells=2, up_span=(0.001, 0.1), across_span=(0.5, 2))


@pytest.fixture
def small_samples(monkeypatch):
    monkeypatch.setattr("kernel_explorer.views.tuning.folds.SAMPLE_SIZE", 500)


def moons(n):
    return Scene(generate(gallery_source("moons", n, 0.3, 0)))


def test_a_sample_keeps_each_class_its_weight_and_each_point_its_fold():
    random = np.random.default_rng(0)
    labels, weights = np.repeat([0, 1, 2], [15_000, 4_993, 7]), random.uniform(0.5, 2, 20_000)
    scene = Scene(Dataset(random.normal(size=(20_000, 2)), labels, ("a", "b", "c"), weights=weights))
    sample, whole = sample_of(scene, SMALL), sample_of(scene, replace(SMALL, points="all"))
    rows = sample.rows
    assert np.bincount(labels[rows]) == pytest.approx([3_750, 1_248, 7], abs=1)
    assert np.bincount(labels[rows], sample.pool.weights[rows]) == pytest.approx(np.bincount(labels, weights))
    assert all(np.isin(few, many).all() for (_, few), (_, many) in zip(sample.splits, whole.splits, strict=True))
    assert len(whole.rows) == 20_000 and np.array_equal(rows, sample_of(scene, SMALL).rows)
    assert not np.array_equal(rows, sample_of(scene, replace(SMALL, seed=1)).rows)


def test_a_sample_keeps_the_spread_of_a_continuous_target(small_samples):
    scene = Scene(generate(gallery_source("wave", 4_000, 0.3, 0)), model=ke.SVR())
    targets, shares = scene.targets[sample_of(scene, SMALL).rows], np.linspace(0.1, 0.9, 9)
    assert (scene.targets <= np.quantile(targets, shares)[:, None]).mean(axis=1) == pytest.approx(shares, abs=0.01)


def test_c_means_for_a_sample_what_it_does_for_all_the_points(small_samples):
    scene = moons(3_000)
    fold, whole = (folds_of(scene, replace(SMALL, points=points))[0] for points in ("sample", "all"))
    theirs = svm.SVC(C=0.002, gamma=1).fit(whole.items, whole.targets).decision_function(whole.held_items)
    ours = fold.fit(ke.RBF(1), ke.SVC(C=0.002)).decision_function(whole.held_items)
    assert len(fold.items) == 400 and np.abs(ours - theirs).mean() < 0.1 * np.abs(theirs).mean()


@pytest.mark.parametrize("model", [ke.Perceptron(passes=2), ke.NuSVC(), ke.Logistic(), ke.GaussianProcess()])
def test_every_kind_of_model_is_fitted_to_a_sample(small_samples, model):
    scene = replace(moons(900), model=model)
    assert all(fold.fit(ke.RBF(1), model).has_model for fold in folds_of(scene, TuningSettings(folds=2)))


def test_the_map_samples_only_many_points_and_never_the_evidence(small_samples):
    scene = moons(1_000)
    *_, found = fill(scene, SMALL, blank_map(scene, SMALL))
    assert (found.points, found.sample) == (1_000, 500) and found.scores.min() > 0.7
    assert blank_map(moons(500), SMALL).sample is None
    assert blank_map(replace(scene, model=ke.GaussianProcess()), TuningSettings(score="evidence")).sample is None


def test_the_command_says_that_it_samples(small_samples, capsys):
    def output(*options):
        main(["tune", "moons", "--n", "600", "--cells", "2", "--columns", "gamma=0.5:1", "--rows", "C=1:2", *options])
        return capsys.readouterr().out

    assert "a sample of 500 of the 600 training points. --all-points" in output()
    assert "sample" not in output("--all-points")
    for options, sample in ((), 500), (("--all-points",), None):
        report = json.loads(output("--json", *options))
        assert (report["points"], report["sample"]) == (600, sample)


def test_python_warns_that_it_samples(small_samples):
    X, y = ke.gallery("moons", n=2_000, noise=0.3)
    options = {"parameter": "C", "values": [0.002], "test": ke.gallery("moons", n=1_000, noise=0.3, seed=1)}
    with pytest.warns(UserWarning, match="a sample of 500 of the 2,000 training points"):
        sampled = ke.validation_curve(X, y, **options)
    assert sampled[0.002] == pytest.approx(ke.validation_curve(X, y, all_points=True, **options)[0.002], abs=0.04)
