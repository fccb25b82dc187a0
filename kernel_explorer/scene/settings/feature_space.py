from dataclasses import dataclass

from kernel_explorer.parameters import Range, parameter
from kernel_explorer.scene.settings.base import Settings


@dataclass(frozen=True)
class FeatureSpaceSettings(Settings):
    """The pair of classes is PairSettings', and the typed sentence ProbeSettings'."""

    key = "feature-space"

    morph: float = parameter(
        1.0,
        symbol="Morph",
        slider=Range(0, 1),
        least=0,
        most=1,
        help="Slide the points from where they are in the data (0) to where they are in feature space (1).",
    )
