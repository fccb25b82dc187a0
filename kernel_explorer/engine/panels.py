"""The small planes inside other views."""

from kernel_explorer.analysis.box import Box
from kernel_explorer.engine.frame import Request


def passes(request: Request) -> tuple[bool, ...]:
    """For each figure to yield, whether it is the fine one."""
    return (False, True) if request.live else (True,)


def panel_box(request: Request, count: int = 1) -> tuple[Box, bool]:
    """What each of so many planes shows, and whether they come out larger stacked than side by side."""
    beside = request.view.visible(request.width / count, request.height)
    stacked = request.view.visible(request.width, request.height / count)
    return (stacked, True) if stacked.width < count * beside.width else (beside, False)


def panel_key(request: Request) -> object:
    """All that `panel_box` depends on."""
    return request.view.limits, request.view.aspect, request.width, request.height
