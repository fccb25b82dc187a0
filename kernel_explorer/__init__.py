"""Kernel Explorer's Python API. Importing it does not import Qt."""

from kernel_explorer.api.fitting import fit
from kernel_explorer.api.plotting import Figure, plot
from kernel_explorer.api.window import Explored, explore
from kernel_explorer.kernels import (
    RBF,
    AddGaussian,
    AddSquare,
    Custom,
    FormulaMap,
    Graph,
    Kernel,
    Laplacian,
    Linear,
    LinearQuadratic,
    Mapped,
    Polynomial,
    Powers,
    Precomputed,
    Quadratic,
    Sigmoid,
    Subsequence,
    Taylor,
    WeisfeilerLehman,
    Words,
    parse_kernel,
)
from kernel_explorer.models import SVC, SVR, Fit, Logistic, NuSVC, OneClass, Perceptron, Ridge

__all__ = [
    "RBF", "SVC", "SVR", "AddGaussian", "AddSquare", "Custom", "Explored", "Figure", "Fit", "FormulaMap", "Graph",
    "Kernel", "Laplacian", "Linear", "LinearQuadratic", "Logistic", "Mapped", "NuSVC", "OneClass", "Perceptron",
    "Polynomial", "Powers", "Precomputed", "Quadratic", "Ridge", "Sigmoid", "Subsequence", "Taylor", "WeisfeilerLehman",
    "Words", "explore", "fit", "parse_kernel", "plot",
]  # fmt: skip
