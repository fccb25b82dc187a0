"""The numerical methods. They know a kernel only as a `Gram`, and a model only as a `Programme` or a `Loss`."""

from kernel_explorer.solvers.definiteness import is_semidefinite
from kernel_explorer.solvers.gram import Gram
from kernel_explorer.solvers.mistakes import correct_mistakes
from kernel_explorer.solvers.newton import minimise
from kernel_explorer.solvers.programme import Programme
from kernel_explorer.solvers.solution import Guess, Proof, Snapshot, Solution, Solving, Status
from kernel_explorer.solvers.working_set import solve

__all__ = [
    "Gram",
    "Guess",
    "Programme",
    "Proof",
    "Snapshot",
    "Solution",
    "Solving",
    "Status",
    "correct_mistakes",
    "is_semidefinite",
    "minimise",
    "solve",
]
