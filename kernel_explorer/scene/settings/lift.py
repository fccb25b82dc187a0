import math
from dataclasses import dataclass
from typing import Literal

from kernel_explorer.errors import InputError
from kernel_explorer.scene.settings.base import Settings, choice

STEEPEST = 89.0


@dataclass(frozen=True)
class LiftSettings(Settings):
    """`height` "feature" needs a map that appends one feature, and the linear kernel. Otherwise the height is f."""

    key = "lift"

    height: Literal["feature", "f"] = choice(
        "feature",
        {"feature": "Feature", "f": "Landscape"},
        "Raise the points by the added feature, or by the model's value f.",
    )
    turn: float = -28.0  # degrees about the upright axis
    tilt: float = 20.0  # degrees above the floor: 0 looks from the side, 89 from above

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (math.isfinite(self.turn) and 0 <= self.tilt <= STEEPEST):
            raise InputError(f"The lift's turn must be finite, and its tilt between 0 and {STEEPEST:g} degrees.")
