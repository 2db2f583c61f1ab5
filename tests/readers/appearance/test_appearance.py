"""Crops, their vectors and their cache, and getting the image model. Only a server of the test's own is asked."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
from PIL import Image

from tests.files import python
from tests.readers.appearance.tiny_model import write_tiny_model
from workbench.core.errors import InputError
from workbench.core.images import Look, PhotoSource
from workbench.metrics.look_alikes import directions, groups_of
from workbench.readers.appearance import model_files
from workbench.readers.appearance.crops import square_crops
from workbench.readers.appearance.embedding import Embedder
from workbench.readers.appearance.vector_cache import VectorCache
from workbench.utils.progress import CancelledError, no_progress

CONTENT = b"weights" * 30_000


def red_corner(folder, size=(200, 100)):
    photo = Image.new("RGB", (200, 100), "blue")
    photo.paste("red", (0, 0, 24, 48))
    photo.save(folder / "a.png")
    return PhotoSource(folder, "a.png", size)


@pytest.mark.parametrize(
    ("size", "box"), [((200, 100), (0, 0, 24, 24)), ((0, 0), (0, 0, 24, 24)), ((1, 1), (0, 0, 0.12, 0.24))]
)
def test_a_crop_is_shifted_into_the_image_and_weighs_the_box_s_patches(size, box, tmp_path):
    [crop] = square_crops(red_corner(tmp_path, size), [box])
    assert (crop.pixels[42, 20].tolist(), crop.pixels[42, 62].tolist()) == ([255, 0, 0], [0, 0, 255])
    assert crop.weights.reshape(6, 6) == pytest.approx(np.pad(np.full((3, 3), 1 / 9), (0, 3)), abs=1e-6)


def test_boxes_without_an_area_or_outside_the_image_still_give_a_crop(tmp_path):
    crops = square_crops(red_corner(tmp_path), [(5, 5, 0, 0), (500, 500, 10, 10), (-50, -50, 900, 900), None])
    assert [crop.weights.sum() for crop in crops] == pytest.approx([1] * 4)


def test_vectors_are_cached_until_their_image_changes(tmp_path):
    embedder = Embedder(write_tiny_model(tmp_path), VectorCache(tmp_path / "cache.sqlite"))
    looks = [Look(red_corner(tmp_path), (0, 0, 20, 20)), Look(PhotoSource(tmp_path, "gone.png", (0, 0)))]
    cached, fresh = embedder.vectors(looks)
    assert (cached, list(fresh)) == ({}, [0])
    [cached] = embedder.vectors(looks)
    assert cached[0].tolist() == fresh[0].tolist()
    Image.new("RGB", (200, 100), "green").save(tmp_path / "a.png")
    assert next(embedder.vectors(looks)) == {}


def test_the_cache_drops_what_was_used_longest_ago_and_may_be_damaged(tmp_path):
    cache, vector = VectorCache(tmp_path / "cache.sqlite", kept=2), np.ones(4)
    cache.put({b"a": vector, b"b": vector})
    cache.get([b"a"])
    cache.put({b"c": vector})
    assert list(cache.get([b"a", b"b", b"c"])) == [b"a", b"c"]
    (tmp_path / "cache.sqlite").write_bytes(b"damaged" * 100)
    cache.put({b"a": vector})
    assert cache.get([b"a"]) == {}


def test_groups_hold_one_kind_each_and_those_of_many_photos_lead():
    random, kinds = np.random.default_rng(0), np.arange(24) % 3
    vectors = random.normal(size=(3, 16))[kinds] + random.normal(0, 0.05, (24, 16))
    groups = groups_of(directions(vectors), np.arange(24) % np.array([3, 24, 6])[kinds])
    assert [set(kinds[group].tolist()) for group in groups] == [{1}, {2}, {0}]


@pytest.mark.parametrize("content", [None, b"not a model", b"\x02\0\0\0\0\0\0\0{}"])
def test_a_folder_without_a_sound_model_is_refused(content, tmp_path):
    if content:
        (tmp_path / "model.safetensors").write_bytes(content)
    with pytest.raises(InputError, match="Choose a folder with the files of facebook/dinov2-small"):
        model_files.load_network(model_files.model_in(tmp_path))


@pytest.fixture
def server(monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            own.headers = dict(self.headers)
            self.send_response(own.status)
            self.send_header("Content-Length", str(len(CONTENT)))
            self.end_headers()
            self.wfile.write(own.content)

        def log_message(self, *_):
            pass

    own = HTTPServer(("127.0.0.1", 0), Handler)
    own.status, own.content = 200, CONTENT
    threading.Thread(target=own.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("HF_TOKEN", "secret")
    monkeypatch.setattr(model_files, "model_url", lambda: f"http://127.0.0.1:{own.server_port}/model")
    monkeypatch.setattr(model_files, "_SHA256", hashlib.sha256(CONTENT).hexdigest())
    yield own
    own.shutdown()
    own.server_close()


def test_a_download_is_kept_whole_and_sends_no_token(server, tmp_path):
    assert model_files.download_model(tmp_path, no_progress).read_bytes() == CONTENT
    assert "secret" not in str(server.headers)


@pytest.mark.parametrize(
    ("status", "content"), [(403, CONTENT), (200, CONTENT[:100]), (200, CONTENT[::-1])], ids=["refused", "cut", "other"]
)
def test_a_failed_download_says_so_and_leaves_nothing(status, content, server, tmp_path):
    server.status, server.content = status, content
    with pytest.raises(InputError, match="could not be downloaded"):
        model_files.download_model(tmp_path, no_progress)
    assert list(tmp_path.iterdir()) == []


def test_a_cancelled_download_leaves_nothing(server, tmp_path):
    def cancel(step, share):
        if share:
            raise CancelledError

    with pytest.raises(CancelledError):
        model_files.download_model(tmp_path, cancel)
    assert list(tmp_path.iterdir()) == []


def test_the_window_needs_none_of_the_extra_s_libraries(tmp_path):
    script = """
import sys
sys.modules.update(dict.fromkeys(["safetensors", "huggingface_hub", "threadpoolctl"]))
import workbench.ui.window.main_window, workbench.ui.window.dock_area
from workbench.readers.appearance.model_files import check_extra
try:
    check_extra()
except Exception as error:
    print(error)
"""
    assert "optional extra" in python(script, tmp_path)
