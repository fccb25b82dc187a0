import pytest

from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.files import tables
from kernel_explorer.files.report import fitted_csv
from kernel_explorer.files.scene_file import scene_from_json


@pytest.mark.parametrize("name", ["moons", "iris", "wave", "sentences"])
def test_the_exported_points_read_back(name, tmp_path):
    scene = scene_from_json({"source": {"name": name}, "split": {"fraction": 0.2}})
    (tmp_path / "points.csv").write_bytes(fitted_csv(fit_scene(scene)))
    table = tables.read_table(tmp_path / "points.csv")
    data = tables.to_dataset(table, tables.choose(table))
    for field in ("items", "labels", "test"):
        assert (getattr(data, field) == getattr(scene.data, field)).all()
