import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.gaussian_process import GaussianProcessRegressor, kernels

import kernel_explorer as ke
from kernel_explorer.datasets.generators import wave
from kernel_explorer.engine.evidence import evidence_of, maximise_evidence
from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.files.scene_file import scene_from_json
from kernel_explorer.scene.choices import load_gallery
from kernel_explorer.solvers.posterior import MAX_DENSE

PLAIN = ke.GaussianProcess(0.25, intercept=False)
WAVE = {"source": {"name": "wave"}, "kernel": "rbf(gamma=4.51)", "model": {"name": "gp", "intercept": False}}


def sample(n, d):
    random = np.random.default_rng(n + d)
    X = random.normal(size=(n, d))
    return X, np.sin(2 * X[:, 0]) + random.normal(0, 0.5, n), 2 * random.normal(size=(30, d))


def test_the_wave_has_its_known_values_and_is_kernel_ridge():
    data = wave()
    fit, ridge = (ke.fit(data.items, data.targets, ke.RBF(4.51), each) for each in (PLAIN, ke.Ridge(0.25, False)))
    assert_allclose([*fit.predict([0]), *fit.std([0, 5])], [-0.28762, 0.20471, 1], atol=1e-5)
    assert fit.log_evidence == pytest.approx(-85.3315, abs=1e-4) and fit.status == "optimal"
    assert_allclose(fit.values, ridge.values, atol=1e-12)
    assert pickle.loads(pickle.dumps(fit)).log_evidence == pytest.approx(fit.log_evidence)


@pytest.mark.parametrize(("n", "d"), [(1, 1), (40, 3), (400, 1), (400, 6), (1_200, 2)])
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (ke.RBF(0.5), kernels.RBF(1.0)),
        (ke.Matern32(2), kernels.Matern(0.5, nu=1.5)),
        (3 * ke.Matern52(0.125) + ke.Linear(), 3 * kernels.Matern(2.0, nu=2.5) + kernels.DotProduct(0, "fixed")),
    ],
    ids=str,
)
def test_it_equals_scikit_learns(n, d, ours, theirs):
    X, y, U = sample(n, d)
    fit, peer = ke.fit(X, y, ours, PLAIN), GaussianProcessRegressor(theirs, alpha=0.25, optimizer=None).fit(X, y)
    assert_allclose([fit.predict(U), fit.std(U)], peer.predict(U, return_std=True), atol=1e-6)
    assert_allclose(fit.posterior.covariance(U), peer.predict(U, return_cov=True)[1], atol=1e-6)
    assert fit.log_evidence == pytest.approx(peer.log_marginal_likelihood_value_, abs=1e-6)


def test_the_periodic_kernel_is_scikit_learns_on_a_line():
    X = sample(50, 1)[0]
    assert_allclose(ke.Periodic(1.7, 2)(X, X), kernels.ExpSineSquared(0.5, 1.7)(X), atol=1e-12)


@pytest.mark.parametrize("n", [30, 500])
def test_an_intercept_is_the_limit_of_a_wide_prior(n):
    (X, y, U), wide = sample(n, 1), 1e6
    fit = ke.fit(X, y + 3, ke.RBF(0.5), ke.GaussianProcess(0.25))
    peer = GaussianProcessRegressor(kernels.RBF(1.0) + wide, alpha=0.25, optimizer=None).fit(X, y + 3)
    assert_allclose([fit.predict(U), fit.std(U)], peer.predict(U, return_std=True), atol=1e-5)
    assert fit.log_evidence == pytest.approx(
        peer.log_marginal_likelihood_value_ + np.log(2 * np.pi * wide) / 2, abs=1e-4
    )


@pytest.mark.parametrize("intercept", [False, True])
@pytest.mark.parametrize("kernel", [ke.Matern32(), ke.Linear(), ke.Mapped(ke.Fourier(count=200))], ids=str)
def test_a_whole_weight_repeats_the_point(intercept, kernel):
    (X, y, U), weights, model = sample(30, 2), np.arange(30) % 4, ke.GaussianProcess(0.3, intercept)
    a, b = (
        ke.fit(X, y, kernel, model, sample_weight=weights),
        ke.fit(X.repeat(weights, 0), y.repeat(weights), kernel, model),
    )
    assert_allclose([a.predict(U), a.std(U)], [b.predict(U), b.std(U)], atol=1e-8)


def test_a_weight_divides_the_noise_in_the_evidence():
    (X, y, _), weights = sample(30, 2), 1 + np.arange(30) % 4
    peer = GaussianProcessRegressor(kernels.RBF(1.0), alpha=0.25 / weights, optimizer=None).fit(X, y)
    ours = ke.fit(X, y, ke.RBF(0.5), PLAIN, sample_weight=weights)
    assert ours.log_evidence == pytest.approx(peer.log_marginal_likelihood_value_)


