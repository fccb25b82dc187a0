"""The pictures that a lesson holds. Only readers of PNG and JPEG ever see a lesson's bytes."""

from functools import lru_cache
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

from kernel_explorer.errors import InputError

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_PICTURES = 8  # in one step
MAX_SIDE = 2400  # pixels
_MEDIA_TYPES = {b"\x89PNG": "image/png", b"\xff\xd8\xff": "image/jpeg"}  # by how a file starts
_NOT_A_PICTURE = "a picture must be a whole PNG or JPEG file."
_STORED_SIDE = 1200
_LARGEST_PNG = 300_000  # bytes; a larger one is stored as a JPEG


def check_picture(content: bytes) -> None:
    """A browser has no Pillow, and reads the picture itself."""
    media_type(content)
    if find_spec("PIL"):
        decoded(content)


def media_type(content: bytes) -> str:
    for start, name in _MEDIA_TYPES.items():
        if content.startswith(start):
            return name
    raise InputError(_NOT_A_PICTURE)


@lru_cache(maxsize=MAX_PICTURES)
def decoded(content: bytes) -> "Image":
    """On white, so that a drawing in black shows in the dark theme too."""
    return _opened(BytesIO(content), MAX_SIDE)


def picture_from_file(path: Path) -> bytes:
    """Shrunk to the size that a lesson needs, and without the file's metadata."""
    picture = _opened(path, 12_000)
    picture.thumbnail((_STORED_SIDE, _STORED_SIDE))
    content = _encoded(picture, "PNG")
    return content if len(content) <= _LARGEST_PNG else _encoded(picture, "JPEG")


def _opened(source: BytesIO | Path, longest: int) -> "Image":
    from PIL import Image, ImageOps

    try:
        with Image.open(source, formats=("PNG", "JPEG")) as file:
            if max(file.size) > longest:
                raise InputError(f"a picture's sides can be at most {longest:,} pixels.")
            upright = ImageOps.exif_transpose(file).convert("RGBA")
    except InputError:
        raise
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError(_NOT_A_PICTURE) from error
    return Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright).convert("RGB")


def _encoded(picture: "Image", kind: str) -> bytes:
    file = BytesIO()
    picture.save(file, kind, quality=88)
    return file.getvalue()
