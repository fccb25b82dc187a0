"""The morph into feature space, judged by the pixels that it paints."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtGui import QImage, QPainter
from scipy.spatial.distance import pdist

from kernel_explorer.drawing.ink import Ink
from kernel_explorer.drawing.theme import LIGHT
from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.gui.files.figures import Page, compute_frame
from kernel_explorer.models import SVC, Logistic
from kernel_explorer.scene.view_edits import adjust, with_view
from kernel_explorer.session.panes.morph import play_morph
from kernel_explorer.views.base import PaintContext
from kernel_explorer.views.feature_space import player
from kernel_explorer.views.feature_space.figure import FeatureSpaceSettings
from kernel_explorer.views.feature_space.view import FeatureSpaceView, moment_of
from kernel_explorer.views.probe.terms import ProbeSettings
from tests.recording import RecordingPainter, faults
from tests.scenes_to_explain import scene_of


class Morph:
    """Paints the shade alone, and notes where the points are drawn at full strength."""

    def __init__(self, scene, size=(460, 400)):
        self.scene, self.page = with_view(scene, layers=frozenset({"surface"})), Page(*size)
        start = adjust(self.scene, FeatureSpaceSettings, morph=0.0)
        self.frame = compute_frame("feature-space", fit_scene(scene), start.view, self.page, LIGHT)
        self.space, self.view = self.frame.figure, FeatureSpaceView()

    def at(self, morph):
        scene, self.texts = adjust(self.scene, FeatureSpaceSettings, morph=morph), []
        self.image = QImage(self.page.pixels, QImage.Format.Format_RGB32)
        self.image.fill(LIGHT.paper)
        with QPainter(self.image) as qt:
            painter = RecordingPainter(qt, self.texts)
            painter.sprites = lambda *_: None
            self.view.paint(PaintContext(Ink(painter, LIGHT), self.page.rect, scene, self.frame))
        ((self.pixels, *_),) = self.view._drawn
        return self

    def seen(self, morph, origins, places):
        return moment_of(self.scene, self.space, self.view.plot, morph).seen(origins, places)


@pytest.mark.parametrize(
    ("name", "kernel", "model", "folds"),
    [
        ("moons", "rbf(gamma=1)", SVC(C=10.0), False),
        ("moons", "poly(degree=3, gamma=1, coef0=1)", SVC(C=100.0), False),
        ("blobs", "linear", SVC(), False),
        ("circles", "rbf(gamma=1)", SVC(C=10.0), True),
        ("xor", "rbf(gamma=1)", Logistic(), True),
        ("spirals", "rbf(gamma=5)", SVC(C=10.0), True),
        ("checkerboard", "rbf(gamma=3)", SVC(C=10.0), True),
    ],
)
def test_at_every_moment_each_point_in_sight_lies_on_the_shade_of_its_own_side(qtbot, name, kernel, model, folds):
    random = np.random.default_rng(list(name.encode()))
    morph = Morph(scene_of(name, kernel, model, n=80, seed=int(random.integers(100))))
    values = morph.space.pair.fitted.values[:, 0]
    for t in [0.0, *((np.arange(10) + random.random(10)) / 10).tolist(), 1.0]:
        hidden = np.isnan(morph.at(t).pixels[:, 0])
        assert not hidden.any() or (folds and 0.1 < t < 0.92 and (values[hidden] < 0).all())
        for (x, y), value in zip(morph.pixels[~hidden].tolist(), values[~hidden], strict=True):
            assert morph.view.plot.rect.contains(x, y)
            around = [morph.image.pixelColor(int(x) + i, int(y) + j) for i in (-1, 0, 1) for j in (-1, 0, 1)]
            assert abs(value) < 0.2 or any((each.red() - each.blue()) * value > 0 for each in around), t


@pytest.mark.parametrize("name", ["moons", "circles"])
def test_the_boundary_flattens_into_the_last_pictures_line_and_nothing_jumps(qtbot, name):
    morph = Morph(scene_of(name, "rbf(gamma=1)", SVC(C=10.0), n=60), (1000, 600))
    space, first, last = morph.space, morph.at(0.0).pixels, morph.at(1.0).pixels
    way = np.array([morph.seen(t, space.origins, space.places)[:, :2] for t in np.linspace(0, 1, 421).tolist()])
    assert way[0] == pytest.approx(first) and way[-1] == pytest.approx(last)
    steps = np.linalg.norm(np.diff(way, axis=0), axis=-1).max(axis=1)
    assert steps.max() < 16 and steps[0] == steps[-1] == 0
    line = max((line for level, line in space.sheet.levels if level == 0), key=lambda line: len(line.origins))
    heights = [morph.seen(t, line.origins, line.places)[:, 1] for t in (0.55, 0.65, 0.75, 0.85, 0.95)]
    assert (np.diff(np.ptp(heights, axis=1)) < 0).all()
    assert heights[-1] == pytest.approx(morph.view.plot.pixel(0, 0)[1])


def test_a_linear_kernel_only_turns_the_plane(qtbot):
    morph = Morph(scene_of("blobs", "linear", n=20))
    line = next(line for level, line in morph.space.sheet.levels if level == 0)
    assert pdist(morph.at(1.0).pixels) / pdist(morph.at(0.0).pixels) == pytest.approx(
        pdist(morph.at(1.0).pixels)[0] / pdist(morph.at(0.0).pixels)[0]
    )
    assert np.ptp(morph.seen(0.5, line.origins, line.places)[:, 1]) < 1e-3
    assert any("nothing needs to bend" in text.words for text in morph.at(0.5).texts)


def test_points_on_a_line_leave_it_towards_their_own_sides(qtbot):
    morph = Morph(scene_of("penguins", "rbf", features=["1"]))
    sides = morph.space.pair.fitted.values[morph.space.pair.rows, 0] > 0
    assert np.ptp(morph.at(0.0).pixels[:, 1]) == 0
    for t in (0.2, 0.5, 0.8):
        down = morph.at(t).pixels[:, 1]
        assert down[sides].max() < down[~sides].min()


@pytest.mark.parametrize("size", [(460, 600), (1000, 600)])
def test_sentences_are_shown_beside_their_points_and_a_typed_one_on_its_own(qtbot, size):
    scene = adjust(scene_of("sentences"), ProbeSettings, text="<b>Boil</b> a comet")
    texts = Morph(scene, size).at(1.0).texts
    words = " ".join(text.words for text in texts)
    assert sum(sentence in words for sentence in scene.data.items) >= 4
    assert "“<b>Boil</b> a comet”" in words and not faults(texts)


def test_other_code_can_open_the_morph_playing_and_the_slider_stops_it(launch, monkeypatch):
    def morph():
        return app.scene.view.get(FeatureSpaceSettings).morph

    monkeypatch.setattr(player, "PAUSE", 0.0)
    scene = adjust(scene_of("moons", n=30), FeatureSpaceSettings, page="pca")
    app = launch(replace(scene, view=replace(scene.view, side="gram")))
    play_morph(app.window.session.main)
    assert app.scene.main_view == "feature-space" and morph() == 0
    app.wait(lambda: morph() > 0)
    assert app.find("morph-play").text().strip() == "Pause"
    app.document.adjust(FeatureSpaceSettings, morph=0.9)
    app.wait(lambda: app.find("morph-play").text().strip() == "Play")
    assert morph() == 0.9
