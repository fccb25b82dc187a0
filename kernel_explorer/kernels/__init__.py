"""Kernels, explicit feature maps, and the small language in which users type them."""

# ruff: noqa: F401
from kernel_explorer.kernels.base import Kernel, Product, Scaled, Sum, computes
from kernel_explorer.kernels.composite import Path, parts, replace_part
from kernel_explorer.kernels.custom import Custom
from kernel_explorer.kernels.dot_product import Linear, Polynomial, Sigmoid
from kernel_explorer.kernels.expressions import GAMMA_RULES, expression, map_expression, parse_kernel, parse_map
from kernel_explorer.kernels.graph import Graph, WeisfeilerLehman
from kernel_explorer.kernels.language.parser import FormulaError
from kernel_explorer.kernels.mapped import Mapped
from kernel_explorer.kernels.maps import FeatureMap
from kernel_explorer.kernels.maps.appending import AddGaussian, AddSquare, FormulaMap
from kernel_explorer.kernels.maps.approximating import Approximation, Fourier, Nystroem
from kernel_explorer.kernels.maps.polynomial import LinearQuadratic, Powers, Quadratic, Taylor
from kernel_explorer.kernels.matern import Matern32, Matern52
from kernel_explorer.kernels.periodic import Periodic
from kernel_explorer.kernels.precomputed import Precomputed
from kernel_explorer.kernels.radial import RBF, Laplacian, scale_gamma, spread_gamma
from kernel_explorer.kernels.registry import KERNELS, MAPS, default_kernel_name, kernels_for
from kernel_explorer.kernels.text import Subsequence, Words
