import hashlib
import re
import time
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader

from tests.files import QUANTITIES, SCORED, open_study, study_of, write, write_pets
from workbench.evaluation.settings import RunThresholds
from workbench.export.json_output import study_json
from workbench.export.report.blocks import Pictures
from workbench.export.report.content import ReportDraft
from workbench.export.report.numbers import metrics_block
from workbench.export.report.options import ReportOptions
from workbench.figures.view import View
from workbench.utils.progress import no_progress

ODD = "</svg><script>alert(1)</script>"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.texts = set(), [], []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href", "xlink:href")]

    def handle_data(self, text):
        self.texts.append(text)


def sections(study, **options):
    report = ReportDraft(study, View(), lambda _: []).report(ReportOptions(**options), no_progress)
    return {section.title: section.blocks for section in report.sections}


def pdf_pages(workbench, folder, text, *options):
    code, _, error = workbench("report", write(folder, "m.csv", text), "--out", folder / "r.pdf", *options)
    assert code == 0, error
    return [" ".join(page.extract_text().split()) for page in PdfReader(folder / "r.pdf").pages]


def scored_rows(share_positive):
    draw = np.random.default_rng(0)
    truth = draw.random(400) < share_positive
    return pd.DataFrame({"y_true": truth.astype(int), "y_score": draw.beta(1 + 3 * truth, 3).round(3)})


def test_the_page_holds_everything_and_runs_nothing(workbench, tmp_path):
    found, truth = write_pets(tmp_path, classes=(ODD, "{{ 7 * 7 }}"))
    assert workbench("report", found, truth, "--title", ODD, "--out", tmp_path / "r.html")[0] == 0
    page = Page(tmp_path / "r.html")
    assert {"svg", "img"} <= page.tags
    assert "script" not in page.tags
    assert all(link.startswith(("#", "data:")) for link in page.links)
    assert {ODD, "{{ 7 * 7 }}", hashlib.sha256(truth.read_bytes()).hexdigest()} <= set(page.texts)
    assert str(tmp_path) not in "".join(page.texts)


def test_the_pdf_is_paginated_and_leads_with_the_conclusion(workbench, tmp_path):
    pages = pdf_pages(workbench, tmp_path, QUANTITIES, "--comment", "Ship it")
    assert re.search(r"Evaluation of m.*Ship it.*MAE 2\.875.*The largest errors", pages[0])
    assert f"{len(pages)} of {len(pages)}" in pages[-1]
    assert "bootstrap" in pages[-1]
    assert "DeLong" not in "".join(pages)
    assert not re.search(r"--[a-z]", "".join(pages))
    assert not any(page.images for page in PdfReader(tmp_path / "r.pdf").pages)


def test_no_text_is_markup_in_the_pdf(workbench, tmp_path):
    text = '#read("m.csv") *a* _b_ $c$ <d> @e // f'
    options = ("--title", text, "--comment", text, "--sections", "method")
    assert pdf_pages(workbench, tmp_path, QUANTITIES, *options)[0].count(text) >= 2


@pytest.mark.parametrize(("share", "has_roc"), [(0.04, False), (0.4, True)])
def test_rare_positives_get_no_roc_curve(tmp_path, share, has_roc):
    report = repr(sections(study_of(tmp_path, scored_rows(share).to_csv(index=False))))
    assert ("Precision and recall" in report, "ROC curve" in report) == (True, has_roc)


def test_the_worst_rows_show_their_text_and_ids_make_no_slices(tmp_path):
    rows = scored_rows(0.4).assign(id=range(400), text=[f"the words of message number {n} go on" for n in range(400)])
    found = sections(study_of(tmp_path, rows.to_csv(index=False)))
    assert rows.text[(rows.y_true - rows.y_score).abs().idxmax()] in repr(found["Where it fails worst"])
    assert " by id" not in repr(found)


def test_only_the_chosen_sections_follow_the_summary(workbench, tmp_path):
    assert workbench("report", write(tmp_path, "m.csv", SCORED), "--sections", "Metrics", "--out", tmp_path / "r.html")
    texts = Page(tmp_path / "r.html").texts
    assert ("Metrics" in texts, "Figures" in texts) == (True, False)


@pytest.mark.parametrize(
    ("wrong", "words"),
    [
        (20, "old is better than new: Balanced accuracy is 1.000 for old and 0.500 for new, a lead of 0.500"),
        (1, "Neither"),
    ],
)
def test_the_first_page_says_which_model_is_better(tmp_path, wrong, words):
    rows = [f"old,{row % 2},{row % 2}" for row in range(40)]
    rows += [f"new,{row % 2},{(row + (row < wrong)) % 2}" for row in range(40)]
    assert sections(study_of(tmp_path, "\n".join(["model,y_true,y_pred", *rows])))["In short"][0].text.startswith(words)


@pytest.mark.parametrize(
    "text",
    [
        "y_true,y_pred\na,a\n",
        "y_true,y_pred\na,b\nb,c\nc,c\n",
        "true_a,true_b,prob_a,prob_b\n1,1,0.9,0.2\n0,0,0.4,0.1\n",
        "query,item,score,relevance\nq,a,0.9,0\nq,b,0.5,1\n",
    ],
)
def test_every_task_has_its_sections(tmp_path, text):
    assert {"In short", "Metrics", "Where it fails worst"} <= sections(study_of(tmp_path, text)).keys()


def test_a_file_that_changed_after_reading_gets_no_hash(tmp_path):
    study = open_study([write(tmp_path, "p.csv", SCORED)])
    time.sleep(0.05)  # file times are coarse
    write(tmp_path, "p.csv", SCORED + "1,0.5\n")
    assert "changed" in sections(study)["What was evaluated, and how"][-1].rows[1][1]


@pytest.mark.parametrize("second", [0.5, 0.2])
def test_net_benefits_stand_side_by_side_only_at_one_threshold(tmp_path, second):
    paths = [write(tmp_path, name, SCORED) for name in ("a.csv", "b.csv")]
    study = open_study(paths, thresholds=(RunThresholds("a", 0.5), RunThresholds("b", second)))
    table = metrics_block(study, study_json(study)["runs"])
    assert ("Net benefit" in [row[0] for row in table.rows]) == (second == 0.5)


def test_the_comparison_of_classes_starts_with_the_largest_change(tmp_path):
    """Only the last of many classes has changed, and for the better."""
    truth = np.repeat([f"c{number:02}" for number in range(14)], 40)
    frame = pd.DataFrame({"y_true": truth, "pred_old": np.where(truth == "c13", "c12", truth), "pred_new": truth})
    study = study_of(tmp_path, frame.to_csv(index=False), run="new")
    blocks = [block for own in sections(study).values() for block in own]
    figures = [picture.figure for block in blocks if isinstance(block, Pictures) for picture in block.pictures]
    assert next(figure for figure in figures if figure.title.endswith("each class")).rows[0].name == "c13"
