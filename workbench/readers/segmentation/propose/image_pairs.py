"""Which label images are the truth of which predictions."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from workbench.core.errors import InputError
from workbench.core.image_reading import ALL_IMAGES, ImageReading
from workbench.core.options import PairBy, Split
from workbench.core.reading_errors import NothingPairsError
from workbench.readers.decide import Proposal
from workbench.readers.detection.image_names import have_hashes
from workbench.readers.files import plain_path
from workbench.readers.image_readings import BEATEN, Choice, only, undecided
from workbench.readers.name_patterns import AS_THEY_ARE, plain_core, shared_pattern
from workbench.readers.path_words import trust_as_truth
from workbench.readers.project import shared_depth
from workbench.readers.segmentation.candidates import LabelCandidates
from workbench.readers.segmentation.label_sets import FilePairs, LabelSet
from workbench.utils.text import listed

_PAIRS_JUDGED = 12
_NEARLY_AS_FULL = 0.8
_CLEAR_AGREEMENT = 0.5
_AS_A_COPY = 0.999
_BEYOND_CHANCE = 0.03


def pairing_choices(candidates: LabelCandidates, reading: ImageReading) -> list[Choice]:
    """Returns the truths and patterns under which most images pair. Of two that pair alike, the user must choose."""
    possible = [own for own in _with_truths(candidates, reading) if candidates.pairs(own).answered]
    if not possible:
        return _of_other_names(candidates, reading)
    best = _likeliest(candidates, possible)
    best += _of_splits_that_fit_better(candidates, possible, best)
    if len(best) > 1 and not all(candidates.truth(own) is candidates.model.labels for own in best):
        # Copies of one truth agree equally with the predictions.
        by_agreement = {round(_agreement(candidates, own), 3): own for own in reversed(best)}
        best = [by_agreement[agreement] for agreement in sorted(by_agreement, reverse=True)]
    title = candidates.model.labels.title
    if len(best) > 1:
        return undecided(best, f"The names do not show which label images are the truth of {title}.")
    if reading.pair_by is None and _are_counted_differently(candidates.pairs(best[0])):
        doubt = f"The images of {title} and of its truth are numbered from 0 on one side, and from 1 on the other."
        both = [replace(best[0], pair_by=PairBy.ORDER), best[0]]
        return undecided(sorted(both, key=lambda own: -_agreement(candidates, own)), doubt)
    if _rests_on_a_guess(candidates, reading, best[0]) and _is_unrelated(candidates, best[0]):
        doubt = f"The images of {title} pair by name, but are no more like their truth than like any other."
        return undecided([*_in_order(candidates, reading, better_than=best[0]), best[0]], doubt)
    return [Proposal(best[0], 0), *(Proposal(own, BEATEN) for own in possible if own is not best[0])]


def split_choices(stated: str, candidates: LabelCandidates, reading: ImageReading) -> list[Choice]:
    """Of the splits that lists give of one folder, it is the one whose images were predicted."""
    if not (splits := candidates.splits(reading)):
        return only(reading)
    possible = [replace(reading, split=split) for split in (*splits, ALL_IMAGES)]
    possible = [own for own in possible if own.split == stated] or possible
    best, *others = sorted(possible, key=lambda own: -_overlap(candidates.pairs(own)))
    if not candidates.pairs(best).answered:
        raise NothingPairsError(f"No image of {candidates.model.labels.title} is in the {best.split} split.")
    return [Proposal(best, 0), *(Proposal(own, BEATEN) for own in others if candidates.pairs(own).answered)]


def _likeliest(candidates: LabelCandidates, readings: Sequence[ImageReading]) -> list[ImageReading]:
    """Returns those that are best by each of some measures in turn, or nearly so. No pixel is looked at."""
    labels = candidates.model.labels
    measures: list[tuple[Callable[[ImageReading], float], float]] = [
        (lambda own: len(candidates.pairs(own).answered), _NEARLY_AS_FULL),
        (lambda own: labels.split is not None and candidates.truth(own).split is labels.split, 1),
        (lambda own: candidates.truth(own).split is not Split.TRAIN, 1),
        # A project may hold several data sets, each with its own truth and predictions.
        (lambda own: shared_depth(candidates.truth(own).path, labels.path), 1),
        # Another model's masks agree with the predictions better than the truth does, so the names must decide.
        (lambda own: trust_as_truth(candidates.truth(own).path, candidates.truth(own).root), 1),
        (lambda own: _overlap(candidates.pairs(own)), _NEARLY_AS_FULL),
    ]
    best = list(readings)
    for measure, share in measures:
        enough = share * max(map(measure, best), default=0)
        best = [own for own in best if measure(own) >= enough]
    return best


def _of_splits_that_fit_better(
    candidates: LabelCandidates, possible: Sequence[ImageReading], best: Sequence[ImageReading]
) -> list[ImageReading]:
    """Returns the Readings of other splits that number their images alike, and that agree better with them."""
    splits, count = {candidates.truth(own).split for own in best}, len(candidates.pairs(best[0]).answered)
    if None in splits or candidates.model.labels.split in splits:
        return []
    others = [
        own
        for own in possible
        if candidates.truth(own).split not in (None, *splits) and len(candidates.pairs(own).answered) >= count
    ]
    return [own for own in others if all(_agreement(candidates, own) > _agreement(candidates, other) for other in best)]


def _rests_on_a_guess(candidates: LabelCandidates, stated: ImageReading, reading: ImageReading) -> bool:
    """Names that are the same in two folders which the user gave are no guess, however weak the model."""
    is_found = candidates.model.labels.root is not None or candidates.truth(reading).root is not None
    return not (stated.pair_by or stated.patterns) and (is_found or reading.patterns != AS_THEY_ARE)


def why_no_model(candidates: LabelCandidates, start: ImageReading) -> str:
    """Returns why a folder that was found holds no predictions of the truth, though their names pair. Else ""."""
    by_name = _likeliest(candidates, [own for own in _with_truths(candidates, start) if candidates.pairs(own).answered])
    if by_name and all(_is_unrelated(candidates, own) for own in by_name):
        return "The images there are no more like their truth than like any other, so they seem to be of other photos."
    if candidates.model.labels.leaning <= 0 and any(_agreement(candidates, own) > _AS_A_COPY for own in by_name):
        return "The images there seem to be a copy of the truth."
    return ""


def may_be_a_model(candidates: LabelCandidates, start: ImageReading) -> bool:
    """Returns whether most true images have a namesake there that is like them, but no copy."""
    (reading,) = _with_truths(candidates, start)
    return _overlap(candidates.pairs(reading)) > 0.5 and not why_no_model(candidates, start)


def _is_unrelated(candidates: LabelCandidates, reading: ImageReading) -> bool:
    """Returns whether the predictions show something, and yet say no more of their own truth than of another."""
    sample = _sample(candidates.pairs(reading))
    cells = _cells_of(candidates, sample)
    if len(sample) < 3 or len({predicted for _, predicted in cells}) < 2 or _tau(cells) > _CLEAR_AGREEMENT:
        return False
    truths, predictions = zip(*sample, strict=True)
    try:
        shuffled = _cells_of(candidates, list(zip(truths, (*predictions[1:], predictions[0]), strict=True)))
    except InputError:
        return False  # stacks with different numbers of pages
    return _tau(cells) < 1.2 * _tau(shuffled) + _BEYOND_CHANCE


def _in_order(
    candidates: LabelCandidates, reading: ImageReading, better_than: ImageReading | None = None
) -> list[ImageReading]:
    """Returns the Readings that pair by order with a truth of equally many images, the one that agrees best first."""
    by_order = replace(reading, pair_by=PairBy.ORDER)
    possible = _with_truths(replace(candidates, model=replace(candidates.model, matches=())), by_order)
    agreements = {own: _agreement(candidates, own) for own in possible if _overlap(candidates.pairs(own)) == 1}
    least = _agreement(candidates, better_than) + _BEYOND_CHANCE if better_than else -1
    return sorted((own for own in agreements if agreements[own] > least), key=lambda own: -agreements[own])


def _with_truths(candidates: LabelCandidates, reading: ImageReading) -> list[ImageReading]:
    stated = reading.truth_path and plain_path(reading.truth_path)
    truths = [truth for truth in candidates.model.truths if plain_path(truth.path) == stated] or list(
        candidates.model.truths
    )
    truths = [truth for truth in truths if reading.split and truth.split is Split.named(reading.split)] or truths
    reading = replace(reading, pair_by=reading.pair_by or PairBy.NAME, split="")
    matches = [match for match in candidates.model.matches if match.truth in truths and not reading.patterns]
    if matches:
        return [replace(reading, truth_path=match.truth.path, patterns=match.patterns) for match in matches]
    others = truths if reading.patterns else [truth for truth in truths if truth is not candidates.model.labels]
    return [
        replace(reading, truth_path=truth.path, patterns=_usual_patterns(reading, truth, candidates))
        for truth in others
    ]


def _usual_patterns(reading: ImageReading, truth: LabelSet, candidates: LabelCandidates) -> tuple[str, str]:
    if reading.pair_by is PairBy.NAME:
        return reading.patterns or AS_THEY_ARE
    return reading.patterns or (shared_pattern(truth.names), shared_pattern(candidates.model.labels.names))


def _of_other_names(candidates: LabelCandidates, reading: ImageReading) -> list[Choice]:
    labels = candidates.model.labels
    if reading.pair_by is None and reading.patterns is None:
        if have_hashes(labels.names):
            originals = _with_truths(candidates, replace(reading, pair_by=PairBy.ORIGINAL_NAME))
            if possible := [own for own in originals if candidates.pairs(own).answered]:
                doubt = f"The images of {labels.title} have other hashes from Roboflow than the truth's."
                return undecided(possible, f"{doubt} They may be other augmented copies.")
        if possible := _in_order(candidates, reading):
            doubt = f"No image of {labels.title} has the name of a true one, but there are equally many."
            return undecided(possible, doubt)
    truth = candidates.model.truths[0]
    raise NothingPairsError(
        f"No image of {labels.title} ({listed(labels.names, 3)}) is in {truth.title} ({listed(truth.names, 3)}). "
        "Label images pair by name, so check that the folders belong together."
    )


def _overlap(pairs: FilePairs) -> float:
    """Returns the share of both sides' images that they have in common."""
    return len(pairs.answered) / max(len(pairs.truths) + len(pairs.lone_predictions), 1)


