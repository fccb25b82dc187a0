"""The built-in data sets, by the names that the window, the command line and the lessons use."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from numbers import Real

import numpy as np

from kernel_explorer.datasets import generators, item_sets
from kernel_explorer.datasets.dataset import Dataset, encode_labels
from kernel_explorer.datasets.pixels import PixelShape
from kernel_explorer.errors import MAX_POINTS, MAX_SEED, InputError
from kernel_explorer.formatting import number

MIN_POINTS = 2


@dataclass(frozen=True)
class Recipe:
    """How to make a data set. `n`, `noise` and `seed` are its defaults, or None where it has no such option."""

    title: str
    description: str
    generate: Callable[..., Dataset]
    n: int | None = None
    noise: float | None = None
    seed: int | None = None
    max_noise: float = 1.0  # the end of the useful range, for a slider
    max_n: int = MAX_POINTS
    shown: bool = True  # in the window's gallery
    noise_limit: float = 1e6  # the most that is accepted

    def make(self, n: int | None = None, noise: float | None = None, seed: int | None = None) -> Dataset:
        options = {}
        for name, given, default, least, most in (
            ("n", n, self.n, MIN_POINTS, self.max_n),
            ("noise", noise, self.noise, 0, self.noise_limit),
            ("seed", seed, self.seed, 0, MAX_SEED),
        ):
            if default is not None:
                options[name] = default if given is None else _checked(name, given, least, most, name != "noise")
            elif given is not None:
                raise InputError(f"{self.title} is a fixed data set, so {name} does not apply to it.")
        return replace(self.generate(**options), name=self.title)


def _checked(name: str, value: float, least: float, most: float, whole: bool) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not least <= value <= most or (whole and value % 1):
        kind = "a whole number" if whole else "a number"
        raise InputError(f"{name} must be {kind} from {number(least)} to {most:,.0f}, not {value!s:.30}.")
    return int(value) if whole else abs(float(value))


def _measured(name: str) -> Dataset:
    header, *rows = item_sets.shipped_rows(f"{name}.csv")
    targets, classes = encode_labels([row[-1] for row in rows])
    return Dataset(np.array([row[:-1] for row in rows], float), targets, classes, tuple(header[:-1]), header[-1])


def _digits() -> Dataset:
    pictures, labels = zip(*item_sets.shipped_rows("digits.csv")[1:], strict=True)
    targets, classes = encode_labels(labels)
    return Dataset(np.loadtxt(pictures), targets, classes, target="digit", pixel_shape=PixelShape(8, 8))


def _co2() -> Dataset:
    """The feature is the middle of each month in years, so that the seasons have the period 1 and a line suits it."""
    labels, ppm = zip(*item_sets.shipped_rows("co2.csv")[1:], strict=True)
    months = np.array(labels, "datetime64[M]")
    years, days = ((months - months[0]).astype(int) + 0.5) / 12, months.astype("datetime64[D]").astype(float)
    return Dataset(years[:, None], np.array(ppm, float), features=("years since 1986",), target="CO₂ (ppm)", times=days)


GALLERY: dict[str, Recipe] = {
    "blobs": Recipe("Blobs", "Two round clouds: a straight line will do.", generators.blobs, 100, 1.0, 6, 5.0),
    "moons": Recipe("Moons", "Two interlocking half circles.", generators.moons, 100, 0.2, 0, 0.6),
    "circles": Recipe("Circles", "One class surrounds the other.", generators.circles, 100, 0.1, 0, 0.5),
    "xor": Recipe("XOR", "Opposite corners share a class, so no line can work.", generators.xor, 120, 0.4, 0),
    "spirals": Recipe("Spirals", "Two arms wound round each other.", generators.spirals, 200, 0.06, 0, 0.4),
    "checkerboard": Recipe(
        "Checkerboard", "Sixteen squares that call for a short reach.", generators.checkerboard, 320, 0.0, 0, 0.5
    ),
    "iris": Recipe("Iris", "Four measurements of the flowers of three species of iris.", partial(_measured, "iris")),
    "penguins": Recipe(
        "Penguins", "Four measurements, in unlike units, of three species of penguin.", partial(_measured, "penguins")
    ),
    "digits": Recipe("Digits", "Handwritten digits, each a picture of 8×8 pixels.", _digits),
    "wave": Recipe("Wave", "Regression: a noisy ripple on a slope.", generators.wave, 100, 1.0, 42, 3.0),
    "curve": Recipe("Curve", "Regression: a smooth curve, densely sampled.", generators.curve, 1000, 0.0, 0, 2.0),
    "step": Recipe("Step", "Regression: a jump that smooth kernels overshoot.", generators.step, 100, 0.1, 0),
    "sinc": Recipe("Sinc", "Regression: one tall peak with fading ripples.", generators.sinc, 100, 0.08, 0, 0.5),
    "sentences": Recipe(
        "Sentences", "Short sentences on cooking or space, model-written and model-labelled.", item_sets.sentences
    ),
    "motifs": Recipe(
        "Motifs",
        f"Random strings of A, C, G and T; one class hides {item_sets.MOTIF}, with stray letters inside.",
        item_sets.motifs,
        60,
        0.1,
        0,
        max_noise=0.5,
        max_n=400,
        noise_limit=1.0,
    ),
    "graphs": Recipe(
        "Graphs",
        "Small trees and rings, with stray edges.",
        item_sets.graphs,
        60,
        0.05,
        0,
        max_noise=0.5,
        max_n=2000,
        noise_limit=1.0,
    ),
    "matrix": Recipe(
        "Animals",
        "A given matrix: the share of traits that two animals have in common. Model-labelled.",
        item_sets.animals,
    ),
    "two-blobs": Recipe(
        "Two blobs", "Two clouds that many lines separate.", generators.blobs, 40, 1.8, 43, 5.0, shown=False
    ),
    "rings": Recipe("Rings", "A tight cluster inside a ring.", generators.rings, 100, 0.1, 0, 0.5, shown=False),
    "four-blobs": Recipe(
        "Four blobs", "Four clouds whose classes alternate.", generators.four_blobs, 100, 1.0, 8, 5.0, shown=False
    ),
    "rare": Recipe(
        "Rare class", "Moons with a tenth of one class left.", generators.rare, 400, 0.3, 0, 0.6, shown=False
    ),
    "co2": Recipe(
        "Mauna Loa CO₂", "Regression: carbon dioxide in the air, monthly from 1986 to 2001.", _co2, shown=False
    ),
    "sixteen": Recipe("Sixteen points", "Few enough points to follow each one.", generators.sixteen, shown=False),
    "strokes": Recipe(
        "Strokes",
        "Noisy pictures of 784 pixels, with a stroke across or upright.",
        generators.strokes,
        200,
        0.5,
        0,
        max_n=2000,
        shown=False,
    ),
    "near-linear": Recipe(
        "Nearly linear", "Two clouds that a line almost separates.", generators.near_linear, 100, 0.45, 0, shown=False
    ),
}
