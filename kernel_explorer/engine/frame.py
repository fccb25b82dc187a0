"""What a view is asked for, and what comes back."""

import importlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any

from kernel_explorer.engine.scene_fit import SceneFit
from kernel_explorer.errors import InputError
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.view_state import ViewState


class Unavailable(Exception):
    """Raised by a figure that has nothing to show. The message says why, and what to do."""


@dataclass(frozen=True, eq=False)
class Request:
    name: str  # a key of VIEWS
    fitted: SceneFit
    view: ViewState  # newer than `fitted.scene.view`, since looking around needs no new fit
    width: int  # logical pixels of the view's drawing area
    height: int
    density: float = 1.0  # device pixels to a logical one
    live: bool = True  # false for an export, which wants only the last and finest result
    memo: dict[str, Any] = field(default_factory=dict)  # kept between the requests of one open view
    pinned: Scene | None = None  # newer than the fitted scene's, as the view is


@dataclass(frozen=True, eq=False)
class Frame:
    request: Request
    figure: Any = None  # whatever the figure's module yields
    message: str = ""  # why there is no figure

    @property
    def fitted(self) -> SceneFit:
        return self.request.fitted


def figure_module(name: str) -> ModuleType:
    """It defines `compute(request)`, which yields ever finer figures, and may define `key(request)`."""
    return importlib.import_module(f"kernel_explorer.engine.figures.{name.replace('-', '_')}")


def request_key(request: Request) -> object:
    """A request whose key equals the last one's is not computed again, nor does it interrupt that one."""
    module = figure_module(request.name)
    if hasattr(module, "key"):
        return request.name, module.key(request)
    return request.name, request.fitted, request.view, request.pinned, request.width, request.height, request.density


def frames(request: Request) -> Iterator[Frame]:
    try:
        for figure in figure_module(request.name).compute(request):
            yield Frame(request, figure)
    except (Unavailable, InputError) as reason:
        yield Frame(request, message=str(reason))


def final_frame(request: Request) -> Frame:
    *_, last = frames(request)
    return last
