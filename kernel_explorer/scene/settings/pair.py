from dataclasses import dataclass

from kernel_explorer.scene.settings.base import Settings

ALL_CLASSES = -1  # the feature space shows every class, and the other views the first pair


@dataclass(frozen=True)
class PairSettings(Settings):
    """With more than two classes, which one-against-one model the lift, the feature space and the probe show."""

    key = "pair"

    output: int = 0  # an index into SceneFit.output_names(); the first is taken where there is no such output
