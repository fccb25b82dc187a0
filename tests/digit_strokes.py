"""The ten digits as someone might draw them with a mouse, in a unit square with y pointing down."""

import numpy as np


def _arc(x, y, across, down, start, end):
    angles = np.radians(np.linspace(start, end, 14))
    return list(zip(x + across * np.cos(angles), y - down * np.sin(angles), strict=True))


DIGITS = {
    "0": [_arc(0.5, 0.5, 0.3, 0.5, 90, 450)],
    "1": [[(0.52, 0), (0.5, 1)]],
    "2": [[*_arc(0.5, 0.25, 0.27, 0.25, 160, -35), (0.2, 1), (0.85, 1)]],
    "3": [[*_arc(0.48, 0.24, 0.27, 0.24, 150, -90), *_arc(0.48, 0.74, 0.3, 0.26, 90, -150)]],
    "4": [[(0.45, 0), (0.15, 0.65), (0.85, 0.65)], [(0.68, 0.3), (0.6, 1)]],
    "5": [[(0.8, 0), (0.28, 0.02), (0.25, 0.43), *_arc(0.47, 0.7, 0.3, 0.3, 110, -145)]],
    "6": [[(0.62, 0), (0.35, 0.25), *_arc(0.5, 0.74, 0.28, 0.26, 170, 530)]],
    "7": [[(0.18, 0.02), (0.8, 0), (0.4, 1)]],
    "8": [_arc(0.5, 0.23, 0.23, 0.23, -90, 270), _arc(0.5, 0.73, 0.27, 0.27, 90, 450)],
    "9": [[*_arc(0.48, 0.25, 0.27, 0.25, 0, 360), (0.76, 0.7), (0.62, 0.97), (0.3, 0.97)]],
}


def drawn(digit, random):
    """At any size and place, wider or narrower, slanted, and with an unsteady hand."""
    size, width, slant = random.uniform(0.4, 0.8), random.uniform(0.75, 1.15), random.uniform(-0.1, 0.2)
    middle = 0.5 + random.uniform(-1, 1, 2) * (0.9 - size) / 2
    shape = size * np.array([[width, 0], [-slant, 1]])
    lines = [
        (np.array(line) - 0.5 + random.normal(0, 0.015, (len(line), 2))) @ shape + middle for line in DIGITS[digit]
    ]
    return tuple(tuple(map(tuple, line.clip(0, 1).tolist())) for line in lines)
