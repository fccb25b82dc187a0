"""The version-1 sample lesson, and copies of it with one thing changed."""

import json
from pathlib import Path

SAMPLE = Path(__file__).parent / "samples" / "version-1.kexl"


def altered(folder, step=0, **entries):
    document = json.loads(SAMPLE.read_text(encoding="utf-8"))
    (document if step is None else document["steps"][step]).update(entries)
    path = folder / "altered.kexl"
    path.write_text(json.dumps(document), encoding="utf-8")
    return path
