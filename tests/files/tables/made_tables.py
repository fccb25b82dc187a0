"""Made-up tables, from a recipe that names the kind of each column."""

import random

import numpy as np

ROWS = 60
CELLS = {
    "real": lambda i, rng: f"{rng.gauss(5, 2):.3f}",
    "whole": lambda i, rng: rng.randint(18, 90),
    "amount": lambda i, rng: 500 * rng.randint(40, 2000),
    "count": lambda i, rng: rng.randint(5, 19),
    "rating": lambda i, rng: rng.randint(1, 5),
    "bit": lambda i, rng: rng.randint(0, 1),
    "sign": lambda i, rng: rng.choice([-1, 1]),
    "three": lambda i, rng: 1 + 3 * i // ROWS,
    "blocks": lambda i, rng: ["red", "green", "blue"][3 * i // ROWS],
    "shifted": lambda i, rng: f"{rng.gauss(3 * i // ROWS * 3, 1):.3f}",
    "rising": lambda i, rng: f"{rng.gauss(i, 9):.3f}",
    "running": lambda i, rng: 50 * i + rng.randint(0, 40),
    "mark": lambda i, rng: rng.randint(8, 17),
    "digit": lambda i, rng: i % 10,
    "dose": lambda i, rng: [0.5, 1, 2][i % 3],
    "setting": lambda i, rng: [50, 100, 200][i % 3],
    "fourdigit": lambda i, rng: rng.randint(1000, 9999),
    "clock": lambda i, rng: f"{i // 3}:{i % 3 * 20:02}",
    "ymd": lambda i, rng: str(np.datetime64("2021-03-01") + i).replace("-", ""),
    "word": lambda i, rng: rng.choice(["north", "south", "west"]),
    "answer": lambda i, rng: rng.choice(["yes", "no"]),
    "up": lambda i, rng: i + 1,
    "year": lambda i, rng: 1950 + i,
    "shuffled": lambda i, rng: 100 + i * 7 % ROWS,
    "gappy": lambda i, rng: 2 * i + rng.randint(0, 1),
    "long": lambda i, rng: rng.randint(842_000, 92_000_000),
    "thrice": lambda i, rng: 300 + i // 3,
    "name": lambda i, rng: f"Kim{i}",
    "prose": lambda i, rng: f"we saw {i} birds fly over",
    "date": lambda i, rng: np.datetime64("2021-03-01") + 3 * i,
    "same": lambda i, rng: 7,
    "rare": lambda i, rng: "" if i % 9 else i,
    "messy": lambda i, rng: rng.randint(1, 900) if i % 5 else "ask us",
    "again": lambda i, rng: 1 + i % 20,
    "mixed": lambda i, rng: 1 + i * 7 % 20,
    "side": lambda i, rng: ["train", "test", "dev"][i % 3],
    "seldom": lambda i, rng: "" if i % 5 else ["odd", "late"][i % 2],
    "pixel": lambda i, rng: 0 if i % 8 else rng.randint(30, 255),
    "slip": lambda i, rng: rng.randint(1, 900) if i != 8 else "4o",
}


def text_of(recipe, seed=0):
    """'a:real b:bit' has a header, and 'real bit' has none."""
    rng, columns = random.Random(seed), [each.rpartition(":") for each in recipe.split()]
    header = [",".join(name for name, _, _ in columns)] if ":" in recipe else []
    return "\n".join(header + [",".join(str(CELLS[kind](i, rng)) for *_, kind in columns) for i in range(ROWS)])
