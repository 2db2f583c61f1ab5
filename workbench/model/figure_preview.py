"""A figure drawn as it would be exported, for the dialog and the clipboard."""

from dataclasses import dataclass, replace

from workbench.evaluation.study import Study
from workbench.export.figures import describe_figure
from workbench.export.files import picture_of
from workbench.export.style import Style
from workbench.figures.provenance import provenance
from workbench.figures.spec import Description
from workbench.figures.view import View
from workbench.tasks.registry import task_of
from workbench.utils.progress import Progress


@dataclass(frozen=True)
class Drawing:
    png: bytes
    dpi: int
    title: str  # the figure's own
    remarks: str


class FigurePreview:
    """Keeps each figure's description, since only the style changes while the dialog is open."""

    def __init__(self, study: Study, view: View) -> None:
        self._study, self._view = study, view
        self._described: dict[str, Description] = {}

    def draw(self, name: str, style: Style, dpi: int | None, progress: Progress) -> Drawing:
        if name not in self._described:
            self._described[name] = describe_figure(self._study, name, self._view, progress)
        figure, style = self._described[name], replace(style, dpi=dpi or style.dpi)
        png, notes = picture_of(figure, "png", style, provenance(self._study, in_full=style.has_provenance))
        return Drawing(png, style.dpi, figure.title, " ".join(note.message for note in notes))

    def title_of(self, name: str) -> str:
        return next(figure.title for figure in task_of(self._study).figures if figure.name == name)
