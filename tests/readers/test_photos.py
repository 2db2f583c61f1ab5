import numpy as np
import pytest
from PIL import ExifTags, Image

from tests.files import write
from workbench.core import limits
from workbench.core.errors import InputError
from workbench.core.images import PhotoSource
from workbench.readers.photo_folders import Photos
from workbench.readers.photos import load_photo, photo_path, upright_size


@pytest.mark.parametrize("folder", ["annotations", "annotations/images", "val2017", "images/val2017"])
def test_images_are_found_beside_the_truth(folder, tmp_path):
    photo = write(tmp_path, f"{folder}/a.jpg", b"")
    assert Photos(None).folder_for(write(tmp_path, "annotations/truth.json", "{}"), ["a.jpg"]) == photo.parent


def test_a_neighbouring_data_set_s_images_are_not_taken(tmp_path):
    write(tmp_path, "train/a.jpg", b"")
    assert Photos(None).folder_for(write(tmp_path, "test/truth.json", "{}"), ["a.jpg"]) is None


@pytest.mark.parametrize("name", ["a.jpg", "a", "a.png", r"C:\data\a.jpg", "/home/data/a.jpg", "../a.jpg"])
def test_a_name_resolves_inside_the_folder(name, tmp_path):
    write(tmp_path, "a.jpg", b"outside")
    photo = write(tmp_path, "photos/a.jpg", b"")
    assert photo_path(photo.parent, name) == photo


@pytest.mark.parametrize(("annotated", "shape"), [((20, 40), (40, 20)), ((0, 0), (40, 20)), ((40, 20), (20, 40))])
def test_the_orientation_fits_the_annotation(annotated, shape, tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.new("RGB", (40, 20)).save(tmp_path / "a.jpg", exif=exif)
    pixels, size = load_photo(PhotoSource(tmp_path, "a.jpg", annotated), 100)
    assert pixels.shape[:2] == size[::-1] == shape


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.tif", "a.webp", "a.avif"])
def test_every_format_is_turned_upright_once(name, tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    photo = Image.new("L", (40, 20))
    photo.paste(255, (0, 0, 20, 20))
    photo.save(tmp_path / name, exif=exif)
    source = PhotoSource(tmp_path, "a", (0, 0))
    pixels, size = load_photo(source, 100)
    assert size == upright_size(source) == (20, 40)
    assert pixels[:15].min() > 200 > 50 > pixels[25:].max()


@pytest.mark.parametrize("name", ["/mnt/set/south/a/1.jpg", r"D:\set\south\a\1.jpg"])
def test_another_machine_s_path_resolves_by_its_longest_tail(name, tmp_path):
    photos = [write(tmp_path, path, b"") for path in ("south/a/1.jpg", "north/a/1.jpg", "a/1.jpg", "1.jpg")]
    assert photo_path(tmp_path, name) == photos[0]


def test_sixteen_bits_are_stretched_not_clipped(tmp_path):
    Image.fromarray(np.array([[1000, 2000, 3000]], dtype=np.uint16)).save(tmp_path / "a.png")
    assert load_photo(PhotoSource(tmp_path, "a.png", (0, 0)), 100)[0][0, :, 0].tolist() == [0, 127, 255]


def test_a_large_image_is_scaled_down_and_a_huge_one_refused(tmp_path, monkeypatch):
    Image.new("L", (800, 400)).save(tmp_path / "a.jpg")
    source = PhotoSource(tmp_path, "a.jpg", (0, 0))
    pixels, size = load_photo(source, 100)
    assert (pixels.shape, size) == ((50, 100, 3), (800, 400))
    monkeypatch.setattr(limits, "PHOTO_PIXELS", 1000)
    with pytest.raises(InputError, match="limit"):
        load_photo(source, 100)


def test_a_broken_image_says_so(tmp_path):
    write(tmp_path, "a.jpg", b"not a photo")
    with pytest.raises(InputError, match="damaged"):
        load_photo(PhotoSource(tmp_path, "a.jpg", (0, 0)), 100)
