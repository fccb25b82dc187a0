"""The controls in the strip below a view that a step can offer one by one."""

from dataclasses import fields

from kernel_explorer.views.registry import VIEWS

MAXIMISE_EVIDENCE = "maximise-evidence"


def single_options(view: str) -> frozenset[str]:
    """Each of its settings that has a control, named as a move names it, and the canvas's Maximise evidence."""
    cls = VIEWS[view].settings if view in VIEWS else None
    names = (
        {f"{cls.key}.{each.name}" for each in fields(cls) if each.metadata and each.name != "page"} if cls else set()
    )
    return frozenset(names | {MAXIMISE_EVIDENCE} if view in ("plane", "curve") else names)
