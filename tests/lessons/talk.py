"""A short talk that mixes steps with and without a scene."""

import json

BULLETS = {"title": "Today", "text": ["- Margins", "- Kernels", "## Why?", "$$w = \\sum_i \\alpha_i y_i x_i$$", "So."]}
MOONS = {"title": "Moons", "text": "A curve.", "scene": {"source": {"name": "moons"}}}
ESSAY = {"title": "Essay", "text": "Think.", "question": {"kind": "text", "prompt": "Why?"}}


def talk_json(*steps):
    steps = steps or (BULLETS, MOONS, ESSAY)
    return json.dumps({"format": "kernel-explorer lesson", "version": 4, "title": "Talk", "steps": steps})


def talk_file(folder, *steps):
    (path := folder / "talk.kexl").write_text(talk_json(*steps))
    return path
