"""No view draws a boundary where w = 0, and none loses one on account of a far point."""

from dataclasses import replace

import numpy as np
import pytest

from kernel_explorer.analysis.box import Box
from kernel_explorer.analysis.field import kernel_field
from kernel_explorer.analysis.scaling import Scaler
from kernel_explorer.analysis.surface import TINTS, UNDECIDED, surface
from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.engine.wording import status_line
from kernel_explorer.files.report import report
from kernel_explorer.kernels import Linear, Polynomial
from kernel_explorer.models import SVC, SVR, Logistic, Ridge
from kernel_explorer.models.stepping import tracing
from kernel_explorer.scene import edits
from kernel_explorer.views.canvas.ghost import GhostOverlay
from kernel_explorer.views.common.thumbnail import thumbnail
from kernel_explorer.views.compare.scoring import warnings_of
from tests.models.problems import fit_to
from tests.scenes_to_explain import figure_of, scene_of

ANGLES = 0.3 + np.arange(12) * np.pi / 6
CIRCLE = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])


def rings_scene(outer, **options):
    scene = edits.add_points(edits.clear(scene_of("moons", "linear", **options)), 0.3 * CIRCLE, 0)
    return edits.add_points(scene, outer, 1)


def far_scene(model):
    scene = scene_of("moons", "poly(degree=10, gamma=1)", model, scaled=False)
    place = np.array([[40.0, 40.0]])
    return scene, edits.add_points(scene, place, fit_scene(scene).fit.predict(place)[0])


@pytest.mark.parametrize(("outer", "shade"), [(CIRCLE, UNDECIDED // TINTS), (np.vstack([CIRCLE, CIRCLE[:3] * 1.2]), 1)])
def test_every_view_of_a_flat_fit_is_without_a_boundary(outer, shade):
    scene = rings_scene(outer)
    fitted, plane, lift = fit_scene(scene), figure_of("plane", scene).surface, figure_of("lift", scene)
    assert status_line(fitted).endswith("no boundary: w = 0 · optimal")
    assert report(fitted)["margin"] is None and ("no boundary: w = 0", "w = 0") in warnings_of(fitted)
    for found in (plane, figure_of("solver", scene).now.surface):
        assert (found.shade // TINTS == shade).all()
        assert not found.boundary and not any(found.margins.values())
    assert lift.plane is None and not lift.cuts
    assert figure_of("feature-space", scene).norm is None


def test_one_flat_pair_among_several_is_named():
    scene = edits.add_points(edits.add_class(rings_scene(CIRCLE), "far"), CIRCLE / 4 + 1.8, 2)
    fitted = fit_scene(scene)
    assert fitted.fit.flat.tolist() == [True, False, False]
    assert f"no boundary for {fitted.output_names()[0]}" in status_line(fitted)
    assert "1 of the 3 pairs" in fitted.fit.message
    assert figure_of("lift", scene).plane is None and figure_of("plane", scene).surface.boundary


def test_two_classes_in_the_same_places_are_not_parted_by_rounding():
    fit = fit_to(np.vstack([CIRCLE, CIRCLE[::-1], CIRCLE + 5]), np.arange(36) // 12, Linear(), Logistic())
    found = surface(fit, Scaler(), Box(-2, 7, -2, 7), 90, 90)
    shares = np.bincount((found.shade // TINTS).ravel()) / found.shade.size
    assert shares[2] > 0.4 and shares[0] > 0.4 and shares[1] == 0 and len(found.boundary) == 1


def test_the_curve_is_unshaded_where_f_is_zero():
    scene = edits.clear(scene_of("iris", "linear", Ridge(), features=scene_of("iris").data.features[:1]))
    for label, places in enumerate([[-0.1, 0.7], [0.2, 0.4]]):
        scene = edits.add_points(scene, np.column_stack([places, places]), label)
    assert figure_of("curve", scene).undecided.all()
    assert not figure_of("curve", edits.add_points(scene, np.array([[2.0, 0.0]]), 1)).undecided.any()


@pytest.mark.parametrize("model", [SVC(), SVC(intercept=False), Logistic()], ids=repr)
def test_a_far_point_blanks_nothing(model):
    near, far = (fit_scene(scene) for scene in far_scene(model))
    assert np.abs(far.values).max() > 1e13
    expected, found = (thumbnail(each, near.scene.view.limits, 200, 150, True).surface for each in (near, far))
    assert (found.shade // TINTS == expected.shade // TINTS).all() and (found.shade != UNDECIDED).all()
    assert len(np.vstack(found.boundary)) == len(np.vstack(expected.boundary))
    lift = figure_of("lift", far.scene)
    cut = np.vstack(lift.cuts[0.0])[:, :2] * (lift.floor.width, lift.floor.height) + (
        lift.floor.left,
        lift.floor.bottom,
    )
    assert np.linalg.norm(cut - near.scene.data.items.mean(axis=0), axis=1).min() < 0.5


def test_a_high_power_keeps_its_sign_near_the_origin():
    fit = fit_to([[1, 0], [0, 1]], [0, 1], Polynomial(10, 1.0, 0.0), SVC(intercept=False))
    assert (surface(fit, Scaler(), Box(-0.05, 0.06, -0.04, 0.05), 100, 100).shade != UNDECIDED).mean() > 0.999


def test_a_field_keeps_its_zero_line_beside_huge_values():
    field = kernel_field(Polynomial(10), Scaler(), np.eye(2), np.array([1.0, -1.0]), Box(-0.3, 30, -0.4, 30), True)
    assert np.abs(np.vstack(field.zero)).sum(axis=1).min() < 0.2  # the diagonal reaches the origin


def test_stepping_ends_without_a_gap_made_of_rounding():
    X = CIRCLE
    *_, trace = tracing(X, X[:, 0] + 0.3 * X[:, 1], Linear(), SVR(1e10))
    assert trace.finished and trace.primal[-1] == pytest.approx(trace.dual[-1], rel=1e-6)


def test_the_window_names_the_proof_and_the_missing_boundary(launch):
    status = launch(scene_of("wave", "poly(degree=10, gamma=1000)", n=8)).window.session.status
    assert status.text.endswith("optimal") and status.tip.endswith("KKT conditions hold to rounding.")
    status = launch(replace(rings_scene(CIRCLE), model=SVC(10.0))).window.status
    assert "no boundary" in status.line.text() and "margin" not in status.line.text()


def test_a_pin_without_a_boundary_says_so():
    scene = rings_scene(CIRCLE)
    assert "no boundary: w = 0" in figure_of("plane", replace(scene, pinned=scene)).overlays[GhostOverlay].caption
