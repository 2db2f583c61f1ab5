"""Every figure follows the run, the baseline, the class, the filter and the threshold, or says which it does not."""

from dataclasses import fields, is_dataclass, replace

import numpy as np
import pandas as pd
import pytest

from tests.files import coco_results, coco_truth, open_study, write, write_label_images
from workbench.evaluation import edits
from workbench.evaluation.results.result import focus_choices
from workbench.evaluation.selection import OfClass
from workbench.evaluation.threshold_edits import set_threshold
from workbench.figures.descriptions.chart import Chart, Empty
from workbench.figures.descriptions.details import Details
from workbench.figures.descriptions.gallery import Gallery
from workbench.figures.descriptions.records import Records
from workbench.figures.scope import Context, unfollowed_words
from workbench.figures.view import View
from workbench.tasks.registry import figures_of
from workbench.utils.progress import no_progress

ROWS, IMAGES = 360, 150


def write_table_runs(folder, task):
    """Returns the options that open three models, each with a validation and a test split."""
    draw, splits = np.random.default_rng(0), []
    for split in ("validation", "test"):
        about = {"region": draw.choice(["north", "south"], ROWS), "age": draw.integers(18, 70, ROWS)}
        about |= {"income": draw.normal(30, 5, ROWS)}
        labels, amounts, tags = draw.integers(3, size=ROWS), draw.normal(50, 9, ROWS), draw.integers(2, size=(2, ROWS))
        for model, skill in zip("abc", (5, 3, 2), strict=True):
            # All but b are much worse in the north, so that there are weak slices to find.
            skill = skill * np.where((about["region"] == "north") & (model != "b"), 0.1, 1)
            chances = draw.gamma(1 + skill * (labels == np.arange(3)[:, None]))
            columns = {
                "binary": {"y_true": tags[0], "y_score": draw.beta(1 + skill * tags[0], 1 + skill * (1 - tags[0]))},
                "multiclass": {"y_true": labels} | {f"prob_{i}": own / chances.sum(0) for i, own in enumerate(chances)},
                "multilabel": {f"true_{name}": own for name, own in zip(("cat", "dog"), tags, strict=True)}
                | {
                    f"prob_{name}": draw.beta(1 + skill * own, 2)
                    for name, own in zip(("cat", "dog"), tags, strict=True)
                },
                "regression": {"y_true": amounts, "y_pred": draw.normal(amounts, 9 / skill)}
                | {"date": pd.date_range("2024-01-01", periods=ROWS)},
                "ranking": {"query": np.arange(ROWS) // 6, "item": np.arange(ROWS) % 6, "relevance": labels}
                | {"score": draw.normal(skill * labels, 3), "region": np.repeat(about["region"][::6], 6)},
            }[task]
            text = pd.DataFrame(about | columns | {f"input_of_{model}": draw.random(ROWS)}).to_csv(index=False)
            splits.append((f"{model}:{split}", write(folder, f"{model}-{split}.csv", text)))
    return {"paths": [], "splits": tuple(splits)}


def write_box_runs(folder):
    draw = np.random.default_rng(0)
    objects = [
        (image, int(draw.integers(1, 4)), [50 * place, 5, int(draw.integers(10, 45)), int(draw.integers(20, 90))])
        for image in range(1, IMAGES + 1)
        for place in range(4)
    ]
    paths = [write(folder, "truth.json", coco_truth(objects, ("cat", "dog", "eel"), IMAGES))]
    for model in "abc":
        found = [
            (
                image,
                label if draw.random() < 0.8 else label % 3 + 1,
                (box + draw.uniform(0, 7, 4)).tolist(),
                draw.random(),
            )
            for image, label, box in objects * 2
            if draw.random() < (0.1 if box[2] < 25 and model != "b" else 0.7)
        ]
        paths.append(write(folder, f"{model}.json", coco_results(found)))
    return {"paths": paths}


def write_label_runs(folder):
    draw = np.random.default_rng(0)
    truths = draw.integers(3, size=(IMAGES, 4, 4))
    noisy = (np.where(draw.random(truths.shape) < 0.7, truths, draw.integers(3, size=truths.shape)) for _ in "abc")
    runs = [write_label_images(folder / model, truths, own) for model, own in zip("abc", noisy, strict=True)]
    return {"paths": [run[0].rename(folder / f"{run[0].parent.name}_out") for run in runs], "truth": runs[0][1]}


def write_runs(folder, task):
    """Returns the options that open three models of that task."""
    if task == "detection":
        return write_box_runs(folder)
    return write_label_runs(folder) if task == "segmentation" else write_table_runs(folder, task)


FILTERS = {"detection": "area > 2500", "segmentation": "image in (1, 2, 3)"}
TASKS = ("binary", "multiclass", "multilabel", "regression", "ranking", "detection", "segmentation")


@pytest.fixture(scope="module", params=TASKS)
def study(request, tmp_path_factory):
    folder, task = tmp_path_factory.mktemp("runs"), request.param
    study = open_study(**write_runs(folder, task))
    assert (study.task, len(study.models)) == (task, 3)
    return study.with_settings(replace(study.settings, run=study.result.run.name, baseline=study.models[1]))


def with_class(study):
    classes = list(focus_choices(study.result))
    return study.with_settings(replace(study.settings, focus=classes[1])) if classes else None


def before_and_after(study, context):
    """Returns two studies that differ in that part of the context alone, or None if the task lacks it."""
    match context:
        case Context.RUN:
            return study, study.with_settings(edits.show_run(study, study.others[-1].run.name))
        case Context.BASELINE:
            return study, study.with_settings(replace(study.settings, baseline=study.models[2]))
        case Context.CLASS:
            return with_class(study) and (study, with_class(study))
        case Context.FILTER:
            return study, study.with_settings(edits.set_filter(study, FILTERS.get(study.task, "region = south")))
        case Context.THRESHOLD if study.result.thresholding:
            start = with_class(study) if study.result.thresholding.belongs_to_class else study
            return start, start.with_settings(set_threshold(start, 0.83))
    return None


def view_of(study):
    """As in the window, the class in view is also the selection."""
    focus = study.settings.focus
    columns = {"by": "age", "by_second": "region"} if "age" in study.result.columns.names else {}
    return View(selection=None if focus is None else OfClass(focus)).with_values(**columns)


def content(figure):
    """Returns all that is drawn but the caption, as plain values."""
    match figure:
        case Records():
            return content(figure.listing.columns())
        case Gallery():
            return content([figure.items, *map(figure.tile, figure.items[:20].tolist())])
        case np.ndarray() | pd.Series():
            return repr(figure.tolist())
        case list() | tuple():
            return [content(part) for part in figure]
        case dict():
            return content(list(figure.items()))
    if is_dataclass(figure):
        drawn = (part.name for part in fields(figure) if part.name not in ("caption", "conditions", "hint", "title"))
        return [content(getattr(figure, name)) for name in drawn]
    return repr(figure) if isinstance(figure, str | int | float | np.generic) else None


def caption_of(figure):
    return f"{figure.caption} {figure.hint}" if isinstance(figure, Chart) else figure.caption


@pytest.mark.parametrize("context", Context)
@pytest.mark.slow
def test_a_figure_changes_with_it_or_says_that_it_does_not(study, context):
    if not (pair := before_and_after(study, context)):
        return
    excuses, silent, drawn = [unfollowed_words(pair[1], context)], [], 0
    if context is Context.BASELINE:
        # A figure of every run has the baseline among them.
        excuses.append(unfollowed_words(pair[1], Context.RUN))
    assert all(excuses)
    for figure in (figure for figure in figures_of(study) if figure.kind is not Details):
        before, after = (figure.shown(own, view_of(own), no_progress) for own in pair)
        if isinstance(before, Empty) or isinstance(after, Empty):
            continue
        drawn += 1
        if content(before) == content(after) and not any(words in caption_of(after) for words in excuses):
            silent.append(figure.name)
    assert silent == []
    assert drawn > 5
