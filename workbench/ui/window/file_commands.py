"""Opening files from the window: the dialogs, and the messages that answer them."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QSettings, Qt
from PySide6.QtWidgets import QMainWindow

from workbench.core.errors import InputError
from workbench.core.options import Answer, Missing
from workbench.core.reading_errors import (
    ColumnsError,
    EncodingError,
    ImageReadingError,
    IncompleteError,
    MovedError,
    Offer,
    Question,
    UnansweredError,
)
from workbench.core.runs import Run
from workbench.evaluation.option_labels import as_labels
from workbench.model.analysis import error_words
from workbench.model.answers import load_answers, remember
from workbench.model.metadata import add_if_metadata, add_metadata
from workbench.model.projects import add_if_predictions, found_in_words
from workbench.model.workspace import Workspace
from workbench.readers.samples import Sample
from workbench.ui.dialogs.file_dialogs import FileDialogs
from workbench.ui.widgets.theme import Theme
from workbench.ui.window.save_commands import SaveCommands
from workbench.ui.window.status import Banner
from workbench.workspace.file import SUFFIX
from workbench.workspace.opening import answers_in_use
from workbench.workspace.request import Request

if TYPE_CHECKING:
    from workbench.ui.import_screen.screen import ImportScreen

_GUESSES = ("class-offset", "box-format")
_NEAR_ZERO = "ap-near-zero"


class FileCommands(QObject):
    def __init__(
        self,
        window: QMainWindow,
        workspace: Workspace,
        banner: Banner,
        theme: Theme,
        settings: QSettings,
        places: FileDialogs,
        saving: SaveCommands,
    ) -> None:
        super().__init__(window)
        self._window, self._workspace, self._banner, self._settings = window, workspace, banner, settings
        self._theme, self._places, self._saving = theme, places, saving
        workspace.opened.connect(self._confirm_reading)
        workspace.loaded.connect(self._say_what_was_found)
        workspace.loaded.connect(self._follow_undo)
        self._last_found = ""
        workspace.answers = load_answers(settings)
        workspace.study_replaced.connect(self._withdraw_problem)
        workspace.import_options_requested.connect(self.edit_reading)
        workspace.failed.connect(self._report)
        banner.dismissed.connect(workspace.reader.forget_held_files)

    def open(self, paths: Sequence[Path]) -> None:
        if self._workspace.reader.takes_for_photos(paths):
            self._workspace.reader.locate_photos(paths[0])
        elif self._workspace.held:
            self._workspace.open(paths)
        elif paths and self._workspace.result and self._workspace.result.run.is_labels_alone:
            replacing = partial(self.submit, Request.of(tuple(paths)))
            add_if_predictions(self._workspace, paths, partial(add_if_metadata, self._workspace, paths, replacing))
        elif paths:
            add_if_metadata(self._workspace, paths, otherwise=partial(self.submit, Request.of(tuple(paths))))

    def submit(self, request: Request) -> None:
        self._saving.before_leaving(partial(self._workspace.submit, request))

    def close(self) -> None:
        self._saving.before_leaving(self._workspace.close_run)

    def choose_files(self) -> None:
        if paths := self._places.files("Open", _filters()):
            self.open(paths)

    def add_runs(self) -> None:
        if paths := self._places.files("Add runs", _filters()):
            self._workspace.runs.add(paths)

    def add_folder_of_runs(self) -> None:
        if folder := self._places.folder("Add a folder of predictions"):
            self._workspace.runs.add([folder])

    def add_metadata(self) -> None:
        if paths := self._places.files("Add metadata", _filters("Tables")):
            add_metadata(self._workspace, paths[0])

    def choose_folder(self) -> None:
        if folder := self._places.folder("Open a project, labels or images"):
            self.open([folder])

    def open_sample(self, sample: Sample) -> None:
        self.submit(Request.of(sample.paths))

    def edit_reading(self) -> None:
        if result := self._workspace.result:
            self._edit_reading_of(result.run)

    def _edit_reading_of(self, run: Run) -> None:
        request, study = self._workspace.request, self._workspace.study
        if request is None or study is None:
            return
        request = request.for_another_reading(result.run for result in study.runs.results)
        if run.image_reading is None:
            self._ask(request, run.paths[0])
        else:
            self._ask_about_images(request, run.name)

    def _report(self, error: InputError, request: Request | None) -> None:
        if isinstance(error, IncompleteError):
            text = f"{error.finding} Now open {error.missing}, or drop them on this window."
            choose = self.choose_folder if all(path.is_dir() for path in error.held) else self.choose_files
            self._banner.say(text, problem=False, offer=(f"Open {error.missing}…", choose))
        elif request and isinstance(error, ColumnsError):
            ask = partial(self._ask, request, error.path)
            self._banner.say(error.question, problem=True, offer=("Choose the columns…", ask))
            ask()
        elif request and isinstance(error, ImageReadingError):
            ask = partial(self._ask_about_images, request)
            self._banner.say(error.question, problem=True, offer=("Import options…", ask))
            ask()
        elif request and isinstance(error, UnansweredError):
            wrong, skip = (
                partial(self._workspace.submit, request.with_options(missing=rule))
                for rule in (Missing.WRONG, Missing.SKIP)
            )
            self._banner.say(
                error.question, problem=False, offer=("Count them as wrong", wrong), refusal=("Leave them out", skip)
            )
        elif request and isinstance(error, Question):
            first, *others = (self._with_truth(request, reading) for reading in error.readings)
            self._banner.say(error.question, problem=False, offer=first, refusal=next(iter(others), None))
        elif request and isinstance(error, MovedError):
            locate = partial(self._locate, request, error.path)
            self._banner.say(error.finding, problem=True, offer=("Locate it…", locate))
        elif request and isinstance(error, EncodingError):
            ask = partial(self._ask, request, request.state.inputs[0], starts_with_file_options=True)
            self._banner.say(error_words(error), problem=True, offer=("Choose the encoding…", ask))
        else:
            self._banner.say(error_words(error), problem=True)

    def _ask(self, request: Request, path: Path, *, starts_with_file_options: bool = False) -> None:
        from workbench.ui.import_screen.table_screen import TableScreen

        if not request.home:
            request = request.with_options(answers=self._workspace.answers)
        screen = TableScreen(request, path, self._theme.palette, self._window)
        screen.learned.connect(self._remember)
        self._open_dialog(screen)
        if starts_with_file_options:
            screen.edit_file_options()

    def _with_truth(self, request: Request, reading: Offer) -> tuple[str, Callable[[], None]]:
        """Returns the text and the action of a button that takes one of the files for the truth."""
        truth = Path(reading.options[0].value or "")
        return reading.summary, partial(self._workspace.submit, request.with_options(truth=truth))

    def _remember(self, answer: Answer) -> None:
        self._workspace.answers = remember(self._settings, self._workspace.answers, answer)

    def _follow_undo(self, request: Request) -> None:
        """An answer that has been taken back must not return with the next reading of the file."""
        if request.is_restoring and (study := self._workspace.study):
            for undone in answers_in_use(self._workspace.answers, study):
                self._remember(Answer(undone.header, ()))
            for answer in request.state.imports.answers:
                self._remember(answer)

    def _withdraw_problem(self) -> None:
        if self._banner.property("problem"):
            self._banner.dismiss()

    def _ask_about_images(self, request: Request, run: str = "") -> None:
        from workbench.ui.import_screen.image_screen import ImageScreen

        self._open_dialog(ImageScreen(request, run, self._theme.palette, self._window))

    def _open_dialog(self, dialog: "ImportScreen") -> None:
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.answered.connect(self._workspace.submit)
        dialog.open()

    def _confirm_reading(self) -> None:
        self._banner.dismiss()
        if (study := self._workspace.study) is None:
            return
        if changes := [note.message for note in study.changes if study.concerns_view(note)]:
            self._banner.say(" ".join(changes), problem=False)
            return
        # In a project, what was found comes before the guesses that have given a result.
        codes = (_NEAR_ZERO,) if found_in_words(study) else (_NEAR_ZERO, *_GUESSES)
        for result in (study.result, *study.results):
            if doubts := [note.worded(as_labels) for note in result.notes if note.code in codes]:
                subject = f"{result.run.name}: " if len(study.results) > 1 else ""
                offer = ("Review…", partial(self._edit_reading_of, result.run))
                self._banner.say(subject + " ".join(doubts), problem=False, offer=offer)
                return

    def _say_what_was_found(self, request: Request) -> None:
        """After a reload it does so only if something new was found."""
        study, last = self._workspace.study, self._last_found
        self._last_found = found_in_words(study) if study else ""
        is_news = request.is_fresh or (request.is_resuming and self._last_found != last)
        if self._last_found and is_news and self._banner.isHidden():
            self._banner.say(self._last_found, problem=False, offer=("Review…", self.edit_reading))

    def _locate(self, request: Request, lost: Path) -> None:
        title = f"Locate {lost.name}"
        found = self._places.files(title, "All files (*)") if lost.suffix else [self._places.folder(title)]
        if found and found[0]:
            self._workspace.submit(request.relocated(lost, found[0]))


def _filters(kind: str = "Predictions, annotations and workspaces") -> str:
    from workbench.readers.sniff import SUFFIXES

    patterns = " ".join(f"*{each}" for each in (SUFFIX, *SUFFIXES))
    return f"{kind} ({patterns});;All files (*)"
