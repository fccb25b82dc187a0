"""What a view or an overlay remembers. It lives in the scene, so files, lessons and undo carry it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

from kernel_explorer.parameters import Parameterised


@dataclass(frozen=True)
class Settings(Parameterised):
    """Fields may be bool, int, float, str, Literal, or tuples of these; each has a default.

    Those declared with `parameter` or `choice` get a control. Check anything else in `__post_init__`, since it may
    come from a file.
    """

    key: ClassVar[str]  # the name in scene files and lessons


def choice(default: str, labels: Mapping[str, str], help: str) -> Any:
    """Declare a Literal field that the user picks from a row of buttons."""
    return field(default=default, metadata={"labels": labels, "help": help})
