"""Tags: what they name, what they cost, and that they change nothing else."""

import json

import numpy as np
import pandas as pd
import pytest

from tests.evaluation.reviews import corrections_file, with_corrections, with_verdict
from tests.evaluation.studies import describe, open_frames
from tests.files import PET_DETECTIONS, coco_results, note_codes, open_study, write, write_label_images, write_pets
from workbench.core.corrections import Action, Correction, read_corrections
from workbench.core.errors import InputError
from workbench.evaluation.results.causes import Cost
from workbench.evaluation.results.review import Verdict
from workbench.evaluation.review_notes import label_error_rate
from workbench.evaluation.selection import Outcome, Tagged, Untagged
from workbench.evaluation.slicing.slices import slices
from workbench.export.json_output import study_json
from workbench.export.report.causes import cause_blocks
from workbench.figures.view import View
from workbench.readers.samples import SAMPLES
from workbench.utils.progress import no_progress

ROWS = pd.DataFrame({"id": list("abcdef"), "y_true": [1, 1, 0, 0, 0, 1], "y_pred": [0, 1, 0, 1, 0, 0]})


def on_rows(**ids):
    return tuple(Correction(Action.TAG, id=row, tag=name) for name, rows in ids.items() for row in rows)


def tagged(study, items, name="cause"):
    tags = study.runs.identified(tuple(study.result.review.tag(int(item), name) for item in items))
    return with_corrections(study, (*study.settings.corrections, *tags))


def boxes_with(study, outcome):
    items = np.arange(len(study.result.items.ids))
    return items[study.result.items.boxes.outcome(items) == outcome]


def test_each_model_has_its_own_costs_with_the_costliest_first(tmp_path):
    study = open_frames(tmp_path, ROWS, ROWS.assign(y_pred=[1, 0, 0, 1, 0, 1]))
    study = with_corrections(study, on_rows(rare="b", glare="ade"))
    first, second = (run["tags"] for run in study_json(study)["runs"])
    assert list(first.items()) == [
        ("glare", {"count": 3, "errors": 2, "gain": pytest.approx(2 / 6)}),
        ("rare", {"count": 1, "errors": 0, "gain": 0}),
    ]
    assert (second["glare"]["errors"], second["rare"]["errors"]) == (1, 1)
    table = describe(study, "tags")
    assert [row.name for row in table.rows] == ["glare", "rare", "No tag yet"]
    assert table.caption.startswith("1 of 3 errors has no tag yet")
    assert study.result.items.in_order(Untagged()).tolist() == [5]


def test_every_open_model_has_a_column_of_gains(tmp_path):
    study = open_frames(tmp_path, *[ROWS] * 5, ROWS.assign(y_pred=[1, 0, 0, 1, 0, 1]))
    table = describe(with_corrections(study, on_rows(glare="a")), "tags")
    assert table.headings[2:] == tuple(f"Gain for {name}" for name in "abcdef")
    assert [gain for _, gain in table.rows[0].cells[1:]] == pytest.approx([1 / 6] * 5 + [0])


def test_a_tag_by_number_alone_says_that_it_needs_the_same_order(tmp_path):
    study = with_corrections(open_frames(tmp_path, ROWS), [Correction(Action.TAG, row=1, tag="glare")])
    assert note_codes(study) == {"tags-by-position"}


def test_a_tag_is_no_correction_and_keeps_the_caches(tmp_path):
    plain = open_frames(tmp_path, ROWS)
    study = with_corrections(plain, on_rows(glare="a"))
    with_tags, without = study_json(study), study_json(plain)
    del with_tags["runs"][0]["tags"]
    assert (with_tags, study.truth_words) == (without, "")
    assert study.result.cache is plain.result.cache


def test_gains_follow_the_weights_and_a_lower_mae_is_a_gain(tmp_path):
    weighted = open_frames(tmp_path, ROWS.assign(sample_weight=[5, 1, 1, 1, 1, 1]))
    assert with_corrections(weighted, on_rows(a="ab")).result.causes.costs["a"] == Cost(2, 1, 0.5)
    amounts = pd.DataFrame({"id": list("abcd"), "y_true": [1.5, 2.5, 3.5, 4.5], "y_pred": [3.5, 2.5, 2.5, 8.5]})
    assert with_corrections(open_frames(tmp_path, amounts), on_rows(a="abc")).result.causes.costs["a"] == Cost(
        3, 2, 0.75
    )


