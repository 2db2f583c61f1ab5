"""A result that lacks scores, precision or predictions is an ordinary one: every figure and the report take it."""

import json

import pytest

from tests.files import PET_DETECTIONS, PETS, coco_truth, write, write_label_images, write_pets

OCCLUDED = [(*box[:3], dict(*box[3:]) | {"occluded": place % 2 == 0}) for place, box in enumerate(PETS)]
TABLES = {
    "binary": "y_true,y_score,site 1,.9,a 0,.6,a 1,.3,a 0,.1,a 1,,b 0,,b",
    "multiclass": "y_true,p_a,p_b,p_c,site a,.7,.2,.1,a b,.1,.2,.7,a c,.1,.1,.8,a a,.2,.7,.1,a a,,,,b c,,,,b",
    "confidence": "y_true,y_pred,confidence,site a,a,.7,a b,c,.6,a c,c,.8,a a,b,,a a,,,b c,,,b",
    "multilabel": "true_a,true_b,p_a,p_b,site 1,0,.9,.2,a 0,1,.6,.7,a 1,1,.3,.8,a 0,0,.1,.1,a 1,0,,,b 0,0,,,b",
    "ranking": "query,item,relevance,score,site p,a,1,.5,a p,b,0,.6,a q,a,1,.5,a q,b,0,.2,a r,a,1,,b",
}


def annotators(folder):
    others = [
        write(folder, f"{name}.json", coco_truth([box[:3] for box in PET_DETECTIONS[start:]]))
        for start, name in enumerate("ab")
    ]
    return [*others, "--truth", write_pets(folder)[1]]


def occluded(folder):
    found, truth = write_pets(folder, truths=OCCLUDED)
    return [found, write(folder, "again.json", found.read_bytes()), "--truth", truth, "--where", "occluded = true"]


def label_images(folder):
    predicted, truth = write_label_images(folder, [[[0, 1], [1, 2]]] * 3, [[[0, 1], [2, 2]]] * 2)
    return [predicted, "--truth", truth]


def table_case(name, *options):
    def arguments(folder):
        return [*(write(folder, file, TABLES[name].replace(" ", "\n")) for file in ("a.csv", "b.csv")), *options]

    return pytest.param(arguments, id=" ".join((name, *options)))


@pytest.mark.parametrize(
    "arguments",
    [
        annotators,
        occluded,
        label_images,
        *(table_case(name) for name in TABLES),
        *(table_case(name, "--where", "site = b") for name in TABLES),
        table_case("multiclass", "--positive", "a", "--threshold", "0.15"),
    ],
)
@pytest.mark.slow
def test_every_figure_and_the_report_are_written(arguments, workbench, tmp_path):
    given = arguments(tmp_path)
    for command in (
        ("evaluate", "--intervals", "--json"),
        ("export", "--figure", "all", "--format", "csv", "--out", tmp_path / "figures"),
        ("report", "--out", tmp_path / "report.html"),
    ):
        code, _, error = workbench(command[0], *given, *command[1:])
        assert code == 0, error
    assert (tmp_path / "figures" / "summary.csv").exists()


@pytest.mark.parametrize(("arguments", "key", "dog"), [(annotators, "f1", 0.5), (occluded, "recall", 0)])
def test_classes_without_an_ap_are_compared_by_what_they_have(arguments, key, dog, workbench, tmp_path):
    output = json.loads(workbench("evaluate", *arguments(tmp_path), "--intervals", "--json")[1])
    assert output["runs"][0]["per_class"]["dog"][key] == dog
    assert list(output["comparisons"][0]["per_class"]["dog"]) == [key]


def test_a_class_s_ap_is_not_held_against_its_f1(workbench, tmp_path):
    found, truth = write_pets(tmp_path)
    output = json.loads(workbench("evaluate", found, annotators(tmp_path)[0], "--truth", truth, "--json")[1])
    assert "per_class" not in output["comparisons"][0]
