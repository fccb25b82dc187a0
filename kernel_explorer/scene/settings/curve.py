from dataclasses import dataclass

from kernel_explorer.parameters import Range, parameter
from kernel_explorer.scene.settings.base import Settings


@dataclass(frozen=True)
class CurveSettings(Settings):
    key = "curve"

    by_hand: bool = parameter(
        False, symbol="By hand", help="Drag the coefficients yourself, and compare your loss with the optimum's."
    )
    bumps: bool = parameter(
        False, symbol="Bumps", help="Show each weighted kernel βᵢk(xᵢ,·) and the intercept. They add up to the curve."
    )
    added: float = parameter(
        1.0,
        symbol="Share added",
        slider=Range(0, 1),
        least=0,
        most=1,
        help="Add the bumps up one by one, from the left.",
    )
    coefficients: tuple[tuple[int, float], ...] = ()  # (point id, β) as dragged by hand; others are 0
    intercept: float = 0.0
