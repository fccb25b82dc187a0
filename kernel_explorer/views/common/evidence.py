"""The button that lets the data choose a Gaussian process's parameters."""

from kernel_explorer.engine.evidence import maximise_evidence
from kernel_explorer.views.controls import Button
from kernel_explorer.views.gestures import Editor


def evidence_button(editor: Editor) -> Button:
    def maximise() -> None:
        editor.apply_slowly("Maximising the evidence…", maximise_evidence)

    scene, tip = editor.scene, "Set the noise and the kernel's sliders to make these targets most probable."
    ready = len(scene.data.train) > 2
    return Button("maximise-evidence", "Maximise evidence", tip, maximise, shown=scene.model.bayesian, enabled=ready)
