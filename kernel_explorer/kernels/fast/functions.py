"""exp and tanh of any number, to the last bit or two. Unlike the C library's, they compile to vector instructions."""

import math

import numpy as np

from kernel_explorer import jit

_C = tuple(1 / math.factorial(k) for k in range(2, 14))  # the series of (eʳ − 1 − r) / r²
_LOG2_E = math.log2(math.e)
_LN2_HIGH, _LN2_LOW = 0.6931471803691238, 1.9082149292705877e-10  # the first is short, so its multiples are exact
_ROUNDER = 1.5 * 2.0**52 + 1023  # adding this leaves a rounded number, plus the exponent's bias, in the lowest bits


@jit.helper
def exp(t: float) -> float:
    t = -750.0 if t < -750.0 else t
    t = 750.0 if t > 750.0 else t
    whole = (t * _LOG2_E + _ROUNDER) - _ROUNDER
    half = (0.5 * whole + _ROUNDER) - _ROUNDER  # two factors reach infinity and the subnormal numbers
    return (1.0 + _rest(t, whole)) * _two_to(half) * _two_to(whole - half)


@jit.helper
def tanh(t: float) -> float:
    twice = 2 * abs(t)
    twice = 40.0 if twice > 40.0 else twice
    whole = (twice * _LOG2_E + _ROUNDER) - _ROUNDER
    scale = _two_to(whole)
    less_one = scale * _rest(twice, whole) + (scale - 1.0)
    return math.copysign(less_one / (less_one + 2.0), t)


@jit.helper
def _rest(t: float, whole: float) -> float:
    """eʳ − 1, where r = t − whole · ln 2 is small."""
    r = (t - whole * _LN2_HIGH) - whole * _LN2_LOW
    s = r * r
    even = _C[0] + s * (_C[2] + s * (_C[4] + s * (_C[6] + s * (_C[8] + s * _C[10]))))
    odd = _C[1] + s * (_C[3] + s * (_C[5] + s * (_C[7] + s * (_C[9] + s * _C[11]))))
    return r + s * (even + r * odd)


@jit.helper
def _two_to(whole: float) -> float:
    return np.int64(np.float64(whole + _ROUNDER).view(np.int64) << 52).view(np.float64)
