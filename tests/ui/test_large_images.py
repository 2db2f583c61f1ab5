"""A small error in a very large image can be seen pixel for pixel."""

import json

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter

from tests.files import coco_results, open_study, write
from tests.ui.driver import wait
from workbench import evaluate
from workbench.core.images import PhotoSource
from workbench.export.figures import describe_figure
from workbench.figures.descriptions.thumbnails import cut_thumbnails
from workbench.figures.view import View
from workbench.model.photos import decoded_photo
from workbench.ui.canvas.picture import Picture
from workbench.ui.widgets.tone_button import ToneButton
from workbench.utils.progress import no_progress

SIZE, DEFECT = (9000, 600), [7000, 300, 60, 60]


@pytest.fixture
def files(tmp_path):
    """The defect has stripes of single pixels, which any smaller copy turns into grey."""
    pixels = np.full(SIZE[::-1], 128, dtype=np.uint8)
    pixels[300:360, 7000:7060] = np.tile([0, 255], 30)
    (tmp_path / "images").mkdir()
    Image.fromarray(pixels).save(tmp_path / "images" / "wide.png")
    truth = {
        "images": [{"id": 1, "file_name": "wide.png", "width": SIZE[0], "height": SIZE[1]}],
        "categories": [{"id": 1, "name": "defect"}],
        "annotations": [{"id": 1, "image_id": 1, "category_id": 1, "bbox": DEFECT, "area": 3600}],
    }
    found = write(tmp_path, "found.json", coco_results([(1, 1, [10, 10, 50, 50], 0.01)]))
    return [found, write(tmp_path, "truth.json", json.dumps(truth))]


def test_the_viewer_frames_the_error_and_zooms_to_its_pixels(app, files):
    app.open(files, threshold=0.5)
    canvas = app.panel("image").canvas
    assert canvas.on_screen(*DEFECT).height() > canvas.height() / 4
    canvas.show_window((7020, 320, 16, 12))
    wait(20)
    app.settle()
    picture = canvas.grab().toImage()
    middles = [canvas.on_screen(x, 325, 1, 1).center().toPoint() for x in range(7024, 7030)]
    assert [picture.pixelColor(middle).red() for middle in middles] == [0, 255] * 3


def test_crops_and_exported_images_come_from_the_full_image(files):
    study = open_study(files, threshold=0.5)
    gallery = describe_figure(study, "gallery", View())
    [crop] = cut_thumbnails([gallery.tile(int(gallery.items[0])).crop], 288)
    [exported] = evaluate(files[0], truth=files[1], threshold=0.5).figure("image").axes[0].get_images()
    for pixels in (crop.pixels, np.asarray(exported.get_array())):
        middle = pixels[len(pixels) // 2, :, 0]
        assert np.count_nonzero(np.diff((middle > 190) * 1) == 1) >= 29


@pytest.mark.parametrize("place", [(0, 0, 300, 200), (-700, -480, 1500, 1000), (-5800, -3900, 12000, 8000)])
def test_a_picture_lies_where_it_is_placed_at_any_size(qapp, tmp_path, place):
    pixels = np.zeros((2001, 3001, 3), dtype=np.uint8)
    pixels[1000:, 1500:] = 255
    Image.fromarray(pixels).save(tmp_path / "corner.png")
    decoded = decoded_photo(PhotoSource(tmp_path, "corner.png", (3001, 2001)), no_progress)
    screen = QImage(300, 200, QImage.Format.Format_RGB32)
    screen.fill("red")
    with QPainter(screen) as painter:
        Picture(decoded.copies, (0, 0)).paint(painter, QRectF(*place), screen.rect())
    is_white = np.asarray(screen.constBits()).reshape(200, 300, 4)[..., 1] > 127
    corner = np.array(place[:2]) + np.array(place[2:]) * (1500 / 3001, 1000 / 2001)
    assert [copy.shape[1] for copy in decoded.copies] == [3001, 1501, 751]
    assert (is_white[-1].argmax(), is_white[:, -1].argmax()) == pytest.approx(tuple(corner), abs=1)


def test_the_sliders_of_the_tone_show_the_brightness_in_use(pets):
    pets.workspace.adjust(brightness=0.5)
    button = pets.window.dock_area.docks["image"].findChild(ToneButton)
    button.menu().aboutToShow.emit()
    assert [slider.value() for slider in button.sliders.values()] == [10, 0]
