"""The metrics from arrays, the command as a whole process, and how both grow."""

import sys
from dataclasses import replace
from functools import partial

import numpy as np

from tests.benchmarks import peers, workloads
from tests.benchmarks.measuring import Row, agree, evaluating, in_turn, process, reporting
from tests.files import open_study
from workbench.evaluation.settings import Settings
from workbench.metrics.detection.candidates import CandidatePairs
from workbench.metrics.detection.coco import coco_scores
from workbench.tasks.registry import task_named


def _run(*paths):
    return open_study(paths).result.run


def _metrics_of(run):
    return task_named(run.task).result_type(run, Settings()).metrics


def coco():
    for name, paths in (("detection", workloads.detection()), ("crowded", workloads.crowded())):
        run = _run(*paths)

        def ours(run=run):
            return coco_scores(
                CandidatePairs.of(run.dataset.truths, run.predictions.detections, len(run.dataset.classes))
            ).values

        times, answers = in_turn(ours, *(peers.coco_evaluation(peer, *paths) for peer in peers.COCO_PEERS), rounds=7)
        for theirs in answers[1:]:
            agree(answers[0], theirs)
        best = int(np.argmin(times[1:]))
        yield Row(f"The 12 COCO numbers, `{name}`; {peers.COCO_PEERS[best]}", times[0], times[1 + best], "s")


def tables():
    truth, score = workloads.binary_arrays(10_000_000, np.random.default_rng(2))
    rows = np.arange(len(truth))
    small = _run(workloads.binary(10_000))
    dataset = replace(small.dataset, truth=truth.astype(np.int16), source_rows=rows)
    run = replace(small, dataset=dataset, predictions=replace(small.predictions, score=score), position=rows)
    times, answers = in_turn(partial(_metrics_of, run), partial(peers.binary_metrics, truth, score), rounds=3)
    agree(*answers)
    yield Row("All binary metrics, 10 million rows; scikit-learn", *times, "s")

    run = _run(workloads.multiclass(50_000))
    theirs = partial(peers.multiclass_metrics, run.dataset.truth, np.ascontiguousarray(run.predictions.scores.T))
    times, answers = in_turn(partial(_metrics_of, run), theirs, rounds=1)
    agree(*answers, tolerance=1e-5)  # scikit-learn sums these in single precision
    yield Row("Multiclass, 50,000 × 1,000; scikit-learn", *times, "s")


def commands():
    def script(*arguments):
        return partial(process, sys.executable, peers.__file__, *arguments)

    paths = workloads.detection()
    times, answers = in_turn(evaluating(*paths), *(script(peer, *paths) for peer in peers.COCO_PEERS), rounds=9)
    for theirs, _ in answers[1:]:
        agree(answers[0][0], theirs)
    best = int(np.argmin(times[1:]))
    yield Row(f"`evaluate` on `detection`; {peers.COCO_PEERS[best]}", times[0], times[1 + best], "s")
    yield Row("Its peak memory; that peer's", answers[0][1], answers[1 + best][1], "MB")

    path = workloads.binary(5_000_000)
    times, answers = in_turn(evaluating(path), script("scikit-learn", path), rounds=3)
    agree(answers[0][0], answers[1][0])
    yield Row("`evaluate` on 5 million CSV rows; pandas and scikit-learn", *times, "s")


def reports():
    paths, table = workloads.detection(), workloads.binary(5_000_000)
    times, _ = in_turn(evaluating(*paths), evaluating(*paths, "--intervals"), reporting(*paths), rounds=3)
    yield Row("`evaluate --intervals` on `detection`; the plain command", times[1], times[0], "s")
    yield Row("`report` as a PDF on `detection`; the plain command", times[2], times[0], "s")
    times, _ = in_turn(reporting(table), evaluating(table), rounds=3)
    yield Row("`report` as a PDF on 5 million rows; the plain command", *times, "s")


def masks():
    paths = workloads.masks()
    theirs = (partial(process, sys.executable, peers.__file__, peer, *paths, "segm") for peer in peers.COCO_PEERS)
    times, answers = in_turn(evaluating(*paths, "--shape", "mask"), *theirs)
    for numbers, _ in answers[1:]:
        agree(answers[0][0], numbers)
    best = int(np.argmin(times[1:]))
    yield Row(f"`evaluate` on 100,000 masks; {peers.COCO_PEERS[best]}", times[0], times[1 + best], "s")


def slicing():
    paths, table = workloads.detection(), workloads.with_columns(1_000_000)
    times, _ = in_turn(evaluating(*paths, "--by", "class"), evaluating(*paths), rounds=3)
    yield Row("`evaluate --by class` on `detection`; the plain command", *times, "s")
    times, _ = in_turn(evaluating(table, "--find-slices"), evaluating(table), rounds=3)
    yield Row(
        "What `--find-slices` adds on 1 million rows and 20 columns; the plain command",
        times[0] - times[1],
        times[1],
        "s",
    )


def growth():
    for name, unit, size in (
        ("binary", "rows", 1_000_000),
        ("regression", "rows", 1_000_000),
        ("multiclass", "rows", 5_000),
        ("multilabel", "rows", 100_000),
        ("ranking", "queries", 3_000),
        ("detection", "images", 5_000),
    ):
        files = (getattr(workloads, name)(each) for each in (10 * size, size))
        evaluations = (evaluating(*(each if isinstance(each, tuple) else [each])) for each in files)
        times, ((_, large), (_, small)) = in_turn(*evaluations, rounds=3)
        yield Row(f"`evaluate`, {name}, {10 * size:,} {unit}; a tenth of them", *times, "s")
        yield Row("Its peak memory; the same", large, small, "MB")
