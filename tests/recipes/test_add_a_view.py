"""The recipe for a view in docs/contributing/extending.md, followed word for word."""

import json
import re
import sys
from functools import partial
from pathlib import Path
from types import ModuleType

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QLabel

from kernel_explorer.cli.main import main
from kernel_explorer.files.scene_file import open_scene
from kernel_explorer.views import controls
from kernel_explorer.views.registry import VIEWS
from tests.driver import pixels_of
from tests.recording import faults, text_in_window

RECIPE = (
    (Path(__file__).parents[2] / "docs/contributing/extending.md").read_text(encoding="utf-8").split("## A view")[1]
)


@pytest.fixture
def histogram(monkeypatch):
    module = ModuleType("histogram")
    monkeypatch.setitem(sys.modules, "histogram", module)
    exec(re.search(r"```python\n(.*?)```", RECIPE, re.S)[1], vars(module))
    name, cls = re.search(r'add `"(\w+)": (\w+)` to `VIEWS`', RECIPE).groups()
    monkeypatch.setitem(VIEWS, name, getattr(module, cls))
    return module


def test_it_is_on_the_rail_in_the_menu_and_on_its_shortcut(histogram, launch, monkeypatch):
    app = launch()
    app.push("inspector-histogram")
    figure = app.figure("side")
    assert [len(ids) for ids in figure.members] == np.histogram(app.fit.values, 12)[0].tolist()
    assert not faults(text_in_window(app, monkeypatch)[1])
    rect, ids = max(app.window.side.picture.view.bars, key=lambda bar: len(bar[1]))
    app.click((rect.centre_x, rect.centre_y), widget=app.window.side.picture)
    assert app.document.selection == set(ids.tolist())
    app.key(Qt.Key.Key_H, Qt.KeyboardModifier.ControlModifier)
    assert app.scene.view.side == ""
    next(action for action in app.window.menus.view.actions() if action.text() == "Histogram").trigger()
    assert app.scene.view.side == "histogram"


def test_it_and_its_setting_are_saved_with_the_scene(histogram, launch, answer, tmp_path):
    app, path = launch(), tmp_path / "spread.kex"
    app.trigger("show-histogram")
    app.type_into("value-histogram-bars", "5")
    answer(path)
    app.trigger("save")
    assert json.loads(path.read_text(encoding="utf-8"))["view"]["settings"] == {"histogram": {"bars": 5}}
    assert len(launch(open_scene(path)).figure("side").members) == 5


def test_the_command_line_draws_it(histogram, tmp_path):
    assert main(["render", "moons", "--view", "histogram", "-o", str(tmp_path / "spread.png")]) == 0
    accent = (pixels_of(QImage(str(tmp_path / "spread.png"))) == (0x4A, 0x55, 0xD2)).all(axis=2)
    assert 0.1 < accent.mean() < 0.8


def test_its_own_control_follows_the_scene(histogram, launch):
    names = {**vars(histogram), **vars(controls), "partial": partial}
    exec(re.findall(r"```python\n(.*?)```", RECIPE, re.S)[1], names)
    histogram.HistogramView.controls = names["controls"]
    app = launch()
    app.trigger("show-histogram")
    app.settle().push("histogram-finer")
    assert (len(app.figure("side").members), app.find("histogram-finer").text()) == (24, "48 bars")


def test_controls_may_come_and_go_and_may_change_only_the_view(histogram, launch):
    def declared(view, editor, figure):
        wide = getattr(view, "wide", False)
        switch = controls.Switch("wide", "Wide", "", partial(setattr, view, "wide"), wide)
        return [] if figure is None else [controls.ControlRow([switch, controls.Caption(f"wide: {wide}")])]

    histogram.HistogramView.controls = declared
    app = launch()
    app.trigger("show-histogram")
    app.settle().push("wide")
    assert "wide: True" in [label.text() for label in app.window.side.strip.findChildren(QLabel)]


def test_no_shortcut_is_taken_twice(histogram, launch):
    keys = [key.toString() for action in launch().window.menus.actions.values() for key in action.shortcuts()]
    assert "Ctrl+H" in keys and len(keys) == len(set(keys))
