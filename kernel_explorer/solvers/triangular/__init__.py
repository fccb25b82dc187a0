"""Cholesky's factor UᵀU of a matrix, and solves with it. Read cholesky.py first."""

from kernel_explorer.solvers.triangular.cholesky import (
    PRODUCT_COST,
    factorise,
    factorise_now,
    inverse_factor,
    solve,
    whiten,
)

__all__ = ["PRODUCT_COST", "factorise", "factorise_now", "inverse_factor", "solve", "whiten"]
