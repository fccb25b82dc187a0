"""Made-up data with far more features than points, shaped like the gene and face sets of the textbooks."""

import numpy as np

from kernel_explorer.datasets.dataset import Dataset
from kernel_explorer.datasets.pixels import PixelShape
from kernel_explorer.scene.choices import load_data, opening_scene


def genes(points=83, features=2_308, classes=4):
    """Each class raises or lowers a twentieth of the genes, which all follow a few shared factors too."""
    random = np.random.default_rng(0)
    targets = np.arange(points) % classes
    effects = random.normal(size=(classes, features)) * (random.random((classes, features)) < 0.05)
    shared = random.normal(size=(points, 5)) @ random.normal(0, 0.2, (5, features))
    items = effects[targets] + shared + random.normal(0, 0.6, (points, features)) + random.normal(size=features)
    return Dataset(items, targets, tuple(f"type {i + 1}" for i in range(classes)), name="genes")


def faces(height=64, width=64, people=40, each=10):
    """Each person has their own head, hair, eyes, nose and mouth. Each picture has its own pose, light and grain."""
    random = np.random.default_rng(0)
    down, across = np.meshgrid(np.linspace(-1, 1, height), np.linspace(-1, 1, width), indexing="ij")
    parts = np.array(  # across, down, width, height, lightness
        [[0, 0.05, 0.7, 0.9, 0.6], [0, -0.8, 0.6, 0.25, -0.3], [-0.3, -0.2, 0.14, 0.07, -0.4],
         [0.3, -0.2, 0.14, 0.07, -0.4], [0, 0.15, 0.08, 0.2, 0.15], [0, 0.5, 0.28, 0.07, -0.3]]
    )  # fmt: skip
    pictures = []
    for _ in range(people):
        own = parts * random.normal(1, 0.12, parts.shape)
        for dx, dy, light in random.normal(0, (0.04, 0.04, 0.06), (each, 3)):
            picture = 0.2 + light * across + random.normal(0, 0.03, across.shape)
            for x, y, w, h, shade in own:
                picture += shade * np.exp(-((((across - x - dx) / w) ** 2 + ((down - y - dy) / h) ** 2) ** 2))
            pictures.append(np.rint(255 * picture.clip(0, 1)).ravel() / 255)
    classes, shape = tuple(f"s{i + 1:02}" for i in range(people)), PixelShape(height, width)
    return Dataset(np.array(pictures), np.arange(people).repeat(each), classes, name="faces", pixel_shape=shape)


def opened(data):
    return load_data(opening_scene(), data)
