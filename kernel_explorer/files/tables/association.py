"""How closely two columns go together, as evidence of what they are for."""

import numpy as np

from kernel_explorer.files.tables.table import Column


def correlation(a: Column, b: Column) -> float:
    """Of two numeric columns. 0 where it is not defined."""
    assert a.values is not None and b.values is not None
    both = ~np.isnan(a.values + b.values)
    x, y = a.values[both], b.values[both]
    return float(np.corrcoef(x / np.ptp(x), y / np.ptp(y))[0, 1]) if both.any() and np.ptp(x) and np.ptp(y) else 0.0


def classes_differ(classes: Column, measured: Column) -> bool:
    """Whether the classes explain a tenth of the variance of the measurement, and far more than chance would."""
    if measured.values is None:
        return False
    known = ~(classes.missing | np.isnan(measured.values))
    codes = np.unique(np.array(classes.labels(), object)[known].astype(str), return_inverse=True)[1]
    values = measured.values[known]
    if len(values) < 2 or not np.ptp(values):
        return False
    values = (values - values.mean()) / np.ptp(values)
    explained = (np.bincount(codes, values) ** 2 / np.bincount(codes)).sum() / (values @ values)
    return bool(explained > max(0.1, min(0.5, (3 * codes.max() + 4) / len(values))))
