"""Where the shipped resources and the user's own state live."""

import os
from pathlib import Path

import platformdirs


def resource(*parts: str) -> Path:
    """A shipped file: inside the package when installed from a wheel, beside it in a checkout."""
    package = Path(__file__).parent
    inside = package / "resources"
    return (inside if inside.is_dir() else package.parent / "resources").joinpath(*parts)


def state_folder() -> Path:
    """The folder for settings and recovered work. KERNEL_EXPLORER_HOME overrides it."""
    return Path(os.environ.get("KERNEL_EXPLORER_HOME") or platformdirs.user_state_dir("kernel-explorer", False))
