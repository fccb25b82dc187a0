"""scikit-learn's kernel estimators, on our solvers. Only this package imports scikit-learn."""

import importlib.util

if importlib.util.find_spec("sklearn") is None:
    raise ModuleNotFoundError("This needs scikit-learn: python -m pip install scikit-learn", name="sklearn")

from kernel_explorer.sklearn.classifiers import SVC, NuSVC
from kernel_explorer.sklearn.kernel_ridge import KernelRidge
from kernel_explorer.sklearn.single_output import SVR, OneClassSVM

__all__ = ["SVC", "SVR", "KernelRidge", "NuSVC", "OneClassSVM"]
