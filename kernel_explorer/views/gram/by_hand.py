"""A 3×3 matrix that the user edits, and the three vectors that have those dot products, if any do."""

from dataclasses import dataclass

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.drawing.ink import DASHED, Ink, Stroke
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import colour, plain_tint
from kernel_explorer.drawing.words import MARGIN, draw_heading, draw_line_key, draw_tag, draw_verdict
from kernel_explorer.formatting import number
from kernel_explorer.views.base import PaintContext
from kernel_explorer.views.contest.bands import draw_arrow

CELLS = ((0, 0), (1, 1), (2, 2), (0, 1), (0, 2), (1, 2))  # in the order of GramSettings.entries
STEP, LARGEST, SHORTEST = 0.05, 2.0, 0.1  # of an entry; and the least one on the diagonal
HELD = 0.9  # the largest entry off the diagonal, while the matrix is held
_NAMES = "xzu"
_ROUNDING = 1e-9
_TURN, _TILT = np.radians(-28), np.radians(24)
_CAMERA = np.array([  # rows: right, up, and towards the eye
    [np.cos(_TURN), -np.sin(_TURN), 0],
    [np.sin(_TURN) * np.sin(_TILT), np.cos(_TURN) * np.sin(_TILT), np.cos(_TILT)],
    [-np.sin(_TURN) * np.cos(_TILT), -np.cos(_TURN) * np.cos(_TILT), np.sin(_TILT)],
])  # fmt: skip


@dataclass(frozen=True, eq=False)
class HandGram:
    matrix: Array
    eigenvalues: Array  # largest first, with rounding error taken to 0
    vectors: Array  # a row each for φ(x), φ(z) and φ(u), as far as they exist


def hand_gram(entries: tuple[float, ...]) -> HandGram:
    """φ(x) lies along the first axis, and φ(z) in the floor: the Cholesky factor, for as long as there is one."""
    K = np.zeros((3, 3))
    for (i, j), value in zip(CELLS, entries, strict=True):
        K[i, j] = K[j, i] = value
    values = np.linalg.eigvalsh(K)[::-1]
    values = np.where(np.abs(values) > _ROUNDING, values, 0)
    if values[-1] >= 0:
        count = 3
    elif np.linalg.eigvalsh(K[:2, :2])[0] > -_ROUNDING:
        count = 2
    else:
        count = 1
    vectors = np.zeros((count, 3))
    for i in range(count):
        for j in range(i):
            vectors[i, j] = (K[i, j] - vectors[i] @ vectors[j]) / vectors[j, j] if vectors[j, j] > 1e-6 else 0
        vectors[i, i] = np.sqrt(max(0.0, K[i, i] - vectors[i] @ vectors[i]))
    return HandGram(K, values, vectors)


def with_entry(entries: tuple[float, ...], index: int, value: float, held: bool = False) -> tuple[float, ...]:
    """With one entry set to the nearest value that it may have."""
    row, column = CELLS[index]
    most = HELD if held else LARGEST
    least = SHORTEST if row == column else -most
    snapped = round(min(most, max(least, round(value / STEP) * STEP)), 10) + 0.0  # adding 0 turns −0 into 0
    return *entries[:index], snapped, *entries[index + 1 :]


def draw_hand_gram(context: PaintContext, gram: HandGram, chosen: int | None, held: bool) -> list[tuple[Rect, int]]:
    """Returns each cell that can be changed, with the index of its entry. The keys change the `chosen`."""
    ink, theme, px, fits = context.ink, context.theme, context.theme.px, len(gram.vectors) == 3
    rect = draw_verdict(ink, context.rect, _verdict(gram), theme.good if fits else theme.alarm)
    words = ink.hint("Drag an entry sideways."), "The tip of φ(u) must lie on both rings, so it goes where they cross."
    rect = draw_heading(ink, rect, f"{'Three' if fits else 'No'} vectors have these dot products", *words, share=0.12)
    rect = rect.adjusted(px(MARGIN), 0, -px(MARGIN), 0)
    if rect.width > 1.15 * rect.height:
        width = min(px(300), 0.42 * rect.width)
        height = min(rect.height, px(400))
        numbers = Rect(rect.left, rect.centre_y - height / 2, width, height)
        table, bars = numbers._replace(height=0.6 * height), numbers.below(numbers.top + 0.66 * height)
        ball = rect.adjusted(width + px(16), 0, 0, 0)
    else:
        table = Rect(rect.left, rect.top, 0.56 * rect.width, min(px(170), 0.38 * rect.height))
        bars = Rect(table.right + px(14), rect.top, rect.right - table.right - px(14), table.height)
        ball = rect.below(table.bottom + px(6))
    if ball.height > px(220):
        rings = [
            (f"tips whose dot product with φ(<i>{name}</i>) is {number(value)}", Stroke(tint, 1.8))
            for name, value, tint in zip(_NAMES[:2], gram.matrix[2], _tints(ink), strict=False)
        ]
        ball = draw_line_key(ink, ball, rings)
    _draw_vectors(ink, ball, gram)
    _draw_eigenvalues(ink, bars, gram.eigenvalues)
    return _draw_table(ink, table, gram.matrix, chosen, held)


def _tints(ink: Ink) -> tuple[str, str, str]:
    return plain_tint(ink.theme, 0), plain_tint(ink.theme, 1), ink.theme.ink


