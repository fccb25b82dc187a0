import numpy as np
import pytest
from PySide6.QtCore import Qt

from kernel_explorer.cli.main import main
from kernel_explorer.datasets.dataset import Dataset
from kernel_explorer.files.scene_file import save_scene
from kernel_explorer.gui.tables.points import PointInspector
from kernel_explorer.scene.choices import load_data, opening_scene
from kernel_explorer.scene.view_edits import with_view
from kernel_explorer.views.gestures import Pointer

DAYS = 19358.0 + 20 * np.arange(19)  # from 2023-01-01


def dated(*features):
    items = np.column_stack([DAYS if name == "day" else np.cos(DAYS) for name in features])
    return load_data(opening_scene(), Dataset(items, np.sin(DAYS / 60), (), features, "temp", dates=("day",)))


@pytest.mark.parametrize("features", [("day",), ("day", "wind"), ("wind", "day")])
@pytest.mark.parametrize("view", ["", "compare"])
def test_exports_have_date_ticks(features, view, tmp_path):
    save_scene(with_view(dated(*features), main=view), tmp_path / "dates.kex")
    assert main(["render", str(tmp_path / "dates.kex"), "-o", str(tmp_path / "dates.svg")]) == 0
    drawn = (tmp_path / "dates.svg").read_text()
    assert ">2023-07<" in drawn and ">19500<" not in drawn


def test_hover_text_and_the_table_speak_in_dates(launch):
    app = launch(with_view(dated("day"), side="points"))

    def hovered(x, y):
        return app.settle().canvas.view.hover(Pointer(app.pixel(x, y)), app.document).lines

    assert "day 2023-01-21" in hovered(*app.scene.positions[1])
    assert hovered(DAYS[0] + 31.1, -0.9)[0] == "day 2023-02-01"
    model = app.window.findChild(PointInspector).model
    assert model.data(model.index(1, 1)) == model.data(model.index(1, 1), Qt.ItemDataRole.EditRole) == "2023-01-21"
    assert model.setData(model.index(1, 1), "2023-01-02 12:00")
    assert not model.setData(model.index(1, 1), "19400") and "not a date" in app.messages[-1]
    assert app.scene.data.items[1, 0] == DAYS[0] + 1.5
    for notches in (60, -200, -600):
        app.wheel(app.pixel(*app.scene.view.limits.centre), notches)
        assert hovered(*app.scene.view.limits.centre)


def test_the_probe_is_at_a_date(tmp_path):
    save_scene(with_view(dated("day"), main="probe"), tmp_path / "dates.kex")
    assert main(["render", str(tmp_path / "dates.kex"), "-o", str(tmp_path / "probe.svg")]) == 0
    assert "is at (2023-07-26)" in (tmp_path / "probe.svg").read_text()
