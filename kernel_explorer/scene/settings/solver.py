from dataclasses import dataclass
from typing import Literal

from kernel_explorer.scene.settings.base import Settings, choice

END = -1


@dataclass(frozen=True)
class SolverSettings(Settings):
    key = "solver"

    page: Literal["steps", "loss"] = choice(
        "steps", {"steps": "Steps", "loss": "Loss"}, "Watch the solver work, or see what each point costs."
    )
    step: int = 0  # the moves made so far: 0 is α = 0; END, or any number past the last move, is the finish
