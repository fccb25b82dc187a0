"""The tuning map: coarse first, then cell by cell."""

import time
from collections.abc import Iterator
from dataclasses import replace

from kernel_explorer.engine.frame import Request
from kernel_explorer.views.tuning.score_map import ScoreMap, TuningSettings, blank_map, fill, tunable, without_swept

_REPORT_EVERY = 0.12  # seconds


def depends_on(request: Request) -> object:
    """Neither the swept parameters nor the window count, so that moving about on the map does not restart it."""
    return tunable(request.fitted.scene) and _subject(request), request.view.get(TuningSettings).stopped


def compute(request: Request) -> Iterator[ScoreMap]:
    scene, settings, subject = request.fitted.scene, request.view.get(TuningSettings), _subject(request)
    known, found = request.memo.get("map", (None, None))
    if known != subject:
        found = blank_map(scene, settings)
    if request.live:
        yield found
        if settings.stopped or found.finished:
            return
    reported = time.monotonic()
    for found in fill(scene, settings, found, coarse_first=request.live):  # noqa: B020
        request.memo["map"] = subject, found
        if request.live and time.monotonic() - reported > _REPORT_EVERY:
            yield found
            reported = time.monotonic()
    yield found


def _subject(request: Request) -> object:
    settings = request.view.get(TuningSettings)
    scene = without_swept(request.fitted.scene, settings)
    return scene.problem, replace(settings, stopped=False)
