"""The import screen for a table."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from workbench.core.options import MODEL_ROLES, Answer, Role, ScoreKind, Task
from workbench.core.reading import Pairs
from workbench.core.reading_errors import NAME_THE_COLUMNS, ColumnsError
from workbench.core.runs import TableRun
from workbench.evaluation.option_labels import as_labels
from workbench.figures.descriptions.palette import Palette
from workbench.model.analysis import error_words
from workbench.model.importing.answer_preview import AnswerPreview, StrayLabels, preview_answer
from workbench.model.importing.column_roles import ColumnRole, roles_stated_by, with_role
from workbench.model.importing.table_preview import TablePreview, preview_table, with_file_options
from workbench.readers.tables.statement import title_of
from workbench.tasks.registry import task_named
from workbench.ui.import_screen.column_grid import ColumnGrid
from workbench.ui.import_screen.file_options_dialog import FileOptionsDialog
from workbench.ui.import_screen.label_map_panel import LabelMapPanel
from workbench.ui.import_screen.screen import ImportScreen, sheet
from workbench.ui.widgets.basic import choice_box, column
from workbench.utils.text import shortened
from workbench.workspace.request import Request


class TableScreen(ImportScreen):
    learned = Signal(object)  # the Answer, for later files with this header

    def __init__(self, request: Request, path: Path, colours: Palette, window: QWidget) -> None:
        """The answers apply to those of the request's files that have this file's header."""
        super().__init__(colours, window)
        self.setWindowTitle(f"Import options for {path.name}")
        self._request, self._path = request, path
        self._table: TablePreview | None = None
        self._answer = Answer((), ())
        self._chosen_task = request.state.imports.task  # one that a Reading brought goes with its roles

        self.grid, self.labels = ColumnGrid(colours), LabelMapPanel()
        tasks = [(task.capitalize(), task.value) for task in Task if issubclass(task_named(task).run_type, TableRun)]
        self.task, self.positive = choice_box(tasks, None), choice_box((), None)
        self._form.addRow("Task", self.task)
        self._form.addRow("Positive class", self.positive)
        self._form.setRowVisible(self.positive, False)
        for box in (self.task, self.positive):
            box.setMinimumContentsLength(12)
        self._lay_out(column((sheet(column(self.grid, margins=(8, 10, 8, 8))), 1), self.labels, spacing=8))

        self.grid.role_given.connect(self._give_role)
        self.labels.mapped.connect(self._map_labels)
        self.task.activated.connect(self._set_task)
        self.positive.activated.connect(self._set_positive)
        self.accepted.connect(self._learn)
        self._read()

    # Reading the files, and trying an answer

    def _read(self) -> None:
        self._table = None
        self.title.set_text(f"Is this how {self._path.name} should be read?")
        self.labels.show_labels(StrayLabels(), ())
        self._wait("Reading…")
        self.jobs.start(
            "reading", partial(preview_table, self._request, self._path), self._show_table, self._show_problem
        )

    def _show_table(self, table: TablePreview) -> None:
        self._table = table
        self.title.set_text(f"Is this how {table.path.name} should be read?")
        self.question.setText("")
        self.readings.show_readings(
            [(title_of(offer.reading), offer.summary) for offer in table.offers if offer.reading]
        )
        self._hint.setText(
            "Or give any column its role on the right."
            if table.offers
            else "Give the columns their roles on the right."
        )
        self.grid.show_columns(table.columns)
        (self.readings.cards[0] if table.offers else self.grid).setFocus()
        self._try(table.answer)

    def _try(self, answer: Answer) -> None:
        if self._table is not None:
            self._answer = answer
            self.task.setCurrentIndex(max(self.task.findData(answer.task and str(answer.task)), 0))
            self._wait("Scoring…")
            work = partial(preview_answer, self._request, self._table, answer)
            self.jobs.start("reading", work, self._show_result, self._show_problem)

    def _show_result(self, preview: AnswerPreview) -> None:
        assert self._table is not None
        self._answer = preview.answer
        question = preview.question[:1].upper() + preview.question[1:]
        self._ask(question, "Choose a reading, or change the role of any column.")
        same = (
            place
            for place, offer in enumerate(self._table.offers)
            if offer.reading and offer.reading.scores_as(preview.reading)
        )
        self.readings.mark(next(same, None))
        self.grid.show_roles(preview.roles)
        self.labels.show_labels(preview.labels, preview.reading.label_map)
        self.summary.show_result(preview.result, self.grid.models)
        self.task.setCurrentIndex(max(self.task.findData(preview.answer.task and str(preview.answer.task)), 0))
        self.positive.clear()
        for name in preview.classes:
            self.positive.addItem(shortened(name, 60), name)
        self._form.setRowVisible(self.positive, bool(preview.classes))
        self._note_result()

    def _show_problem(self, error: Exception) -> None:
        words = error_words(error)
        if isinstance(error, ColumnsError):
            words = " ".join(
                [
                    error.question,
                    *(advice.worded(as_labels) for advice in error.advice if advice is not NAME_THE_COLUMNS),
                ]
            )
        self._note_problem(words)
        self.grid.show_roles(roles_stated_by(self._answer))

    # What the user does

    def _choose(self, place: int) -> None:
        assert self._table is not None
        answer, now = self._table.offers[place].answer, self._answer
        assert answer is not None
        self._request = replace(self._request, state=replace(self._request.state, readings=()))
        kept = tuple(pair for pair in now.columns if pair[0] not in (*MODEL_ROLES, Role.IGNORE))
        self._try(
            replace(
                answer,
                columns=tuple(dict.fromkeys((*answer.columns, *kept))),
                scores=now.scores,
                exact_labels=now.exact_labels,
            )
        )

    def _give_role(self, name: str, role: ColumnRole, is_one_of_several: bool) -> None:
        answer = replace(self._answer, task=self._chosen_task)
        self._try(with_role(answer, self.grid.roles, name, role, is_one_of_several=is_one_of_several))

    def _map_labels(self, label_map: Pairs) -> None:
        self._try(replace(self._answer, label_map=label_map, positive=None))

    def _set_task(self) -> None:
        self._chosen_task = self.task.currentData()
        self._try(replace(self._answer, task=self._chosen_task, positive=None))

    def _set_positive(self) -> None:
        self._try(replace(self._answer, positive=self.positive.currentData()))

    def edit_file_options(self) -> None:
        request = self._table.answered(self._request, self._answer) if self._table else self._request
        sheets = self._table.table.table.sheets if self._table else ()
        dialog = FileOptionsDialog(request.state.imports.for_file(self._path), sheets, self)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.accepted.connect(self._take_file_options)
        dialog.open()

    def _take_file_options(self) -> None:
        dialog, table = self.sender(), self._table
        assert isinstance(dialog, FileOptionsDialog)
        scores, sheet_name = dialog.scores.currentData(), dialog.sheet.currentData()
        own = {
            "encoding": dialog.encoding.currentText().strip(),
            "sheet": sheet_name,
            "scores": scores and ScoreKind(scores),
        }
        request, before = self._request, self._request.state.imports.for_file(self._path)
        if table is None:
            request = with_file_options(request, [], own)
        else:
            # Another sheet or another truth has other columns.
            has_same_columns = (sheet_name, dialog.truth.path) == (before.sheet, before.truth)
            request = table.with_own(
                table.answered(request, self._answer if has_same_columns else Answer((), ())), **own
            )
        self._request = request.with_options(
            truth=dialog.truth.path,
            names=dialog.names.path,
            metadata=dialog.metadata.path,
            exact_labels=dialog.exact.isChecked(),
        )
        self._read()

    def _answered_request(self) -> Request:
        assert self._table is not None
        return self._table.answered(self._request, self._answer)

    def _learn(self) -> None:
        if self._answer.header:
            # Another file with this header may have other labels.
            self.learned.emit(replace(self._answer, positive=None, label_map=()))
