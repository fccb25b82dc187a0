"""The error for input that cannot be used, and the limits past which input is refused."""

MAX_POINTS = 50_000
MAX_EXPLICIT = 1_000  # the features that a map may write out
MAX_WIDTH = 100_000  # the features of a data set, however few points it has
MAX_VALUES = 50_000_000  # points × features
MAX_CLASSES = 12
MAX_PICTURE_CLASSES = 64
MAX_SEED = 2**32 - 1
MAX_BYTES = 100_000_000
MAX_MAGNITUDE = 1e100  # squares and sums of squares of such numbers still fit in float64

DIALOGS = "--dialogs"  # the option that shows errors in a dialog


ROUNDED_MATRIX = " If a given matrix has only been rounded, add a small number to its diagonal."


class InputError(ValueError):
    """Input that cannot be used. The message is one line, names the cause and is fit to show to the user."""


def check_count(count: int, most: int, things: str) -> None:
    if count > most:
        raise InputError(f"{count:,} {things} are more than the limit of {most:,}.")


def check_size(points: int, features: int) -> None:
    """Refuse a data set that is too large. Where only one of the counts is known yet, pass 0 for the other."""
    check_count(points, MAX_POINTS, "points")
    check_count(features, MAX_WIDTH, "features")
    if points * features > MAX_VALUES:
        raise InputError(
            f"{points:,} points × {features:,} features are more than the limit of {MAX_VALUES:,} values. "
            f"Use at most {MAX_VALUES // features:,} points, or at most {MAX_VALUES // points:,} features."
        )


def most_classes(pictures: bool) -> int:
    """Pictures may have more classes than colours can tell apart, since a picture shows what it is of."""
    return MAX_PICTURE_CLASSES if pictures else MAX_CLASSES
