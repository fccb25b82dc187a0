"""What a view is asked for, and what comes back."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from kernel_explorer.engine.scene_fit import SceneFit
from kernel_explorer.errors import InputError
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.view_state import ViewState


class Unavailable(Exception):
    """Raised by a figure that has nothing to show. The message says why, and what to do."""


F = TypeVar("F")


class FigureSource(Generic[F]):
    """The half of a view that runs off the window's thread. F is the type of its figures."""

    worked_by_hand = False  # as an inspector it is what the user drags on, so it does not rest between figures

    @staticmethod
    def compute(request: "Request") -> Iterator[F]:
        """Ever finer figures, or an Unavailable that says why there is none."""
        raise NotImplementedError

    @staticmethod
    def depends_on(request: "Request") -> object:
        """While this stays equal, the figure is neither computed again nor interrupted."""
        return request.fitted, request.view, request.pinned, request.width, request.height, request.density


@dataclass(frozen=True, eq=False)
class Request:
    name: str  # of the view
    source: type[FigureSource]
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
    figure: object = None  # as the request's source computed it
    message: str = ""  # why there is no figure

    @property
    def fitted(self) -> SceneFit:
        return self.request.fitted


def frames(request: Request) -> Iterator[Frame]:
    try:
        for figure in request.source.compute(request):
            yield Frame(request, figure)
    except (Unavailable, InputError) as reason:
        yield Frame(request, message=str(reason))


def final_frame(request: Request) -> Frame:
    *_, last = frames(request)
    return last
