"""From a file or a paste to a table. The content decides the format, whatever the file is called."""

import codecs
import io
import os
import re
import zipfile
from dataclasses import replace
from pathlib import Path

from kernel_explorer.datasets.pixels import PixelShape
from kernel_explorer.errors import MAX_BYTES, InputError
from kernel_explorer.files.tables.arff import arff_table, is_arff
from kernel_explorer.files.tables.delimited import delimited_cells, delimited_table
from kernel_explorer.files.tables.folders import folder_entries, holds_images, zip_entries
from kernel_explorer.files.tables.images import images_table
from kernel_explorer.files.tables.libsvm import is_libsvm, libsvm_table
from kernel_explorer.files.tables.limits import check_bytes, refusing_damage
from kernel_explorer.files.tables.lines import Progress, unreported
from kernel_explorer.files.tables.matlab import is_matlab, matlab_table
from kernel_explorer.files.tables.numpy_files import is_npy, is_npz, npy_table, npz_table
from kernel_explorer.files.tables.pixels import with_evident_pixels
from kernel_explorer.files.tables.table import JOINER, Table
from kernel_explorer.files.tables.wording import quoted
from kernel_explorer.files.tables.workbook import workbook_cells, workbook_table

_TRIED = ["ascii", "utf_8", "utf_16", "utf_32", "cp1252"]
_NO_CODE_PAGES = ("charmap", "idna", "punycode", "raw-unicode-escape", "unicode-escape", "undefined", "utf-7")
_IMAGE = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8[79]a")
_NAME_IT = "name its encoding, in the import dialog or with --encoding"


class UnknownEncoding(InputError):
    """The file may be text in a code page that has to be named."""


def read_table(
    path: Path, progress: Progress | None = None, encoding: str | None = None, image_shape: PixelShape | None = None
) -> Table:
    """Read delimited text, xlsx, LIBSVM, ARFF, KEEL, Orange, MATLAB, NumPy, or a folder or zip of images.

    `encoding` is that of a text file, and `image_shape` the one to which image files are brought.
    """
    progress = progress or unreported
    codec = _codec(encoding) if encoding else None
    if os.path.isdir(path):
        table = images_table(path.resolve().name, folder_entries(path), progress, image_shape)
    else:
        table = with_evident_pixels(_file_table(_content(path), path.name, progress, codec, image_shape))
    progress(1.0)
    return table


def read_cells(path: Path) -> list[list[list[str]]]:
    """Rows of cells as they stand, for a caller who knows the headings: those of each sheet, or by each separator."""
    content = _content(path)
    if content.startswith(b"PK\x03\x04"):
        return workbook_cells(content, _opened_archive(content))
    try:
        text, _ = _decoded(content, path.name)
    except InputError as error:
        raise InputError(f"{quoted(path.name)} cannot be read: save it as xlsx, or as CSV in UTF-8.") from error
    return list(delimited_cells(text.removeprefix("\ufeff")))


def _file_table(
    content: bytes, name: str, progress: Progress, codec: str | None, image_shape: PixelShape | None
) -> Table:
    if content.startswith(b"PK\x03\x04"):
        archive = _opened_archive(content)
        if is_npz(archive):
            table = npz_table(archive, name)
        elif holds_images(archive):
            table = images_table(name, zip_entries(archive), progress, image_shape)
        else:
            table = workbook_table(content, archive, name, progress)
    elif _IMAGE.match(content):
        raise InputError(f"{quoted(name)} is one image. Open a folder that has a sub-folder of images for each class.")
    elif content.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{quoted(name)} is an old or password-protected workbook: save it as xlsx or CSV.")
    elif is_npy(content):
        table = npy_table(content, name)
    elif is_matlab(content):
        table = matlab_table(content, name)
    else:
        text, used = (_decoded_as(content, codec, name), codec) if codec else _decoded(content, name)
        table = replace(_text_table(text, name, progress), encoding=used)
        if used == "cp1252" and not codec:
            note = f"The text was read as Windows-1252. If letters look wrong, {_NAME_IT}."
            table = replace(table, notes=(note, *table.notes))
    return table


def parse_table(text: str, name: str = "Pasted data") -> Table:
    """Read cells pasted from a spreadsheet, or the text of any of the formats."""
    check_bytes(len(text), "The text")
    return with_evident_pixels(_text_table(text, name, unreported))


def _content(path: Path) -> bytes:
    shown = quoted(str(path), 200)
    try:
        check_bytes(path.stat().st_size, shown)
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)  # a pipe has no size to check beforehand
    except OSError as error:
        raise InputError(f"Cannot read {shown}: {error.strerror or error}.") from error
    check_bytes(len(content), shown)
    return content


def _codec(encoding: str) -> str:
    try:
        "".encode(encoding)  # refuses codecs that are not for text, such as zlib
        codec = codecs.lookup(encoding).name
    except (LookupError, ValueError):
        codec = None
    if codec is None or codec in _NO_CODE_PAGES:
        raise InputError(
            f"{quoted(encoding)} is not a known encoding. Some are utf-8, cp1250, cp1251, gbk and shift_jis."
        )
    return codec


def _decoded_as(content: bytes, codec: str, name: str) -> str:
    try:
        return content.decode(codec)
    except UnicodeError as error:
        where = f"byte {error.start + 1:,}" if isinstance(error, UnicodeDecodeError) else "its start"
        raise InputError(f"{quoted(name)} is not {codec} text: {where} does not fit. Name another encoding.") from error


def _decoded(content: bytes, name: str) -> tuple[str, str]:
    from charset_normalizer import from_bytes

    # A table has too few letters to tell code pages apart by their statistics, which would even overrule valid UTF-8.
    # These options leave the first encoding that decodes the whole file.
    match = from_bytes(
        content, steps=1, chunk_size=1, threshold=10, cp_isolation=_TRIED, preemptive_behaviour=False
    ).best()
    if match is None:
        raise (InputError if b"\0" in content else UnknownEncoding)(
            f"{quoted(name)} is not a table: it is neither text in UTF-8, UTF-16 or Windows-1252 nor a known format. "
            f"If it is text, {_NAME_IT}."
        )
    return str(match), "utf-8" if match.encoding == "ascii" else codecs.lookup(match.encoding).name


def _text_table(text: str, name: str, progress: Progress) -> Table:
    text = text.removeprefix("\ufeff").rstrip("\x1a\0")  # the end marks of DOS and of clipboards
    if JOINER in text:
        line = len(text[: text.index(JOINER) + 1].splitlines())
        raise InputError(f"Line {line} has a NUL byte, so {quoted(name)} is damaged or not text: save it as UTF-8.")
    if is_arff(text):
        return arff_table(text, name, progress)
    if is_libsvm(text):
        return libsvm_table(text, name, progress)
    return delimited_table(text, name, progress)


def _opened_archive(content: bytes) -> zipfile.ZipFile:
    """The archive, if what it holds is within the size limit."""
    with refusing_damage("The file is not an xlsx workbook or an npz file, or it is damaged."):
        archive = zipfile.ZipFile(io.BytesIO(content))
    check_bytes(sum(member.file_size for member in archive.infolist()), "Unpacked, the file")
    if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in archive.infolist()):
        raise InputError("The file is packed in a way that xlsx and npz files are not, or it is damaged.")
    return archive
