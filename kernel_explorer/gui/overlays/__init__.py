"""Extras drawn over the plane and the curve. Each has a module of the same name in engine/overlays."""

import importlib

from kernel_explorer.gui.overlays.base import Overlay


def make_overlay(name: str) -> Overlay:
    return getattr(importlib.import_module(f"{__name__}.{name}"), f"{name.title()}Overlay")()
