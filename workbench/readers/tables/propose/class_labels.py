"""Completing a Reading of classes: which labels are one, whether there are two classes, and which is positive."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from workbench.core.notes import Note
from workbench.core.options import Role, Task
from workbench.core.reading import ModelColumns, Reading
from workbench.core.remedies import OptionValue, remedy
from workbench.readers.decide import Proposal
from workbench.readers.tables.cells.labels import LabelRules, Labels, read_labels
from workbench.readers.tables.cells.names import stem, words
from workbench.readers.tables.cells.profile import Profile
from workbench.readers.tables.cells.spelling import find_label, is_positive_name, is_whole_number, label_key, opposite
from workbench.readers.tables.propose.candidates import Candidates
from workbench.readers.tables.propose.evidence import chance_in_auc, cut_label, roc_auc
from workbench.readers.tables.propose.label_maps import label_maps
from workbench.readers.tables.propose.outputs import is_confidence
from workbench.utils.text import listed

_MOST_LONE_CLASSES = 30
_NEGATIONS = {"no", "not", "non", "un", "in", "without", "never"}


def with_classes_settled(candidates: Candidates, draft: Proposal[Reading]) -> Iterator[Proposal[Reading]]:
    """Yields the draft in each way in which its labels can be read, the likeliest first."""
    labels = labels_of(candidates, draft.reading)
    if not labels.counts[0]:
        yield draft  # which cannot be built, and then says why
        return
    doubt = _ids_doubt(labels) if candidates.options.task is None else ""
    maps, doubt = ([draft.reading.label_map], doubt) if doubt else label_maps(candidates, draft.reading, labels)
    if candidates.options.task is None:
        draft = replace(draft, notes=(*draft.notes, *_word_set_notes(labels.names)))
    for label_map in maps:
        reading = replace(draft.reading, label_map=label_map)
        mapped = labels if reading == draft.reading else labels_of(candidates, reading)
        proposal = replace(draft, reading=reading, doubt=draft.doubt or doubt)
        classes = _classes(mapped, reading)
        is_binary = len(classes) <= 2 and reading.has_one_truth
        if candidates.options.task == Task.BINARY or (candidates.options.task is None and is_binary):
            yield from _as_binary(candidates, proposal, classes, mapped.counts[0])
        else:
            yield replace(proposal, reading=_as_multiclass(candidates, reading))


def labels_of(candidates: Candidates, reading: Reading) -> Labels:
    """Returns the labels of the first truth, and of the models that predict it."""
    truth = reading.models[0].truth
    names = [*truth, *(name for model in reading.models if model.truth == truth for name in model.predicted)]
    return read_labels(candidates.table, list(map(candidates.table.column, names)), LabelRules.of(reading))


def classes_of(candidates: Candidates, reading: Reading) -> list[str]:
    return _classes(labels_of(candidates, reading), reading)


def _classes(labels: Labels, reading: Reading) -> list[str]:
    """Returns the classes that have scores, or that occur in a row with a truth."""
    present = list(labels.names)
    if len(labels.counts[0]) <= 2 < len(present):
        codes = np.unique(np.concatenate([own[labels.codes[0] >= 0] for own in labels.codes]))
        present = [labels.names[code] for code in codes if code >= 0]
    known = set(map(label_key, present))
    scored = dict.fromkeys(name for model in reading.models for name, _ in model.class_scores)
    return [*present, *(name for name in scored if label_key(name) not in known)]


def _as_multiclass(candidates: Candidates, reading: Reading) -> Reading:
    """Beside more than two classes, a lone score can only be the confidence of the predicted one."""
    models = []
    for model in reading.models:
        name = model.score or model.confidence
        if name and model.predicted:
            values = candidates.named([name])[0].filled
            is_in_percent = name == model.confidence and len(values) > 0 and 50 <= values.max() <= 100
            is_share = len(values) > 0 and values.min() >= 0 and (values.max() <= 1 + 1e-6 or is_in_percent)
            models.append(replace(model, score="", confidence=name if is_share and not model.score_kind else ""))
        else:
            models.append(
                replace(model, class_scores=()) if model.predicted and len(model.class_scores) == 1 else model
            )
    return replace(reading, task=Task.MULTICLASS, models=tuple(models))


def _as_binary(
    candidates: Candidates, draft: Proposal[Reading], classes: Sequence[str], counts: Mapping[str, int]
) -> Iterator[Proposal[Reading]]:
    stated = candidates.options.positive
    if len(classes) == 1:
        classes = [classes[0], opposite(classes[0])]
    by_name = stated or named_positive(classes)
    first = _with_positive(candidates, draft, classes, by_name or rarer_class(classes, counts))
    lone_scores = [model.score for model in first.reading.models if model.score and not model.predicted]
    if by_name or not lone_scores or len(classes) > 2:
        yield first
        return
    (truth,), positive = candidates.named(draft.reading.models[0].truth), first.reading.positive or ""
    if max(roc_auc(truth, label_key(positive), score) for score in candidates.named(lone_scores)) >= _lowest_likely_auc(
        truth
    ):
        yield first
        return
    other = next(name for name in classes if name != positive)
    doubt = f'nothing names the positive class, and "{lone_scores[0]}" is lower for the rarer one, "{positive}".'
    for proposal in (_with_positive(candidates, draft, classes, other), first):
        yield replace(proposal, doubt=draft.doubt or doubt)


def _lowest_likely_auc(truth: Profile) -> float:
    """On few rows, a score that knows nothing strays further from 0.5."""
    return float(np.clip(0.5 - chance_in_auc(truth), 0.35, 0.45))


def with_another_positive(candidates: Candidates, reading: Reading, positive: str) -> Reading:
    if reading.labels:
        return replace(reading, positive=positive)
    classes = classes_of(candidates, reading)
    return _with_positive(candidates, Proposal(reading, 0), [*classes, *map(opposite, classes)], positive).reading


def named_positive(classes: Sequence[str]) -> str | None:
    """Returns the one of two classes that is named like yes, or that the other one negates."""
    named = [name for name in classes if is_positive_name(name)]
    if len(named) == 1:
        return named[0]
    for name, other in (classes[:2], classes[1::-1]):
        own, theirs = "".join(words(name)), "".join(words(other))
        if own and any(theirs in (negation + own, own + negation) for negation in _NEGATIONS):
            return name
    return None


def rarer_class(classes: Sequence[str], counts: Mapping[str, int]) -> str:
    return classes[1] if counts.get(classes[1], 0) <= counts.get(classes[0], 0) else classes[0]


def _with_positive(
    candidates: Candidates, draft: Proposal[Reading], classes: Sequence[str], positive: str
) -> Proposal[Reading]:
    place, names = find_label(positive, classes), candidates.table.class_names
    if place is None and positive in names:
        place = find_label(str(names.index(positive)), classes)
    negative = classes[1] if place == 0 else classes[0]
    models, notes = [], list(draft.notes)
    for model in draft.reading.models:
        oriented, note = _oriented(candidates, model, negative)
        models.append(oriented)
        notes += [note] if note else []
    reading = replace(draft.reading, task=Task.BINARY, models=tuple(models), positive=positive)
    return replace(draft, reading=reading, notes=tuple(notes))


def _oriented(candidates: Candidates, model: ModelColumns, negative: str) -> tuple[ModelColumns, Note | None]:
    """Returns the model with its lone score as the positive class's, the negative one's, or the predicted one's."""
    name, options = model.score or model.confidence, candidates.options
    if not name or name in (column.name for column in candidates.stated(Role.CONFIDENCE)):
        return model, None
    (score,), labels = candidates.named([name]), candidates.named(model.predicted)
    plain = replace(model, score=name, confidence="")
    of_negative = replace(plain, score="", class_scores=((negative, name),))
    is_stated = score.column in candidates.stated(Role.SCORE)
    high_label = cut_label(labels[0], score) if labels else None
    if labels and not is_stated and not options.scores and _is_sureness(score, labels[0], high_label, model):
        advice = remedy("If it is the positive class's, add ", OptionValue("column", f"score={name}"))
        note = Note(
            "score-is-confidence", f'"{name}" was read as the confidence of the predicted class.', remedies=(advice,)
        )
        return replace(model, score="", confidence=name), None if model.confidence else note
    if not is_whole_number(negative) and "" != stem(name) == "_".join(words(negative)):
        return of_negative, None
    if high_label == label_key(negative):
        message = f'"{name}" is high where "{negative}" is predicted, so it was read as its score.'
        return of_negative, Note("score-reversed", message)
    if labels and labels[0].is_binary and not is_stated and roc_auc(labels[0], label_key(negative), score) > 0.3:
        advice = remedy("If it is no output of the model, add ", OptionValue("column", "score="))
        if label_key(negative) in labels[0].labels:
            return plain, Note(
                "score-doubtful", f'"{name}" does not rise with the predicted labels.', remedies=(advice,)
            )
    return plain, None


