"""Asking where to read or write. The last folder is remembered for each use."""

from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtCore import QObject, QSettings, Qt
from PySide6.QtWidgets import QApplication, QFileDialog, QWidget


class FileDialogs(QObject):
    def __init__(self, window: QWidget, settings: QSettings) -> None:
        super().__init__(window)
        self._window, self._settings = window, settings

    def files(self, title: str, filters: str) -> list[Path]:
        names, _ = QFileDialog.getOpenFileNames(self._window, title, self._last("open"), filters)
        if names:
            self._remember("open", Path(names[0]).parent)
        return [Path(name) for name in names]

    def folder(self, title: str, use: str = "open") -> Path | None:
        if name := QFileDialog.getExistingDirectory(self._parent, title, self._last(use)):
            self._remember(use, Path(name))
        return Path(name) if name else None

    def new_file(self, title: str, stem: str, kinds: Mapping[str, str], then: Callable[[Path], object]) -> None:
        """`kinds` has the words for each suffix, the likeliest first."""
        self._then = then
        self._suffixes = {f"{words} (*{suffix})": suffix for suffix, words in kinds.items()}
        dialog = QFileDialog(self._parent, title, str(Path(self._last("export"), stem)), ";;".join(self._suffixes))
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        # The dialog adds the suffix itself, so that it warns of the very file that would be replaced.
        dialog.setDefaultSuffix(next(iter(kinds)))
        dialog.filterSelected.connect(self._follow_filter)
        dialog.fileSelected.connect(self._take)
        dialog.open()

    @property
    def _parent(self) -> QWidget:
        return QApplication.activeModalWidget() or self._window

    def _follow_filter(self, chosen: str) -> None:
        if isinstance(dialog := self.sender(), QFileDialog):
            dialog.setDefaultSuffix(self._suffixes[chosen])

    def _take(self, name: str) -> None:
        self._remember("export", Path(name).parent)
        then = self._then
        del self._then
        then(Path(name))

    def _last(self, use: str) -> str:
        return str(self._settings.value(f"folders/{use}", ""))

    def _remember(self, use: str, folder: Path) -> None:
        self._settings.setValue(f"folders/{use}", str(folder))
