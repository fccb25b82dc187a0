"""Single passes over the variables, for plain functions that other loops call, or that every fit calls often."""

import numpy as np

from kernel_explorer import jit
from kernel_explorer.arrays import EPS, Array
from kernel_explorer.solvers import perceptron, proof, tiles
from kernel_explorer.solvers import program as programs
from kernel_explorer.solvers.program import ProgramArrays
from kernel_explorer.vectors import exact_step, ordered, value_of


@jit.loop("ProgramArrays, f8[::1], f8[::1], f8[::1], f8[::1]")
def find_violations(program: ProgramArrays, x: Array, r: Array, b: Array, violations: Array) -> float:
    """The first half of `worst_and_gap`."""
    lower, upper, groups = program.lower, program.upper, program.groups
    bottom, top = ordered(-np.inf), ordered(np.inf)
    for group in range(program.group_count):
        highest, lowest = bottom, top
        for v in range(len(x)):
            key, member = ordered(r[v]), groups[v] == group
            highest = max(highest, key if member & (x[v] < upper[v]) else bottom)
            lowest = min(lowest, key if member & (x[v] > lower[v]) else top)
        least, most = value_of(highest), value_of(lowest)
        if least > -np.inf or most < np.inf:
            b[group] = most if least == -np.inf else least if most == np.inf else (least + most) / 2
    worst, first, second = ordered(0.0), b[0], b[1]
    for v in range(len(x)):
        residual = r[v] - (second if groups[v] else first)
        held = ((residual >= 0) & (x[v] >= upper[v])) | ((residual <= 0) & (x[v] <= lower[v]))
        r[v], violations[v] = residual, 0.0 if held else abs(residual)
        worst = max(worst, ordered(0.0 if held else abs(residual)))
    return value_of(worst)


@proof.worst_and_gap.by
@jit.loop("ProgramArrays, f8[::1], f8[::1], f8, f8[::1], f8[::1]")
def worst_and_gap(
    program: ProgramArrays, x: Array, r: Array, norm_squared: float, b: Array, violations: Array
) -> tuple[float, float]:
    targets, lower, upper = program.targets, program.lower, program.upper
    worst = find_violations(program, x, r, b, violations)
    stretch, plain, stretched = min(2 * worst + 4 * EPS, 1.0), 0.0, 0.0
    for v in range(len(x)):
        moved = r[v] - stretch * (targets[v] - r[v])
        plain += max(r[v] * (upper[v] - x[v]), r[v] * (lower[v] - x[v]))
        stretched += max(moved * (upper[v] - x[v]), moved * (lower[v] - x[v]))
    return worst, min(plain, stretched + stretch**2 * abs(norm_squared) / 2)


@programs.shift_free.by
@jit.loop("f8[::1], f8[::1], f8[::1], i8[::1], i8, f8")
def shift_free(x: Array, lower: Array, upper: Array, groups: Array, group: int, total: float) -> bool:
    missing, lost, room, largest, size = total, 0.0, 0.0, 0.0, 0.0
    for v in range(len(x)):
        if groups[v] == group:
            missing, lost = exact_step(missing, lost, -x[v])
            room += min(x[v] - lower[v], upper[v] - x[v])
            largest, size = max(largest, abs(x[v])), size + abs(x[v])
    if abs(missing) <= 1e-15 * (largest + abs(total)):
        return True
    if abs(missing) >= room:
        return abs(missing) <= 4 * EPS * size
    for v in range(len(x)):
        if groups[v] == group:
            x[v] += missing / room * min(x[v] - lower[v], upper[v] - x[v])
    return True


@programs.snap.by
@jit.loop("f8[::1], f8[::1], f8[::1], f8[::1], f8")
def snap(x: Array, lower: Array, upper: Array, norms: Array, spread: float) -> None:
    largest, heaviest, max_norm = 0.0, 0.0, 0.0
    for v in range(len(x)):
        largest = max(largest, abs(x[v]))
        heaviest = max(heaviest, abs(x[v]) * norms[v])
        max_norm = max(max_norm, norms[v])
    for v in range(len(x)):
        end = lower[v] if x[v] - lower[v] < upper[v] - x[v] else upper[v]
        miss = abs(x[v] - end)
        unseen = miss * norms[v] <= 16 * EPS * heaviest or miss * norms[v] * max_norm <= 1e-12 * spread
        if miss <= 1e-10 * largest and unseen:
            x[v] = end


@perceptron.make_passes.by
@jit.loop("f8[:, ::1], f8[::1], f8[::1], f8[::1], f8, i8, i8[::1]")
def _make_passes(K: Array, y: Array, beta: Array, f: Array, constant: float, passes: int, wrong: Array) -> int:
    """Reading the rows takes most of the time, and four at once are read sooner. Until then they are owed to f."""
    count = added = 0
    for _ in range(passes):
        for i in range(len(y)):
            value = f[i]
            for owed in range(added, count):
                value += y[wrong[owed]] * (K[wrong[owed], i] + constant)
            if y[i] * value <= 0:
                beta[i] += y[i]
                wrong[count], count = i, count + 1
                if count == added + 4:
                    _add_four_rows(K, y, f, constant, wrong[added:count])
                    added = count
    for i in wrong[added:count]:
        for v in range(len(f)):
            f[v] += y[i] * (K[i, v] + constant)
    return count


@jit.helper
def _add_four_rows(K: Array, y: Array, f: Array, constant: float, points: Array) -> None:
    a, b, c, d = K[points[0]], K[points[1]], K[points[2]], K[points[3]]
    sign_a, sign_b, sign_c, sign_d = y[points[0]], y[points[1]], y[points[2]], y[points[3]]
    for v in range(len(f)):
        half_way = f[v] + sign_a * (a[v] + constant) + sign_b * (b[v] + constant)
        f[v] = half_way + sign_c * (c[v] + constant) + sign_d * (d[v] + constant)


@tiles.place_tile.by
@jit.loop("f8[:, ::1], i8, i8, f8[:, ::1]")
def _place_tile(matrix: Array, top: int, left: int, tile: Array) -> None:
    for i in range(len(tile)):
        row, source = matrix[top + i, left:], tile[i]
        for j in range(len(source)):
            row[j] = source[j]
    for strip in range(0, len(tile) if top < left else 0, 8):
        for j in range(tile.shape[1]):
            row = matrix[left + j, top + strip :]
            for i in range(min(8, len(tile) - strip)):
                row[i] = tile[strip + i, j]
