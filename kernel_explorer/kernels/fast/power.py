"""Whole powers of arrays, for the polynomial kernel and for typed formulas."""

from kernel_explorer.arrays import Array


def integer_power(base: Array, exponent: int) -> Array:
    """baseᵉ for e ≥ 1, by repeated squaring: many times faster than `**`, which calls pow() for each element."""
    out = base
    for bit in bin(exponent)[3:]:
        out = out * out
        if bit == "1":
            out *= base
    return out
