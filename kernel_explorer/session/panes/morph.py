"""Playing the morph into feature space from elsewhere in the app."""

from kernel_explorer.scene.choices import opening_scene
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.view_edits import adjust, with_view
from kernel_explorer.session.examples import show_example
from kernel_explorer.session.panes.pane import Pane
from kernel_explorer.views.feature_space.figure import FeatureSpaceSettings
from kernel_explorer.views.feature_space.view import FeatureSpaceView


def at_morph(scene: Scene, morph: float) -> Scene:
    return adjust(with_view(scene, main="feature-space", side=""), FeatureSpaceSettings, page="boundary", morph=morph)


def play_morph(main: Pane) -> None:
    """From the start, in the main place. Only a fit on a line or a plane can be seen to bend."""
    document = main.picture.document
    if document.scene.data.dimension in (1, 2) and document.fitted and document.fitted.fit.has_model:
        document.apply(lambda scene: at_morph(scene, 0.0))
    else:
        show_example(document, at_morph(opening_scene(), 0.0))
    if isinstance(view := main.picture.view, FeatureSpaceView):
        view.player.play(document)
