"""The sample lessons, and copies of them with one thing changed."""

import json
from pathlib import Path

SAMPLE = Path(__file__).parent / "samples" / "version-1.kexl"
HOMEWORK = SAMPLE.with_name("version-2.kexl")


def altered(folder, step=0, of=SAMPLE, **entries):
    document = json.loads(of.read_text(encoding="utf-8"))
    (document if step is None else document["steps"][step]).update(entries)
    path = folder / "altered.kexl"
    path.write_text(json.dumps(document), encoding="utf-8")
    return path
