"""What the Solver view remembers."""

from dataclasses import dataclass
from typing import Literal

from kernel_explorer.errors import MAX_MAGNITUDE, InputError
from kernel_explorer.scene.settings import Settings, choice

END = -1


@dataclass(frozen=True)
class SolverSettings(Settings):
    """On the pages `primal` and `dual` the user is the solver."""

    key = "solver"

    page: Literal["steps", "loss", "primal", "dual"] = choice(
        "steps",
        {"steps": "Steps", "loss": "Loss", "primal": "w by hand", "dual": "α by hand"},
        "Watch the solver work, see what each point costs, or solve the primal or the dual yourself.",
    )
    step: int = END  # the moves made so far: 0 is α = 0; END, or any number past the last move, is the finish
    # Steps shows only the objectives, or a perceptron's picture and α; Loss only its own curve; the dual no advice
    bare: bool = False
    w: tuple[float, ...] = ()  # as dragged, in the model's units; empty for a poor first guess
    foot: tuple[float, ...] = ()  # a place on the line f = 0, where the arrow w starts
    alphas: tuple[tuple[int, float], ...] = ()  # (point id, α) as pushed; others are 0

    def __post_init__(self) -> None:
        super().__post_init__()
        if {len(self.w), len(self.foot)} - {0, 2} or (self.w and not max(map(abs, self.w)) > 1e-100):
            raise InputError("The solver's w and foot are two numbers each, and w is not 0.")
        if not all(abs(value) <= MAX_MAGNITUDE for value in (*self.w, *self.foot, *(a for _, a in self.alphas))):
            raise InputError(f"The solver's w, foot and α can be no larger than {MAX_MAGNITUDE:g}.")

    @property
    def by_hand(self) -> bool:
        return self.page in ("primal", "dual")

    @property
    def handmade(self) -> tuple[object, ...]:
        return self.w, self.foot, self.alphas
