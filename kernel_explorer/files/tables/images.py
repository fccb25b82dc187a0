"""From the images of a folder to a table, with a column for each pixel."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import IO, TypeVar

import numpy as np

from kernel_explorer import cancellation
from kernel_explorer.arrays import Array
from kernel_explorer.datasets.pixels import PixelShape, pixel_names
from kernel_explorer.errors import MAX_VALUES, InputError, check_size
from kernel_explorer.files.tables.declared import with_roles
from kernel_explorer.files.tables.folders import FolderEntry, PlacedImage, placed_images
from kernel_explorer.files.tables.greys import image_greys, image_shape
from kernel_explorer.files.tables.limits import refusing_damage
from kernel_explorer.files.tables.lines import Progress, part_of
from kernel_explorer.files.tables.pixels import shape_text
from kernel_explorer.files.tables.table import Column, Pixels, Table
from kernel_explorer.files.tables.wording import listed, quoted
from kernel_explorer.formatting import counted

T = TypeVar("T")

_LARGEST_KEPT = 128 * 128  # pixels
_SHRUNK = 64 * 64
_SMALL = 32 * 32  # so small an image is shrunk only to keep within the limit on values
_LIVE_VALUES = 10_000_000
_MOST_FAILURES_FIRST = 200  # so many, before any success, show that these are not images


def images_table(name: str, entries: Sequence[FolderEntry], progress: Progress, shape: PixelShape | None) -> Table:
    """Every image is brought to `shape`, or else to the commonest size, shrunk if that is large."""
    placed, notes = placed_images(name, entries)
    skipped: defaultdict[str, list[str]] = defaultdict(list)
    measured = list(_each(name, placed, image_shape, skipped, part_of(progress, 0, 0.1)))
    placed, sizes = [each for each, _ in measured], Counter(size for _, size in measured)
    final = shape or _live_shape(_usual_shape(sizes), len(placed))
    check_size(len(placed), final.height * final.width)

    values = np.empty((len(placed), final.height * final.width))
    kept: list[PlacedImage] = []
    converted: defaultdict[str, list[str]] = defaultdict(list)
    read = _each(name, placed, lambda file: image_greys(file, final), skipped, part_of(progress, 0.1, 1))
    for each, (greys, conversions) in read:
        values[len(kept)] = greys.ravel()
        kept.append(each)
        for conversion in conversions:
            converted[conversion].append(each.entry.path)

    notes += [
        f"Skipped {listed(paths, 5)}: {reason if len(paths) == 1 else reason.replace('it ', 'each ', 1)}."
        for reason, paths in skipped.items()
    ]
    notes += _resizing_notes(sizes, final)
    notes += [f"{conversion}: {_some(paths, len(kept))}." for conversion, paths in converted.items()]
    return _table(name, values[: len(kept)], kept, final, notes)


def _each(
    name: str,
    placed: Sequence[PlacedImage],
    read: Callable[[IO[bytes]], T],
    skipped: defaultdict[str, list[str]],
    progress: Progress,
) -> Iterator[tuple[PlacedImage, T]]:
    """What `read` makes of each image. One that fails joins `skipped`, under its reason."""
    successes = 0
    for i, each in enumerate(placed):
        cancellation.checkpoint()
        progress(i / len(placed))
        try:
            with refusing_damage("it cannot be opened"), each.entry.open() as file:
                result = read(file)
        except InputError as reason:
            skipped[str(reason)].append(each.entry.path)
            if not successes and i >= _MOST_FAILURES_FIRST and not each.entry.named_as_image:
                break
        else:
            successes += 1
            yield each, result
    if not successes:
        why, paths = next(iter(skipped.items()))
        raise InputError(f"No image in {quoted(name)} can be read. As for {quoted(paths[0], 80)}, {why}.")


def _usual_shape(sizes: Counter[PixelShape]) -> PixelShape:
    """The commonest, and of several that are equally common the middle one by area."""
    most = max(sizes.values())
    tied = sorted((size for size, count in sizes.items() if count == most), key=lambda size: (math.prod(size), size))
    return tied[len(tied) // 2]


def _live_shape(shape: PixelShape, count: int) -> PixelShape:
    """The shape itself, or a smaller one in the same proportions, at which so many images keep the app live."""
    most = min(_LARGEST_KEPT, max(_SMALL, _LIVE_VALUES // count), MAX_VALUES // count)
    if math.prod(shape) <= most:
        return shape
    area = min(most, _SHRUNK)
    height = min(area, max(1, math.isqrt(area * shape.height // shape.width)))
    return PixelShape(height, max(1, min(area // height, round(height * shape.width / shape.height))))


def _resizing_notes(sizes: Counter[PixelShape], final: PixelShape) -> list[str]:
    if not (resized := sizes.total() - sizes[final]):
        return []
    least, most = (shape_text(pick(sizes, key=math.prod)) for pick in (min, max))
    if len(sizes) == 1:
        return [f"The images were resized from {least} to {shape_text(final)}."]
    return [
        f"The images have {len(sizes):,} sizes, from {least} to {most}, so {resized:,} of them "
        f"{'was' if resized == 1 else 'were'} stretched or shrunk to {shape_text(final)}."
    ]


def _some(paths: Sequence[str], total: int) -> str:
    if len(paths) == 1:
        return quoted(paths[0], 80)
    return "every image" if len(paths) == total else f"{counted(len(paths), 'image')}, such as {quoted(paths[0], 80)}"


def _table(name: str, values: Array, kept: Sequence[PlacedImage], shape: PixelShape, notes: Sequence[str]) -> Table:
    columns = [Column(title, values[:, i], declared="input") for i, title in enumerate(pixel_names(shape))]
    pixels = Pixels(shape, range(len(columns)), "stated")
    columns.append(Column("class", texts=[each.label for each in kept], exact=True, declared="category"))
    columns.append(
        Column("file", texts=["/".join(each.entry.parts[-2:]) for each in kept], exact=True, declared="names")
    )
    if any(each.test for each in kept):
        columns.append(Column("split", texts=["test" if each.test else "train" for each in kept]))
    table = Table(name, tuple(columns), range(1, len(kept) + 1), tuple(notes))
    return replace(with_roles(table, [len(pixels.columns)]), pixels=pixels, from_images=True)
