"""What a gesture tells a view, and how the view answers it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Protocol

from kernel_explorer.arrays import Array
from kernel_explorer.drawing.theme import Theme
from kernel_explorer.engine.scene_fit import SceneFit
from kernel_explorer.scene.history import History
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.settings import Settings
from kernel_explorer.views.guess import Guess

ARROWS = {"Left": (-1, 0), "Right": (1, 0), "Up": (0, -1), "Down": (0, 1)}  # in pixels


@dataclass(frozen=True, eq=False)
class Pointer:
    at: Array  # pixels
    right: bool = False
    shift: bool = False
    pan: bool = False  # the middle button, or Space held
    released: bool = False


Drag = Callable[[Pointer], None]  # called for each move, and once more on release


@dataclass
class Hover:
    """What is under the cursor: the card's paragraphs, and the points to light up in every view."""

    lines: list[str] = field(default_factory=list)
    ids: frozenset[int] = frozenset()
    grab: bool = False


Edit = Callable[[Scene], Scene]


class Editor(Protocol):
    """A view changes nothing itself. It reads the present state here, and hands over edits."""

    theme: Theme
    history: History
    fitted: SceneFit | None  # the latest fit, which may be an edit behind
    tool: str
    current_class: int
    current_value: float  # the target of new points on a regression plane
    selection: frozenset[int]  # point ids
    concealed: bool  # a question hides the model
    guess: Guess | None

    @property
    def scene(self) -> Scene: ...

    @property
    def in_lesson(self) -> bool: ...

    @property
    def current(self) -> SceneFit | None:
        """The latest fit, unless it is an edit behind."""

    def apply(self, edit: Edit, merge: object = None) -> bool:
        """Make an undoable edit. Edits in a row with an equal `merge` key are one step, until `end_undo_group`."""

    def apply_slowly(self, title: str, edit: Edit) -> None:
        """Make an edit of the fit's settings that takes long to work out, behind a dialog that can cancel it."""

    def change_view(self, edit: Edit) -> bool:
        """Change only how the scene is looked at, which is no undo step."""

    def adjust(self, cls: type[Settings], **changes: Any) -> bool: ...
    def set_interaction(self, **state: Any) -> None: ...
    def end_undo_group(self) -> None: ...