@pytest.mark.parametrize(
    ("where", "rows"),
    [
        ("tag = GLARE", 2),
        ("tag = glare and tag = night", 1),
        ("tag != glare", 4),
        ("tag is missing", 3),
        ("tag in (glare, night)", 3),
    ],
)
def test_filters_know_that_an_item_may_have_several_tags(where, rows, tmp_path):
    entries = [
        {"action": "tag", "id": row, "tag": name}
        for row, name in zip("abbc", ("glare", " Glare", "night", "night"), strict=True)
    ]
    study = open_frames(tmp_path, ROWS, corrections=read_corrections(corrections_file(tmp_path, *entries)), where=where)
    assert study.result.units == rows


def test_slices_by_tag_overlap(tmp_path):
    study = with_corrections(open_frames(tmp_path, ROWS), on_rows(glare="ab", night="bc"))
    found = {part.name: part.size for part in slices(study.result, "tag", no_progress)}
    assert found == {"glare": 2, "night": 2, "(no tag)": 3}


def test_a_file_s_own_column_keeps_the_name_tag(tmp_path):
    frame, tags = ROWS.assign(tag=["x", "x", "x", "x", "y", "y"]), on_rows(x="a")
    sizes = [
        open_frames(tmp_path, frame, corrections=tags, where=f"{name} = x").result.units for name in ("tag", "user_tag")
    ]
    assert sizes == [4, 1]


def test_a_tag_follows_a_row_without_an_id_into_a_sorted_file_with_a_new_label(tmp_path):
    frame = ROWS.rename(columns={"id": "note"}).assign(note=[f"about {name} things" for name in "abcdef"])
    tags = tagged(open_frames(tmp_path, frame), [0]).settings.corrections
    study = open_frames(tmp_path, frame.assign(y_true=[0, 1, 0, 0, 0, 1])[::-1], corrections=tags)
    assert study.result.items.in_order(Tagged("cause")).tolist() == [5]


def test_a_tag_that_finds_nothing_gets_a_note_of_its_own(tmp_path):
    study = with_corrections(open_frames(tmp_path, ROWS), on_rows(glare="az"))
    assert note_codes(study) == {"tags-unfit"}


@pytest.mark.parametrize(
    ("entry", "said"),
    [
        ({"action": "tag"}, "needs a name"),
        ({"action": "tag", "tag": "x" * 101}, "at most 100"),
        ({"action": "confirm", "tag": "x"}, "takes no"),
    ],
)
def test_a_bad_tag_is_refused(entry, said, tmp_path):
    with pytest.raises(InputError, match=said):
        read_corrections(corrections_file(tmp_path, entry | {"id": "a"}))


def test_the_team_s_list_is_not_taken_for_a_damaged_file(tmp_path):
    with pytest.raises(InputError, match="export them as JSON"):
        read_corrections(write(tmp_path, "team.csv", "id,action\na,ask"))


def test_the_team_s_list_has_the_questions_among_the_verdicts_and_no_other_tag(tmp_path):
    study = with_corrections(open_frames(tmp_path, ROWS), on_rows(glare="a"))
    study = with_verdict(with_verdict(study, 1, Verdict.ASK), 2, Verdict.EXCLUDE)
    study = with_corrections(study, (*study.settings.corrections, Correction(Action.EXCLUDE, id="z")))
    data = describe(study, "corrections").data()
    assert (data["id"], data["action"]) == (["b", "c", "z"], ["ask", "exclude", "exclude"])
    assert [status == "Applies" for status in data["status"]] == [True, True, False]


def test_a_question_does_not_count_as_a_label_that_is_right(tmp_path):
    study = open_frames(tmp_path, ROWS)
    first, second = study.result.review.random_sample[:2]
    study = with_verdict(with_verdict(study, first, Verdict.ASK), second, Verdict.CONFIRM)
    rate = label_error_rate(study.original.result, study.result)
    assert (rate.reviewed, rate.asked) == (1, 1)


