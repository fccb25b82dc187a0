"""The themes and the icons as CSS variables, for resources/web/style.css."""

from dataclasses import asdict
from functools import cache
from urllib.parse import quote

from kernel_explorer.drawing.theme import THEMES
from kernel_explorer.locations import resource


@cache
def style_sheet() -> str:
    rules = [_icon_variables(), *map(_theme_variables, THEMES)]
    return "\n".join([*rules, resource("web", "style.css").read_text(encoding="utf-8")])


def _theme_variables(name: str) -> str:
    colours = {key: value for key, value in asdict(THEMES[name]).items() if str(value).startswith("#")}
    variables = "".join(f"--{key}:{value};" for key, value in colours.items())
    return f'[data-theme="{name}"] {{color-scheme:{name};{variables}}}'


def _icon_variables() -> str:
    icons = {path.stem: quote(path.read_bytes().strip()) for path in sorted(resource("icons").glob("[!.]*.svg"))}
    variables = "".join(f'--icon-{name}:url("data:image/svg+xml,{svg}");' for name, svg in icons.items())
    return f".kernel-explorer {{{variables}}}"
