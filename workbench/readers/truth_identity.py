"""Which truth a run is scored against: where it lies, and what it holds."""

import hashlib
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np

from workbench.core.datasets import Dataset, RankingDataset
from workbench.core.detection import DetectionRun
from workbench.core.runs import Run, TableRun
from workbench.core.segmentation import SegmentationRun

_digests = WeakKeyDictionary[Dataset, str]()


def truth_path(run: Run) -> Path:
    """Returns the file or the folder that holds the run's truth. It may hold the predictions too."""
    if isinstance(run, DetectionRun):
        return run.truth_source.path
    if isinstance(run, SegmentationRun):
        return run.label_folders[-1]
    assert isinstance(run, TableRun)
    has_own_file = any(item.kind == "file" and item.role == "truth" for item in run.inventory)
    return run.paths[1 if has_own_file else 0]


def truth_digest(run: Run) -> str:
    """Returns a text that is the same for the same truth, wherever its files lie. It reads none of them."""
    if run.dataset not in _digests:
        digest = hashlib.blake2b(truth_path(run).name.encode(errors="replace"), digest_size=16)
        for part in _contents(run):
            digest.update(np.ascontiguousarray(part).data if isinstance(part, np.ndarray) else ascii(part).encode())
        _digests[run.dataset] = digest.hexdigest()
    return _digests[run.dataset]


def _contents(run: Run) -> tuple[object, ...]:
    if isinstance(run, DetectionRun):
        truths = run.dataset.truths
        return run.dataset.images.names, truths.image, truths.label
    if isinstance(run, SegmentationRun):
        return run.dataset.images.names, np.bincount(run.predictions.truth, run.predictions.pixels)
    assert isinstance(run, TableRun)
    dataset = run.dataset
    if isinstance(dataset, RankingDataset):
        return dataset.queries, dataset.judged.value
    # Two small tables can have the same labels by chance, but hardly the same first and last rows too.
    columns = range(min(len(dataset.source.headers), 20))
    ends = [dataset.source.cell(int(row), column) for row in dataset.source_rows[[0, -1]] for column in columns]
    truth = vars(dataset)["truth"]
    # Which of two classes is the positive one is a choice, and no part of the truth.
    return ends, truth == truth[..., :1] if len(getattr(dataset, "classes", ())) == 2 else truth
