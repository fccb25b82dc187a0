"""The state folder, as the page keeps it between visits and shares it with the site's other tabs."""

import os
from base64 import b64decode, b64encode
from pathlib import Path

Changes = dict[str, str | None]  # by a file's path within the folder: its content in Base64, or None once it is gone


class StoredFolder:
    """Files are passed one by one, so that two tabs never undo each other's work."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._known: dict[str, tuple[int, ...]] = {}

    def receive(self, changes: Changes) -> None:
        for name, content in changes.items():
            path = self._folder / name
            if content is None:
                path.unlink(missing_ok=True)
                self._known.pop(name, None)
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(b64decode(content))
                self._known[name] = _stamp(str(path))

    def changes(self) -> Changes:
        """Since the last call."""
        start = len(str(self._folder)) + 1
        paths = [os.path.join(folder, name) for folder, _, names in os.walk(self._folder) for name in names]
        before, self._known = self._known, {path[start:]: _stamp(path) for path in paths}
        written = [name for name, stamp in self._known.items() if stamp != before.get(name)]
        gone: Changes = dict.fromkeys(before.keys() - self._known.keys())
        return gone | {name: b64encode((self._folder / name).read_bytes()).decode() for name in written}


def _stamp(path: str) -> tuple[int, ...]:
    about = os.stat(path)
    return about.st_ino, about.st_mtime_ns, about.st_size
