"""The two points that the kernel view's Trick page is about."""

from kernel_explorer.analysis.box import Box
from kernel_explorer.arrays import Array
from kernel_explorer.engine.figures.kernel.trick import two_points
from kernel_explorer.engine.frame import Request, Unavailable
from kernel_explorer.errors import InputError
from kernel_explorer.scene.settings.kernel import KernelSettings


def compute(request: Request, box: Box) -> Array | None:
    """The ids of x and z."""
    view = request.view
    if "kernel" not in (view.main, view.side) or view.get(KernelSettings).page != "trick":
        return None
    try:
        return request.fitted.scene.data.ids[list(two_points(request.fitted, view).rows)]
    except (Unavailable, InputError):  # the page itself says why
        return None