def test_data_in_other_units_drops_the_weight_and_the_noise():
    points = np.column_stack([wave().items, 1e5 * wave().targets]).tolist()
    tuned = maximise_evidence(scene_from_json({"data": {"points": points}, "kernel": "rbf", "model": {"name": "gp"}}))
    assert tuned.kernel.weight > 1e9
    assert (load_gallery(tuned, "wave").model, type(load_gallery(tuned, "moons").kernel)) == (
        ke.GaussianProcess(),
        ke.RBF,
    )


def test_past_its_limit_a_rough_kernel_keeps_its_mean_and_refuses_the_band(monkeypatch):
    assert MAX_DENSE == 5_000
    monkeypatch.setattr("kernel_explorer.solvers.posterior.MAX_DENSE", 50)
    fit = fit_scene(scene_from_json(WAVE | {"kernel": "matern32"})).fit
    assert fit.status == "optimal" and "limited to 50 points" in fit.message
    with pytest.raises(ValueError, match="limited to 50"):
        fit.std([0])


def test_maximising_the_evidence_finds_the_known_peak():
    best = maximise_evidence(scene_from_json(WAVE))
    assert_allclose([best.kernel.gamma, best.model.noise, evidence_of(best)], [1.423, 0.214, -80.944], atol=1e-3)


@pytest.mark.parametrize(("across", "up"), [(1e4, 1e5), (1e-3, 1e-4)])
def test_the_peak_follows_the_units(across, up):
    data = wave(60)

    def peak(across, up):
        points = np.column_stack([across * data.items, up * data.targets]).tolist()
        return maximise_evidence(
            scene_from_json({"data": {"points": points}, "kernel": "rbf", "model": {"name": "gp"}})
        )

    plain, other = peak(1, 10), peak(across, 10 * up)
    assert other.kernel.kernel.gamma * across**2 == pytest.approx(plain.kernel.kernel.gamma, rel=0.02)
    assert other.model.noise / up**2 == pytest.approx(plain.model.noise, rel=0.02)


@pytest.mark.parametrize("inner", [ke.Linear(), 2 * ke.Linear() + ke.RBF(0.1)])
@pytest.mark.parametrize(
    "feature_map", [ke.Fourier(2, 20), ke.Fourier(2, 200), ke.Nystroem(2, 30), ke.Nystroem(2, 160)]
)
def test_the_band_and_evidence_on_approximate_features_are_those_of_their_kernel(feature_map, inner):
    random = np.random.default_rng(0)
    X, U, y, weights = (
        random.normal(size=(180, 2)),
        random.normal(size=(7, 2)),
        random.normal(size=180),
        1 + np.arange(180) % 3,
    )
    fit = ke.fit(X, y, ke.Mapped(feature_map, inner), ke.GaussianProcess(0.3, intercept=False), sample_weight=weights)
    A, across = fit.kernel(X, X) + np.diag(0.3 / weights), fit.kernel(U, X)
    covariance = fit.kernel(U, U) - across @ np.linalg.solve(A, across.T)
    assert_allclose(fit.posterior.covariance(U), covariance, atol=1e-8)
    assert_allclose(fit.std(U) ** 2, np.diagonal(covariance), atol=1e-8)
    assert_allclose(-2 * fit.log_evidence, y @ np.linalg.solve(A, y) + np.linalg.slogdet(2 * np.pi * A)[1])


@pytest.mark.parametrize("intercept", [False, True])
def test_the_belief_about_the_weights_is_the_belief_about_the_function(intercept):
    random = np.random.default_rng(1)
    X, U, y, weights = (
        random.normal(2, 1, (60, 4)),
        random.normal(size=(5, 4)),
        random.normal(3, 1, 60),
        random.uniform(0.5, 2, 60),
    )
    own, other = (
        ke.fit(X, y, kernel, ke.GaussianProcess(0.3, intercept), sample_weight=weights)
        for kernel in (ke.Linear(), ke.Polynomial(1, 1, 0))
    )
    assert type(own.posterior) is not type(other.posterior)
    assert_allclose(own.posterior.covariance(U), other.posterior.covariance(U), atol=1e-10)
    assert_allclose([own.log_evidence, *own.std(U)], [other.log_evidence, *other.std(U)])


def test_a_line_in_large_units_has_the_band_of_least_squares():
    x = np.random.default_rng(0).normal(1e8, 1e7, 300)
    fit, at = ke.fit(x, np.sin(x), ke.Linear(), ke.GaussianProcess(0.25)), np.array([0, 1e8, 3e8])
    assert_allclose(fit.std(at) ** 2, 0.25 * (1 / 300 + (at - x.mean()) ** 2 / (300 * x.var())))
    with pytest.raises(ValueError, match="standardise"):
        ke.fit(np.column_stack([x, x]), np.sin(x), ke.Linear(), ke.GaussianProcess(0.25)).posterior.variance(
            at[None, :2]
        )
