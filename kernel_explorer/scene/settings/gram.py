from dataclasses import dataclass
from typing import Literal

from kernel_explorer.parameters import Range, parameter
from kernel_explorer.scene.settings.base import Settings, choice


@dataclass(frozen=True)
class GramSettings(Settings):
    """Every page ends with Mercer's verdict. The mercer page shows the least eigenvalue's vector on the points."""

    key = "gram"

    page: Literal["matrix", "eigenvalues", "eigenfunction", "mercer"] = choice(
        "matrix",
        {"matrix": "Matrix", "eigenvalues": "Eigenvalues", "eigenfunction": "Eigenfunction", "mercer": "Mercer"},
        "The kernel between every two points, its eigenvalues, one of its eigenfunctions, or Mercer's test.",
    )
    number: int = parameter(
        1,
        symbol="Number",
        slider=Range(1, 20),
        least=1,
        most=1000,
        help="Which eigenfunction, counting from the one with the largest eigenvalue.",
    )
