"""The oldest macOS on which the app starts. The Finder refuses it on an older one, where it would crash."""

import re
import sysconfig
from collections.abc import Iterable
from importlib.metadata import Distribution


def least_macos(packages: Iterable[Distribution]) -> str:
    """The latest that Python or any of these wheels needs. A wheel with several tags needs the oldest of them."""
    tags = [sysconfig.get_platform(), *(package.read_text("WHEEL") or "" for package in packages)]
    versions = [re.findall(r"macosx[-_](\d+)[._](\d+)", each) for each in tags]
    major, minor = max(min((int(major), int(minor)) for major, minor in each) for each in versions if each)
    return f"{major}.{minor}"
