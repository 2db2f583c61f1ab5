import pytest

from tests.files import PET_DETECTIONS, coco_results, evaluate_files, note_codes, open_study, write, write_pets
from workbench.core.options import ClassIds
from workbench.export.json_output import study_json
from workbench.tasks.findings import checked
from workbench.utils.progress import no_progress

CAT = (1, 1, [0, 0, 100, 100])


def evaluate(folder, truths, detections, **options):
    return evaluate_files(write_pets(folder, photos=None, truths=truths, detections=detections), **options)


def why(result):
    listing = result.items.listing(None)
    return [(listing.cell(row, 2), listing.cell(row, 5)) for row in range(len(listing))]


@pytest.mark.parametrize(
    ("label", "xywh", "outcome", "reason"),
    [
        (1, [0, 0, 100, 43], "Localization", "IoU 0.43 with this cat; 0.50 is needed"),
        (1, [0, 0, 100, 49.96], "Localization", "IoU 0.4996 with this cat; 0.5000 is needed"),
        (2, [0, 0, 100, 90], "Classification", "IoU 0.90 with this cat, and none with a dog"),
        (
            2,
            [0, 0, 100, 30],
            "Classification + localization",
            "IoU 0.30 with this cat (0.50 is needed), and none with a dog",
        ),
        (1, [0, 0, 100, 90], "Duplicate", "this cat was already found at 0.97"),
        (1, [150, 0, 10, 10], "Background", "no object overlaps it by more than IoU 0.10"),
    ],
)
def test_a_false_positive_s_reason(label, xywh, outcome, reason, tmp_path):
    result = evaluate(tmp_path, [CAT], [(*CAT, 0.97), (1, label, xywh, 0.8)], threshold=0)
    assert why(result) == [("True positive", "IoU 1.00 with this cat"), (outcome, reason)]


@pytest.mark.parametrize(
    ("detection", "outcome", "reason"),
    [
        ((1, 1, [0, 0, 100, 40], 0.8), "Found, but wrongly", "its box at 0.80 has IoU 0.40; 0.50 is needed"),
        ((1, 2, [0, 0, 100, 90], 0.8), "Found, but wrongly", "it was called dog at 0.80"),
        ((*CAT, 0.3), "Missed", "it is found only at confidence 0.30, under the 0.50 in use"),
        ((2, *CAT[1:], 0.9), "Missed", "no detection was made for it"),
    ],
)
def test_a_missed_object_s_reason(detection, outcome, reason, tmp_path):
    assert why(evaluate(tmp_path, [CAT], [detection], threshold=0.5))[-1] == (outcome, reason)


def test_max_detections_is_reported_and_can_be_raised(tmp_path):
    bolts = [(1, 1, [column * 10, row * 10, 8, 8]) for column in range(15) for row in range(10)]
    found = [(*bolt, 0.9) for bolt in bolts]
    capped, raised = (evaluate(tmp_path, bolts, found, max_detections=cap) for cap in (100, 150))
    assert (capped.metrics["ap"], raised.metrics["ap"]) == pytest.approx((67 / 101, 1))
    assert ("detections-capped" in note_codes(capped), "detections-capped" in note_codes(raised)) == (True, False)


def test_voc_gives_no_second_choice(tmp_path):
    truths = [CAT, (1, 1, [0, 10, 100, 100])]
    found = [(*CAT, 0.9), (*CAT, 0.8)]
    ap50 = [evaluate(tmp_path, truths, found, protocol=each).metrics["ap50"] for each in ("coco", "voc", "voc07")]
    assert ap50 == pytest.approx([1, 0.5, 6 / 11])


@pytest.mark.parametrize(
    ("detections", "cause"),
    [
        ([], "hold no boxes"),
        ([(1, 2, CAT[2], 0.9)], "another class"),
        ([(1, 1, [150, 0, 10, 10], 0.9)], "touch no object"),
        ([(1, 1, [0, 0, 100, 30], 0.9)], "loosely"),
    ],
)
def test_an_ap_near_zero_comes_with_its_cause(detections, cause, tmp_path):
    result = evaluate(tmp_path, [CAT], detections, class_ids=ClassIds.AS_IS)
    assert cause in next(note.message for note in result.notes if note.code == "ap-near-zero")


def test_the_json_holds_the_errors(tmp_path):
    paths = write_pets(tmp_path, photos=None, truths=[CAT], detections=[(1, 1, [0, 0, 100, 43], 0.8)])
    (run,) = study_json(open_study(paths, threshold=0))["runs"]
    assert list(run["errors"]) == ["cls", "loc", "both", "dupe", "bkg", "miss"]
    assert (run["errors"]["loc"], run["errors"]["miss"]["count"]) == ({"count": 1, "delta_ap": 1}, 0)


def test_the_starting_confidence_is_shown_as_the_best_f1_on_these_images(tmp_path):
    study = open_study(write_pets(tmp_path))
    assert (study.rule_words, "threshold-guessed" in note_codes(study.result)) == (
        "Confidence set for the best F1 on these images",
        True,
    )
    assert open_study(write_pets(tmp_path), threshold=0.7).rule_words == ""


def test_a_detector_with_nothing_on_images_where_another_has_detections_gets_a_finding(tmp_path):
    found, truth = write_pets(tmp_path, detections=[*PET_DETECTIONS, (3, 1, [0, 0, 9, 9], 0.5)])
    shy = write(tmp_path, "shy.json", coco_results(PET_DETECTIONS[:1]))
    notes = checked(open_study([found, shy], truth=truth), no_progress)
    (note,) = (note for note in notes if note.code == "images-without-detections")
    assert (note.run, '2 images where found has some: "2.png", "3.png"' in note.message) == ("shy", True)
