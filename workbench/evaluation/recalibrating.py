"""The recalibrated runs that stand beside those of the files. Each model's fit sees only its validation split."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from workbench.core.errors import InputError
from workbench.core.notes import Note
from workbench.core.options import Split
from workbench.core.recalibration import Recalibration
from workbench.core.remedies import OptionValue
from workbench.core.runs import Run
from workbench.evaluation.results.result import Result, positive_choices
from workbench.evaluation.settings import Settings
from workbench.utils.caching import stage
from workbench.utils.text import counted

RECALIBRATE = OptionValue("recalibrate")


def can_be_recalibrated(result: Result) -> bool:
    """Returns whether the run has the scores for it. Its model also needs a validation split."""
    calibration = result.calibration
    return calibration is not None and calibration.scores_to_recalibrate is not None and not result.run.recalibration


def recalibrated_results(results: Sequence[Result]) -> list[Result]:
    """Returns a recalibrated run for each run of every model that can have them. Raises `InputError` if none can."""
    by_model, added = _by_model(results), list[Result]()
    obstacles = {model: _obstacle(splits) for model, splits in by_model.items()}
    if all(obstacles.values()):
        model = next(
            (model for model, splits in by_model.items() if can_be_recalibrated(splits[0])), results[0].run.model
        )
        raise InputError(f"{model} cannot be recalibrated: {obstacles[model]}")
    for model, splits in by_model.items():
        if not obstacles[model]:
            fit, name = _fit(splits), f"{model} recalibrated"
            while name in by_model:
                name += " again"
            added += [_named(_recalibrated(result, fit), result.run, name) for result in splits]
    return added


def before_recalibration(result: Result, results: Iterable[Result]) -> Result | None:
    """Returns the one of the results that a recalibrated run was made from, or None."""
    if not result.run.recalibration:
        return None
    name = result.run_as_read.name
    return next((other for other in results if not other.run.recalibration and other.run_as_read.name == name), None)


def is_fitted_on_itself(result: Result) -> bool:
    return result.run.recalibration is not None and Split.named(result.run.split) is Split.VALIDATION


def recalibration_notes(results: Sequence[Result]) -> Iterator[Note]:
    """Yields each recalibrated model's formula, and why any other model has none."""
    for model, splits in _by_model(results).items():
        if fit := splits[0].run.recalibration:
            message = (
                f"{model} is {fit.formula(4)}, fitted on the validation split. "
                "Its numbers on that split flatter it a little."
            )
            yield Note("recalibrated", message)
        elif obstacle := _obstacle(splits):
            yield Note("not-recalibrated", f"{model} is not recalibrated: {obstacle}")


def _by_model(results: Sequence[Result]) -> dict[str, list[Result]]:
    models: dict[str, list[Result]] = {}
    for result in results:
        models.setdefault(result.run.model, []).append(result)
    return models


def _obstacle(splits: Sequence[Result]) -> str:
    """Returns why the model cannot be recalibrated, whatever its truth is, or "" if it can."""
    if not all(map(can_be_recalibrated, splits)):
        return "that needs a binary model with scores, or a multiclass one with a score for each class."
    kinds = {Split.named(result.run.split) for result in splits}
    if Split.VALIDATION not in kinds:
        return (
            "it has no validation split, and a fit on the rows that it is judged on would flatter it. "
            "Add its predictions on validation data."
        )
    if kinds <= {Split.VALIDATION, Split.TRAIN}:
        return "it has no other split to be judged on than the validation split. Add its predictions on test data."
    return ""


def _fit(splits: Sequence[Result]) -> Recalibration:
    validation = next(result for result in splits if Split.named(result.run.split) is Split.VALIDATION)
    assert validation.calibration
    try:
        for judged in splits:
            if Split.named(judged.run.split) not in (Split.VALIDATION, Split.TRAIN):
                _check_apart(validation, judged)
        return validation.calibration.fit()
    except ValueError as error:
        raise InputError(f"{validation.run.model} cannot be recalibrated on its validation split: {error}.") from None


def _check_apart(validation: Result, judged: Result) -> None:
    """Raises `ValueError` unless the two are other rows, with the same classes and the same kind of scores."""
    assert validation.calibration
    assert judged.calibration
    if positive_choices(validation)[:1] != positive_choices(judged)[:1]:
        raise ValueError(f"{judged.run.name} has another positive class")
    if validation.calibration.score_kind is not judged.calibration.score_kind:
        raise ValueError(f"{judged.run.name} has another kind of scores")
    fitted, own = validation.calibration.scores_to_recalibrate, judged.calibration.scores_to_recalibrate
    assert fitted is not None
    assert own is not None
    pairing = judged.pairing(validation)
    if pairing and np.array_equal(own[..., pairing.own], fitted[..., pairing.other], equal_nan=True):
        raise ValueError(f"it shares {counted(len(pairing.own), 'row')} with {judged.run.name}")


@stage(entries=1)
def _recalibrated(result: Result, fit: Recalibration) -> Result:
    assert result.calibration
    return type(result)(replace(result.calibration.recalibrated(fit), recalibration=fit), Settings())


def _named(result: Result, source: Run, model: str) -> Result:
    """Verdicts and tags name the run of the file, so that is this one's original too."""
    run = replace(result.run, split=source.split, original=source.original or source)
    return result.as_run(run.renamed(model), result.settings)
