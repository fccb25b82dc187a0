"""From an image file, or an array of colours, to grey values. A larger value is lighter."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, TYPE_CHECKING

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.datasets.pixels import PixelShape
from kernel_explorer.errors import InputError
from kernel_explorer.files.tables.limits import refusing_damage
from kernel_explorer.process import warnings_ignored

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_IMAGE_PIXELS = 64_000_000  # that have to be unpacked

COLOUR = "Colours were turned to grey"
ON_WHITE = "A transparent ground was made white"
ON_BLACK = "A transparent ground was made black, under a white drawing"
DEEP = "16-bit greys were divided by 65,535"
TURNED = "Photographs were turned upright, as their EXIF data says"
FIRST_FRAME = "Only the first frame was read"

_FORMATS = ("PNG", "JPEG", "PPM", "BMP", "GIF", "TIFF", "WEBP")  # others may start programs, as EPS does
_LUMA = np.array([0.299, 0.587, 0.114])  # Rec. 601, as in Pillow
_WHITE_INK = 0.85  # a drawing so light would vanish on white
_ORIENTATION = 0x0112
_TOO_LARGE = f"it is larger than the limit of {MAX_IMAGE_PIXELS // 10**6} megapixels"


def image_shape(file: IO[bytes]) -> PixelShape:
    """Once upright. Only the header is read. An InputError holds a reason, such as “it is damaged”."""
    with _opened(file) as image:
        width, height = image.size
        if image.format not in ("JPEG", "MPO") and width * height > MAX_IMAGE_PIXELS:  # a JPEG can be unpacked small
            raise InputError(_TOO_LARGE)
        sideways = _orientation(image) > 4 and image.format != "TIFF"  # whose size is already the upright one
        return PixelShape(width, height) if sideways else PixelShape(height, width)


def image_greys(file: IO[bytes], shape: PixelShape) -> tuple[Array, list[str]]:
    """Values from 0 to 1 in this shape, and the conversions that were made on the way."""
    from PIL import Image, ImageOps

    with _opened(file) as image:
        done = [FIRST_FRAME] if image.format != "MPO" and getattr(image, "is_animated", False) else []
        image.draft(None, (2 * max(shape), 2 * max(shape)))
        if image.width * image.height > MAX_IMAGE_PIXELS:
            raise InputError(_TOO_LARGE)
        if _orientation(image) > 1:
            ImageOps.exif_transpose(image, in_place=True)
            done.append(TURNED)
        grey, white = _deep_grey(image, done) if image.mode[0] in "IF" else (_grey(image, done), 255)
        if grey.size != (shape.width, shape.height):
            grey = grey.resize((shape.width, shape.height), Image.Resampling.BILINEAR, reducing_gap=3)
        return np.asarray(grey, float) / white, done


def array_greys(pictures: Array) -> tuple[Array, list[str]]:
    """Pictures whose last axis is grey, RGB or RGBA, on their own scale, and the conversions that were made."""
    if pictures.shape[-1] == 1:
        return pictures[..., 0], []
    colours = pictures[..., :3]
    plain = bool((colours == colours[..., :1]).all())
    greys = colours[..., 0] if plain else sum(weight * colours[..., i] for i, weight in enumerate(_LUMA))
    done = [] if plain else [COLOUR]
    white = 1 if (most := pictures.max()) <= 1 else 255 if most <= 255 else 65_535
    if pictures.shape[-1] == 4 and (opacity := pictures[..., 3] / white).min() < 1:
        light = (opacity * greys).sum() > _WHITE_INK * white * opacity.sum()
        greys = opacity * greys + (1 - opacity) * (0 if light else white)
        done.append(ON_BLACK if light else ON_WHITE)
    return np.asarray(greys), done


@contextmanager
def _opened(file: IO[bytes]) -> Iterator["Image"]:
    from PIL import Image

    with refusing_damage("it is damaged, or not an image"), warnings_ignored(module="PIL"):
        try:
            with Image.open(file, formats=_FORMATS) as image:
                yield image
        except Image.DecompressionBombError as error:
            raise InputError(_TOO_LARGE) from error


def _orientation(image: "Image") -> int:
    if image.format == "PNG" and "exif" not in image.info:  # looking further would unpack it
        return 1
    found = image.getexif().get(_ORIENTATION)
    return found if isinstance(found, int) and 1 <= found <= 8 else 1


def _grey(image: "Image", done: list[str]) -> "Image":
    from PIL import Image, ImageChops, ImageStat

    if image.mode in ("1", "L") and not image.has_transparency_data:
        return image.convert("L")
    colours = image.convert("RGBA")
    grey, opacity = colours.convert("L"), colours.getchannel("A")
    if any(ImageChops.difference(grey, colours.getchannel(band)).getbbox() for band in "RB"):
        done.append(COLOUR)
    if not ImageChops.invert(opacity).getbbox():
        return grey
    ink = ImageStat.Stat(ImageChops.multiply(grey, opacity)).sum[0]
    light = ink > _WHITE_INK * ImageStat.Stat(opacity).sum[0]
    done.append(ON_BLACK if light else ON_WHITE)
    return Image.composite(grey, Image.new("L", grey.size, 0 if light else 255), opacity)


def _deep_grey(image: "Image", done: list[str]) -> tuple["Image", int]:
    """With the value that stands for white. Pillow's own conversion would cut everything off at 255."""
    from PIL import Image

    values, white = np.asarray(image, np.float32), 1 if image.mode == "F" else 65_535
    if not 0 <= values.min() <= values.max() <= white:
        raise InputError(f"its values are not between 0 and {white:,}")
    if white > 1:
        done.append(DEEP)
    return Image.fromarray(values), white
