"""How a scene is looked at. Nothing here changes the fit."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import TypeVar, cast

from kernel_explorer.analysis.box import Box
from kernel_explorer.scene.settings import Settings

S = TypeVar("S", bound=Settings)

LAYERS = {
    "surface": "Surface",
    "boundary": "Boundary",
    "margins": "Margins",
    "support": "Support vectors",
    "mistakes": "Mistakes and residuals",
    "legend": "Legend",
    "levels": "Labels on the lines",
    "coefficients": "Coefficients β = αy",
    "origin": "Origin",
}


@dataclass(frozen=True)
class ViewState:
    limits: Box = Box(-3.0, 3.0, -2.0, 2.0)  # noqa: RUF009  (at least this much is visible)
    aspect: float | None = 1.0  # units of y that are as long as one of x; None where the axes are unrelated
    main: str = ""  # the name of a view or table; empty for the data's natural picture
    side: str = ""  # the open inspector
    layers: frozenset[str] = frozenset(LAYERS) - {"levels", "coefficients", "origin"}
    settings: Mapping[str, Settings] = field(default_factory=dict)

    def get(self, cls: type[S]) -> S:
        return cast(S, self.settings.get(cls.key) or _defaults(cast(type, cls)))

    def visible(self, width: float, height: float) -> Box:
        return self.limits.filling(width, height, self.aspect)


@cache
def _defaults(cls: type[Settings]) -> Settings:
    return cls()
