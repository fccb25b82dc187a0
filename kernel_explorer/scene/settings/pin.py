from dataclasses import dataclass

from kernel_explorer.scene.settings.base import Settings


@dataclass(frozen=True)
class PinSettings(Settings):
    key = "pin"

    follows: bool = False  # fit the pinned model and kernel to the present points, instead of to its own
