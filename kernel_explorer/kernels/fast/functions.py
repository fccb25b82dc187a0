"""exp, tanh and cos, to the last bit or two. Unlike the C library's, they compile to vector instructions."""

import math
from functools import partial

import numpy as np

from kernel_explorer import jit
from kernel_explorer.arrays import Array
from kernel_explorer.kernels.fast.choice import Route, choose_route

# (eʳ − 1 − r) / r² for |r| ≤ ½ ln 2, interpolated at Chebyshev nodes; constant term first.
_C = (
    0.5000000000000001,
    0.16666666666666669,
    0.041666666666624164,
    0.008333333333330065,
    0.0013888888917196719,
    0.00019841269863040545,
    2.4801521322368692e-05,
    2.7557268480310024e-06,
    2.7620075879983367e-07,
    2.5100375832561234e-08,
)
_LN2 = math.log(2)
_LOG2_E = math.log2(math.e)
_LN2_HIGH, _LN2_LOW = 0.6931471803691238, 1.9082149292705877e-10  # the first is short, so its multiples are exact
_COS = tuple((-1) ** k / math.factorial(2 * k) for k in range(11))  # its series, for |r| ≤ π/2
_PI_HIGH, _PI_LOW = 3.1415926534682512, 1.2154201013012384e-10  # split as ln 2 is
_ROUNDER = 1.5 * 2.0**52 + 1023  # adding this leaves a rounded number, plus the exponent's bias, in the lowest bits


@jit.helper
def exp(t: float) -> float:
    t = -750.0 if t < -750.0 else t
    t = 750.0 if t > 750.0 else t
    whole = (t * _LOG2_E + _ROUNDER) - _ROUNDER
    half = (0.5 * whole + _ROUNDER) - _ROUNDER  # two factors reach infinity and the subnormal numbers
    return (1.0 + _rest(t, whole)) * _two_to(half) * _two_to(whole - half)


@jit.helper
def fading(t: float) -> float:
    """exp for t ≤ 0, without its care for the ends of the range. It errs as if t had been rounded once more."""
    shifted = t * _LOG2_E + _ROUNDER
    scale = _from_exponent(shifted)
    return 0.0 if t < -707.0 else scale + scale * _exp_less_one(t - (shifted - _ROUNDER) * _LN2)


@jit.helper
def tanh(t: float) -> float:
    twice = 2 * abs(t)
    twice = 40.0 if twice > 40.0 else twice
    whole = (twice * _LOG2_E + _ROUNDER) - _ROUNDER
    scale = _two_to(whole)
    less_one = scale * _rest(twice, whole) + (scale - 1.0)
    return math.copysign(less_one / (less_one + 2.0), t)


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
        shifted = angles[i] / math.pi + _ROUNDER
        whole = shifted - _ROUNDER
        r = (angles[i] - whole * _PI_HIGH) - whole * _PI_LOW
        s = r * r
        q = s * s
        even = _COS[0] + q * (_COS[2] + q * (_COS[4] + q * (_COS[6] + q * (_COS[8] + q * _COS[10]))))
        odd = _COS[1] + q * (_COS[3] + q * (_COS[5] + q * (_COS[7] + q * _COS[9])))
        angles[i] = (even + s * odd) * (scale if np.float64(shifted).view(np.int64) & 1 else -scale)  # 1023 is odd


@jit.helper
def _rest(t: float, whole: float) -> float:
    """eʳ − 1, where r = t − whole · ln 2 is small."""
    return _exp_less_one((t - whole * _LN2_HIGH) - whole * _LN2_LOW)


@jit.helper
def _exp_less_one(r: float) -> float:
    s = r * r
    even = _C[0] + s * (_C[2] + s * (_C[4] + s * (_C[6] + s * _C[8])))
    odd = _C[1] + s * (_C[3] + s * (_C[5] + s * (_C[7] + s * _C[9])))
    return r + s * (even + r * odd)


@jit.helper
def _two_to(whole: float) -> float:
    return _from_exponent(whole + _ROUNDER)


@jit.helper
def _from_exponent(shifted: float) -> float:
    """2ⁿ, given n + _ROUNDER."""
    return np.int64(np.float64(shifted).view(np.int64) << 52).view(np.float64)
