import numpy as np
import pytest
from scipy.spatial import KDTree

from kernel_explorer.models import SVC, Logistic
from kernel_explorer.scene import edits
from kernel_explorer.scene.view_edits import adjust, fit_view
from kernel_explorer.views.lift.figure import LiftSettings, heights
from kernel_explorer.views.plane.view import plane_surface
from tests.scenes_to_explain import figure_of, frame_of, scene_of


@pytest.mark.parametrize("height", ["feature", "f"])
@pytest.mark.parametrize(
    ("name", "feature_map", "options"),
    [
        ("rings", "gaussian", {}),
        ("four-blobs", "square", {}),
        ("four-blobs", "square", {"scaled": True}),
        ("moons", "x1^3", {"model": Logistic()}),
        ("iris", "x1^2 + x2^2", {"features": ["1", "2"], "scaled": True}),
    ],
)
def test_the_planes_cut_is_the_boundary_on_the_canvas(name, feature_map, options, height):
    scene = adjust(scene_of(name, feature_map=feature_map, **options), LiftSettings, height=height)
    lift = figure_of("lift", scene)
    (normal, offset), cut, fitted = lift.plane, np.vstack(lift.cuts[0.0]), lift.pair.fitted
    assert bool(lift.feature) == (height == "feature")
    assert np.abs(cut @ normal + offset).max() < 1e-3 * np.linalg.norm(normal)
    assert lift.outline @ normal + offset == pytest.approx(0, abs=1e-9)
    assert lift.points @ normal + offset == pytest.approx(fitted.values[lift.pair.rows, 0], abs=1e-7)
    floor = lift.floor
    boundary = np.vstack(plane_surface(fitted, floor, 600, 600, fine=True).boundary)
    boundary = (boundary - (floor.left, floor.bottom)) / (floor.width, floor.height)
    assert KDTree(boundary).query(cut[:, :2])[0].max() < 1.5 / 600
    assert KDTree(cut[:, :2]).query(boundary)[0].max() < 1 / 200


def test_the_rings_part_under_a_gaussian():
    scene = scene_of("rings", model=SVC(C=1.0), feature_map="gaussian")
    lift, inner = figure_of("lift", scene), scene.data.targets == 1
    raised = lift.low + lift.points[:, 2] * (lift.high - lift.low)
    assert raised == pytest.approx(np.exp(-(scene.data.items**2).sum(axis=1))) == heights(scene)
    assert (raised[~inner].max(), raised[inner].min()) == pytest.approx((0.495, 0.896), abs=1e-3)


def test_a_feature_under_a_curved_kernel_claims_no_flat_plane_through_it():
    assert figure_of("lift", scene_of("rings", "rbf", feature_map="gaussian")).feature == ""


def test_it_says_why_it_cannot_lift_other_data():
    assert "two features" in frame_of("lift", scene_of("iris")).message


def test_a_boundary_that_runs_along_the_grid_is_not_lost():
    scene = edits.clear(scene_of("moons", "linear"))
    for label, x in enumerate((-1.0, 1.0)):
        scene = edits.add_points(scene, np.array([[x, 0.0]]), label)
    cut = np.vstack(figure_of("lift", fit_view(scene)).cuts[0.0])
    assert cut[:, 0] == pytest.approx(0.5)
    assert np.ptp(cut[:, 1]) == pytest.approx(1)


@pytest.mark.parametrize("gamma", [48, 5000])
def test_the_sheet_reaches_the_tip_of_every_spike(gamma):
    lift = figure_of("lift", scene_of("moons", f"rbf(gamma={gamma})", n=30))
    assert KDTree(lift.sheet.reshape(-1, 3)).query(lift.points)[0].max() < 1e-9
