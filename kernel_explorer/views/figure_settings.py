"""How a scene is exported: the size, type, style and wording of its figures."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from kernel_explorer.datasets.dataset import label_text
from kernel_explorer.drawing.framing import Framing
from kernel_explorer.drawing.mathematics import FORMULA
from kernel_explorer.errors import InputError
from kernel_explorer.formatting import number
from kernel_explorer.parameters import parse_number
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.settings import Settings
from kernel_explorer.scene.view_edits import adjust

CENTIMETRES = {"cm": 1.0, "mm": 0.1, "in": 2.54, "pt": 2.54 / 72, "px": 2.54 / 96}  # in one of each unit
_SPELLINGS = {'"': "in", "inch": "in", "inches": "in"}
_LIMITS = {"width": (1, 200, " cm"), "height": (1, 200, " cm"), "font_size": (3, 100, " pt"), "dpi": (30, 2400, "")}
_LONGEST_TEXT = 300


class Style(NamedTuple):
    """What a style gives where nothing else is asked for."""

    width: float  # cm
    shape: float  # the height, for a width of 1, unless the figure is narrow
    font_size: float  # points
    dpi: float


STYLES = {"screen": Style(31.75, 2 / 3, 9, 96), "slide": Style(25.4, 9 / 16, 16, 192), "print": Style(8.5, 0.6, 8, 600)}


@dataclass(frozen=True)
class Wording:
    """The title and axis labels of one view's figure."""

    view: str
    title: str = ""
    xlabel: str = ""
    ylabel: str = ""


@dataclass(frozen=True)
class FigureSettings(Settings):
    """A number that is 0, like a text that is empty, leaves the choice to the style or the view."""

    key = "figure"
    style: Literal["screen", "slide", "print"] = "screen"
    width: float = 0.0  # cm
    height: float = 0.0
    unit: Literal["cm", "in"] = "cm"  # in which the dialog shows those
    font: str = ""
    font_size: float = 0.0  # points
    dpi: float = 0.0
    class_names: tuple[str, ...] = ()  # by class index
    wordings: tuple[Wording, ...] = ()
    framings: tuple[Framing, ...] = ()

    def __post_init__(self) -> None:
        if self.style not in STYLES:
            raise InputError(f"The style must be one of {', '.join(STYLES)}, not {self.style!r:.40}.")
        for name, (least, most, unit) in _LIMITS.items():
            if (value := getattr(self, name)) and not least <= value <= most:
                what = name.replace("_", " ")
                raise InputError(f"The {what} must be between {least} and {most:,}{unit}, not {number(value)}{unit}.")
        texts = (self.font, *self.class_names, *(text for each in self.wordings for text in vars(each).values()))
        if max(map(len, texts)) > _LONGEST_TEXT:
            raise InputError(f"A title or a name can have at most {_LONGEST_TEXT} characters.")

    @property
    def handmade(self) -> tuple[object, ...]:
        return self.class_names, self.wordings, tuple(each for each in self.framings if each.has_limits)

    def wording(self, view: str) -> Wording:
        return next((each for each in self.wordings if each.view == view), Wording(view))


def parse_length(value: object, unit: str = "") -> float:
    """'8.5cm' or '3.3 in', in centimetres. A bare number is in this unit, if one is given."""
    found = re.fullmatch(r'(.*?\d\.?)\s*([a-z"]*)', str(value).strip().lower())
    name = found and (_SPELLINGS.get(found[2], found[2]) or unit)
    if not found or name not in CENTIMETRES:
        raise InputError(f"A length needs its unit, as in 8.5cm or 3.3in, and {value!r:.40} has none that is known.")
    return positive(parse_number(found[1]), "A length") * CENTIMETRES[name]


def parse_points(value: object, what: str = "The font size") -> float:
    return positive(parse_number(str(value).lower().removesuffix("pt")), what)


def positive(value: float, what: str) -> float:
    if not 0 < value < math.inf:
        raise InputError(f"{what} must be above 0, not {number(value)}.")
    return value


def with_options(scene: Scene, view: str, **options: Any) -> Scene:
    """The scene with the options of `render` or `ke.plot` in its settings. One that is None changes nothing."""
    given = {name: value for name, value in options.items() if value is not None}
    settings = scene.view.get(FigureSettings)
    texts = {name: str(given.pop(name)) for name in ("title", "xlabel", "ylabel") if name in given}
    if texts:
        wording = replace(settings.wording(view), **texts)
        wordings = [each for each in settings.wordings if each.view != view]
        if wording != Wording(view):
            wordings.append(wording)
        given["wordings"] = tuple(wordings)
    readers: dict[str, Callable[[Any], Any]] = {
        "width": parse_length,
        "height": parse_length,
        "font_size": parse_points,
        "dpi": lambda value: parse_points(value, "The dpi"),
        "font": str,
        "class_names": lambda names: _class_names(scene, names),
    }
    given |= {name: read(given[name]) for name, read in readers.items() if name in given}
    return adjust(scene, FigureSettings, **given) if given else scene


def renamed(scene: Scene, names: tuple[str, ...]) -> Scene:
    """With its classes under these names, where it has them. They keep their order, and f its sign."""
    data = scene.data
    shown = tuple((names[i] if i < len(names) else "") or label for i, label in enumerate(data.classes))
    return (
        scene if shown == data.classes else replace(scene, data=replace(data, classes=shown, renamed_from=data.classes))
    )


def _split_names(text: str) -> list[str]:
    """At each comma that is not in a formula."""
    masked = FORMULA.sub(lambda found: "$" * len(found[0]), text)
    return [text[found.start() : found.end()] for found in re.finditer("(?:^|(?<=,))[^,]*", masked)]


def _class_names(scene: Scene, names: Any) -> tuple[str, ...]:
    """From a name for each class in the legend's order, or from a mapping of labels to names."""
    classes, order = scene.data.classes, scene.data.class_order
    if hasattr(names, "items"):
        by_label = {label_text(label): str(name) for label, name in names.items()}
        if unknown := sorted(by_label.keys() - set(classes)):
            raise InputError(f"There is no class {unknown[0]!r:.40} to name. The classes are {', '.join(classes)}.")
        names = [by_label.get(classes[i], "") for i in order]
    listed = [str(name).strip() for name in (_split_names(names) if isinstance(names, str) else names)]
    if len(listed) != len(classes):
        known = ", ".join(classes[i] for i in order)
        raise InputError(
            f"Give a name for each class, in this order: {known}." if classes else "There are no classes to name."
        )
    if len({name or classes[i] for name, i in zip(listed, order, strict=True)}) < len(classes):
        raise InputError("Two classes would have the same name: give each its own.")
    return tuple(listed[order.index(i)] for i in range(len(classes)))
