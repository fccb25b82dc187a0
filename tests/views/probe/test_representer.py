from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics.pairwise import rbf_kernel

from kernel_explorer.kernels import parse_kernel
from kernel_explorer.models import SVR, Ridge
from kernel_explorer.scene.view_edits import adjust
from kernel_explorer.views.pages.examples import few_points_for_ridge
from kernel_explorer.views.probe.terms import ProbeSettings
from tests.scenes_to_explain import figure_of, frame_of, scene_of


def with_part(scene, u, length):
    return adjust(scene, ProbeSettings, page="representer", position=(u,), extra=length)


@pytest.mark.parametrize(("u", "length"), [(0.6, 2.0), (-2.4, -1.5), (4.0, 0.0)])
def test_the_curves_and_bars_equal_a_direct_computation(u, length):
    scene = replace(few_points_for_ridge(), model=Ridge(lambda_=0.5, intercept=False))
    part, y = figure_of("probe", with_part(scene, u, length)), scene.data.targets
    centres = np.vstack([scene.data.items, [[u]]])
    K, bumps = rbf_kernel(centres, gamma=1), rbf_kernel(part.xs[:, None], centres, gamma=1)
    f = np.append(np.linalg.solve(K[:5, :5] + 0.5 * np.eye(5), y), 0)
    g = np.linalg.solve(K, np.eye(6)[5])  # 0 at the points, and 1 at u
    g *= length / np.sqrt(g @ K @ g)
    assert part.f == pytest.approx(bumps @ f, abs=1e-9)
    assert part.g == pytest.approx(bumps @ g, abs=1e-9)
    assert part.loss == pytest.approx(((K[:5] @ (f + g) - y) ** 2).sum(), abs=1e-9)
    assert part.penalty == pytest.approx((f + g) @ K @ (f + g), abs=1e-9)


@pytest.mark.parametrize("model", [Ridge(lambda_=0.1), SVR(C=3, epsilon=0.2)])
@pytest.mark.parametrize("scaled", [False, True])
def test_the_part_is_zero_at_every_point_and_leaves_the_loss(model, scaled):
    scene = replace(few_points_for_ridge(), model=model, scaled=scaled)
    plain, part = (figure_of("probe", with_part(scene, 0.5, length)) for length in (0, 3))
    at_points = np.isin(part.xs, scene.data.items)
    assert at_points.sum() == 5 and np.abs(part.g[at_points]).max() < 1e-9 and np.abs(part.g).max() > 0.1
    assert part.loss == pytest.approx(plain.loss, abs=1e-9)


@pytest.mark.parametrize(("kernel", "u"), [("linear", 0.5), ("poly(degree=3)", 0.5), ("rbf(gamma=1)", 2.0)])
def test_there_is_no_part_where_the_points_bumps_make_the_bump_at_u(kernel, u):
    part = figure_of("probe", with_part(replace(few_points_for_ridge(), kernel=parse_kernel(kernel)), u, 2))
    assert not part.g.any() and part.penalty == part.norm**2


def test_other_data_is_refused():
    assert "regression on one feature" in frame_of("probe", with_part(scene_of("moons"), 0, 1)).message
