"""Where the shipped resources and the user's own state live."""

import os
from pathlib import Path

import platformdirs


def resource(*parts: str) -> Path:
    return _shipped("resources").joinpath(*parts)


def manual_folder() -> Path:
    return _shipped("docs")


def state_folder() -> Path:
    """The folder for settings and recovered work. KERNEL_EXPLORER_HOME overrides it."""
    return Path(os.environ.get("KERNEL_EXPLORER_HOME") or platformdirs.user_state_dir("kernel-explorer", False))


def cache_folder() -> Path:
    """The folder for what can be made or fetched again. KERNEL_EXPLORER_CACHE overrides it."""
    return Path(os.environ.get("KERNEL_EXPLORER_CACHE") or platformdirs.user_cache_dir("kernel-explorer", False))


def _shipped(folder: str) -> Path:
    """It is inside the package when installed from a wheel, and beside it in a checkout."""
    package = Path(__file__).parent
    return package / folder if (package / folder).is_dir() else package.parent / folder
