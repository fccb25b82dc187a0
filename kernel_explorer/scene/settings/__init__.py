"""The settings of the views and overlays, a module each."""

import importlib
import pkgutil
from functools import cache

from kernel_explorer.scene.settings.base import Settings, choice

__all__ = ["Settings", "choice", "settings_by_key"]


@cache
def settings_by_key() -> dict[str, type[Settings]]:
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}")
    return {cls.key: cls for cls in Settings.__subclasses__()}
