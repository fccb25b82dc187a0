"""The error for input that cannot be used, and the limits past which input is refused."""

MAX_POINTS = 50_000
MAX_FEATURES = 1_000
MAX_CLASSES = 12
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
