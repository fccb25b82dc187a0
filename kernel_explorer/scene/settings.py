"""What views and overlays remember, so that files, lessons and undo carry it. Most are in their views' folders."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar

from kernel_explorer.errors import InputError
from kernel_explorer.parameters import Parameterised

ALL_CLASSES = -1  # the feature space shows every class, and the other views the first pair
MAX_LINES = 6


@dataclass(frozen=True)
class Settings(Parameterised):
    """Fields may be bool, int, float, str, Literal, or tuples of these; each has a default.

    Those declared with `parameter` or `choice` get a control. Check anything else in `__post_init__`, since it may
    come from a file.
    """

    key: ClassVar[str]  # the name in scene files and lessons

    def __post_init__(self) -> None:
        super().__post_init__()
        for each in fields(self):
            if "labels" in each.metadata and (value := getattr(self, each.name)) not in each.metadata["labels"]:
                raise InputError(f"{each.name} must be one of {', '.join(each.metadata['labels'])}, not {value!r:.40}.")

    @classmethod
    def pages(cls) -> dict[str, str]:
        """The labels of the choice `page`, to which the registry of views adds."""
        return next((each.metadata["labels"] for each in fields(cls) if each.name == "page"), {})

    @property
    def handmade(self) -> tuple[object, ...]:
        """Whatever the user drew or typed, rather than picked. Losing it would lose work."""
        return ()


def choice(default: str, labels: Mapping[str, str], help: str) -> Any:
    """Declare a field that the user picks from a row of buttons."""
    return field(default=default, metadata={"labels": dict(labels), "help": help})


@dataclass(frozen=True)
class PairSettings(Settings):
    """With more than two classes, which one-against-one model the lift, the feature space and the probe show."""

    key = "pair"

    output: int = 0  # an index into SceneFit.output_names(); the first is taken where there is no such output


@dataclass(frozen=True)
class PinSettings(Settings):
    key = "pin"

    follows: bool = False  # fit the pinned model and kernel to the present points, instead of to its own
    name: str = ""  # what the legend calls it, instead of describing its model


@dataclass(frozen=True)
class FeatureTableSettings(Settings):
    key = "features"

    bare: bool = False  # where there are weights, leave out the features of each point


Line = tuple[float, float, float, float]  # x, y of one handle, then of the other, in the user's units


@dataclass(frozen=True)
class LinesSettings(Settings):
    """Beat the SVM: the user's own lines on the plane, and the optimum that they are measured against."""

    key = "lines"

    lines: tuple[Line, ...] = ()  # named A, B, C…; y = mx + c is (x₁, mx₁ + c, x₂, mx₂ + c) for any two x
    bands: bool = True  # each line's band, with its half-width, errors and hinge loss; false shows bare lines
    verdicts: bool = True  # what each line says of the probe; false labels the probe with a question mark
    revealed: bool = False  # while there are lines and this is false, the canvas hides the model
    # These three draw on a linear model once it is on show, whether or not there are lines.
    normal: bool = False  # the arrow w
    ruler: bool = False  # 2/‖w‖, measured across the band
    rebuilt: bool = False  # w as the arrows αᵢyᵢxᵢ, head to tail

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.lines) > MAX_LINES:
            raise InputError(f"There can be at most {MAX_LINES} lines.")
        if any(line[:2] == line[2:] for line in self.lines):
            raise InputError("A line needs two different points.")

    @property
    def in_use(self) -> bool:
        return bool(self.lines) or self.normal or self.ruler or self.rebuilt

    @property
    def hides_model(self) -> bool:
        return bool(self.lines) and not self.revealed

    @property
    def handmade(self) -> tuple[object, ...]:
        return (self.lines,)
