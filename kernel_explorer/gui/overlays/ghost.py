from kernel_explorer.gui.overlays.base import Overlay


class GhostOverlay(Overlay):
    pass
