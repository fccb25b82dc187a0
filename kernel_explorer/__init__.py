"""Kernel Explorer's Python API. Importing it does not import Qt."""

from kernel_explorer.analysis.two_samples import TwoSampleTest
from kernel_explorer.api.analyses import KernelPCA, kernel_pca, mmd
from kernel_explorer.api.curve_scene import Generated
from kernel_explorer.api.curves import bias_and_variance, learning_curve, validation_curve
from kernel_explorer.api.fitting import fit
from kernel_explorer.api.gallery import gallery
from kernel_explorer.api.plotting import Figure, plot
from kernel_explorer.api.window import Explored, explore, widget
from kernel_explorer.kernels import (
    RBF,
    AddGaussian,
    AddSquare,
    Custom,
    FormulaMap,
    Fourier,
    Graph,
    Kernel,
    Laplacian,
    Linear,
    LinearQuadratic,
    Mapped,
    Matern32,
    Matern52,
    Nystroem,
    Periodic,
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
from kernel_explorer.models import (
    SVC,
    SVR,
    Fit,
    GaussianProcess,
    KernelMean,
    Logistic,
    NuSVC,
    OneClass,
    Perceptron,
    Ridge,
)

__all__ = [
    "RBF", "SVC", "SVR", "AddGaussian", "AddSquare", "Custom", "Explored", "Figure", "Fit", "FormulaMap", "Fourier",
    "GaussianProcess", "Generated", "Graph", "Kernel", "KernelMean", "KernelPCA", "Laplacian", "Linear",
    "LinearQuadratic", "Logistic", "Mapped", "Matern32", "Matern52", "NuSVC", "Nystroem", "OneClass", "Perceptron",
    "Periodic", "Polynomial", "Powers", "Precomputed", "Quadratic", "Ridge", "Sigmoid", "Subsequence", "Taylor",
    "TwoSampleTest", "WeisfeilerLehman", "Words", "bias_and_variance", "explore", "fit", "gallery", "kernel_pca",
    "learning_curve", "mmd", "parse_kernel", "plot", "validation_curve", "widget",
]  # fmt: skip
