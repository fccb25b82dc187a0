"""Maximise evidence ends on a peak, at the true period."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import kernel_explorer as ke
from kernel_explorer.datasets.dataset import Dataset
from kernel_explorer.engine.evidence import evidence_of, maximise_evidence
from kernel_explorer.scene.parameter_refs import parameter_refs
from kernel_explorer.scene.scene import Scene

WEEKLY = np.loadtxt(Path(__file__).parents[1] / "cases" / "gp-period-weekly.csv", delimiter=",", skiprows=1)


def process(x, y, kernel):
    return Scene(Dataset(x[:, None], y), kernel, ke.GaussianProcess())


@pytest.mark.parametrize(("days", "period"), [(730, 7), (120, 21), (120, 2)])
def test_a_week_is_found_from_itself_a_multiple_or_nothing(days, period):
    found = maximise_evidence(process(*WEEKLY[:days].T, ke.Periodic(period)))
    assert parameter_refs(found)["period"].get(found) == pytest.approx(7, abs=0.02)
    peak = evidence_of(found)
    assert days < 730 or peak >= -180.41
    for ref in (ref for ref in parameter_refs(found).values() if ref.parameter.slider):
        assert all(evidence_of(ref.set(found, ref.get(found) * factor)) < peak + 0.01 for factor in (0.99, 1.01))


def test_rows_given_twice_are_no_proof_that_there_is_no_noise():
    random = np.random.default_rng(0)
    x = random.uniform(-3, 3, 40)
    once = process(x, np.sin(x) + 0.3 * random.normal(size=40), ke.RBF(1))
    twice = replace(once, data=Dataset(np.tile(once.data.items, (2, 1)), np.tile(once.data.targets, 2)))
    assert maximise_evidence(twice).model.noise == pytest.approx(maximise_evidence(once).model.noise, rel=0.01)
