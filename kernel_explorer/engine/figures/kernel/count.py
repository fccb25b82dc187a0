"""What explicit polynomial features cost, against the kernel's one number per point."""

from collections.abc import Iterator
from dataclasses import dataclass

from kernel_explorer.analysis.profiles import polynomial_features
from kernel_explorer.engine.frame import Request
from kernel_explorer.kernels import parts

_DIMENSIONS = (2, 10, 100)


@dataclass(frozen=True, eq=False)
class Counts:
    points: int
    dimension: int
    degree: int | None  # the scene's own
    counts: dict[int, list[int]]  # by dimension: the features at degree 1, 2…


def compute(request: Request) -> Iterator[Counts]:
    scene = request.fitted.scene
    owners = [scene.feature_map, *(part for _, part in parts(scene.kernel))]
    degree = next((owner.values()["degree"] for owner in owners if owner and owner.values().get("degree")), None)
    degrees, dimension = range(1, max(10, degree or 0) + 1), scene.data.dimension
    others = [p for p in _DIMENSIONS if not 0.6 < p / dimension < 1.6]
    counts = {p: [polynomial_features(p, d) for d in degrees] for p in sorted([dimension, *others])}
    yield Counts(len(scene.data.train), dimension, degree, counts)
