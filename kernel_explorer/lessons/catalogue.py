"""The lessons that come with the app. Their titles are repeated here so that the menu can be made without them."""

from pathlib import Path

from kernel_explorer.lessons import SUFFIX
from kernel_explorer.locations import resource

TOUR = "tour"
SHIPPED = {
    "margins": "From margins to the kernel trick",
    "non-linear": "Making linear models non-linear",
    TOUR: "A two-minute tour",
}


def shipped_path(name: str) -> Path:
    return resource("lessons", name + SUFFIX)
