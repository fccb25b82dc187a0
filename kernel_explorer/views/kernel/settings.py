"""What the Kernel view remembers."""

from dataclasses import dataclass
from typing import Literal

from kernel_explorer.errors import MAX_MAGNITUDE, InputError
from kernel_explorer.parameters import Range, parameter
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.settings import Settings, choice


@dataclass(frozen=True)
class KernelSettings(Settings):
    """The pages are

    - profile: k against distance from `centre`, with γ and σ, or against the angle between unit vectors;
    - field: k(x, ·) around `anchor`, and with `beside` an RBF and a polynomial kernel side by side;
    - trick: φ(x), φ(z) and their dot product beside k(x, z), for two `points`;
    - graphs: the Weisfeiler–Lehman names of the nodes of two `points` that are graphs, and their counts;
    - taylor: the RBF kernel's map, cut off after `terms` terms, closing in on the kernel;
    - count: the C(p + d, d) features of a polynomial kernel against the number of points;
    - training: the tables that ridge solves on those features, in the primal and in the dual.
    """

    key = "kernel"

    page: Literal["profile", "field", "trick", "graphs", "taylor", "count", "training"] = choice(
        "profile",
        {
            "profile": "Profile",
            "field": "Field",
            "trick": "Trick",
            "graphs": "Graphs",
            "taylor": "Taylor",
            "count": "Cost",
            "training": "Training",
        },
        "The kernel's shape, its reach around a point, the trick in numbers, RBF's endless map, or what maps cost.",
    )
    against: Literal["auto", "distance", "angle"] = choice(
        "auto",
        {"auto": "Auto", "distance": "Distance", "angle": "Angle"},
        "Slide z along a line through x, or turn it round the unit circle. Auto takes what the kernel depends on.",
    )
    centre: float = parameter(
        0.0,
        symbol="Centre",
        slider=Range(-3, 3),
        least=-1e6,
        most=1e6,
        help="Where x stands on the line along which z slides.",
    )
    degrees: bool = parameter(False, symbol="All degrees", help="Also draw this polynomial kernel at degrees 1 to 10.")
    beside: bool = parameter(
        False, symbol="RBF beside polynomial", help="Compare a local kernel with a global one around the same point."
    )
    terms: int = parameter(
        4,
        symbol="Terms",
        slider=Range(1, 20),
        least=1,
        most=40,
        help="How many powers of x the RBF kernel's map keeps, counting x⁰.",
    )
    bare: bool = False  # Cost draws only the curve of this data's own p
    anchor: tuple[float, ...] = ()  # the field's x in the data's units; empty for the first of `points`
    points: tuple[int, ...] = ()  # the ids of x and z; any that are missing are picked from the data

    def __post_init__(self) -> None:
        super().__post_init__()
        if not all(abs(value) <= MAX_MAGNITUDE for value in self.anchor):
            raise InputError(f"The field's anchor must be finite, and no larger than {MAX_MAGNITUDE:g}.")


def open_page(scene: Scene, settings: KernelSettings) -> str:
    """Items without coordinates have only their similarities to show, and graphs their names too."""
    is_shown = scene.data.dimension or (scene.data.kind == "graph" and settings.page == "graphs")
    return settings.page if is_shown else "field"
