"""The table of commands. Each is in a menu, so the whole job can be done from the keyboard."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from workbench.evaluation.results.result import Result, focus_choices, slider_scores
from workbench.export.text_tables import TABLE_KINDS
from workbench.figures.builders.gallery import has_pictures
from workbench.figures.choices import LabelLayer, Layer
from workbench.figures.descriptions.photo import Photo
from workbench.figures.spec import FigureSpec
from workbench.figures.view import ViewName
from workbench.model.recent import Recent
from workbench.model.store import OPENING
from workbench.model.workspace import Workspace
from workbench.readers.samples import SAMPLES
from workbench.ui.dialogs.export_dialog import TABLE_FORMATS
from workbench.ui.dialogs.file_dialogs import FileDialogs
from workbench.ui.dialogs.help_dialog import HelpDialog
from workbench.ui.widgets.search_list import Entry, SearchList
from workbench.ui.widgets.theme import Mode, Theme
from workbench.ui.window.command_search import menu_entries
from workbench.ui.window.edit_menu import EditMenu
from workbench.ui.window.export_commands import ExportCommands
from workbench.ui.window.file_commands import FileCommands
from workbench.ui.window.pin_commands import PinCommands
from workbench.ui.window.protocol_menu import ProtocolMenu
from workbench.ui.window.recent_menu import RecentMenu
from workbench.ui.window.review_menu import ReviewMenu
from workbench.ui.window.runs_menu import RunsMenu
from workbench.ui.window.save_commands import SaveCommands
from workbench.ui.window.threshold_menu import ThresholdMenu

if TYPE_CHECKING:
    from workbench.ui.window.dock_area import DockArea


def _is_open(result: Result | None) -> bool:
    return result is not None


def _has_threshold(result: Result | None) -> bool:
    return slider_scores(result) is not None


def _has_decision(result: Result | None) -> bool:
    return _has_threshold(result) or (result is not None and result.metrics.get("aurc") is not None)


def _has_images(result: Result | None) -> bool:
    return result is not None and result.images is not None


def _has_objects(result: Result | None) -> bool:
    return result is not None and result.objects is not None


def _has_labels(result: Result | None) -> bool:
    return _has_images(result) and not _has_objects(result) and not (result and result.run.is_labels_alone)


def _has_two_detectors(result: Result | None) -> bool:
    return (
        result is not None
        and result.images is not None
        and result.baseline is not None
        and bool(result.pairing(result.baseline))
    )


def _has_gallery(result: Result | None) -> bool:
    return result is not None and (_has_images(result) or has_pictures(result))


def _has_names(result: Result | None) -> bool:
    classes = result.classes if result else None
    return _has_images(result) or (classes is not None and len(classes.confusion.names) > 2)


def _can_be_copied(figure: FigureSpec) -> bool:
    return figure.is_exported and figure.has_picture


@dataclass(frozen=True)
class Command:
    text: str
    run: Callable[[], object]
    shortcut: str = ""
    applies: Callable[[Result | None], bool] | None = None
    suits: Callable[[FigureSpec], bool] | None = None  # the panels whose own menu offers it too


class Menus(QObject):
    filter_asked = Signal()

    def __init__(
        self,
        window: QMainWindow,
        workspace: Workspace,
        theme: Theme,
        commands: tuple[FileCommands, SaveCommands, ExportCommands, PinCommands],
        recent: Recent,
        places: FileDialogs,
    ) -> None:
        super().__init__(window)
        files, saving, exporting, pinning = commands
        self._window, self._workspace = window, workspace
        self._dock_area: DockArea | None = None
        self._commands: dict[QAction, Command] = {}
        self._tables = self._menu(window, "Copy this ta&ble as", *(
            Command(words, partial(exporting.copy_table, each), "", _is_open) for each, words in TABLE_FORMATS.items()
        ))  # fmt: skip
        self.export = self._menu(
            window,
            "E&xport",
            Command("Write a &report…", exporting.report, "Ctrl+P", _is_open),
            Command(
                "&Pin this figure or example…", pinning.pin, "Ctrl+D", _is_open, lambda figure: figure.can_be_pinned
            ),
            Command("Show or hide the pi&ns", pinning.toggle_bar, "Ctrl+Shift+D", _is_open),
            None,
            Command("Export this &figure…", exporting.figure, "Ctrl+E", _is_open, lambda figure: figure.is_exported),
            Command("&Copy this figure", exporting.copy, "Ctrl+Shift+C", _is_open, _can_be_copied),
            self._tables,
            Command("Copy the &decision as JSON", exporting.copy_decision, "", _has_decision),
            Command("&All figures…", exporting.all_figures, "", _is_open),
            Command("The &selection as CSV…", partial(exporting.figure, "rows"), "", _is_open),
            None,
            Command(
                "This &image with its boxes…", exporting.photo, "", _has_images, lambda figure: figure.kind is Photo
            ),
            Command("The selection's i&mages…", exporting.photos, "", _has_images),
            Command("A contact shee&t…", partial(exporting.figure, "gallery"), "", _has_gallery),
        )
        self.edit = EditMenu(workspace, window)
        self.recent = RecentMenu(recent, files.submit, window)
        self.rules = ProtocolMenu(workspace, window)
        self.choose = ThresholdMenu(workspace, exporting.copy_decision, window)
        self.runs = RunsMenu(workspace, theme, files.add_runs, files.add_folder_of_runs, window)
        self.review = ReviewMenu(workspace, exporting, places, window)
        self._panels = QMenu("&Panels", window)
        self._panels.triggered.connect(self._show_panel)
        samples = self._menu(window, "Open a &sample", *(
            Command(sample.name.capitalize(), partial(files.open_sample, sample)) for sample in SAMPLES
        ))  # fmt: skip
        themes = self._menu(window, "Th&eme", *(Command(mode.value, partial(theme.set_mode, mode)) for mode in Mode))
        group = QActionGroup(self)
        for mode, action in zip(Mode, themes.actions(), strict=True):
            group.addAction(action).setCheckable(True)
            action.setChecked(mode is theme.mode)

        themes.setEnabled(not theme.is_guest)
        browser = workspace.browser
        self._view_commands = {
            name: Command(f"&{name.capitalize()}", partial(workspace.show_view, name), f"Ctrl+{number}")
            for number, name in enumerate(ViewName, 1)
        }
        table: dict[str, list[Command | QMenu | None]] = {
            "&File": [
                Command("&Open…", files.choose_files, "Ctrl+O"),
                Command("Open a &folder…", files.choose_folder, "Ctrl+Shift+O"),
                samples,
                self.recent,
                Command("Re&load", workspace.reload, "F5", _is_open),
                Command("&Import options…", files.edit_reading, "Ctrl+I", _is_open),
                Command("Add &metadata…", files.add_metadata, "", _is_open),
                None,
                Command("Sa&ve the workspace", saving.save, "Ctrl+S", _is_open),
                Command("Save the workspace &as…", saving.save_as, "Ctrl+Shift+S", _is_open),
                None,
                Command("&Close", files.close, "Ctrl+W", _is_open),
                Command("&Quit", window.close, "Ctrl+Q"),
            ],
            "Ev&aluate": [
                Command("&Raise the threshold", partial(workspace.scoring.nudge_threshold, 1), "]", _has_threshold),
                Command("&Lower the threshold", partial(workspace.scoring.nudge_threshold, -1), "[", _has_threshold),
                Command(
                    "Reset the &threshold", partial(workspace.scoring.set_threshold, None), "Ctrl+R", _has_threshold
                ),
                self.choose,
                self.rules,
                Command("F&ilter…", self.filter_asked.emit, "Ctrl+L", _is_open),
                None,
                Command("&Next", partial(browser.step_item, 1), "N", _is_open),
                Command("&Previous", partial(browser.step_item, -1), "P", _is_open),
                Command("N&ext image", partial(browser.step_image, 1), "Shift+N", _has_images),
                Command("Previ&ous image", partial(browser.step_image, -1), "Shift+P", _has_images),
                Command("&Find…", self._start_search, "Ctrl+F", _has_names),
                None,
                Command("&Clear the selection, or cancel", self._escape, "Esc"),
            ],
            "&View": [
                *self._view_commands.values(),
                Command("&Back", workspace.go_back, "Backspace", _is_open),
                None,
                self._panels,
                Command("&Maximise or restore the panel", self._toggle_maximised, "M", _is_open, lambda figure: True),
                Command("&Reset the layout", self._reset_layout, "", _is_open),
                None,
                Command("&All boxes at full strength", partial(self._toggle, "shows_all"), "A", _has_objects),
                Command("Boxes below the threshol&d", self._toggle_below_threshold, "G", _has_objects),
                Command("Next overlay: all, errors, truth, prediction", self._next_overlay, "L", _has_labels),
                Command("Both models side b&y side", partial(self._toggle, "side_by_side"), "B", _has_two_detectors),
                Command("&Flip between the models", self._flip, "F", _has_two_detectors),
                None,
                themes,
            ],
            "&Help": [
                Command("Search the &commands…", self.search_commands, "Ctrl+K"),
                Command("&Shortcuts", partial(self._show_help, 0), "F1"),
                Command("What the &metrics mean", partial(self._show_help, 1)),
                Command("&About", partial(self._show_help, 2)),
            ],
        }
        file, evaluate, view, about = (self._menu(window, title, *entries) for title, entries in table.items())
        self._bar = (file, self.edit, self.runs, evaluate, self.review, view, self.export, about)
        for menu in self._bar:
            window.menuBar().addMenu(menu)
        workspace.settled.connect(self._enable)
        self.show_dock_area(None)

    def shortcuts(self) -> list[tuple[str, str]]:
        actions = (action for menu in self._bar for action in menu.actions() if not action.shortcut().isEmpty())
        native = QKeySequence.SequenceFormat.NativeText
        return [(each.shortcut().toString(native), each.text().replace("&", "").rstrip("…")) for each in actions]

    def show_dock_area(self, dock_area: "DockArea | None") -> None:
        self._dock_area = dock_area
        self._panels.clear()
        for dock in dock_area.docks.values() if dock_area else ():
            self._panels.addAction(dock.windowTitle()).setData(dock.name)
        self._panels.setEnabled(dock_area is not None)
        if dock_area:
            dock_area.menu_asked.connect(self._add_panel_commands)
        self._enable()

    def search_commands(self) -> None:
        workspace = self._workspace
        classes = (
            Entry(f"Class: {name}", "", partial(workspace.set_focus, name)) for name in focus_choices(workspace.result)
        )
        SearchList([*menu_entries(self._bar), *classes], "Type a command, a panel or a class", self._window).show()

    def _add_panel_commands(self, name: str, menu: QMenu) -> None:
        assert self._dock_area is not None
        figure = self._dock_area.docks[name].figure
        menu.addActions([action for action, own in self._commands.items() if own.suits and own.suits(figure)])
        if figure.kind in TABLE_KINDS:
            # Not `insertMenu`, which would hand ours to this short-lived menu.
            menu.insertAction(menu.actions()[-1], self._tables.menuAction())

    def _show_panel(self, action: QAction) -> None:
        self._workspace.panel_wanted.emit(action.data())

    def _menu(self, window: QMainWindow, title: str, *entries: Command | QMenu | None) -> QMenu:
        menu = QMenu(title, window)
        for entry in entries:
            if entry is None:
                menu.addSeparator()
            elif isinstance(entry, QMenu):
                menu.addMenu(entry)
            else:
                action = menu.addAction(entry.text)
                action.setShortcut(QKeySequence(entry.shortcut))
                action.triggered.connect(self._run)
                self._commands[action] = entry
        return menu

    def _run(self) -> None:
        if isinstance(action := self.sender(), QAction):
            self._commands[action].run()

    def _enable(self) -> None:
        """Once a run is open, the menus hold only what its task has."""
        result = self._workspace.result
        for action, command in self._commands.items():
            applies = command.applies is None or command.applies(result)
            action.setEnabled(applies)
            action.setVisible(applies or command.applies is _is_open)
        self.choose.menuAction().setVisible(_has_threshold(result))
        self.rules.menuAction().setVisible(self._workspace.scoring.uses("protocol"))
        views = self._dock_area.views if self._dock_area else {}
        actions = {command: action for action, command in self._commands.items()}
        for name, command in self._view_commands.items():
            actions[command].setEnabled(name in views)
            actions[command].setVisible(name in views)

    def _escape(self) -> None:
        if OPENING in self._workspace.jobs.lanes:
            self._workspace.cancel()
        elif self._dock_area and self._dock_area.maximised:
            self._dock_area.toggle_maximised()
        elif self._workspace.view.selection is None and self._workspace.state.settings.focus is None:
            self._workspace.browser.choose_item(None)
        else:
            self._workspace.clear_selection()

    def _toggle(self, field: str) -> None:
        self._workspace.adjust(shows_baseline=False, **{field: not getattr(self._workspace.view.viewer, field)})

    def _flip(self) -> None:
        self._workspace.adjust(shows_baseline=not self._workspace.view.viewer.shows_baseline, side_by_side=False)

    def _next_overlay(self) -> None:
        layers = list(LabelLayer)
        self._workspace.adjust(overlay=layers[(layers.index(self._workspace.view.viewer.overlay) + 1) % len(layers)])

    def _toggle_below_threshold(self) -> None:
        self._workspace.adjust(layers=self._workspace.view.viewer.layers ^ {Layer.BELOW_THRESHOLD})

    def _toggle_maximised(self) -> None:
        if self._dock_area:
            self._dock_area.toggle_maximised()

    def _start_search(self) -> None:
        if self._dock_area:
            self._dock_area.start_search()

    def _show_help(self, page: int) -> None:
        HelpDialog(self.shortcuts(), page, self._window).show()

    def _reset_layout(self) -> None:
        if self._dock_area:
            self._dock_area.reset_layout()