def _draw_table(ink: Ink, rect: Rect, matrix: Array, chosen: int | None, held: bool) -> list[tuple[Rect, int]]:
    theme, edge = ink.theme, ink.theme.px(20)
    width, height, cells = (rect.width - edge) / 3, (rect.height - edge) / 3, []
    for i, (name, tint) in enumerate(zip(_NAMES, _tints(ink), strict=True)):
        ink.text(rect.left + edge + (i + 0.5) * width, rect.top + edge / 2, name, tint, 14, "centre", bold=True)
        ink.text(rect.left + edge / 2, rect.top + edge + (i + 0.5) * height, name, tint, 14, "centre", bold=True)
    for (i, j), value in np.ndenumerate(matrix):
        index, fixed = CELLS.index((min(i, j), max(i, j))), held and i == j
        cell = Rect(rect.left + edge + j * width, rect.top + edge + i * height, width, height).adjusted(2, 2, -2, -2)
        ink.box(cell, theme.panel if i == j else theme.soft, theme.accent if index == chosen else theme.line, radius=6)
        ink.text(
            cell.centre_x,
            cell.top + (0.5 if ink.exact or fixed else 0.4) * cell.height,
            f"{value:.2f}".replace("-", "−"),
            size=13,
            align="centre",
        )
        if fixed:
            continue
        y, reach = cell.top + 0.8 * cell.height, cell.width / 2 - theme.px(9)
        if not ink.exact:
            ink.line(cell.centre_x - reach, y, cell.centre_x + reach, y, theme.faint, 1.5)
            ink.circle(
                cell.centre_x + reach * value / (max(HELD, abs(value)) if held else LARGEST), y, 3.5, theme.accent
            )
        cells.append((cell, index))
    return cells


def _draw_eigenvalues(ink: Ink, rect: Rect, values: Array) -> None:
    theme, px = ink.theme, ink.theme.px
    step = min(px(26), rect.height / 4)
    ink.text(rect.left, rect.top + step / 2, "Eigenvalues μ", theme.muted, room=rect.width)
    room = rect.width - px(48)
    unit = room / (max(3.0, values[0]) - min(-1.0, values[-1]))
    zero = rect.left + px(48) - unit * min(-1.0, values[-1])
    for i, value in enumerate(values.tolist(), 1):
        y, tint = rect.top + (i + 0.5) * step, theme.alarm if value < 0 else theme.accent
        ink.box(Rect.between(zero, y - 0.3 * step, zero + unit * value, y + 0.3 * step), tint, radius=2)
        ink.text(rect.left, y, number(value, 2), theme.alarm if value < 0 else None, bold=value < 0, room=px(48))
    ink.line(zero, rect.top + step, zero, rect.top + 4 * step, theme.muted)


def _draw_vectors(ink: Ink, rect: Rect, gram: HandGram) -> None:
    """On the ball of φ(u)'s length. Whatever faces away is fainter."""
    theme, K = ink.theme, gram.matrix
    middle, radius = np.array([rect.centre_x, rect.centre_y]), np.sqrt(K[2, 2])
    unit = max(4.0, min(rect.width, rect.height) / 2 - theme.px(34)) / np.sqrt(max(1.0, *K.diagonal()))

    def pixels(places: Array) -> Array:
        return middle + places @ _CAMERA[:2].T * (unit, -unit)

    def ring(axis: Array, height: float, tint: str, width: float) -> None:
        side = np.array([-axis[1], axis[0], 0]) if axis[:2].any() else np.eye(3)[0]
        angles = np.linspace(0, 2 * np.pi, 97)[:, None]
        circle = np.cos(angles) * side + np.sin(angles) * np.cross(axis, side)
        places = height * axis + np.sqrt(max(0.0, radius**2 - height**2)) * circle
        ends, front = pixels(places), (places @ _CAMERA[2] > 0)[1:]
        ink.segments(ends[:-1][~front], ends[1:][~front], colour(tint, 0.35), width)
        ink.segments(ends[:-1][front], ends[1:][front], tint, width)

    ink.circle(middle[0], middle[1], unit * radius / theme.scale, colour(theme.ink, 0.03), theme.line)
    ring(np.eye(3)[2], 0, theme.line, 1)
    for i, (vector, name, tint) in enumerate(zip(gram.vectors, _NAMES, _tints(ink), strict=False)):
        length, tip = np.sqrt(K[i, i]), pixels(vector)
        if i < 2 and abs(K[i, 2]) <= length * radius + _ROUNDING:
            ring(vector / length, K[i, 2] / length, tint, 1.8)
        ink.lines([pixels(np.array([vector, vector * (1, 1, 0), np.zeros(3)]))], theme.faint, 1, DASHED)
        draw_arrow(ink, middle, tip, tint, 3)
        outwards = (tip - middle) / max(float(np.hypot(*(tip - middle))), 1e-9)
        x, y = (tip + theme.px(22) * outwards).tolist()
        draw_tag(ink, x, y, f"φ({name})", tint, 14)


def _verdict(gram: HandGram) -> str:
    if len(gram.vectors) == 3:
        text = "Three vectors fit, so these numbers could come from a kernel."
        if gram.eigenvalues[-1] == 0:
            text += " They all lie in one plane, and an eigenvalue is 0."
        return text
    squared_lengths = gram.matrix.diagonal()
    too_large = (gram.matrix**2 > np.outer(squared_lengths, squared_lengths) + _ROUNDING).any()
    why = "a dot product cannot exceed the product of the lengths" if too_large else "the rings do not meet"
    return f"No vectors fit: {why}. An eigenvalue is negative, so no kernel gives these numbers."
