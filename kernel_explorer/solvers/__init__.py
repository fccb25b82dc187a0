"""The numerical methods. They know a kernel only as a `Gram`, and a model as a `QuadraticProgram` or a `Loss`."""

# ruff: noqa: F401
from kernel_explorer.solvers.definiteness import is_semidefinite
from kernel_explorer.solvers.gram import Gram
from kernel_explorer.solvers.newton.method import minimise
from kernel_explorer.solvers.perceptron import train_perceptron
from kernel_explorer.solvers.qp.kkt import certify
from kernel_explorer.solvers.qp.program import QuadraticProgram
from kernel_explorer.solvers.qp.working_set import solve
from kernel_explorer.solvers.solution import Proof, Snapshot, Solution, Solving, Status, WarmStart
