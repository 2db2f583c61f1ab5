"""A few images with the truth and the predictions drawn."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from workbench.figures.descriptions.photo import Photo
from workbench.model.importing.image_preview import PHOTOS_SHOWN
from workbench.model.photos import DecodedPhoto
from workbench.ui.canvas.box_painting import BoxKey, ColourBar
from workbench.ui.canvas.photo import PhotoCanvas
from workbench.ui.widgets.basic import column, row
from workbench.ui.widgets.labels import LineLabel

_CAPTION_HEIGHT = 36  # with its share of the key


class _Tile(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.canvas, self.name = PhotoCanvas(), LineLabel("muted")
        self.canvas.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.canvas.setMinimumSize(90, 60)
        self.setLayout(column((self.canvas, 1), self.name, spacing=2))


class PhotoGrid(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.tiles, self.key = [_Tile() for _ in range(PHOTOS_SHOWN)], BoxKey()
        self._frames: list[tuple[float, float]] = []  # the width and height of each image that is shown
        self._grid = QGridLayout()
        self._grid.setSpacing(8)
        self.colour_bar = ColourBar()
        layout = column(self._grid, row(self.colour_bar, (self.key, 1)), spacing=4)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        for tile in self.tiles:
            tile.setParent(self)
        self.show_photos(())

    def show_photos(self, photos: Sequence[tuple[Photo, DecodedPhoto]]) -> None:
        for tile, (photo, decoded) in zip(self.tiles, photos, strict=False):
            tile.canvas.show_photo(photo, decoded)
            tile.name.set_text(f"{photo.caption}  ·  {photo.title}")
        self._frames = [photo.frame(decoded.size) for photo, decoded in photos]
        self.key.setVisible(bool(photos))
        self.colour_bar.setVisible(bool(photos))
        if photos:
            first = photos[0][0]
            entries = dict.fromkeys(entry for photo, _ in photos for entry in photo.key)
            self.key.show_key(tuple(entries))
            self.colour_bar.show_scale(first.iou, first.similarity_name)
        self._arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        """Takes as many columns as show the images largest."""

        shown = len(self._frames)

        def area(columns: int) -> float:
            across, down = self.width() / columns, self.height() / -(-shown // columns) - _CAPTION_HEIGHT
            return sum(min(across / width, down / height) ** 2 * width * height for width, height in self._frames)

        columns = max((count for count in range(1, shown + 1) if shown % count == 0), key=area, default=1)
        for place, tile in enumerate(self.tiles):
            self._grid.removeWidget(tile)
            tile.setVisible(place < shown)
            if place < shown:
                self._grid.addWidget(tile, *divmod(place, columns))
