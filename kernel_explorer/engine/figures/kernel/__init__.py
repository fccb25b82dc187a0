"""What the kernel measures, and the trick itself: a module per page."""

from collections.abc import Callable, Iterator

from kernel_explorer.engine.figures.kernel import count, field, profile, taylor, trick
from kernel_explorer.engine.frame import Request
from kernel_explorer.engine.panels import panel_key
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.settings.kernel import KernelSettings

_PAGES: dict[str, Callable[[Request], Iterator[object]]] = {
    "profile": profile.compute,
    "field": field.compute,
    "trick": trick.compute,
    "taylor": taylor.compute,
    "count": count.compute,
}


def open_page(scene: Scene, settings: KernelSettings) -> str:
    """Items without coordinates have only their similarities to show."""
    return settings.page if scene.data.dimension else "field"


def key(request: Request) -> object:
    scene = request.fitted.scene
    return scene.data, scene.full_kernel, scene.scaled, scene.task, request.view.get(KernelSettings), panel_key(request)


def compute(request: Request) -> Iterator[object]:
    return _PAGES[open_page(request.fitted.scene, request.view.get(KernelSettings))](request)
