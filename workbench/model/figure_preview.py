"""A figure drawn as it would be exported, for the dialog and the clipboard."""

from dataclasses import dataclass, replace

from workbench.evaluation.study import Study
from workbench.export.figures import describe_figure, footer_of, with_model_names
from workbench.export.files import picture_of
from workbench.export.style import Style
from workbench.export.text_tables import TABLE_KINDS, Table, table_of
from workbench.figures.spec import Description, FigureSpec
from workbench.figures.view import View
from workbench.tasks.registry import task_of
from workbench.utils.progress import Progress


@dataclass(frozen=True)
class Drawing:
    png: bytes
    dpi: int
    figure: Description
    remarks: str


class FigurePreview:
    """Keeps each figure's description, since mostly the style changes while the dialog is open."""

    def __init__(self, study: Study, view: View) -> None:
        self.study, self.view = study, view
        self._described: dict[object, Description] = {}

    def draw(self, name: str, view: View, style: Style, dpi: int | None, progress: Progress) -> Drawing:
        study, key = with_model_names(self.study, style), (name, view, style.model_names)
        if key not in self._described:
            self._described[key] = describe_figure(study, name, view, progress)
        figure, style = self._described[key], replace(style, dpi=dpi or style.dpi)
        png, notes = picture_of(figure, "png", style, footer_of(study, style))
        return Drawing(png, style.dpi, figure, " ".join(note.message for note in notes))

    def table(self, name: str, style: Style, progress: Progress) -> Table:
        return table_of(describe_figure(with_model_names(self.study, style), name, self.view, progress))

    def spec_of(self, name: str) -> FigureSpec:
        return next(figure for figure in task_of(self.study).figures if figure.name == name)

    def is_table(self, name: str) -> bool:
        return self.spec_of(name).kind in TABLE_KINDS
