"""What the views call a point, and a parameter."""

from kernel_explorer.datasets.dataset import Dataset
from kernel_explorer.scene.knobs import Knob


def item_label(data: Dataset, row: int) -> str:
    """Its text, the name of its column in a given matrix, or else its number."""
    if data.kind == "text":
        return str(data.items[row])
    named = data.kind == "matrix" and len(data.features) == data.items.shape[1] - 1
    name = data.features[int(data.items[row, 0])] if named else ""
    return name if any(map(str.isalpha, name)) else f"point {row}"


def knob_title(knob: Knob) -> str:
    """Its symbol, told apart from any other of the same name."""
    symbol, count = knob.parameter.symbol, knob.name.rpartition("-")[2]
    if knob.owner == "feature_map":
        return f"{symbol} of the map"
    return f"{symbol} no. {count}" if count.isdigit() else symbol
