"""A figure or an example that the user has pinned."""

from dataclasses import dataclass

from workbench.core.geometry import Shape
from workbench.evaluation.settings import StudySettings
from workbench.figures.descriptions.box_marks import Rectangle
from workbench.figures.view import View


@dataclass(frozen=True)
class Pin:
    """It holds no picture, but all that is needed to make its figure again from the same files."""

    figure: str  # the name of its panel
    caption: str
    settings: StudySettings
    view: View
    zoom: Rectangle | None = None
    # The two import options that the toolbar switches.
    positive: str | None = None
    shape: Shape | None = None