def test_a_label_image_s_gain_is_in_miou_and_it_can_be_asked_about(tmp_path):
    paths = write_label_images(tmp_path, [[[0, 0, 1, 1]], [[0, 0, 1, 1]]], [[[0, 1, 1, 1]], [[0, 0, 0, 1]]])
    study = with_verdict(tagged(open_study(paths), [0]), 1, Verdict.ASK)
    assert study.result.causes.costs["cause"] == Cost(1, 1, pytest.approx((4 / 5 + 3 / 4) / 2 - 3 / 5))
    assert describe(study, "corrections").data()["instruction"] == ["Ask the labelling team"]


def test_a_wrong_class_is_one_error_whose_tag_follows_the_object(tmp_path):
    found, truth = write_pets(tmp_path)
    study = open_study([found, truth], threshold=0.2)
    study = tagged(study, boxes_with(study, Outcome.CLASSIFICATION))
    # Dogs go from 51 of the 101 recalls to all; the false cat came after the only one that is found.
    assert study.result.causes.costs["cause"] == Cost(1, 1, pytest.approx(50 / 101 / 2))
    for detections, errors in (([(2, 2, [11, 11, 40, 40], 0.9)], 0), (PET_DETECTIONS[:1], 1)):
        later = open_study(
            [write(tmp_path, "later.json", coco_results(detections)), truth],
            corrections=study.settings.corrections,
            threshold=0.2,
        )
        cost = later.result.causes.costs["cause"]
        assert (cost.count, cost.errors) == (1, errors)


@pytest.mark.parametrize(("box", "errors"), [([101, 71, 20, 20], 1), ([115, 70, 20, 20], 0)])
def test_a_false_positive_s_tag_stays_at_its_place(box, errors, tmp_path):
    found, truth = write_pets(tmp_path)
    study = open_study([found, truth], threshold=0.2)
    tags = tagged(study, boxes_with(study, Outcome.BACKGROUND)).settings.corrections
    later = write(tmp_path, "later.json", coco_results([PET_DETECTIONS[0], (2, 1, box, 0.95)]))
    study = open_study([later, truth], corrections=tags, threshold=0.2)
    assert study.result.causes.costs["cause"] == Cost(errors, errors, pytest.approx(errors * 51 / 101 / 4))
    assert "tags-unfit" not in note_codes(study)


def test_a_false_positive_keeps_its_tag_when_it_is_added_to_the_truth(tmp_path):
    study = open_study(write_pets(tmp_path), threshold=0.2)
    [stray] = boxes_with(study, Outcome.BACKGROUND)
    study = with_verdict(tagged(study, [stray]), stray, Verdict.ADD)
    assert study.result.causes.costs["cause"] == Cost(1, 0, 0)


def test_the_team_s_list_says_where_a_row_without_an_id_stands(tmp_path):
    study = open_study([write(tmp_path, "p.csv", "split,y_true,y_pred\ntrain,0,1\ntrain,1,1\ntest,0,0\ntest,1,0")])
    data = describe(with_verdict(study, 1, Verdict.ASK), "corrections").data()
    assert (data["row"], data["line_in_file"]) == (["2"], ["5"])


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.name)
def test_every_task_can_ask_the_team(sample):
    study = open_study(sample.paths)
    assert Verdict.ASK in study.result.review.verdict_words
    assert with_verdict(study, 0, Verdict.ASK).result.causes.costs["ask the labelling team"].count > 0


def test_a_duplicate_s_tag_does_not_reach_the_true_positive(tmp_path):
    found, truth = write_pets(tmp_path, detections=[PET_DETECTIONS[0], (1, 1, [11, 11, 40, 40], 0.8)])
    study = open_study([found, truth], threshold=0.2)
    study = tagged(study, boxes_with(study, Outcome.DUPLICATE))
    later = open_study(
        [write(tmp_path, "later.json", coco_results([(1, 1, [12, 12, 40, 40], 0.9)])), truth],
        corrections=study.settings.corrections,
    )
    assert [own.result.causes.costs["cause"].count for own in (study, later)] == [1, 0]


