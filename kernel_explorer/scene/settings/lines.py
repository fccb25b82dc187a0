from dataclasses import dataclass

from kernel_explorer.errors import InputError
from kernel_explorer.scene.settings.base import Settings

MAX_LINES = 6

Line = tuple[float, float, float, float]  # x, y of one handle, then of the other, in the user's units


@dataclass(frozen=True)
class LinesSettings(Settings):
    """Beat the SVM: the user's own lines on the plane, and the optimum that they are measured against."""

    key = "lines"

    lines: tuple[Line, ...] = ()  # named A, B, C…; y = mx + c is (x₁, mx₁ + c, x₂, mx₂ + c) for any two x
    bands: bool = True  # each line's band, with its half-width, errors and hinge loss; false shows bare lines
    revealed: bool = False  # while there are lines and this is false, the canvas hides the model
    # These three draw on a linear model once it is on show, whether or not there are lines.
    normal: bool = False  # the arrow w
    ruler: bool = False  # 2/‖w‖, measured across the band
    rebuilt: bool = False  # w as the arrows αᵢyᵢxᵢ, head to tail

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.lines) > MAX_LINES:
            raise InputError(f"There can be at most {MAX_LINES} lines.")
        if any(line[:2] == line[2:] for line in self.lines):
            raise InputError("A line needs two different points.")

    @property
    def hides_model(self) -> bool:
        return bool(self.lines) and not self.revealed
