"""Label images as tools save them."""

import json

import numpy as np
import pytest
from PIL import Image

from tests.files import evaluate_files, note_codes, open_study, write, write_label_images
from tests.workspace.test_workspace_files import save
from workbench.core.corrections import Action, Correction
from workbench.core.errors import InputError
from workbench.core.options import ClassIds
from workbench.readers.segmentation.label_images import load_labels

TRUTH, PREDICTED = np.array([[0, 0, 1, 1], [2, 2, 2, 1]]), np.array([[0, 1, 1, 1], [2, 2, 0, 1]])
MIOU = (1 / 3 + 3 / 4 + 2 / 3) / 3
# The last two have the same grey.
COLOURS = np.array([(0, 0, 0), (255, 0, 0), (0, 130, 0)], dtype=np.uint8)


def indexed(labels, colours=COLOURS):
    image = Image.fromarray(labels.astype(np.uint8))
    image.putpalette(colours.ravel().tolist())
    return image


def coloured(labels):
    return Image.fromarray(COLOURS[labels])


def scored(folder, truths, predictions, **options):
    return evaluate_files(write_label_images(folder, truths, predictions), **options)


@pytest.mark.parametrize(
    ("truth", "predicted"),
    [
        (indexed(TRUTH), indexed(PREDICTED, COLOURS[::-1])),
        (indexed(TRUTH), coloured(PREDICTED)),
        (coloured(TRUTH), coloured(PREDICTED).convert("RGBA")),
        (TRUTH, np.dstack([PREDICTED] * 3)),
        (Image.fromarray(300 * TRUTH.astype(np.uint16)), Image.fromarray(300 * PREDICTED.astype(np.uint16))),
    ],
    ids=["two palettes", "palette and RGB", "RGB and RGBA", "grey saved as RGB", "16 bits"],
)
def test_every_encoding_gives_the_same_number(truth, predicted, tmp_path):
    assert scored(tmp_path, [truth], [predicted]).metrics["miou"] == pytest.approx(MIOU)


@pytest.mark.parametrize(("true", "predicted"), [(255, 1), (255, 255), (1, 255), (1, 1)])
def test_a_foreground_is_1_or_255_on_either_side(true, predicted, tmp_path):
    metrics = scored(tmp_path, [[[0, true, true]]], [[[0, 0, predicted]]]).metrics
    assert (metrics["miou"], metrics["miou_foreground"]) == (0.5, 0.5)


def test_what_255_means_is_decided_over_the_whole_folder(tmp_path):
    result = scored(tmp_path, [[[0, 255]], [[0, 2]]], [[[0, 0]], [[0, 2]]])
    assert (result.classes.names, result.metrics["miou"]) == (("0", "2"), 1)


def test_probabilities_are_cut_with_a_note_but_blurred_classes_are_refused(tmp_path):
    greys = np.r_[np.arange(256), np.zeros(300), np.full(300, 255)][None]
    result = scored(tmp_path / "a", [255 * (greys >= 128)], [greys])
    assert (result.metrics["miou"], "greys-cut" in note_codes(result)) == (1, True)
    with pytest.raises(InputError, match="JPEG"):
        evaluate_files(write_label_images(tmp_path / "b", [TRUTH], [PREDICTED], ".jpg"), task="segmentation")


def test_shifted_values_are_asked_about_and_never_repaired_unasked(tmp_path):
    paths = write_label_images(tmp_path, [[[0, 1, 2, 3]]], [[[2, 0, 1, 2]]])
    with pytest.raises(InputError, match="one too low"):
        evaluate_files(paths)
    names = write(tmp_path, "list.txt", "wall\nsky\nfloor\n")
    result = evaluate_files(paths, class_ids=ClassIds.PLUS_ONE, ignore_label=0, names=names)
    assert (result.classes.names, result.metrics["miou"]) == (("wall", "sky", "floor"), 1)


def test_a_list_names_colours(tmp_path):
    names = write(
        tmp_path, "map.txt", "# label:color_rgb:parts:actions\nbackground:0,0,0::\ncar:255,0,0::\ntree:0,130,0::\n"
    )
    assert scored(tmp_path, [coloured(TRUTH)], [coloured(PREDICTED)], names=names).classes.names == (
        "background",
        "tree",
        "car",
    )


def test_files_pair_by_stem_without_a_shared_ending_and_the_rest_are_counted(tmp_path):
    paths = write_label_images(tmp_path, [TRUTH] * 3, [PREDICTED] * 2)
    for file in list(paths[0].iterdir()):
        file.rename(file.with_stem(f"{file.stem}_pred"))
    result = evaluate_files(paths)
    assert (result.items.size, result.items.unanswered) == ((3, 0), 1)


def test_merging_and_excluding_are_sums(tmp_path):
    paths = write_label_images(tmp_path, [TRUTH, TRUTH], [PREDICTED, 2 - PREDICTED])
    options = {"corrections": (Correction(Action.EXCLUDE, image="1.png"),), "merges": (("thing", ("1", "2")),)}
    result = evaluate_files(paths, **options)
    assert (result.classes.names, result.classes.confusion.counts.tolist()) == (("0", "thing"), [[1, 1], [1, 5]])
    assert load_labels(result.images.all.photo(0).labels, 99).cells == [(0, 0), (0, 1), (1, 0), (1, 1)]


def test_the_command_gates_on_a_class_and_never_writes_among_the_labels(workbench, tmp_path):
    paths = write_label_images(tmp_path, [TRUTH], [PREDICTED])
    code, output, _ = workbench("evaluate", *paths, "--json", "--require", "iou[1]>=0.8")
    assert (code, json.loads(output)["runs"][0]["per_class"]["1"]["iou"]) == (1, 0.75)
    code, _, error = workbench("export", *paths, "--figure", "image", "--out", paths[1] / "new.png")
    assert (code, "among the inputs" in error) == (2, True)


def test_a_workspace_notices_a_changed_label_image(tmp_path):
    paths = write_label_images(tmp_path, [TRUTH], [PREDICTED])
    home = save(tmp_path, paths)[1]
    write_label_images(tmp_path, [TRUTH], [TRUTH])
    assert {note.code for note in open_study([home]).changes} == {"input-changed", "result-changed"}
