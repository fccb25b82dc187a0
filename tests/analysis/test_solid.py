import numpy as np
import pytest
from scipy.spatial import ConvexHull

from kernel_explorer.analysis.solid import CORNERS, Camera, cube_slice, normals


def test_a_slice_is_the_convex_polygon_where_the_plane_meets_the_cube():
    random = np.random.default_rng(0)
    for _ in range(50):
        normal = random.normal(size=3)
        offset = -normal @ random.random(3)
        corners = cube_slice(normal, offset)
        assert np.abs(corners @ normal + offset).max() < 1e-12
        assert (np.isin(corners, (0, 1)).sum(axis=1) >= 2).all()
        x, y = corners[:, :2].T
        assert abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2 == pytest.approx(ConvexHull(corners[:, :2]).volume)
    assert len(cube_slice(np.ones(3), -1.5)) == 6
    assert len(cube_slice(np.ones(3), 1.0)) == 0


def test_the_cube_fits_and_a_point_is_in_front_just_when_it_hides_the_plane():
    random = np.random.default_rng(1)
    for _ in range(50):
        camera = Camera.filling(
            random.uniform(-180, 180), random.uniform(0, 89), random.uniform(0.3, 3), 400, 300, 0, 0
        )
        assert (np.abs(camera.pixels(CORNERS)) <= (200 + 1e-9, 150 + 1e-9)).all()
        point, normal, offset = random.random(3), random.normal(size=3), random.normal()
        origin = camera.pixels(np.zeros(3))
        equations = np.vstack([(camera.pixels(np.eye(3)) - origin).T, normal])
        covered = np.linalg.solve(equations, [*(camera.pixels(point) - origin), -offset])
        facing, shift = camera.seen_plane(normal, offset)
        assert camera.seen(covered) @ facing + shift == pytest.approx(0, abs=1e-9)
        assert (camera.seen(point) @ facing + shift > 0) == (camera.nearness(point) > camera.nearness(covered))


def test_seen_from_above_the_floor_is_the_canvas_and_not_its_mirror_image():
    camera = Camera.filling(0, 89, 1, 400, 400, 0, 0)
    (right, _), (_, down) = camera.pixels(np.eye(3)[:2]) - camera.pixels(np.zeros(3))
    assert right > 0 > down
    assert camera.nearness(np.array([0.5, 0.5, 1])) > camera.nearness(np.array([0.5, 0.5, 0]))


def test_the_normals_of_a_sloping_sheet_are_those_of_its_plane():
    x, y = np.meshgrid(np.linspace(0, 1, 8), np.linspace(0, 1, 6))
    assert np.abs(normals(np.stack([x, y, 2 * x - 2 * y], axis=-1)) - np.array([-2, 2, 1]) / 3).max() < 1e-12