def _are_counted_differently(pairs: FilePairs) -> bool:
    """Returns whether the first image of one side and the last of the other lack a partner, as 0 to 5 and 1 to 6 do."""
    cores = [plain_core(name) or "0" for name in pairs.names]
    if not pairs.lone_predictions or not all(core.isdecimal() for core in cores):
        return False
    answered = {int(core) for core, file in zip(cores, pairs.predictions, strict=True) if file}
    lone = {int("".join(filter(str.isdecimal, file.stem))[-18:] or -1) for file in pairs.lone_predictions}
    first = min(map(int, cores))
    return (first == 1 and 0 in lone) or (first == 0 and 0 not in answered and max(map(int, cores)) + 1 in lone)


def _agreement(candidates: LabelCandidates, reading: ImageReading) -> float:
    return _tau(_cells_of(candidates, _sample(candidates.pairs(reading))))


def _sample(pairs: FilePairs) -> list[tuple[Path, Path]]:
    answered = pairs.answered
    return answered[:: len(answered) // (_PAIRS_JUDGED + 1) + 1]


def _cells_of(candidates: LabelCandidates, pairs: Sequence[tuple[Path, Path]]) -> Counter[tuple[int, int]]:
    """Returns the pixels of each true and predicted code."""
    cells = Counter[tuple[int, int]]()
    for page in (page for pages in candidates.pages(pairs) for page in pages):
        codes = zip(page.codes[0].tolist(), page.codes[1].tolist(), strict=True)
        cells.update(dict(zip(codes, page.pixels.tolist(), strict=True)))
    return cells


def _tau(cells: Counter[tuple[int, int]]) -> float:
    """Returns Goodman and Kruskal's tau: how much a predicted code says of the true one, in any encoding."""
    of_truth, of_predicted = Counter[int](), Counter[int]()
    for (true, predicted), pixels in cells.items():
        of_truth[true] += pixels
        of_predicted[predicted] += pixels
    by_chance = sum(pixels**2 for pixels in of_truth.values()) / cells.total()
    knowing = sum(pixels**2 / of_predicted[predicted] for (_, predicted), pixels in cells.items())
    return (knowing - by_chance) / max(cells.total() - by_chance, 1)
