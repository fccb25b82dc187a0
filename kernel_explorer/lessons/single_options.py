"""The controls in the strip below a view that a step can offer one by one."""

from dataclasses import fields

from kernel_explorer.views.registry import VIEWS

MAXIMISE_EVIDENCE = "maximise-evidence"
_NOT_SETTINGS = {  # by view
    "plane": {MAXIMISE_EVIDENCE, "lines-reveal"},
    "curve": {MAXIMISE_EVIDENCE},
    "solver": {"solver-play"},
    "feature-space": {"morph-play"},
    "probe": {"pad-clear", "probe-text"},
}


def single_options(view: str) -> frozenset[str]:
    """Each of its settings that has a control, named as a move names it, and some of its buttons and boxes."""
    names = set(_NOT_SETTINGS.get(view, ()))
    if view in VIEWS and (cls := VIEWS[view].settings):
        names |= {f"{cls.key}.{each.name}" for each in fields(cls) if each.metadata and each.name != "page"}
    return frozenset(names)
