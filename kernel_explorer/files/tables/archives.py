"""Zip files, which both xlsx and npz are."""

import io
import zipfile

from kernel_explorer.errors import InputError
from kernel_explorer.files.tables.limits import check_bytes, refusing_damage


def opened_archive(content: bytes) -> zipfile.ZipFile:
    """The archive, if what it holds is within the size limit."""
    with refusing_damage("The file is not an xlsx workbook or an npz file, or it is damaged."):
        archive = zipfile.ZipFile(io.BytesIO(content))
    check_bytes(sum(member.file_size for member in archive.infolist()), "Unpacked, the file")
    if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in archive.infolist()):
        raise InputError("The file is packed in a way that xlsx and npz files are not, or it is damaged.")
    return archive
