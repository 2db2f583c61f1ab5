import numpy as np
import pytest
from hypothesis import given, settings
from pycocotools import mask
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from tests.strategies import boxes, generators
from workbench.metrics.detection.average_precision import matching_precision
from workbench.metrics.detection.candidates import CandidatePairs
from workbench.metrics.detection.coco import coco_scores
from workbench.metrics.detection.matching import match
from workbench.metrics.detection.operating_counts import OperatingCounts, cross_class_pairs
from workbench.metrics.detection.overlaps import find_overlaps

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")
IMAGES, CLASSES = 4, 3


def records(found, **fields):
    columns = {"image_id": found.image, "category_id": found.label, "bbox": found.geometry.bounds} | fields
    return [{key: column[row].tolist() for key, column in columns.items()} for row in range(len(found))]


def reference(truths, detections, iou=None):
    truth = COCO()
    ids = np.arange(len(truths)) + 1
    truth.dataset = {
        "info": {},
        "images": [{"id": index} for index in range(IMAGES)],
        "categories": [{"id": index} for index in range(CLASSES)],
        "annotations": records(truths, id=ids, area=truths.area, iscrowd=truths.crowd.astype(int)),
    }
    truth.createIndex()
    scorer = COCOeval(truth, truth.loadRes(records(detections, score=detections.score)), "bbox")
    if iou is not None:
        scorer.params.iouThrs = np.array([iou])
    scorer.evaluate()
    scorer.accumulate()
    return scorer


@settings(max_examples=120)
@given(generators)
def test_the_twelve_numbers(rng):
    truths, detections = boxes(rng)
    scorer = reference(truths, detections)
    scorer.summarize()
    ours = coco_scores(CandidatePairs.of(truths, detections, CLASSES)).values
    assert [-1 if value is None else value for value in ours.values()] == pytest.approx(scorer.stats, abs=1e-9)


@given(generators)
def test_any_operating_point(rng):
    truths, detections = boxes(rng)
    iou, confidence = rng.choice([0.1, 0.33, 0.5, 0.8, 1.0]), rng.choice(detections.score)
    scorer = reference(truths, detections, iou)
    candidates = CandidatePairs.of(truths, detections, CLASSES)
    matching = match(candidates, iou)
    operating = OperatingCounts(
        candidates, matching, cross_class_pairs(candidates, matching), candidates.shown_at(confidence)
    )

    tp, fp = np.zeros((2, CLASSES), int)
    for image in filter(None, scorer.evalImgs):
        if image["aRng"] == scorer.params.areaRng[0]:
            counted = (np.array(image["dtScores"]) >= confidence) & ~image["dtIgnore"][0].astype(bool)
            tp[image["category_id"]] += (counted & (image["dtMatches"][0] > 0)).sum()
            fp[image["category_id"]] += (counted & (image["dtMatches"][0] == 0)).sum()
    assert operating.counts.tp.tolist() == operating.matrix.diagonal()[:-1].tolist() == tp.tolist()
    assert operating.counts.predicted.tolist() == operating.matrix.sum(axis=0)[:-1].tolist() == (tp + fp).tolist()
    assert operating.matrix.sum(axis=1)[:-1].tolist() == candidates.support.tolist()
    ours = np.nan_to_num(matching_precision(candidates, matching), nan=-1)
    assert ours == pytest.approx(scorer.eval["precision"][0, :, :, 0, -1].T, abs=1e-9)


@given(generators)
def test_pruning_loses_no_overlap(rng):
    truths, detections = boxes(rng, ties=False)
    truths.geometry.bounds[:, 0] *= rng.choice([1, 10])
    expected = mask.iou(detections.geometry.bounds, truths.geometry.bounds, truths.crowd.astype(np.uint8))
    expected[detections.image[:, None] != truths.image] = 0
    pairs, ours = find_overlaps(detections, truths, truths.crowd), np.zeros_like(expected)
    ours[pairs.detection, pairs.truth] = pairs.iou
    assert ours == pytest.approx(expected, abs=1e-12)
