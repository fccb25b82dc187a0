"""A scene or a lesson in the page's address, after the #. An address is untrusted, as a file is."""

import binascii
import zlib
from base64 import urlsafe_b64decode, urlsafe_b64encode
from urllib.parse import quote, unquote

from kernel_explorer.errors import InputError
from kernel_explorer.files.scene_file import brief_scene_bytes, parse_scene
from kernel_explorer.lessons.catalogue import shipped_names
from kernel_explorer.scene.scene import Scene

_SCENE, _LESSON = "scene=", "lesson="
OWN_LESSON = "my-lesson"  # the one that this visitor last opened from a file
_LONGEST = 500_000  # characters. Firefox takes about a million
_MOST_UNPACKED = 20_000_000  # bytes
_NAME = "The link"


def scene_fragment(scene: Scene) -> str:
    packed = zlib.compress(brief_scene_bytes(scene), 9)
    fragment = _SCENE + urlsafe_b64encode(packed).decode().rstrip("=")
    if len(fragment) > _LONGEST:
        raise InputError("This scene has too many points for a link. Save it as a file instead.")
    return fragment


def lesson_fragment(name: str) -> str:
    return _LESSON + quote(name) if name in shipped_names() else OWN_LESSON


def linked_lesson(fragment: str) -> str | None:
    """Its name, if the address has one."""
    if not fragment.startswith(_LESSON):
        return None
    if (name := unquote(fragment.removeprefix(_LESSON))) not in shipped_names():
        raise InputError("The link names a lesson that this page does not have.")
    return name


def linked_scene(fragment: str) -> Scene | None:
    if not fragment.startswith(_SCENE):
        return None
    unpacker = zlib.decompressobj()
    if len(fragment) > _LONGEST:
        raise InputError(f"{_NAME} is longer than the limit of {_LONGEST:,} characters.")
    try:
        content = unpacker.decompress(urlsafe_b64decode(fragment.removeprefix(_SCENE) + "=="), _MOST_UNPACKED)
    except (binascii.Error, ValueError, zlib.error):
        content = b""
    if len(content) == _MOST_UNPACKED:
        raise InputError(f"{_NAME} holds more than the limit of {_MOST_UNPACKED // 10**6} MB.")
    if not unpacker.eof:
        raise InputError(f"{_NAME} is damaged or cut off. Copy the whole of it, and try again.")
    return parse_scene(content, _NAME)
