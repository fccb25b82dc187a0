"""Every page of the views that show the trick gives a picture or a sentence, whatever the scene."""

from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtGui import QImage, QPainter

from kernel_explorer.drawing.ink import Ink
from kernel_explorer.drawing.theme import DARK, LIGHT
from kernel_explorer.engine.frame import Request, frames
from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.gui.app import application
from kernel_explorer.gui.files.figures import Page, figure_bytes
from kernel_explorer.gui.painter import QtPainter
from kernel_explorer.models import MODELS, SVC, SVR
from kernel_explorer.scene import edits
from kernel_explorer.scene.scene import Split
from kernel_explorer.scene.view_edits import adjust, fit_view, with_view
from kernel_explorer.views.base import PaintContext
from kernel_explorer.views.registry import VIEWS, settings_by_key
from tests.driver import pixels_of
from tests.scenes_to_explain import scene_of

PAGES = [
    ("lift", {}),
    ("feature-space", {}),
    ("feature-space", {"morph": 0.4}),
    ("probe", {}),
    ("probe", {"page": "sum", "added": 0.5}),
    *(("gram", {"page": page}) for page in ("matrix", "eigenvalues", "eigenfunction", "mercer")),
    *(("kernel", {"page": page}) for page in ("profile", "field", "trick", "taylor", "count", "training")),
]
STALE = {
    "pair": {"output": 99},
    "probe": {"item": 10**30, "position": (1.0, 2.0, 3.0), "text": "<b>", "shown": True},
    "kernel": {"points": (-5, 10**30, 1), "anchor": (1e100,), "beside": True, "degrees": True, "terms": 40},
    "gram": {"number": 1000},
    "lift": {"tilt": 0.0, "turn": 1e300},
}


def moons(*arguments, **options):
    return scene_of("moons", *arguments, n=20, **options)


def first(scene, count):
    return edits.delete_points(scene, scene.data.ids[count:])


def placed(scene, items):
    return fit_view(replace(scene, data=replace(scene.data, items=items)))


def stale(scene):
    for key, values in STALE.items():
        scene = adjust(scene, settings_by_key()[key], **values)
    return scene


SCENES = {
    **{name: lambda cls=cls: moons(model=cls()) for name, cls in MODELS.items()},
    **{text: lambda text=text: moons(text) for text in ("linear", "poly", "sigmoid", "laplacian * poly", "dist(x, z)")},
    **{text: lambda text=text: moons(feature_map=text) for text in ("gaussian", "taylor", "log(x1)")},
    **{name: lambda name=name: scene_of(name, n=12) for name in ("wave", "motifs", "graphs")},
    **{name: lambda name=name: scene_of(name) for name in ("sentences", "matrix")},
    "four features": lambda: edits.hold_out(scene_of("iris"), Split(0.8, 0)),
    "three classes": lambda: scene_of("iris", features=["1", "2"], feature_map="square"),
    "one feature": lambda: scene_of("iris", features=["3"]),
    "regression on a plane": lambda: moons(model=SVR(), feature_map="square"),
    "no points": lambda: edits.clear(moons(feature_map="square")),
    "no sentences": lambda: edits.clear(scene_of("sentences")),
    "one point": lambda: first(moons(feature_map="square"), 1),
    "one class": lambda: edits.relabel(moons(), np.arange(20), 0),
    "one place": lambda: placed(moons("linear"), np.zeros((20, 2))),
    "overflow": lambda: placed(moons("poly(degree=10)"), moons().data.items * 1e60),
    "underflow": lambda: placed(moons("sigmoid(gamma=1e-300)"), moons().data.items * 1e-9),
    "a vast feature": lambda: scene_of("wave", feature_map="exp(50*x1)", n=15),
    "inseparable": lambda: moons("linear", SVC(C=np.inf)),
    "wrong kernel": lambda: moons("words"),
    "stale settings": lambda: stale(moons("poly")),
    "stale settings for text": lambda: stale(scene_of("sentences")),
}


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("name", SCENES)
def test_a_picture_or_a_sentence_on_screen_and_in_svg(name):
    application()
    scene = SCENES[name]()
    fitted, odd = fit_scene(scene), list(SCENES).index(name) % 2
    page, theme = (Page(400, 330), replace(DARK, scale=1.5)) if odd else (Page(420, 560), LIGHT)
    for view, settings in PAGES:
        looked = with_view(adjust(scene, settings_by_key()[view], **settings), side=view)
        frame = next(frames(Request(view, VIEWS[view], fitted, looked.view, 380, 300)))
        assert frame.figure is not None or frame.message.endswith("."), (view, settings)
        if name in MODELS:
            assert frame.figure is not None, (view, settings, frame.message)
        image = QImage(page.pixels, QImage.Format.Format_RGB32)
        image.fill(theme.paper)
        with QPainter(image) as painter:
            chosen = frozenset({0, 1})
            VIEWS[view]().paint(PaintContext(Ink(QtPainter(painter), theme), page.rect, looked, frame, chosen, chosen))
        assert np.ptp(pixels_of(image)[::2, ::2, 0]) > 50
        svg = figure_bytes(frame, page, theme, "svg")
        assert "".join(ElementTree.fromstring(svg).itertext()).count(" ") > 5
        assert b"nan," not in svg and b'"nan"' not in svg
