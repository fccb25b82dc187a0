"""JSON that people can read, and values checked against type annotations on the way back in."""

import json
import math
import types
from dataclasses import fields, is_dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal, Union, cast, get_args, get_origin, get_type_hints

from kernel_explorer.errors import MAX_BYTES, InputError

_NAMES = {
    str: "text",
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    dict: "an object",
    list: "a list",
}
_LARGEST_OWN = 1_500_000_000  # what the largest allowed data set can come to when written out
_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False)


def dumps(value: Any, indent: str = "") -> str:
    """Objects and lists of lists take a line per entry; anything flat and short stays on one. Floats are exact."""
    inner = indent + "  "
    if isinstance(value, dict) and any(isinstance(entry, dict | list | tuple) for entry in value.values()):
        entries = (f"{inner}{_flat(key)}: {dumps(entry, inner)}" for key, entry in value.items())
        return "{\n" + ",\n".join(entries) + f"\n{indent}}}"
    long_texts = isinstance(value, list) and value and isinstance(value[0], str) and len(_flat(value)) > 100
    if long_texts or (isinstance(value, list) and value and isinstance(value[0], list | dict)):
        lines = (inner + (dumps(entry, inner) if isinstance(entry, dict) else _flat(entry)) for entry in value)
        return "[\n" + ",\n".join(lines) + f"\n{indent}]"
    return _flat(value)


def encoded(document: Any) -> bytes:
    return (dumps(document) + "\n").encode("utf-8", "backslashreplace")  # a lone surrogate becomes its JSON escape


def read_document(path: Path, kind: str, version: int) -> dict[str, Any]:
    """The top object of one of our files, once its `format` and `version` have been found right."""
    document, _ = read_versioned(path, kind, version)
    return document


def read_versioned(path: Path, kind: str, version: int) -> tuple[dict[str, Any], int]:
    """The top object of one of our files, and the version that the file has."""
    try:
        with path.open("rb") as file:
            size, start = path.stat().st_size, file.read(64)
            ours = start.startswith(f'{{\n  "format": "kernel-explorer {kind}"'.encode())
            if size > (_LARGEST_OWN if ours else MAX_BYTES):
                raise InputError(
                    f"{path.name} is {size / 1e6:,.0f} MB, more than the limit of {MAX_BYTES // 10**6} MB."
                )
            content = start + file.read(size)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error
    return parse_document(content, path.name, kind, version)


def parse_document(content: bytes, name: str, kind: str, version: int) -> tuple[dict[str, Any], int]:
    try:
        document = json.loads(content)
    except json.JSONDecodeError as error:
        if error.msg.startswith("Unterminated") or not error.doc[error.pos :].strip():
            raise InputError(f"{name} is damaged at line {error.lineno}: the file is cut off there.") from error
        cause = error.msg.lower().removesuffix(" at")
        raise InputError(f"{name} is damaged at line {error.lineno}: {cause}.") from error
    except RecursionError:
        raise InputError(f"{name} is nested too deeply to be a {kind}.") from None
    except ValueError as error:
        raise InputError(f"{name} is damaged: it is not JSON text.") from error
    if not isinstance(document, dict) or document.get("format") != f"kernel-explorer {kind}":
        raise InputError(f"{name} is not a Kernel Explorer {kind}.")
    found = document.get("version")
    if type(found) is not int or found < 1:
        raise InputError(f"{name} is damaged: it has no version number.")
    if found > version:
        raise InputError(f"{name} was saved by a newer Kernel Explorer (format {found}). Upgrade to open it.")
    return {key: value for key, value in document.items() if key not in ("format", "version")}, found


def typed(value: Any, hint: Any, where: str) -> Any:
    """`value` as the annotation says, or an InputError that names the place."""
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Union, types.UnionType):
        return None if value is None else typed(value, arguments[0], where)
    if origin is Literal:
        if value not in arguments:
            raise InputError(f"{where} must be one of {', '.join(map(str, arguments))}.")
        return value
    if origin is tuple:
        entries = typed(value, list, where)
        hints = arguments[:1] * len(entries) if arguments[-1] is ... else arguments
        if len(hints) != len(entries):
            raise InputError(f"{where} must have {len(hints)} entries.")
        return tuple(typed(entry, each, where) for entry, each in zip(entries, hints, strict=True))
    if is_dataclass(hint):
        known = _field_types(cast(type, hint))
        entries = checked_keys(value, where, set(known))
        try:
            return hint(**{key: typed(entry, known[key], f"{where}.{key}") for key, entry in entries.items()})  # type: ignore[operator]
        except TypeError as error:
            raise InputError(f"{where} lacks an entry.") from error
    if hint is float and type(value) in (int, float) and abs(value) < 1e300 and math.isfinite(value):
        return float(value)
    if hint is float or type(value) is not hint or (hint is int and abs(value) >= 2**62):
        raise InputError(f"{where} must be {_NAMES[hint]}.")
    return value


@cache
def _field_types(cls: Any) -> dict[str, Any]:
    hints = get_type_hints(cls)
    return {field.name: hints[field.name] for field in fields(cls)}


def paragraphs(value: Any, where: str) -> str:
    """A text, which may be written as a list of its paragraphs."""
    return "\n\n".join(typed([value] if isinstance(value, str) else value, tuple[str, ...], where))


def checked_keys(value: Any, where: str, allowed: set[str]) -> dict[str, Any]:
    """The value as a JSON object. Unknown keys are refused, so that none is passed over in silence."""
    entries: dict[str, Any] = typed(value, dict, where)
    if unknown := entries.keys() - allowed:
        raise InputError(f"{where} has an unknown entry, {unknown.pop()[:40]!r}.")
    return entries


def _flat(value: Any) -> str:
    return _ENCODER.encode(value)
