"""The controls of a segmentation's image: which overlay lies on it, and how opaque that is."""

from PySide6.QtWidgets import QWidget

from workbench.figures.choices import LabelLayer, choice_words
from workbench.model.workspace import Workspace
from workbench.ui.widgets.basic import row, show_position, slider, toggle_button

_STEPS = 20
_HINTS = {
    LabelLayer.ALL: "Show the photo, the truth, the prediction and the errors side by side (L)",
    LabelLayer.ERRORS: "Show the wrong pixels, by the class that they were given (L)",
    LabelLayer.TRUTH: "Show the true classes (L)",
    LabelLayer.PREDICTION: "Show the predicted classes (L)",
}


class OverlayControls(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.buttons = {layer: toggle_button(choice_words(layer), hint, self._choose) for layer, hint in _HINTS.items()}
        self.opacity = slider("Opacity of the overlay", 0, _STEPS, 70)
        self.opacity.setToolTip("Opacity of the overlay")
        self.setLayout(row(*self.buttons.values(), self.opacity, spacing=2))
        self.opacity.valueChanged.connect(self._fade)

    def follow(self) -> None:
        view, result = self._workspace.view, self._workspace.result
        show_position(self.opacity, round(view.viewer.opacity * _STEPS))
        for layer, button in self.buttons.items():
            button.setChecked(layer is view.viewer.overlay)
            button.setHidden(result is not None and result.run.is_labels_alone)

    def _choose(self) -> None:
        self._workspace.adjust(overlay=next(each for each, button in self.buttons.items() if button is self.sender()))
        self.follow()

    def _fade(self, position: int) -> None:
        self._workspace.adjust(opacity=position / _STEPS)
