"""cos, to the last bit or two. Unlike the C library's, it compiles to vector instructions."""

import math
from functools import partial

import numpy as np

from kernel_explorer import jit
from kernel_explorer.arrays import Array
from kernel_explorer.exponential import ROUNDER
from kernel_explorer.kernels.fast.choice import Route, choose_route

_COS = tuple((-1) ** k / math.factorial(2 * k) for k in range(11))  # its series, for |r| ≤ π/2
_PI_HIGH, _PI_LOW = 3.1415926534682512, 1.2154201013012384e-10  # the first is short, so its multiples are exact


def cosines(angles: Array, scale: float) -> Array:
    """scale · cos, in place. The error is that of rounding the angle, or `scale`."""
    formula = Route("formula", 10 * angles.size, lambda: np.multiply(np.cos(angles, out=angles), scale, out=angles))
    loop = Route("loop", angles.size, partial(_by_loop, angles, scale), True, partial(_suit_the_loop, angles))
    return choose_route(formula, [loop]).run()


def _suit_the_loop(angles: Array) -> bool:
    return angles.flags.c_contiguous and _moderate(angles.reshape(-1))


def _by_loop(angles: Array, scale: float) -> Array:
    _cosines(angles.reshape(-1), scale)
    return angles


@jit.loop("f8[::1]")
def _moderate(angles: Array) -> bool:
    far = 0
    for i in range(len(angles)):
        far += not abs(angles[i]) < 1e6
    return far == 0


@jit.loop("f8[::1], f8")
def _cosines(angles: Array, scale: float) -> None:
    for i in range(len(angles)):
        shifted = angles[i] / math.pi + ROUNDER
        whole = shifted - ROUNDER
        r = (angles[i] - whole * _PI_HIGH) - whole * _PI_LOW
        s = r * r
        q = s * s
        even = _COS[0] + q * (_COS[2] + q * (_COS[4] + q * (_COS[6] + q * (_COS[8] + q * _COS[10]))))
        odd = _COS[1] + q * (_COS[3] + q * (_COS[5] + q * (_COS[7] + q * _COS[9])))
        angles[i] = (even + s * odd) * (scale if np.float64(shifted).view(np.int64) & 1 else -scale)  # 1023 is odd
