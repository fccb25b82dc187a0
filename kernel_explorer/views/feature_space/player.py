"""The Play button, which moves the Morph slider by the clock."""

import time

from kernel_explorer.views.controls import Button, Clock, ControlRow
from kernel_explorer.views.feature_space.figure import FeatureSpaceSettings
from kernel_explorer.views.gestures import Editor

SECONDS = 7.0  # from one end to the other. The picture itself starts and stops gently
PAUSE = 0.8  # before it leaves the start
_LONGEST_STEP = 0.1  # seconds; after a stall the morph goes on from where it was


class MorphPlayer:
    def __init__(self) -> None:
        self.playing = False
        self._elapsed = self._ticked = self._morph = 0.0

    def play(self, editor: Editor) -> None:
        """From where the slider is or, if that is the end, from the start."""
        self._morph = editor.scene.view.get(FeatureSpaceSettings).morph % 1
        self._elapsed = self._morph * SECONDS if self._morph else -PAUSE
        self.playing, self._ticked = True, time.perf_counter()
        editor.adjust(FeatureSpaceSettings, morph=self._morph)

    def controls(self, editor: Editor, ready: bool) -> ControlRow:
        """The clock waits until the figure is `ready` to be carried."""

        def toggle() -> None:
            if self.playing:
                self.playing = False
            else:
                self.play(editor)

        def tick() -> None:
            before, self._ticked = self._ticked, time.perf_counter()
            if editor.scene.view.get(FeatureSpaceSettings).morph != self._morph:  # the user has taken the slider
                self.playing = False
            elif ready:
                self._elapsed += min(self._ticked - before, _LONGEST_STEP)
                self._morph = round(min(max(self._elapsed / SECONDS, 0.0), 1.0), 3)
                self.playing = self._morph < 1
                editor.adjust(FeatureSpaceSettings, morph=self._morph)

        possible = editor.scene.data.dimension > 0
        self.playing &= possible
        verb, tip = "Pause" if self.playing else "Play", "Carry the points into feature space."
        play = Button("morph-play", verb, tip, toggle, verb.lower())
        return ControlRow([play, Clock(16, tick, self.playing)], possible)
