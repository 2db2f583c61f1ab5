"""Which files the box format and the class ids apply to, and which values to suggest when the boxes do not tell."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

from workbench.core.box_import import BoxHint, BoxOptionError
from workbench.core.detection import DetectionRun
from workbench.core.errors import InputError
from workbench.core.geometry import Shape
from workbench.core.inventory import InputItem
from workbench.core.options import BoxFormat, FileOptions, ImportOptions
from workbench.core.remedies import OptionValue, remedy
from workbench.readers.detection.evidence import detected_truths

_NAMES = ("box_format", "class_ids")
_BY_FAR = 4  # times as many objects found without an option as with it
_NEAR_TIE = 0.9
# Nearly any numbers make sense as xywh, whereas the other layouts seldom fit by chance.
_STRICTEST_FIRST = (BoxFormat.XYXY, BoxFormat.CXCYWH, BoxFormat.XYWH)

Joiner = Callable[[ImportOptions], DetectionRun]  # joins one model's predictions to the truth


def joined_runs(joiners: Sequence[Joiner], options: ImportOptions) -> list[DetectionRun]:
    """Returns a run for each model.

    Among several models, an option without a file may be meant for only some. A model whose boxes clearly contradict
    it is read without it, with a warning, provided that another model is left for which it can be meant.
    """
    is_alone = len(joiners) == 1
    runs = [_with_hints(joiner, options, is_alone=is_alone) for joiner in joiners]
    if len({run.dataset.shape for run in runs}) > 1:
        # Models can be compared only on one shape, and each has boxes.
        return joined_runs(joiners, replace(options, shape=Shape.BOX))
    general = [name for name in _NAMES if getattr(options, name)]
    if is_alone or not general:
        return runs
    alternatives = [_better_without(general, joiner, run, options) for joiner, run in zip(joiners, runs, strict=True)]
    unwanted_by_all = set(general).intersection(*(dropped for dropped, _ in alternatives))
    return [
        run if unwanted_by_all.intersection(dropped) else other
        for run, (dropped, other) in zip(runs, alternatives, strict=True)
    ]


def _better_without(
    names: Sequence[str], joiner: Joiner, run: DetectionRun, options: ImportOptions
) -> tuple[tuple[str, ...], DetectionRun]:
    """Returns the options without which the model finds far more objects, and its run without them."""
    best: tuple[tuple[str, ...], DetectionRun] = ((), run)
    detected = detected_truths(run)
    # What the options say of the truth holds for every model.
    for own in run.joining.stated:
        if own.path != run.joining.predictions:
            options = replace(options, file_options=(own, *options.file_options))
    for dropped in (each for count in (1, 2) for each in combinations(names, count)):
        cleared: dict[str, Any] = dict.fromkeys(dropped)
        try:
            other = joiner(replace(options, **cleared))
        except InputError:
            continue
        now = detected_truths(other)
        if len(now) == len(detected) and (now & ~detected).sum() > _BY_FAR * (detected & ~now).sum():
            items = [_unused_option(name, options, run) for name in dropped]
            best, detected = (dropped, replace(other, inventory=(*other.inventory, *items))), now
    return best


def _unused_option(name: str, options: ImportOptions, run: DetectionRun) -> InputItem:
    value, file = getattr(options, name), run.joining.predictions.name
    warning = f"The boxes of {file} meet the truth far better without it, so it is taken to be meant for another model."
    advice = remedy("To apply it here too, write ", OptionValue(name, f"FILE:{value}"), ".")
    return InputItem("option", f"{name.replace('_', '-')} {value}", warning=warning, remedies=(advice,))


@dataclass(frozen=True, eq=False)
class _Trial:
    options: tuple[OptionValue, ...]
    run: DetectionRun


def _with_hints(joiner: Joiner, options: ImportOptions, *, is_alone: bool) -> DetectionRun:
    try:
        return joiner(options)
    except BoxOptionError as error:
        obstacles: list[InputError] = []
        trials = _ranked(list(_trials(joiner, options, error, obstacles, is_alone=is_alone)))
        if obstacles and not trials:
            raise obstacles[0] from None  # no answer helps until this is out of the way
        hints = [BoxHint(trial.options, trial.run.joining.stated) for trial in trials]
        raise error.with_hints(hints) from None


def _trials(
    joiner: Joiner, options: ImportOptions, error: BoxOptionError, obstacles: list[InputError], *, is_alone: bool
) -> Iterator[_Trial]:
    """Yields the answers to the error's question that give a run, each with the further ones that it needs."""
    for value in error.values:
        answer: dict[str, Any] = {error.option: value}
        if is_alone and not getattr(options, error.option):
            option, tried = OptionValue(error.option, str(value)), replace(options, **answer)
        else:
            option = OptionValue(error.option, f"{error.path}:{value}")
            tried = replace(options, file_options=(*options.file_options, FileOptions(error.path, **answer)))
        try:
            run = joiner(tried)
        except BoxOptionError as further:
            is_new = (further.option, further.path) != (error.option, error.path)
            trials = list(_trials(joiner, tried, further, obstacles, is_alone=is_alone)) if is_new else []
            if trials:
                best = _ranked(trials)[0]
                yield _Trial((option, *best.options), best.run)
            else:
                obstacles.append(further)
        except InputError as obstacle:
            obstacles.append(obstacle)
        else:
            if error.option != "class_ids" or run.joining.classes[0]:
                yield _Trial((option,), run)


def _ranked(trials: list[_Trial]) -> list[_Trial]:
    """By the objects that are found, the classes that join, how few boxes are odd, and how strict the layout is.

    A near tie counts as a tie. Where the trials differ in the layout of both files at once, the objects do not count,
    since corners that are misread as sizes make both files' boxes larger, and so meet more often.
    """
    detected = {trial: int(detected_truths(trial.run).sum()) for trial in trials}
    layouts = [tuple(own.box_format for own in trial.run.joining.stated) for trial in trials]
    are_read_alike = len(set(layouts)) == len(trials) and all(len(each) == 2 and each[0] is each[1] for each in layouts)
    enough = 0 if are_read_alike else _NEAR_TIE * max(detected.values(), default=0)

    def rank(trial: _Trial) -> tuple[float, ...]:
        joining = trial.run.joining
        odd = sum(note.code in ("boxes-degenerate", "boxes-out-of-frame") for note in trial.run.notes)
        layout = _STRICTEST_FIRST.index(joining.box_format or BoxFormat.XYWH)
        return -min(detected[trial], enough), -joining.classes[0], odd, layout, -detected[trial]

    return sorted(trials, key=rank)
