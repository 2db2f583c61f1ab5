"""Predicted labels that the truth lacks, and the true ones that they may stand for."""

import difflib
import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from workbench.core.errors import OptionError
from workbench.core.reading import Pairs, Reading
from workbench.core.remedies import OptionValue, remedy
from workbench.readers.tables.cells.labels import Labels
from workbench.readers.tables.cells.spelling import bare_key, find_label, is_positive_name, is_whole_number
from workbench.readers.tables.propose.candidates import Candidates
from workbench.utils.text import listed, quoted

_MAP_THEM = remedy("Or say which is which with ", OptionValue("map", "FROM=TO"))
_LEAST_SHARE_TO_ASK = 0.1  # of the predictions, which a map would change
_BETWEEN_WORDS = re.compile(r"[\s_:]+|(?<=[a-zA-Z])-(?=[a-zA-Z])")
_NEGATION = re.compile(r" (?:not?|non|never|neither|nor|cannot|(?:is|are|was|does|do|ca|wo)nt) ")
_MOST_PROPOSED, _MOST_CLASSES_COMPARED = 200, 1_000


def label_maps(candidates: Candidates, reading: Reading, labels: Labels) -> tuple[list[Pairs], str]:
    """Returns the maps between which the user must choose, and why. Without such a doubt, it is the stated map."""
    if reading.label_map:
        _check_targets(reading.label_map, list(labels.counts[0]))
        return [reading.label_map], ""
    if "NA" not in labels.names and _na_may_be_a_class(labels):
        return [(("NA", "NA"),), (("NA", ""),)], f'in "{labels.columns[0].name}", NA may be a class or a missing value.'
    strays = stray_labels(labels)
    if not strays:
        return [()], ""
    true_names = list(labels.counts[0])
    commonest = next(iter(strays))
    # The other models' labels may be in order.
    place = next(place for place, own in enumerate(labels.counts) if commonest in own)
    truth, column, predicted = labels.columns[0].name, labels.columns[place].name, list(labels.counts[place])
    is_disjoint = strays.keys() >= set(predicted) and len(true_names) + len(predicted) > 2
    as_written: list[Pairs] = [] if is_disjoint else [((commonest, commonest),)]
    proposed = () if candidates.options.exact_labels else proposed_map(list(strays), true_names)
    changed_rows = sum(strays[name] for name, _ in proposed)
    if changed_rows >= _LEAST_SHARE_TO_ASK * sum(labels.counts[place].values()):
        return [proposed, *as_written], f'"{column}" has labels that "{truth}" lacks, such as {listed([commonest])}.'
    finding = f'the truth "{truth}" has {listed(true_names)}, but the predictions "{column}" have {listed(predicted)}.'
    if recodings := _recodings(labels, place, is_disjoint=is_disjoint):
        return [*recodings, *as_written], finding
    if is_disjoint:
        raise candidates.table.ask(finding, "Write both with the same labels.", _MAP_THEM)
    return [()], ""


def _check_targets(label_map: Pairs, true_names: Sequence[str]) -> None:
    """A class that the truth lacks may be meant, but hardly one that misspells a class that it has."""
    for label, target in label_map:
        alike = difflib.get_close_matches(target, true_names[:_MOST_CLASSES_COMPARED], n=1, cutoff=0.8)
        is_word = target != label and not any(map(str.isdigit, target))
        if is_word and alike and find_label(target, true_names) is None:
            raise OptionError("map", f"names {quoted(target)}, which the truth never has. It has {quoted(alike[0])}.")


def stray_labels(labels: Labels) -> dict[str, int]:
    """Returns how often each label is predicted that the truth never has, the commonest first."""
    counts: Counter[str] = Counter()
    for own in labels.counts[1:]:
        counts.update({name: count for name, count in own.items() if name not in labels.counts[0]})
    return dict(counts.most_common())


