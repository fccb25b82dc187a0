"""Pictures of forty people, in the real window."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from kernel_explorer.drawing.markers import shape_of, style_colour
from kernel_explorer.drawing.theme import DARK, LIGHT
from kernel_explorer.errors import most_classes
from tests.driver import Driver
from tests.wide_data import faces, opened


@pytest.fixture
def app():
    driver = Driver(opened(faces(12, 12, each=3)))
    yield driver
    driver.close()
    assert not driver.errors


@pytest.mark.parametrize("theme", [LIGHT, DARK], ids=["light", "dark"])
def test_no_two_classes_look_alike(theme):
    count = most_classes(pictures=True)
    assert len({(style_colour(style, theme), shape_of(style)) for style in range(count)}) == count


def test_it_opens_on_the_pair_with_the_nearest_means(app):
    nearest = pdist(app.scene.data.items.reshape(40, 3, -1).mean(axis=1)).argmin()
    first, second = (side[nearest] + 1 for side in np.triu_indices(40, 1))
    assert app.figure().pair.name == f"s{first:02} vs s{second:02}"


def test_each_class_of_the_pair_has_a_menu(app):
    app.pick(app.find("rival"), "s40")
    app.settle().pick(app.find("pair"), "s07")
    assert app.figure().pair.name == "s07 vs s40"
    assert (app.find("pair").count(), app.find("rival").count()) == (40, 39)
    app.pick(app.find("pair"), "All")
    assert len(app.figure().pair.rows) == 120
    assert not app.shows("rival")
    app.pick(app.find("pair"), "s21")
    assert "s21" in app.figure().pair.name


def test_a_menu_gives_the_selection_a_class(app):
    app.document.set_interaction(selection=frozenset({0}))
    assert app.settle().find("class").currentText() == "s01"
    app.pick(app.find("class"), "s33")
    assert app.scene.data.targets[:2].tolist() == [32, 0]