def _is_sureness(score: Profile, labels: Profile, high_label: str | None, model: ModelColumns) -> bool:
    """A score in percent that gives the labels at some threshold may merely be a raw one."""
    if not is_confidence(score) or (high_label is not None and not score.is_shares and not model.confidence):
        return False
    return labels.is_binary or bool(model.confidence)


def _ids_doubt(labels: Labels) -> str:
    classes, rows = list(labels.counts[0]), sum(labels.counts[0].values())
    if len(classes) <= _MOST_LONE_CLASSES:
        return ""
    # Quantities with a unit, such as 12.5 kg, differ only in their numbers, and are almost never predicted exactly.
    are_measures = len({re.sub(r"[-\d.,]+", "0", name) for name in classes}) == 1 and not is_whole_number(classes[0])
    is_seldom_hit = are_measures and len(labels.codes) > 1 and np.mean(labels.codes[0] == labels.codes[1]) < 0.2
    if len(classes) < rows and not is_seldom_hit:
        return ""
    return (
        f'"{labels.columns[0].name}" has {len(classes):,} values in {rows:,} rows, such as {listed(classes[:1])}, '
        "so it may hold ids, dates or quantities with a unit, and not classes."
    )


def _word_set_notes(names: Sequence[str]) -> Iterator[Note]:
    """Yields a note if the classes look like sets of labels with spaces between them."""
    sets = {name: frozenset(name.casefold().split()) for name in names if " " in name}
    uses, singles = Counter(sets.values()), {name.casefold() for name in names}
    suspects = [name for name, own in sets.items() if uses[own] > 1 or own <= singles]
    if suspects and 4 * len(suspects) >= len(names):
        message = f"{listed(suspects, 3)} were each read as one class, though other classes have the same words."
        advice = remedy("If each word is a label, add ", OptionValue("task", "multilabel"))
        yield Note("labels-alike", message, remedies=(advice,))
