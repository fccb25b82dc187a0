"""A Gaussian process on many points shows its mean first, and its exact spread and evidence once the edits pause."""

import numpy as np
import pytest
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF

from kernel_explorer.engine.frame import Request, final_frame
from kernel_explorer.engine.scene_fit import fit_mean, log_evidence
from kernel_explorer.files.scene_file import scene_from_json
from kernel_explorer.views.belief.merging import merged_posterior
from kernel_explorer.views.belief.overlay import BeliefOverlay
from kernel_explorer.views.plane.view import PlaneView


def process(source):
    model = {"name": "gp", "intercept": False}
    scene = scene_from_json({"source": {"name": source, "n": 1_100}, "kernel": "rbf(gamma=2)", "model": model})
    peer = GaussianProcessRegressor(RBF(0.5), alpha=scene.model.noise, optimizer=None)
    return scene, peer.fit(scene.inputs, scene.targets)


@pytest.mark.parametrize("source", ["moons", "curve"])
def test_the_mean_is_exact_and_the_merged_spread_is_near(source):
    scene, peer = process(source)
    fit = fit_mean(scene).fit
    places = np.random.default_rng(0).uniform(-3, 3, (300, scene.data.dimension))
    mean, std = peer.predict(places, return_std=True)
    assert fit.status == "optimal" and not fit.posteriors
    assert fit.predict(places) == pytest.approx(mean, abs=1e-6)
    assert merged_posterior(fit).variance(places) ** 0.5 == pytest.approx(std, abs=0.02)


def test_the_last_picture_and_an_export_are_exact(launch):
    (scene, peer), fits = process("moons"), []
    app = launch(scene)
    app.document.fit_arrived.connect(lambda: fits.append(app.document.fitted))
    app.find("slider-gamma").setValue(700)
    app.settle().document.apply(lambda _: scene)
    shown = app.settle().document.frames["main"]
    assert fits[-2].awaits_posterior and log_evidence(fits[-2]) is None
    assert log_evidence(shown.fitted) == pytest.approx(peer.log_marginal_likelihood_value_)
    exported = final_frame(Request("plane", PlaneView, fits[-2], scene.view, 300, 200, live=False))
    for frame in (shown, exported):
        found = frame.figure.overlays[BeliefOverlay]
        xs, ys = found.box.grid(*found.std.shape[::-1])
        places = np.column_stack([xs, np.full(len(xs), ys[len(ys) // 2])])
        assert found.std[len(ys) // 2] == pytest.approx(peer.predict(places, return_std=True)[1], abs=1e-6)
