"""The points in the copied script, and the steps that take them to the model's units."""

import base64
import zlib

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.engine.wording import split_words
from kernel_explorer.files.script_values import array_code
from kernel_explorer.scene.scene import Scene

_MOST_SPELT, _MOST_SPELT_IN_A_ROW = 20_000, 20  # values. Past both, nobody would read them, and they are compressed
_LINE = 116  # characters

_UNPACKED = '''def unpacked(dtype, text):
    """There are too many numbers to spell out, so they are compressed, with no loss."""
    return np.frombuffer(zlib.decompress(base64.b64decode(text)), dtype)'''


def points_code(scene: Scene, imports: set[str]) -> list[str]:
    """Blocks that define X and y, and X_test and y_test if there are test points. A gap is NaN."""
    data, blocks = scene.data, []
    packed = data.dimension > _MOST_SPELT_IN_A_ROW and data.items.size > _MOST_SPELT
    if packed:
        imports.update(("import base64", "import zlib"))
        blocks.append(_UNPACKED)
    if data.kind == "graph":
        imports.add("import kernel_explorer as ke")
    targets = data.labels if scene.task == "classification" else scene.targets

    def define(x: str, y: str, rows: Array) -> str:
        items = data.unfilled[rows]
        return f"{x} = {_packed(items) if packed else _spelt(items, data.kind)}\n{y} = {array_code(targets[rows])}"

    blocks.append(define("X", "y", ~data.test))
    if data.test.any():
        remark = f"# The test points are {split_words(scene)}.\n" if scene.split.last else ""
        blocks.append(remark + define("X_test", "y_test", data.test))
    return blocks


def _spelt(items: Array, kind: str) -> str:
    if kind == "graph":
        lines = [f"ke.Graph({graph.labels!r}, {graph.edges!r})" for graph in items]
    else:
        lines = [repr(item) if kind == "text" else repr(item).replace("nan", "np.nan") for item in items.tolist()]
    body = "".join(f"    {line},\n" for line in lines)
    return f"np.array([\n{body}]{', dtype=object' if kind in ('text', 'graph') else ''})"


def _packed(items: Array) -> str:
    """In as few bytes as hold the values exactly. Pixels mostly have few enough levels for one byte each."""
    if len(levels := np.unique(items)) <= 256:
        table = array_code(levels).replace("nan", "np.nan")
        return f"{table}[{_unpacking(np.searchsorted(levels, items), 'u1')}].reshape{items.shape}"
    with np.errstate(over="ignore"):
        single = np.array_equal(items.astype(np.float32), items, equal_nan=True)
    return f"{_unpacking(items, '<f4' if single else '<f8')}.astype(float).reshape{items.shape}"


def _unpacking(values: Array, dtype: str) -> str:
    text = base64.b64encode(zlib.compress(values.astype(dtype).tobytes())).decode()
    lines = "".join(f"{text[i : i + _LINE]}\n" for i in range(0, len(text), _LINE))
    return f'unpacked("{dtype}", """\n{lines}""")'


def filled_code(scene: Scene, points: str) -> str:
    """The source of these points without their gaps."""
    return points if scene.data.gaps is None else f"fill({points})"


def inputs_code(scene: Scene, points: str) -> str:
    """The source of these points as the model sees them."""
    points = filled_code(scene, points)
    return f"standardise({points})" if scene.scaled and scene.data.dimension else points


def preparing_code(scene: Scene, imports: set[str], exact: bool) -> list[str]:
    """Blocks that define `fill` and `standardise`, where they are needed. `exact` is the window's to the last digit."""
    data, blocks = scene.data, []
    if data.gaps is not None:
        imports.add("from sklearn.impute import SimpleImputer")
        blocks.append(
            "# Each gap is filled with the median of its column, in the training rows alone.\n"
            'fill = SimpleImputer(strategy="median", keep_empty_features=True).fit(X).transform'
        )
    if scene.scaled and data.dimension:
        blocks.append(_scaler(scene, imports, exact))
    return blocks


def _scaler(scene: Scene, imports: set[str], exact: bool) -> str:
    points, weighted, pixels = filled_code(scene, "X"), scene.data.weights is not None, scene.data.pixel_shape
    if exact:
        imports.add("from kernel_explorer.analysis.scaling import Scaler")
        arguments = points + (", sample_weight" if weighted else "") + (", together=True" if pixels else "")
        return f"standardise = Scaler.learned({arguments})"
    imports.add("from sklearn.preprocessing import StandardScaler")
    if not pixels:
        weights = ", sample_weight=sample_weight" if weighted else ""
        return f"standardise = StandardScaler().fit({points}{weights}).transform"
    weights = ", sample_weight=np.repeat(sample_weight, X.shape[1])" if weighted else ""
    return (
        f"scaler = StandardScaler().fit({points}.reshape(-1, 1){weights})  # one mean and spread for all pixels\n\n\n"
        "def standardise(U):\n    return (U - scaler.mean_) / scaler.scale_"
    )
