"""What the pages of Tuning remember."""

from dataclasses import dataclass
from typing import Literal

from kernel_explorer.errors import MAX_SEED, InputError
from kernel_explorer.parameters import Range, parameter
from kernel_explorer.scene.settings import Settings, choice

MAX_CELLS = 50
SAMPLE_SIZE = 5_000  # with more training points, the map and the validation curve take a sample of so many


@dataclass(frozen=True)
class TuningSettings(Settings):
    key = "tuning"

    page: str = choice(
        "map", {"map": "Map"}, "The score over two sliders, the error against one or against n, or bias and variance."
    )
    score: Literal["folds", "evidence"] = choice(
        "folds",
        {"folds": "Cross-validate", "evidence": "Evidence"},
        "Score each setting on held-out folds, or by the log evidence of all the training points.",
    )
    samples: int = parameter(
        20, symbol="Samples", slider=Range(2, 50), least=2, most=200, help="How many samples the model is fitted to."
    )
    folds: int = parameter(
        5,
        symbol="Folds",
        slider=Range(2, 10),
        least=2,
        most=100,
        help="The training points are cut into this many parts. Each is predicted by a model fitted to the others.",
    )
    points: Literal["sample", "all"] = choice(
        "sample",
        {"sample": "Sample", "all": "All points"},
        f"Cross-validate on a sample of {SAMPLE_SIZE:,} training points, or on all of them, which can take minutes.",
    )
    across: str = ""  # the parameter along x; empty, or one that the scene lacks, for the kernel's first (γ)
    up: str = ""  # the parameter along y; likewise, the model's first (C)
    across_span: tuple[float, ...] = ()  # the first and last value along x; empty for a span that suits the data
    up_span: tuple[float, ...] = ()
    along: str = ""  # the parameter of the validation curve; empty for γ, or else the first there is
    cells: int = 12  # along each axis
    seed: int = 0  # of the folds and the samples
    stopped: bool = False  # cancelled: show what is known, and compute no more

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 2 <= self.cells <= MAX_CELLS:
            raise InputError(f"A tuning map has from 2 to {MAX_CELLS} cells along each axis.")
        if not 0 <= self.seed <= MAX_SEED:
            raise InputError(f"The folds' seed must be between 0 and {MAX_SEED}.")
        for span in (self.across_span, self.up_span):
            if span and not (len(span) == 2 and span[0] < span[1]):
                raise InputError("A tuning span is two numbers, the lower one first.")
