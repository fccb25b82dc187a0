"""The kernel machines. To add one, write its file and give it a line in MODELS: docs/contributing/extending.md."""

# ruff: noqa: F401
from kernel_explorer.models.fitting.driver import fit
from kernel_explorer.models.fitting.model import Model, Task
from kernel_explorer.models.fitting.result import Fit, Role
from kernel_explorer.models.fitting.weights import ClassWeight
from kernel_explorer.models.gaussian_process import GaussianProcess
from kernel_explorer.models.kernel_mean import KernelMean
from kernel_explorer.models.logistic import Logistic
from kernel_explorer.models.nu_svc import NuSVC
from kernel_explorer.models.one_class import OneClass
from kernel_explorer.models.perceptron import Perceptron
from kernel_explorer.models.ridge import Ridge
from kernel_explorer.models.svc import SVC
from kernel_explorer.models.svr import SVR

MODELS: dict[str, type[Model]] = {
    "svc": SVC,
    "svr": SVR,
    "ridge": Ridge,
    "logistic": Logistic,
    "perceptron": Perceptron,
    "nu-svc": NuSVC,
    "one-class": OneClass,
    "gp": GaussianProcess,
    "mean": KernelMean,
}
DEFAULT_MODELS: dict[Task, type[Model]] = {"classification": SVC, "regression": SVR, "novelty": OneClass}
