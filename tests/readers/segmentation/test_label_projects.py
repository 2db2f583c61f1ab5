"""Label images as people save them, and as they lie in a project."""

import numpy as np
import pytest
from PIL import Image

from tests.files import evaluate_files, note_codes, open_study, write, write_label_images
from workbench.core.errors import InputError
from workbench.core.options import ClassIds, ImagePairs, PairBy
from workbench.core.reading_errors import ImageReadingError
from workbench.export.report.content import ReportDraft
from workbench.export.report.options import ReportOptions
from workbench.figures.view import View
from workbench.utils.progress import no_progress
from workbench.workspace.opening import open_request
from workbench.workspace.request import Request

SIDE = 48


def square(number, shift=0):
    """Returns a mask of 16 by 16 pixels, which lies elsewhere for each number."""
    mask = np.zeros((SIDE, SIDE), dtype=np.uint8)
    top, left = 14 * (number // 3), 12 * (number % 3) + shift
    mask[top : top + 16, left : left + 16] = 1
    return mask


TRUTHS, PREDICTIONS = ([square(number, shift) for number in range(6)] for shift in (0, 4))
IOU = 12 / 20


def save(folder, name, masks, white=255, first=0):
    folder.mkdir(parents=True, exist_ok=True)
    for number, mask in enumerate(masks, first):
        Image.fromarray(mask * np.uint8(white)).save(folder / name.format(number))
    return folder


def save_photos(folder, name):
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(len(TRUTHS)):
        noise = np.random.default_rng(number).integers(0, 256, (SIDE, SIDE, 3), dtype=np.uint8)
        Image.fromarray(noise).save(folder / name.format(number))
    return folder


def iou(*paths, **options):
    return evaluate_files(paths, **options).metrics["miou_foreground"]


def first_offer(*paths, match):
    with pytest.raises(ImageReadingError, match=match) as question:
        evaluate_files(paths)
    return question.value.offers[0].image_reading


WHITES = [
    lambda mask: Image.fromarray(mask.astype(bool)),
    lambda mask: Image.fromarray(mask * 255),
    lambda mask: Image.fromarray(mask * 255).convert("RGB"),
    lambda mask: Image.fromarray(mask * 255).convert("RGBA"),
    lambda mask: Image.fromarray(mask.astype(np.uint16) * 65535),
    Image.fromarray,
]


def test_white_is_the_foreground_however_each_file_encodes_it(tmp_path):
    truths = [encode(mask) for encode, mask in zip(WHITES, TRUTHS, strict=True)]
    predictions = [encode(mask) for encode, mask in zip(WHITES[::-1], PREDICTIONS, strict=True)]
    assert iou(*write_label_images(tmp_path, truths, predictions)) == pytest.approx(IOU)


def test_a_u_net_project(tmp_path):
    photos = save_photos(tmp_path / "data/test/images", "{}.png")
    save(tmp_path / "data/test/masks", "{}_mask.png", TRUTHS)
    save(tmp_path / "data/train/masks", "{}_mask.png", TRUTHS[::-1])
    for epoch in (10, 2):
        save(tmp_path / f"results/epoch_{epoch}", "pred_{}.png", PREDICTIONS if epoch == 2 else TRUTHS)
    results = open_study([tmp_path]).results
    assert [(own.run.name, own.metrics["miou_foreground"]) for own in results] == [("epoch_2", IOU), ("epoch_10", 1)]
    assert results[0].run.dataset.images.folder == photos


def test_both_sides_and_the_photos_in_one_folder(tmp_path):
    save_photos(tmp_path, "{}_img.png")
    save(tmp_path, "{}_label.png", TRUTHS)
    save(tmp_path, "{}_pred.png", PREDICTIONS)
    result = evaluate_files([tmp_path])
    assert (result.metrics["miou_foreground"], result.run.read_as.patterns) == (IOU, ("*_label", "*_pred"))


def test_names_that_do_not_say_which_side_they_are_get_a_question(tmp_path):
    save(tmp_path, "{}_a.png", TRUTHS)
    save(tmp_path, "{}_b.png", [np.maximum(*pair) for pair in zip(TRUTHS, PREDICTIONS, strict=True)])
    assert first_offer(tmp_path, match="which label images are the truth").patterns == ("*_a", "*_b")
    assert iou(tmp_path, pair=ImagePairs(patterns=("*_a", "*_b"))) == 16 / 20


def test_images_that_are_counted_from_0_and_from_1_are_not_paired_by_name_unasked(tmp_path):
    paths = save(tmp_path / "pred", "{}.png", PREDICTIONS), save(tmp_path / "gt", "{}.png", TRUTHS, first=1)
    assert first_offer(*paths, match="from 0").pair_by is PairBy.ORDER
    assert iou(*paths, pair=ImagePairs(PairBy.ORDER)) == IOU


def test_a_folder_of_other_images_under_the_same_names_is_no_run(tmp_path):
    save(tmp_path / "masks", "{}.png", TRUTHS)
    save(tmp_path / "predictions", "{}.png", PREDICTIONS)
    save(tmp_path / "submission", "{}.png", TRUTHS[::-1])
    assert [result.run.name for result in open_study([tmp_path]).results] == ["predictions"]


def test_an_early_epoch_that_is_nothing_like_its_truth_is_still_a_run(tmp_path):
    save(tmp_path / "masks", "{}.png", TRUTHS)
    save(tmp_path / "runs/epoch_1", "{}.png", TRUTHS[::-1])
    save(tmp_path / "runs/epoch_9", "{}.png", PREDICTIONS)
    assert [result.run.name for result in open_study([tmp_path]).results] == ["epoch_1", "epoch_9"]


@pytest.mark.parametrize("truth", ["ground_truth", "data/masks"])
def test_another_models_masks_are_not_the_truth_and_are_named(tmp_path, truth):
    save(tmp_path / truth, "{}.png", TRUTHS)
    save(tmp_path / "old/labels", "{}.png", TRUTHS)
    save(tmp_path / "results", "{}.png", PREDICTIONS)
    save(tmp_path / "unet/masks", "{}.png", PREDICTIONS)
    result = evaluate_files([tmp_path])
    assert result.metrics["miou_foreground"] == IOU
    assert [item.name for item in result.run.inventory if item.warning] == ["unet/masks"]


def test_a_training_split_that_fits_better_under_the_same_numbers_is_asked_about(tmp_path):
    train = save(tmp_path / "unet/train/masks", "{}.png", TRUTHS)
    save(tmp_path / "unet/val/masks", "{}.png", [*TRUTHS[:3], *TRUTHS[:2:-1]])
    save(tmp_path / "unet/predictions", "{}.png", PREDICTIONS)
    assert first_offer(tmp_path / "unet", match="which label images are the truth").truth_path == train


@pytest.mark.parametrize("resampling", [Image.Resampling.BILINEAR, Image.Resampling.BICUBIC])
def test_a_mask_that_was_smoothed_and_shrunk_has_two_classes(tmp_path, resampling):
    truths = [np.kron(mask * 255, np.ones((5, 5), dtype=np.uint8)) for mask in TRUTHS]
    predictions = [Image.fromarray(truth).resize((37, 37), resampling) for truth in truths]
    result = evaluate_files(write_label_images(tmp_path, truths, predictions))
    assert (len(result.classes.names), result.metrics["miou_foreground"] > 0.85) == (2, True)


def test_a_voc_project_is_scored_on_its_listed_split_and_its_instances_are_no_model(tmp_path):
    save(tmp_path / "VOC2012/SegmentationClass", "{}.png", TRUTHS, white=1)
    save(tmp_path / "VOC2012/SegmentationObject", "{}.png", TRUTHS, white=2)
    write(tmp_path, "VOC2012/ImageSets/Segmentation/val.txt", "0\n1\n2\n3\n")
    found = save(tmp_path / "results", "{}.png", PREDICTIONS[:4], white=1)
    (result,) = open_study([tmp_path]).results
    assert (result.metrics["miou_foreground"], result.run.read_as.split, result.items.unanswered) == (IOU, "val", 0)
    assert evaluate_files([tmp_path], splits=(("all", found),)).items.unanswered == 2


def test_predictions_at_the_networks_size_are_scaled_to_the_truth(tmp_path):
    result = evaluate_files(write_label_images(tmp_path, TRUTHS, [mask[::2, ::2] for mask in PREDICTIONS]))
    assert (result.metrics["miou_foreground"], "predictions-scaled" in note_codes(result)) == (IOU, True)


def test_blended_edges_count_for_the_nearest_class(tmp_path):
    colours = np.array([(0, 0, 0), (200, 0, 0), (0, 0, 200)], dtype=np.uint8)
    labels = square(0) + 2 * square(5)
    blended = colours[labels]
    blended[0:16, 15], blended[0:16, 16], blended[29, 24:40] = (150, 0, 0), (40, 0, 0), (0, 0, 120)
    result = evaluate_files(write_label_images(tmp_path, [blended], [colours[labels]]))
    assert (len(result.classes.names), result.metrics["miou"], "edges-blended" in note_codes(result)) == (3, 1, True)


def test_a_thin_class_is_no_blend(tmp_path):
    labels = square(0) * 200
    labels[:, 16] = 100
    assert len(evaluate_files(write_label_images(tmp_path, [labels], [labels])).classes.names) == 3


def save_stack(path, masks):
    first, *others = (Image.fromarray(mask * 255) for mask in masks)
    first.save(path, save_all=True, append_images=others)
    return path


def test_each_page_of_a_tiff_is_an_image(tmp_path):
    truth = save_stack(tmp_path / "truth.tif", TRUTHS)
    result = evaluate_files([save_stack(tmp_path / "pred.tif", [TRUTHS[0], *PREDICTIONS[1:]]), truth])
    assert (len(result.run.dataset.images.names), result.metrics["miou_foreground"]) == (6, (16 + 5 * 12) / (16 + 100))
    with pytest.raises(InputError, match="has 5 pages, but its truth has 6"):
        evaluate_files([save_stack(tmp_path / "pred.tif", PREDICTIONS[1:]), truth])


def test_a_folder_of_stacks_has_a_run_for_each_predicted_one(tmp_path):
    for name, masks in (("labels", TRUTHS), ("pred-a", PREDICTIONS), ("pred-b", TRUTHS)):
        save_stack(tmp_path / f"{name}.tif", masks)
    results = open_study([tmp_path]).results
    assert [(own.run.name, own.metrics["miou_foreground"]) for own in results] == [("pred-a", IOU), ("pred-b", 1)]


def test_roboflows_masks_alone_are_a_truth_whose_report_blames_no_model(tmp_path):
    save_photos(tmp_path / "export/valid", "{}.jpg")
    save(tmp_path / "export/valid", "{}_mask.png", TRUTHS, white=1)
    write(tmp_path, "export/valid/_classes.csv", "Pixel Value, Class\n0, background\n1, crack\n")
    study = open_request(Request.of([tmp_path / "export"]), takes_labels_alone=True).study
    assert (study.result.run.is_labels_alone, study.result.classes.names) == (True, ("background", "crack"))
    report = repr(ReportDraft(study, View(), lambda progress: []).report(ReportOptions(), no_progress))
    assert ("crack" in report, "most wrong" in report, "fails" in report) == (True, False, False)


@pytest.mark.parametrize(("road", "car"), [(7, 26), (0, 13)], ids=["label ids", "training ids"])
def test_cityscapes(tmp_path, road, car):
    truths = [np.where(mask, 26, 7).astype(np.uint8) for mask in TRUTHS]
    for truth in truths:
        truth[-1] = 1  # the car's own bonnet, which is void
    city = tmp_path / "gtFine/val/ulm"
    save(city, "ulm_00000{}_000019_gtFine_labelIds.png", truths, white=1)
    save(city, "ulm_00000{}_000019_gtFine_instanceIds.png", truths, white=2)
    save(city, "ulm_00000{}_000019_gtFine_color.png", [np.dstack([mask] * 3) for mask in truths], white=3)
    predictions = [np.where(mask, car, road).astype(np.uint8) for mask in PREDICTIONS]
    save(tmp_path / "results", "ulm_00000{}_000019_leftImg8bit.png", predictions, white=1)
    result = evaluate_files([tmp_path])
    road_pixels = SIDE * (SIDE - 1) - 16 * 16
    assert (len(result.classes.names), result.classes.names[0], result.classes.names[13]) == (19, "road", "car")
    assert result.metrics["miou"] == pytest.approx((IOU + (road_pixels - 64) / (road_pixels + 64)) / 2)


def test_a_zero_that_is_never_predicted_may_be_unlabelled_as_in_ade20k(tmp_path):
    paths = write_label_images(tmp_path, [[[0, 1, 2, 3]]], [[[1, 1, 2, 3]]])
    assert first_offer(*paths, match="never predicts").ignore_label == 0
    assert evaluate_files(paths, ignore_label=0).metrics["miou"] == 1


def test_ade20ks_predictions_count_from_0_where_its_truth_counts_from_1(tmp_path):
    paths = write_label_images(tmp_path, [[[0, 1, 1, 2, 2, 3]]], [[[2, 0, 0, 1, 1, 2]]])
    offer = first_offer(*paths, match="one too low")
    assert (offer.class_ids, offer.ignore_label) == (ClassIds.PLUS_ONE, 0)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("truth/_classes.csv", "Pixel Value, Class\n0, background\n1, crack\n"),
        ("labelmap.txt", "# label:color_rgb:parts:actions\nbackground:0,0,0::\ncrack:128,0,0::\n"),
        ("labelmap.txt", "Our classes\nname,r,g,b\nbackground,0,0,0\ncrack,128,0,0\n"),
    ],
    ids=["Roboflow", "CVAT", "a title and a header"],
)
def test_a_tools_list_of_classes_is_found(tmp_path, name, text):
    write(tmp_path, name, text)
    assert evaluate_files(write_label_images(tmp_path, TRUTHS, PREDICTIONS)).classes.names == ("background", "crack")


def test_a_mistyped_colour_does_not_shift_the_names(tmp_path):
    write(tmp_path, "labelmap.txt", "background:0,,0::\ncrack:128,0,0::\nrust:0,128,0::\n")
    with pytest.raises(InputError, match="background:0,,0"):
        evaluate_files(write_label_images(tmp_path, TRUTHS, PREDICTIONS))


def test_colours_without_a_palette_are_mapped_by_the_user(tmp_path):
    labels, colours = square(0) + 2 * square(5), np.array([(0, 0, 0), (255, 0, 0), (0, 0, 255)], dtype=np.uint8)
    paths = write_label_images(tmp_path, [labels], [colours[labels]])
    label_map = first_offer(*paths, match="no palette links the two").label_map
    assert dict(label_map) == {"#000000": "0", "#ff0000": "1", "#0000ff": "2"}
    assert evaluate_files(paths, label_map=label_map).metrics["miou"] == 1
