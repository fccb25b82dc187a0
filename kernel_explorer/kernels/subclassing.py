"""The formula that a class shows is the one that counts, so a subclass that changes it inherits no shortcut."""

from html import escape
from typing import Any

RESTING_ON_FORMULA = {
    *("always_valid", "accelerator", "__call__", "diagonal", "matvec", "blocks", "rough_product", "power_series"),
    *("feature_count", "features", "feature_names", "feature_grid", "feature_grids"),
    *("grid", "grids", "sums_on_grid", "value_cost", "grid_cost", "measured", "from_measures"),
}


def drop_inherited_shortcuts(cls: Any, base: type) -> None:
    """If this kernel changes a finished kernel's formula, it gets `base`'s plain form of all that rests on that."""
    own = own_members(cls, base)
    if own is None or not _changes_formula(cls, base, own):
        return
    cls.has_own_formula = True
    for name in RESTING_ON_FORMULA - own:
        setattr(cls, name, vars(base)[name])
    if "title" not in own:
        cls.title = cls.__name__
    if "formula" not in own:
        cls.formula = lambda self: f"{escape(cls.__name__)}(<i>x</i>, <i>z</i>)"


def own_members(cls: type, base: type) -> set[str] | None:
    """The names that a class and its mixins define ahead of its nearest finished parent. None if it has none."""
    for place, parent in enumerate(cls.__mro__[1:], 1):
        writes_formula_again = "evaluate" in vars(parent) and "evaluate" in vars(cls)
        if parent is not base and issubclass(parent, base) and ("title" in vars(parent) or writes_formula_again):
            return {name for each in cls.__mro__[:place] for name in vars(each)}
    return None


def _changes_formula(cls: type, base: type, own: set[str]) -> bool:
    """Whatever it overrides may be a part of the formula, unless that is a route, a claim, a parameter or a name."""
    harmless = RESTING_ON_FORMULA | {"title", "formula", "adapted", *getattr(cls, "__dataclass_fields__", ())}
    inherited = {name for parent in cls.__mro__[1:] if issubclass(parent, base) for name in vars(parent)}
    return "__call__" in own or any(not name.startswith("__") for name in (own & inherited) - harmless)
