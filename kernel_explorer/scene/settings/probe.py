from dataclasses import dataclass
from typing import Literal

from kernel_explorer.errors import MAX_MAGNITUDE, InputError
from kernel_explorer.parameters import Range, parameter
from kernel_explorer.scene.settings.base import Settings, choice


@dataclass(frozen=True)
class ProbeSettings(Settings):
    """The probe u is `position` for one or two features. For other data it is `text` if there is any, else `item`."""

    key = "probe"

    page: Literal["parts", "sum"] = choice(
        "parts",
        {"parts": "At the probe", "sum": "Everywhere"},
        "The terms of f at the probe as bars, or the functions βᵢk(xᵢ,·) adding up to f over the whole plane.",
    )
    added: float = parameter(
        1.0, symbol="Added", slider=Range(0, 1), least=0, most=1, help="Add the functions one by one, largest first."
    )
    shown: bool = False  # keep the probe on the canvas while its view is closed
    position: tuple[float, ...] = ()  # in the data's units; empty for a place near the middle of the points
    text: str = ""  # a typed sentence
    item: int = -1  # a point's id; the first point where there is no such id

    def __post_init__(self) -> None:
        super().__post_init__()
        if not all(abs(value) <= MAX_MAGNITUDE for value in self.position):
            raise InputError(f"The probe's position must be finite, and no larger than {MAX_MAGNITUDE:g}.")
