"""What every control in a figure's title bar does."""

from PySide6.QtWidgets import QWidget

from workbench.evaluation.study import Study
from workbench.figures.spec import Description
from workbench.figures.view import View


class ViewControl(QWidget):
    def follow(self, study: Study, view: View) -> None:
        """Shows the state that the figure is about to be drawn from."""
        raise NotImplementedError

    def follow_figure(self, description: Description | None) -> None:
        """Shows what only the figure itself can tell, such as a choice that was left to it."""
