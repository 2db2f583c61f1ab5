"""Findings are in a person's words, ranked by what they cost, and the same wherever they are shown."""

import json
import re

import numpy as np
import pandas as pd
import pytest

from tests.evaluation.studies import open_frames
from tests.files import coco_results, open_study, write, write_label_images
from workbench.evaluation.selection import Outcome
from workbench.export.json_output import study_json
from workbench.readers.samples import SAMPLES
from workbench.tasks.findings import checked, what_to_fix
from workbench.tasks.main_errors import main_row_errors
from workbench.utils.numbers import format_shares
from workbench.utils.progress import no_progress


def fraud(inflation=1.0, rows=20_001):
    """Its scores are calibrated, but for the inflation of their odds."""
    random = np.random.default_rng(0)
    odds = np.exp(random.normal(-6, 1.6, rows))
    truth = random.random(rows) < odds / (1 + odds)
    return pd.DataFrame({"is_fraud": truth * 1, "score": inflation * odds / (1 + inflation * odds)})


def to_fix(study):
    return what_to_fix(study, checked(study, no_progress, study.result, searches=True))


@pytest.mark.parametrize("inflation", [4, 100])
def test_inflated_probabilities_are_a_finding_and_rare_positives_are_only_a_note(inflation, tmp_path):
    study = open_frames(tmp_path, frame := fraud(inflation))
    first = next(finding for finding in to_fix(study) if finding.code == "badly-calibrated")
    assert first.title == "Its probabilities are too high"
    assert first.message == f"They are {frame.score.mean():.1%} on average, and {frame.is_fraud.mean():.1%} come true."
    notes = {note["code"]: note for note in study_json(study)["notes"]}
    assert ("finding" in notes["badly-calibrated"], "finding" in notes["rare-positives"]) == (True, False)
    assert "is_fraud cases" in notes["rare-positives"]["message"]


def test_calibrated_rare_probabilities_raise_nothing(tmp_path):
    assert "badly-calibrated" not in [finding.code for finding in to_fix(open_frames(tmp_path, fraud()))]


@pytest.mark.parametrize(("shift", "titles"), [(3, ["It predicts too high"]), (-3, ["It predicts too low"]), (0.2, [])])
def test_a_bias_of_most_of_the_mae_is_a_finding(shift, titles, tmp_path):
    random = np.random.default_rng(0)
    truth, error = random.normal(100, 20, 500), random.normal(shift, 1, 500)
    study = open_frames(tmp_path, pd.DataFrame({"y_true": truth, "y_pred": truth + error}))
    found = [finding for finding in to_fix(study) if finding.code == "biased"]
    assert [finding.title for finding in found] == titles
    for finding in found:
        assert finding.cost == pytest.approx(1 - np.abs(error - error.mean()).mean() / np.abs(error).mean())


def test_one_huge_error_is_no_bias(tmp_path):
    random = np.random.default_rng(0)
    truth = random.normal(100, 20, 200)
    predicted = truth + np.r_[np.full(8, 500), random.normal(0, 1, 192)]
    codes = [
        finding.code for finding in to_fix(open_frames(tmp_path, pd.DataFrame({"y_true": truth, "y_pred": predicted})))
    ]
    assert "biased" not in codes


def test_a_confusion_of_pixels_states_what_mending_it_gains(tmp_path):
    truth = np.repeat([0, 1, 2], [40, 30, 30]).reshape(10, 10)
    predicted = truth.copy()
    predicted[4:6], predicted[0, :3] = 2, 1
    mended = np.where(truth == 1, truth, predicted)
    before, after = (
        open_study([paths[0]], truth=paths[1])
        for name, own in (("before", predicted), ("after", mended))
        for paths in [write_label_images(tmp_path / name, [truth], [own])]
    )
    first, gain = to_fix(before)[0], after.result.metrics["miou"] - before.result.metrics["miou"]
    assert first.title == '"1" is taken for "2"'
    assert first.message == f"That is 67% of its pixels. Fixing this would add {gain:.3f} to mIoU."