def proposed_map(strays: Sequence[str], true_names: Sequence[str]) -> Pairs:
    """Returns those of the labels that hold or misspell just one true label, each with it.

    Which rows they stand in is not looked at, since that would flatter the model.
    """
    if len(true_names) > _MOST_CLASSES_COMPARED:
        return ()
    uses = Counter(map(bare_key, true_names))
    spellings = {bare_key(name): name for name in true_names if uses[bare_key(name)] == 1}
    phrases = {_phrase(name): name for name in spellings.values()}
    in_letters = [key for key in spellings if key.isalpha()]
    pairs = []
    for stray in (stray for stray in strays[:_MOST_PROPOSED] if not is_whole_number(stray)):
        text = _phrase(stray)
        held = [phrase for phrase in phrases if phrase in text]
        held = [phrase for phrase in held if not any(phrase != longer and phrase in longer for longer in held)]
        alike = difflib.get_close_matches(bare_key(stray), in_letters, n=2, cutoff=0.9)
        if len(held) == 1 and not _NEGATION.search(text.replace(held[0], " ")):
            pairs.append((stray, phrases[held[0]]))
        elif not held and len(alike) == 1 and bare_key(stray).isalpha():
            pairs.append((stray, spellings[alike[0]]))
    return tuple(pairs)


def _phrase(text: str) -> str:
    """Returns its words between spaces, with the signs that tell B- from B+ and 1.5 from 5."""
    return f" {' '.join(map(bare_key, filter(None, _BETWEEN_WORDS.split(text))))} "


def _recodings(labels: Labels, place: int, *, is_disjoint: bool) -> list[Pairs]:
    """Returns the maps for classes in two codes, such as 0 and 1 against two words, or 0, 1, 2 against 1, 2, 3."""
    true_names, predicted = list(labels.counts[0]), list(labels.counts[place])
    is_truth_coded, are_predictions_coded = (all(map(is_whole_number, names)) for names in (true_names, predicted))
    are_as_many, are_codes = len(true_names) == len(predicted), is_truth_coded and are_predictions_coded
    if are_as_many and len(predicted) == 2 and (is_disjoint or are_codes):
        maps = [tuple(zip(predicted, order, strict=True)) for order in (true_names, true_names[::-1])]
        return sorted(maps, key=lambda pairs: (not _keeps_the_positive(pairs), -_agreement(labels, place, pairs)))
    if are_as_many and are_codes:
        shifts = {float(own) - float(theirs) for own, theirs in zip(true_names, predicted, strict=True)}
        return [tuple(zip(predicted, true_names, strict=True))] if shifts in ({1}, {-1}) else []
    if not is_disjoint or is_truth_coded == are_predictions_coded:
        return []
    # Label encoders number the classes in alphabetical order.
    if is_truth_coded:
        return [tuple(zip(sorted(predicted), true_names, strict=True))] if are_as_many else []
    if are_as_many:
        return [tuple(zip(predicted, sorted(true_names), strict=True))]
    are_places = all(0 <= int(code) < len(true_names) for code in predicted)
    return [tuple((code, sorted(true_names)[int(code)]) for code in predicted)] if are_places else []


def _keeps_the_positive(pairs: Pairs) -> bool:
    return any(is_positive_name(own) and is_positive_name(theirs) and own != theirs for own, theirs in pairs)


def _agreement(labels: Labels, place: int, pairs: Pairs) -> int:
    truth, predicted, code = labels.codes[0], labels.codes[place], labels.names.index
    return sum(int(np.count_nonzero((predicted == code(own)) & (truth == code(theirs)))) for own, theirs in pairs)


def _na_may_be_a_class(labels: Labels) -> bool:
    """Returns whether the truth has NA among other short codes, such as EU and AS."""
    names = list(labels.counts[0])
    are_codes = all(name.isupper() and name.isalpha() and 1 < len(name) < 6 for name in names)
    has_na = any(text.strip() == "NA" for text in labels.columns[0].spellings[0])
    return has_na and are_codes and not any(map(is_positive_name, names))
