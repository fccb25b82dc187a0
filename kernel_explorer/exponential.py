"""exp and tanh, to the last bit or two. Unlike the C library's, they compile to vector instructions."""

import math

import numpy as np

from kernel_explorer import jit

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
ROUNDER = 1.5 * 2.0**52 + 1023  # adding this leaves a rounded number, plus the exponent's bias, in the lowest bits


@jit.helper
def exp(t: float) -> float:
    t = -750.0 if t < -750.0 else t
    t = 750.0 if t > 750.0 else t
    whole = (t * _LOG2_E + ROUNDER) - ROUNDER
    half = (0.5 * whole + ROUNDER) - ROUNDER  # two factors reach infinity and the subnormal numbers
    return (1.0 + _rest(t, whole)) * _two_to(half) * _two_to(whole - half)


@jit.helper
def fading(t: float) -> float:
    """exp for t ≤ 0, without its care for the ends of the range. It errs as if t had been rounded once more."""
    shifted = t * _LOG2_E + ROUNDER
    scale = _from_exponent(shifted)
    return 0.0 if t < -707.0 else scale + scale * _exp_less_one(t - (shifted - ROUNDER) * _LN2)


@jit.helper
def tanh(t: float) -> float:
    twice = 2 * abs(t)
    twice = 40.0 if twice > 40.0 else twice
    whole = (twice * _LOG2_E + ROUNDER) - ROUNDER
    scale = _two_to(whole)
    less_one = scale * _rest(twice, whole) + (scale - 1.0)
    return math.copysign(less_one / (less_one + 2.0), t)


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
    return _from_exponent(whole + ROUNDER)


@jit.helper
def _from_exponent(shifted: float) -> float:
    """2ⁿ, given n + ROUNDER."""
    return np.int64(np.float64(shifted).view(np.int64) << 52).view(np.float64)
