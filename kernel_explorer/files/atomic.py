"""Writing a file so that it is either wholly new or wholly as it was."""

import os
import shutil
import uuid
from contextlib import suppress
from pathlib import Path

from kernel_explorer.errors import InputError


def write_atomically(path: Path, content: bytes) -> None:
    target = Path(os.path.realpath(path))  # write through a link rather than replace it
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        if target.exists() and not target.is_file():
            raise OSError(0, "it is not an ordinary file")
        if target.exists() and not os.access(target, os.W_OK):
            raise OSError(0, "it is read-only")
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        os.replace(draft, target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()
