"""Studies from data frames and from arrays of boxes, by way of real files."""

from contextlib import contextmanager
from unittest.mock import patch

from tests.files import coco_results, coco_truth, open_study, write
from workbench.core.options import ClassIds
from workbench.figures.view import View
from workbench.tasks.registry import task_of
from workbench.utils.progress import no_progress

# The fewest at which a two-sided test can reach 5%: 2 in 41. The simulations take these, to afford many trials.
FEWEST_REPLICATES = 40


@contextmanager
def replicates(count):
    """Every bootstrap takes this many."""
    tables = patch.multiple("workbench.evaluation.tables.uncertainty", FEW_REPLICATES=count, MANY_REPLICATES=count)
    with (
        tables,
        patch.multiple("workbench.evaluation.statistics.like_for_like", FEW_REPLICATES=count, MANY_REPLICATES=count),
        patch.multiple("workbench.tasks.detection.uncertainty", FEW_REPLICATES=count, MANY_REPLICATES=2 * count),
    ):
        yield


def describe(study, figure, **view):
    """Returns the description of the task's figure of that name, with the fields of the view as keywords."""
    return task_of(study).figure(figure).describe(study, View().with_values(**view), no_progress)


def saved(folder, frame, name="p"):
    frame.to_parquet(path := folder / f"{name}.parquet", index=False)
    return path


def open_frames(folder, *frames, **options):
    """One model a frame, named a, b, and so on."""
    paths = [saved(folder, frame, name) for name, frame in zip("abcdef", frames, strict=False)]
    return open_study(paths, **options)


def open_splits(folder, splits, **options):
    """One model, with a file for each split."""
    files = tuple((name, saved(folder, frame, name)) for name, frame in splits.items())
    return open_study([], splits=files, **options)


def open_boxes(folder, truths, *models, images=4, **options):
    def placed(boxes, last):
        columns = (boxes.image + 1, boxes.label + 1, boxes.geometry.bounds)
        return list(zip(*(each.tolist() for each in columns), last, strict=True))

    crowds = [{"iscrowd": int(crowd)} for crowd in truths.crowd]
    truth = write(folder, "truth.json", coco_truth(placed(truths, crowds), ("cat", "dog", "eel"), images))
    paths = [
        write(folder, f"{name}.json", coco_results(placed(found, found.score.tolist())))
        for name, found in zip("ab", models, strict=False)
    ]
    return open_study(paths, truth=truth, class_ids=ClassIds.AS_IS, **options)
