"""The pictures: a module per view. Views draw and never compute."""

import importlib

from kernel_explorer.gui.views.base import View


def make_view(name: str) -> View:
    """The view called `name`: FeatureSpaceView of feature_space.py for "feature-space"."""
    module = importlib.import_module(f"{__name__}.{name.replace('-', '_')}")
    return getattr(module, f"{name.title().replace('-', '')}View")()