@pytest.fixture(scope="module")
def small_misses(tmp_path_factory):
    """Most small objects are missed, and the small detections are often false."""
    folder, random = tmp_path_factory.mktemp("small"), np.random.default_rng(0)
    objects, detections = [], []
    for image in range(1, 121):
        small, large = [5, 5, 10, 10], [40, 20, 60, 60]
        objects += [(image, 1, small), (image, 1, large)]
        detections.append((image, 1, large, 0.9))
        if random.random() < 0.3:
            detections.append((image, 1, small, 0.8))
        elif random.random() < 0.3:
            detections.append((image, 1, [150, 5, 10, 10], 0.8))
    truth = {
        "images": [{"id": image, "file_name": f"{image}.png", "width": 200, "height": 100} for image in range(1, 121)],
        "categories": [{"id": 1, "name": "cat"}],
        "annotations": [
            {"id": number, "image_id": image, "category_id": label, "bbox": box, "area": box[2] * box[3]}
            for number, (image, label, box) in enumerate(objects, 1)
        ],
    }
    found = write(folder, "found.json", coco_results([*detections, (1, 1, [150, 50, 30, 30], 0.01)]))
    return open_study([found], truth=write(folder, "truth.json", json.dumps(truth)), threshold=0.5)


def test_findings_that_say_the_same_are_one_and_their_examples_are_the_errors_named(small_misses):
    found, items = to_fix(small_misses), small_misses.result.items
    misses = [finding for finding in found if "missed" in finding.title]
    assert [finding.code for finding in misses] == ["weak-slice"]
    assert set(items.boxes.outcome(items.listing(misses[0].selection).items)) == {Outcome.MISSED}
    assert len(items.listing(misses[0].selection)) == small_misses.result.metrics["fn"]
    checks = [finding.cost for finding in found if finding.code != "costly-error"]
    assert checks == sorted(checks, reverse=True)


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.name)
def test_every_sample_has_something_to_fix_in_plain_words(sample):
    found = to_fix(open_study(sample.paths))
    assert found
    for finding in found:
        assert not re.search(r"--[a-z]|[<>]|\.$", finding.title)
        assert finding.message.endswith(".")


def test_the_terminal_and_the_report_use_the_same_words(workbench, tmp_path):
    frame = fraud(100, 20_000).assign(
        payment_id=np.arange(20_000) + 10**6, day=np.repeat(["2026-03-01", "2026-04-15"], 10_000)
    )
    frame = frame.assign(amount=np.arange(20_000) % 97, age=np.arange(20_000) % 53, hour=np.arange(20_000) % 24)
    path, page = tmp_path / "payments.csv", tmp_path / "report.html"
    frame.to_csv(path, index=False)
    first = to_fix(open_study([path]))[0]
    assert first.worded() in workbench("evaluate", path)[1]
    workbench("report", path, "--out", page)
    text = page.read_text(encoding="utf-8")
    assert f"<b>{first.title}.</b> {first.message}" in text
    assert "2026-03-01 to 2026-04-15" in text
    assert re.search(r"<th[^>]*>payment_id</th>.*<th[^>]*>is_fraud</th>", text, re.DOTALL)
    assert "95% CI" in text
    assert not re.search("Abstaining|Q-Q|amount.{1,9}age", text)


@pytest.mark.parametrize(
    ("shares", "texts"),
    [((0.328, 0.669), ["33%", "67%"]), ((0.28, 0.008), ["28.0%", "0.8%"]), ((0.501, 0.504), ["50.1%", "50.4%"])],
)
def test_shares_have_the_decimals_that_tell_them_apart(shares, texts):
    assert format_shares(*shares) == texts


def test_a_poor_default_threshold_and_a_thin_but_clearly_weak_class_are_named(tmp_path):
    random = np.random.default_rng(0)
    truth = random.random((1000, 3)) < [0.3, 0.3, 0.025]
    scores = np.clip(random.normal(np.where(truth, [0.6, 0.6, 0.35], 0.1), 0.1), 0, 1)
    frame = pd.DataFrame(
        np.c_[truth * 1, scores], columns=[f"{side}_{name}" for side in ("true", "prob") for name in "abc"]
    )
    titles = [finding.title for finding in main_row_errors(open_frames(tmp_path, frame).result)]
    assert titles[0] == "The threshold may be too high"
    assert 'Its weakest class is "c"' in titles
    assert main_row_errors(open_frames(tmp_path, frame, threshold=0.5).result)[0].title != titles[0]
