from dataclasses import dataclass
from typing import Literal

from kernel_explorer.errors import InputError
from kernel_explorer.scene.settings.base import Settings, choice

MAX_PANELS = 9


@dataclass(frozen=True)
class CompareSettings(Settings):
    """Each list, where it is empty, stands for a choice that suits the scene."""

    key = "compare"

    by: Literal["kernel", "model", "grid", "data"] = choice(
        "kernel",
        {"kernel": "Kernels", "model": "Models", "grid": "C × γ", "data": "Data sets"},
        "What differs from one panel to the next.",
    )
    kernels: tuple[str, ...] = ()  # expressions, "poly(degree=2, gamma=1)"; by "data" shows the first three
    models: tuple[str, ...] = ()  # names, "svr"; each keeps the scene's parameters where it shares them
    rows: tuple[float, ...] = ()  # by "grid": up to three values of C (of the model's first parameter), from the top
    columns: tuple[float, ...] = ()  # and of γ (of the kernel's first), from the left
    sets: tuple[str, ...] = ()  # by "data": up to three names from the gallery, a row each

    def __post_init__(self) -> None:
        super().__post_init__()
        if (
            max(len(self.kernels), len(self.models), 3 * max(map(len, (self.rows, self.columns, self.sets))))
            > MAX_PANELS
        ):
            raise InputError(f"A comparison has at most {MAX_PANELS} panels, in at most three rows and three columns.")
