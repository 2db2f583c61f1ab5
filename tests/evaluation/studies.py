"""Studies from data frames and from arrays of boxes, by way of real files."""

from contextlib import contextmanager
from unittest.mock import patch

from tests.files import coco_results, coco_truth, write
from workbench.core.options import ClassIds
from workbench.workspace.opening import open_study

# The fewest at which a two-sided test can reach 5%: 2 in 41. The simulations take these, to afford many trials.
FEWEST_REPLICATES = 40


@contextmanager
def replicates(count):
    """Every bootstrap takes this many."""
    tables = patch.multiple("workbench.evaluation.table_result", FEW_REPLICATES=count, MANY_REPLICATES=count)
    with (
        tables,
        patch.multiple("workbench.tasks.detection.result", FEW_REPLICATES=count, MANY_REPLICATES=2 * count),
    ):
        yield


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
        return list(zip((boxes.image + 1).tolist(), (boxes.label + 1).tolist(), boxes.xywh.tolist(), last, strict=True))

    crowds = [{"iscrowd": int(crowd)} for crowd in truths.crowd]
    truth = write(folder, "truth.json", coco_truth(placed(truths, crowds), ("cat", "dog", "eel"), images))
    paths = [
        write(folder, f"{name}.json", coco_results(placed(found, found.score.tolist())))
        for name, found in zip("ab", models, strict=False)
    ]
    return open_study(paths, truth=truth, class_ids=ClassIds.AS_IS, **options)
