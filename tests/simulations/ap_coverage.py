"""How often a detector's 95% intervals hold the true value, on samples of real images.

`python -m tests.simulations.ap_coverage TRUTH RESULTS [RESULTS] --images 50 200` prints the share of the trials in
which each interval holds it, and the interval's width as a multiple of what the estimates' spread calls for.
With `--equal`, a coin gives each model either one's detections on each image, and it prints the false alarms.

The images are drawn with replacement. Each sample is then one of independent images, whatever its size, and the whole
set's AP is exactly the value on unlimited images. Without replacement, a sample that is a large share of the set would
lie too near to it, and flatter any interval. Copies do make AP less biased than new images would, so a set tests the
allowance for bias fully only with samples that are a small share of it.
"""

import argparse
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from tests.evaluation.studies import replicates
from tests.files import open_study
from tests.simulations.coverage import Coverage, with_detections
from tests.simulations.false_alarms import paired
from workbench.core.detection import Detections
from workbench.core.geometry import Rectangles
from workbench.core.images import Images
from workbench.evaluation.statistics.comparison import differences
from workbench.evaluation.statistics.intervals import class_intervals, intervals
from workbench.metrics.bootstrap import FEW_REPLICATES
from workbench.metrics.support import THIN
from workbench.utils.progress import no_progress


def perturbed(result, rng, shift=0.04, score_noise=0.5):
    """Returns a worse detector. Its boxes move by about `shift` of their size, and its scores by a random factor."""
    found = result.run.predictions.detections
    xywh = found.geometry.bounds.copy()
    xywh[:, :2] += xywh[:, 2:] * rng.normal(0, shift, (len(found), 2))
    odds = found.score / (1 - found.score).clip(1e-9) * rng.lognormal(0, score_noise, len(found))
    worse = replace(found, geometry=Rectangles(xywh), score=odds / (1 + odds))
    return with_detections(result, worse, result.run.dataset)


def copied_to(boxes, images):
    """Returns the objects or detections of those images, with each image numbered by its place among them."""
    order = np.argsort(boxes.image, kind="stable")
    starts, ends = np.searchsorted(boxes.image[order], [images, images + 1])
    rows = np.concatenate([order[start:end] for start, end in zip(starts, ends, strict=True)])
    return replace(boxes.take(rows), image=np.repeat(np.arange(len(images)), ends - starts))


def on_images(results, images):
    """Returns the results on those images, of which some may repeat."""
    whole = results[0].run.dataset
    dataset = replace(
        whole,
        images=Images(tuple(map(str, range(len(images)))), whole.images.sizes[images]),
        truths=replace(copied_to(whole.truths, images), given_ids=None),
        image_columns=(),
        object_columns=(),
    )
    return [
        with_detections(result, copied_to(result.run.predictions.detections, images), dataset) for result in results
    ]


def estimates(first, second):
    """Returns each estimate with the ends of its interval, by its kind and its metric or class."""
    found = {}
    for key, ends in intervals(first, no_progress).items():
        found["one run", key] = first.metrics[key], *ends
    for name, ends in class_intervals(first, no_progress).items():
        found["class", name] = first.classes.table.value(first.classes.names.index(name), "ap"), *ends
    changes = differences(first, second, no_progress, tested=True)
    for kind, tests in (("difference", changes.metrics), ("class difference", changes.classes)):
        for key, change in tests.items():
            if change.interval:
                found[kind, key] = change.size, *change.interval
    return found


def true_values(first, second, images):
    """Yields each key of `estimates`, the whole set's value for it, and the row of the report that it counts in."""
    changes = differences(first, second, no_progress, tested=False)
    for key, change in changes.metrics.items():
        yield ("one run", key), change.first, key
        yield ("difference", key), change.size, key
    for name, change in changes.classes.items():
        objects = change.support.count * images / first.units
        if objects >= 10:
            row = f"10 to {THIN - 1} objects" if objects < THIN else f"{THIN} objects or more"
            yield ("class", name), change.first, row
            yield ("class difference", name), change.size, row


def measure(results, images, trials, seed=0, count=FEW_REPLICATES):
    """Returns the coverage of each metric and of its difference, and the mean over the classes of each size."""
    rng, outcomes = np.random.default_rng(seed), defaultdict(list)
    with replicates(count):
        for _ in range(trials):
            sample = on_images(results, rng.integers(results[0].units, size=images))
            for key, outcome in estimates(*sample).items():
                outcomes[key].append(outcome)
    coverages = defaultdict(list)
    for (kind, key), true, row in true_values(*results, images):
        if (kind, key) in outcomes:
            coverages[kind, row].append(Coverage.of(outcomes[kind, key], true))
    return {key: Coverage.mean(found) for key, found in sorted(coverages.items())}


def made_equal(first, second, rng):
    """Returns two detectors of which neither is better, as a coin swaps their boxes on each image."""
    own, other = first.run.predictions.detections, second.run.predictions.detections
    both = Detections(
        np.r_[own.image, other.image],
        np.r_[own.label, other.label],
        Rectangles(np.r_[own.geometry.bounds, other.geometry.bounds]),
        np.r_[own.score, other.score],
    )
    is_swapped = rng.random(first.units) < 0.5
    goes_first = np.r_[~is_swapped[own.image], is_swapped[other.image]]
    sides = np.flatnonzero(goes_first), np.flatnonzero(~goes_first)
    return [with_detections(first, both.take(side), first.run.dataset) for side in sides]


def print_false_alarms(results, images, trials, seed):
    rng = np.random.default_rng(seed)

    def draw():
        return made_equal(*on_images(results, rng.integers(results[0].units, size=images)), rng)

    with replicates(FEW_REPLICATES):
        alarms = pd.DataFrame([paired(draw) for _ in range(trials)], dtype=float)
    for key, share in alarms.mean().items():
        print(f"{images} images, false alarms, {key}: {share:.1%}", flush=True)


def print_coverage(results, images, trials, seed):
    for (kind, key), coverage in measure(results, images, trials, seed).items():
        print(f"{images} images, {kind}, {key}: {coverage.share:.1%}, width {coverage.width:.2f}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("truth", type=Path)
    parser.add_argument("results", type=Path, nargs="+", help="two models, or one to compare with a perturbed copy")
    parser.add_argument("--images", type=int, nargs="+", default=[200], help="the sizes of the samples")
    parser.add_argument("--trials", type=int, default=400)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--protocol", default="coco")
    parser.add_argument("--equal", action="store_true", help="measure false alarms instead of coverage")
    arguments = parser.parse_args()
    results = list(open_study(arguments.results, truth=arguments.truth, protocol=arguments.protocol).results)
    if len(results) == 1:
        results.append(perturbed(results[0], np.random.default_rng(arguments.seed)))
    # A confidence that each sample chose for itself would have no true value.
    results = [result.at(replace(result.settings, threshold=result.thresholding.threshold)) for result in results]
    report = print_false_alarms if arguments.equal else print_coverage
    for images in arguments.images:
        report(results, images, arguments.trials, arguments.seed)


if __name__ == "__main__":
    main()
