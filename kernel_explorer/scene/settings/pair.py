from dataclasses import dataclass

from kernel_explorer.scene.settings.base import Settings


@dataclass(frozen=True)
class PairSettings(Settings):
    """With more than two classes, which one-against-one model the lift, the feature space and the probe show."""

    key = "pair"

    output: int = 0  # an index into Fitted.output_names(); the first is taken where there is no such output
