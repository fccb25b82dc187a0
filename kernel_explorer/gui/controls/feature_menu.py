"""One click from any scene with two features to a flat plane in three."""

from dataclasses import replace

from kernel_explorer.engine.figures.lift import has_feature
from kernel_explorer.gui.controls.widgets import Menu, set_shown
from kernel_explorer.gui.document import Document
from kernel_explorer.kernels import AddGaussian, AddSquare, FeatureMap, FormulaMap, Linear, scale_gamma
from kernel_explorer.scene.choices import choose_map
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.settings.lift import LiftSettings
from kernel_explorer.scene.view_edits import adjust

_FEATURES: list[tuple[str, FeatureMap]] = [
    ("A Gaussian bump", AddGaussian()),
    ("x₁² + x₂²", FormulaMap("x1^2 + x2^2")),
    ("x₁x₂", FormulaMap("x1*x2")),
    ("x₁³", FormulaMap("x1^3")),
    ("x₂²", AddSquare(axis=2)),
]


class FeatureMenu(Menu):
    def __init__(self, document: Document) -> None:
        tip = "Give the points a third coordinate, and separate them with a flat plane (the linear kernel)."
        super().__init__("Add a feature", tip, lambda chosen: document.apply(lambda scene: _lifted(scene, chosen)))
        self._document = document
        self.setObjectName("lift-feature")
        self.setPlaceholderText("Add a feature…")
        self.setMinimumContentsLength(12)

    def sync(self) -> None:
        scene = self._document.scene
        self.offer(_FEATURES, None)
        set_shown(self, scene.data.dimension == 2 and scene.task != "regression" and not has_feature(scene))


def _lifted(scene: Scene, feature: FeatureMap) -> Scene:
    """A Gaussian starts in the middle of the points, and about as wide as they are."""
    points = scene.inputs[scene.data.train]
    if isinstance(feature, AddGaussian) and len(points):
        gamma, x, y = (float(f"{value:.3g}") for value in (scale_gamma(points), *points.mean(axis=0)))
        feature = AddGaussian(gamma=gamma, x=x, y=y)
    return adjust(replace(choose_map(scene, feature), kernel=Linear()), LiftSettings, height="feature")
