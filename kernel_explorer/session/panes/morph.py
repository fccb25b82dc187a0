"""Showing the morph into feature space from elsewhere in the app."""

from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.view_edits import adjust, show_main
from kernel_explorer.session.panes.pane import Pane
from kernel_explorer.views.feature_space.figure import FeatureSpaceSettings
from kernel_explorer.views.feature_space.view import FeatureSpaceView


def play_morph(main: Pane) -> None:
    """Give the boundary page the main place, and play it from the start. Data without features have no morph."""
    document = main.picture.document

    def opened(scene: Scene) -> Scene:
        shown = scene if scene.main_view == "feature-space" else show_main(scene, "feature-space")
        return adjust(shown, FeatureSpaceSettings, page="boundary", morph=0.0 if scene.data.dimension else 1.0)

    can_play = document.change_view(opened) and document.scene.data.dimension > 0
    if can_play and isinstance(view := main.picture.view, FeatureSpaceView):
        view.player.play(document)
