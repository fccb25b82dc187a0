from kernel_explorer.analysis.box import Box
from kernel_explorer.engine.frame import Request


def compute(request: Request, box: Box) -> None:
    return None
