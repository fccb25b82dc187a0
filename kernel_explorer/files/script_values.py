"""Arrays and models as Python source, for the copied script."""

import math
import sys

from kernel_explorer.arrays import Array
from kernel_explorer.models import Model


def array_code(values: Array) -> str:
    listed = values.tolist()
    lines = "".join(f"    {', '.join(map(repr, listed[i : i + 10]))},\n" for i in range(0, len(listed), 10))
    return f"np.array([\n{lines}])"


def model_code(model: Model, imports: set[str]) -> str:
    cls = type(model)
    imports.add("import kernel_explorer as ke")
    if getattr(sys.modules["kernel_explorer"], cls.__name__, None) is cls:
        name = f"ke.{cls.__name__}"
    else:
        name = cls.__name__
        imports.add(f"from {cls.__module__} import {name}")
    values = (f"{key}={'np.inf' if value == math.inf else repr(value)}" for key, value in model.values().items())
    return f"{name}({', '.join(values)})"
