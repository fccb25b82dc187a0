from kernel_explorer.gui.overlays.base import Overlay


class LinesOverlay(Overlay):
    pass
