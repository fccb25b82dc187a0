"""Declared parameters. Sliders, validation, JSON and command-line options all follow from one declaration."""

import math
from dataclasses import dataclass, field, fields
from functools import cache
from numbers import Rational, Real
from typing import Any, TypeVar

from kernel_explorer.errors import MAX_SEED, InputError
from kernel_explorer.formatting import number

T = TypeVar("T")


class LeftOut(float):
    """A default that may give way to a value that suits the data, as the same number given by the user may not."""


@dataclass(frozen=True)
class Range:
    """The useful values of a parameter: what its slider covers."""

    low: float
    high: float

    def at(self, fraction: float) -> float:
        return self.low + fraction * (self.high - self.low)

    def fraction(self, value: float) -> float:
        return min(1.0, max(0.0, (value - self.low) / (self.high - self.low)))


@dataclass(frozen=True)
class LogRange(Range):
    def at(self, fraction: float) -> float:
        return float(self.low * (self.high / self.low) ** fraction)

    def fraction(self, value: float) -> float:
        return math.log(min(self.high, max(self.low, value)) / self.low) / math.log(self.high / self.low)


@dataclass(frozen=True)
class Parameter:
    """A number with a slider or, where there is no slider, a switch."""

    name: str
    default: Any
    help: str
    symbol: str
    slider: Range | None
    least: float
    most: float
    infinite: str  # what infinity means, where it is allowed
    word: str = ""  # what the symbol means, in a word or a few
    alias: str = ""  # in place of a name that an option of the data has taken

    @property
    def key(self) -> str:
        """The name in options, files and messages: lambda, where Python needs lambda_."""
        return self.alias or self.name.rstrip("_")

    @property
    def whole(self) -> bool:
        return type(self.default) is int

    def checked(self, value: object) -> Any:
        """The value as this parameter's own type, or an InputError."""
        name = self.key
        if self.slider is None:
            if value not in (True, False):
                raise InputError(f"{name} must be true or false, not {value!r}.")
            return bool(value)
        if isinstance(value, bool) or not isinstance(value, Real) or value != value:
            raise InputError(f"{name} must be a number, not {value!r}.")
        if self.infinite and value == math.inf:
            return math.inf
        if not -1e300 < (value if isinstance(value, Rational) else float(value)) < 1e300:  # type: ignore[operator]
            raise InputError(f"{name} must be finite, and smaller than 1e300.")
        amount = value if isinstance(value, LeftOut) else float(value)
        if isinstance(self.slider, LogRange) and amount <= 0:
            raise InputError(f"{name} must be greater than 0, not {number(amount)}.")
        if amount < self.least:
            raise InputError(f"{name} must be at least {number(self.least)}, not {number(amount)}.")
        if amount > self.most:
            raise InputError(f"{name} must be at most {number(self.most)}, not {number(amount)}.")
        if self.whole and not amount.is_integer():
            raise InputError(f"{name} must be a whole number, not {number(amount, 6)}.")
        return int(amount) if self.whole else amount


def parameter(
    default: T,
    *,
    help: str,
    symbol: str = "",
    slider: Range | None = None,
    least: float = -math.inf,
    most: float = math.inf,
    infinite: str = "",
    word: str = "",
    alias: str = "",
) -> T:
    """Declare a dataclass field. An int default means whole numbers only; a LogRange, positive numbers only."""
    spec = {"help": help, "symbol": symbol, "slider": slider, "least": least, "most": most, "infinite": infinite}
    return field(default=default, metadata={"parameter": spec | {"word": word, "alias": alias}})


@cache
def _declared(cls: Any) -> tuple[Parameter, ...]:
    specs = [(f, f.metadata["parameter"]) for f in fields(cls) if "parameter" in f.metadata]
    return tuple(Parameter(f.name, f.default, **{**spec, "symbol": spec["symbol"] or f.name}) for f, spec in specs)


@dataclass(frozen=True)
class Parameterised:
    """Base of kernels, feature maps and models: checks the declared parameters on construction."""

    def __post_init__(self) -> None:
        for declared in self.parameters():
            object.__setattr__(self, declared.name, declared.checked(getattr(self, declared.name)))

    @classmethod
    def parameters(cls) -> tuple[Parameter, ...]:
        return _declared(cls)  # type: ignore[arg-type]

    def values(self) -> dict[str, Any]:
        return {declared.name: getattr(self, declared.name) for declared in self.parameters()}


def parse_number(text: str) -> float:
    """A typed number: 1e6, 0.003, 0,5, −2 or inf."""
    typed = text.strip().replace("−", "-").replace("∞", "inf")
    whole, comma, rest = typed.partition(",")
    if comma and len(rest) == 3 and rest.isdigit() and whole.lstrip("+-").strip("0"):
        raise InputError(f"{text!r} could mean {whole}{rest} or {whole}.{rest}: type one of those.")
    try:
        return float(typed.replace(",", "."))
    except ValueError:
        raise InputError(f"{text!r} is not a number.") from None


def parse_seed(text: str) -> int:
    return int(Parameter("The seed", 0, "", "", Range(0, 1), 0, MAX_SEED, "").checked(parse_number(text)))
