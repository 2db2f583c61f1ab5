"""The window says at first sight how good a model is and what to fix, and cuts no text."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from tests.files import SCORED, write
from tests.marks import slow_except
from tests.ui.cut_text import cut_texts
from tests.ui.driver import LEFT, click, drag, on_chart, shown, wait
from workbench.evaluation.results.review import Verdict
from workbench.evaluation.selection import BoxSelection, Changed, Outcome
from workbench.figures.view import ViewName
from workbench.readers.samples import SAMPLES, find_sample
from workbench.ui.widgets.icons import IconButton

WORDS = ("account", "billing", "delivery", "refund", "subscription", "password", "warranty", "invoice")
KINDS = ("question_about_existing_order", "complaint_about_late_response", "request_to_change_details", "other", "fee")
MODELS = ("roberta-large-finetuned-v2", "distilbert-base-uncased", "tfidf-logistic-regression")


def tickets(folder):
    """Three models with long names, on 40 long classes and long texts."""
    random, names = np.random.default_rng(0), np.array([f"{word}_{kind}" for word in WORDS for kind in KINDS])
    truth, channel = random.integers(40, size=1600), random.choice(["email", "phone transcript"], 1600)
    texts = [" ".join(random.choice(WORDS, random.integers(5, 90))) for _ in truth]
    for model, skill in zip(MODELS, (0.9, 0.8, 0.7), strict=True):
        is_right = random.random(1600) < skill - 0.3 * (channel != "email")
        columns = {"y_true": names[truth], "y_pred": names[np.where(is_right, truth, (truth + 1) % 40)]}
        pd.DataFrame({"id": range(1600), "text": texts, "channel": channel, **columns}).to_csv(
            folder / f"{model}.csv", index=False
        )
    return [folder / f"{model}.csv" for model in MODELS]


@pytest.mark.parametrize("name", slow_except(["tickets", *(sample.name for sample in SAMPLES)], "tickets", "detection"))
def test_no_text_is_cut_in_a_small_window(app, name):
    app.window.resize(1280, 720)
    app.open(tickets(app.folder) if name == "tickets" else find_sample(name).paths)
    for view in app.window.dock_area.views:
        app.show_view(view)
        wait(20)
        app.settle()
        assert (view, cut_texts(app.window), app.window.width()) == (view, [], 1280)


def test_a_label_without_room_is_found_out(app):
    app.open_text(SCORED)
    value = app.panel("summary").tiles[0].value
    value.setFixedWidth(60)
    assert cut_texts(app.window) == [f"LineLabel: {value.text()}"]


def test_the_headline_has_its_change_and_a_card_selects_its_rows(app):
    app.open(tickets(app.folder))
    summary, (own, baseline, _) = app.panel("summary"), app.workspace.study.results
    change = own.metrics["accuracy"] - baseline.metrics["accuracy"]
    assert summary.numbers.change.text().startswith(f"+{change:.3f} against {MODELS[1]} (")
    card = summary.cards.cards[0]
    assert (summary.cards.shown, card.title.text()) == (3, 'It is wrong more often where channel is "phone transcript"')
    QTest.mouseClick(card, LEFT)
    assert set(app.column("channel")) == {"phone transcript"}
    assert card.quote.text()[1:20] == app.column("text")[0].replace("\u200b", "")[:19]


def test_a_card_s_example_is_shown_in_the_viewer(pets):
    card = pets.panel("summary").cards.cards[0]
    pets.workspace.browser.show_image(2)
    click(card.examples, card.examples.tile_rectangle(0).center().toPoint())
    assert (shown(pets).source, pets.workspace.view.selection) == (
        card.examples.tile(0).crop.source,
        card.card.finding.selection,
    )


def test_a_multiclass_model_has_no_threshold_until_a_class_is_clicked(app):
    app.open(find_sample("multiclass").paths)
    assert not app.window.controls.threshold.isVisible()
    matrix = app.panel("confusion").canvas
    click(matrix, QPoint(int(matrix.area.geometry().left()) - 12, int(matrix.cell_rectangle(3, 0).center().y())))
    app.settle()
    assert app.workspace.state.settings.focus == matrix.heatmap.row_names[3]
    curve, before = app.panel("roc").canvas, app.tiles()["recall"]
    drag(curve, on_chart(curve, 0.3, 0.5), on_chart(curve, 0.6, 0.5))
    assert (app.window.controls.threshold.isVisible(), app.tiles()["recall"]) == (True, "1.000")
    assert before != "1.000"


def test_the_stepper_counts_errors(pets):
    errors = pets.workspace.result.metrics["fp"] + pets.workspace.result.metrics["fn"]
    assert pets.panel("image").stepper.place.text() == f"1 of {errors} errors"


def test_compare_opens_on_what_changed_and_leaves_it_behind(app):
    app.open(find_sample("detection").paths)
    app.show_view(ViewName.COMPARE)
    assert (app.workspace.view.selection, len(shown(app).panes)) == (Changed(for_the_better=False), 2)
    compare = app.panel("compare")
    assert len(compare.table.listing) == len(app.workspace.result.headline)
    compare.more.click()
    assert len(compare.table.listing) == len(compare.description.rows) > 10
    app.show_view(ViewName.OVERVIEW)
    assert (app.workspace.view.selection, len(shown(app).panes)) == (None, 1)


def test_only_the_verdicts_that_apply_are_offered(pets):
    pets.workspace.select(BoxSelection(frozenset({Outcome.MISSED})))
    pets.show_view(ViewName.INSPECT)
    offered = {verdict for verdict, button in pets.panel("verdicts").buttons.items() if button.isVisible()}
    assert offered == {Verdict.CONFIRM, Verdict.RELABEL, Verdict.REMOVE, Verdict.ASK}


def test_a_drawn_box_stays_while_it_is_named_and_is_then_the_current_one(pets):
    pets.show_view(ViewName.INSPECT)
    canvas = pets.panel("image").canvas
    canvas.fit()
    pets.press("d")
    start, end = (canvas.on_screen(*corner, 0, 0).topLeft().toPoint() for corner in ((120, 20), (180, 80)))
    drag(canvas, start, end)
    assert canvas.unnamed == pytest.approx((120, 20, 60, 60), abs=1)
    pets.search("dog")
    assert (canvas.unnamed, shown(pets).focus) == (None, pytest.approx((120, 20, 60, 60), abs=1))


def test_tabs_without_room_are_in_a_menu_and_the_chosen_one_is_remembered(pets):
    bar = pets.window.dock_area.docks["confusion"].titleBarWidget()
    next(action for action in bar.more.menu().actions() if action.text() == "All metrics").trigger()
    pets.show_view(ViewName.INSPECT)
    pets.show_view(ViewName.OVERVIEW)
    assert pets.window.dock_area.docks["metrics"].is_on_show


def test_icons_show_only_in_the_panel_in_use(pets):
    def are_quiet(name):
        return {
            button.is_quiet for button in pets.window.dock_area.docks[name].titleBarWidget().findChildren(IconButton)
        }

    QTest.mouseMove(pets.window.status)
    pets.panel("pr")
    assert (are_quiet("pr"), are_quiet("confusion")) == ({False}, {True})


def test_the_menus_hold_only_what_the_task_has(app):
    app.open(find_sample("regression").paths)
    assert [app.action(text).isVisible() for text in ("Raise the threshold", "Next image", "Next")] == [
        False,
        False,
        True,
    ]


def test_a_table_of_few_rows_gives_its_room_away(app):
    app.open(tickets(app.folder), name=ViewName.SLICES)
    app.workspace.scoring.set_filter("channel = email")
    app.settle()
    docks = app.window.dock_area.docks
    assert docks["weak-slices"].panel.description is None
    assert docks["weak-slices"].height() < docks["slices"].height() / 4


def test_changed_rows_show_the_baseline_s_answer(app):
    new = write(app.folder, "new.csv", "id,y_true,y_pred\n1,a,b\n2,b,b\n3,c,a\n")
    old = write(app.folder, "old.csv", "id,y_true,y_pred\n3,c,c\n2,b,a\n1,a,a\n")
    app.open([new, old], name=ViewName.COMPARE)
    assert [app.column(title) for title in ("Truth", "Predicted", "Baseline")] == [["a", "c"], ["b", "a"], ["a", "c"]]
