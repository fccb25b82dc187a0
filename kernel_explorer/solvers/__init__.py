"""The numerical methods. They know a kernel only as a `Gram`, and a model as a `QuadraticProgram` or a `Loss`.

To see how an SVM is solved, read these in order:

    smo.py        the solver's step, in α and y, as the lecture states it
    finishing.py  the exact step that a large C needs
    plain.py      the plain route, which joins the two (by way of a short cut, guessing.py)
    proof.py      the conditions that show a fit to be optimal

`fast/` holds the accelerators, which end in the same proof, and `routes.choose_route` chooses among them all.
`newton/` solves the models whose loss is smooth.
"""

# ruff: noqa: F401
from kernel_explorer.solvers.definiteness import is_semidefinite
from kernel_explorer.solvers.dual import solve
from kernel_explorer.solvers.gram import Gram
from kernel_explorer.solvers.newton.method import minimise
from kernel_explorer.solvers.perceptron import train_perceptron
from kernel_explorer.solvers.program import QuadraticProgram
from kernel_explorer.solvers.proof import certify
from kernel_explorer.solvers.solution import Proof, Snapshot, Solution, Solving, Status, WarmStart