def test_tags_reach_whole_images_and_added_objects_and_filter_boxes(tmp_path):
    paths, added = write_pets(tmp_path), Correction(Action.ADD, image="3.png", box=(5, 5, 30, 30), label="dog")
    study = open_study(paths, threshold=0.2, corrections=(Correction(Action.TAG, image="1.png", tag="night"), added))
    study = tagged(study, boxes_with(study, Outcome.MISSED))
    assert {name: cost.count for name, cost in study.result.causes.costs.items()} == {"cause": 2, "night": 2}
    # Taking a tag away from before it must not change which object was added.
    assert with_corrections(study, study.settings.corrections[1:]).result.causes.costs["cause"].count == 2
    metrics = open_study(
        paths, threshold=0.2, corrections=study.settings.corrections, where="tag = night"
    ).result.metrics
    assert (metrics["tp"], metrics["fp"], metrics["fn"]) == (2, 0, 0)


@pytest.mark.parametrize("protocol", ["coco", "voc"])
@pytest.mark.parametrize("seed", range(4))
def test_the_gain_in_ap_is_that_of_a_file_with_those_errors_mended(seed, protocol, tmp_path):
    random = np.random.default_rng(seed)
    truths = [(image, int(random.integers(1, 3)), [45 * at, 10, 30, 30]) for image in (1, 2, 3) for at in range(4)]
    hits = [(*truth, random.uniform(0.1, 0.9)) for truth in truths if random.random() < 0.6]
    strays = [(1 + at % 3, 1 + at % 2, [20 * at, 60, 15, 15], random.uniform(0.1, 0.9)) for at in range(8)]
    options = {"threshold": 0.4, "protocol": protocol}
    study = open_study(write_pets(tmp_path, truths=truths, detections=hits + strays), **options)
    errors = study.result.causes.untagged_errors
    assert study.result.causes.gain(errors) == pytest.approx(1 - study.result.metrics["ap50"])

    boxes = study.result.items.boxes.describe(errors[::2])
    places = [(box.image + 1, box.label + 1, list(box.xywh)) for box in boxes]
    mended = [own for own in hits + strays if own[:3] not in places]
    mended += [(*place, 1.0) for place, box in zip(places, boxes, strict=True) if box.is_truth]
    after = open_study(write_pets(tmp_path / "after", truths=truths, detections=mended), **options).result.metrics[
        "ap50"
    ]
    assert tagged(study, errors[::2]).result.causes.costs["cause"].gain == pytest.approx(
        after - study.result.metrics["ap50"]
    )


def test_the_report_s_examples_are_errors_at_the_threshold_in_use(tmp_path):
    frame = pd.DataFrame({"id": ["right", "wrong", "c"], "y_true": [0, 1, 1], "y_score": [0.8, 0.85, 0.95]})
    study = open_frames(tmp_path, frame, threshold=0.9, corrections=on_rows(glare=["right", "wrong"]))
    *_, table = cause_blocks(study, View())
    assert ("wrong" in str(table), "right" in str(table)) == (True, False)


def test_the_report_and_all_figures_have_the_causes_only_with_tags(workbench, tmp_path):
    table = write(tmp_path, "p.csv", ROWS.to_csv(index=False))
    tags = corrections_file(tmp_path, {"action": "tag", "id": "a", "tag": "<b>$glare$"})
    for folder, options in (("with", ("--corrections", tags)), ("without", ())):
        assert workbench("report", table, "--out", tmp_path / f"{folder}.html", *options)[0] == 0
        assert (
            workbench("export", table, "--figure", "all", "--format", "csv", "--out", tmp_path / folder, *options)[0]
            == 0
        )
        page = (tmp_path / f"{folder}.html").read_text(encoding="utf-8")
        assert ("&lt;b&gt;$glare$: 1 error" in page, "Causes of errors" in page) == (bool(options),) * 2
        assert (tmp_path / folder / "tags.csv").exists() == bool(options)
    assert (
        workbench("export", table, "--corrections", tags, "--figure", "corrections", "--out", tmp_path / "out.json")[0]
        == 0
    )
    assert json.loads((tmp_path / "out.json").read_text())["corrections"][0]["tag"] == "<b>$glare$"
