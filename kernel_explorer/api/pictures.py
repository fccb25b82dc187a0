"""Pictures from Python: an array of shape (n, height, width), or flat rows whose shape is given."""

from dataclasses import replace
from typing import Any

import numpy as np

from kernel_explorer.api.pipelines import is_scaler
from kernel_explorer.datasets.pixels import PixelShape, check_pixels, parse_pixel_shape
from kernel_explorer.errors import InputError, check_size
from kernel_explorer.optional_scipy import is_sparse
from kernel_explorer.scene.scene import Scene


def flattened(X: Any, pixels: Any) -> tuple[Any, PixelShape | None]:
    """X with a row of pixels for each picture, and their shape. Any other X as it is."""
    given = None if pixels is None else pixel_shape_of(pixels)
    if (found := stack_shape(X)) is None:
        return X, given
    count, height, width = found
    if given not in (None, (height, width)):
        raise InputError(f"pixels={pixels!r:.40} disagrees with X, whose pictures are {width} wide and {height} high.")
    check_size(count, height * width)
    return np.asanyarray(X).reshape(count, height * width), PixelShape(height, width)


def stack_shape(X: Any) -> tuple[int, ...] | None:
    """(n, height, width), if X holds pictures."""
    try:
        if isinstance(X, list | tuple) and not (X and np.ndim(X[0]) == 2):
            return None
        shape = () if is_sparse(X) else np.shape(X)
    except ValueError:
        raise InputError("The rows of X differ in length. Pictures must all have one size.") from None
    return shape if len(shape) == 3 else None


def pixel_shape_of(pixels: Any) -> PixelShape:
    """From "28x28" or (28, 28), the width first."""
    return parse_pixel_shape("x".join(map(str, pixels)) if isinstance(pixels, tuple | list) else str(pixels))


def pixels_after(steps: list[Any], pixels: Any) -> Any:
    """`pixels`, if the features are still pixels after these steps of a pipeline."""
    return pixels if all(map(is_scaler, steps)) else None


def with_portraits(scene: Scene, steps: list[Any], X: Any, pixels: Any) -> Scene:
    """Points that these steps have changed are still shown as the user's own pictures."""
    if pixels is None or not steps:
        return scene
    if X is None:
        raise InputError("The pipeline has changed the pixels. To show the pictures, give them: train=(X, y).")
    shape, flat = pixel_shape_of(pixels), np.asarray(X, float)
    check_pixels(shape, flat.shape[1])
    return replace(scene, data=replace(scene.data, portraits=flat.reshape(-1, *shape)))
