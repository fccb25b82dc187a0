from kernel_explorer.gui.overlays.base import Overlay


class ProbeOverlay(Overlay):
    pass
