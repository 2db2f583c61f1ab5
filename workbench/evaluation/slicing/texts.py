"""The words and word pairs of a run's free text, as the search for weak slices takes them."""

import hashlib
from array import array
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.core.options import Role, Task
from workbench.evaluation.filtering.filters import number_text
from workbench.evaluation.filtering.syntax import Comparison
from workbench.evaluation.results.error_measures import ErrorMeasure
from workbench.evaluation.results.result import Result
from workbench.metrics.bootstrap import subsample
from workbench.metrics.slice_search import FEWEST_ITEMS
from workbench.metrics.word_search import Occurrences
from workbench.utils.arrays import Floats, Ints
from workbench.utils.caching import stage
from workbench.utils.progress import Progress
from workbench.utils.words import words_and_pairs

_CHARACTERS_SEARCHED = 10_000_000
# Negations are no fillers, since they turn a sentence round.
_FILLERS = frozenset(
    """
    a about after again all also am an and any are as at be because been before being both by can could did do does
    doing each for from had has have having he her here hers him his how i i'd i'll i'm i've if in into is it it's its
    just me more most my of off on once one or other our ours out over own she should so some such than that that's
    the their theirs them then there there's these they they're this those through to too under until up us was
    we we're were what when where which while who whom why will with would you you're your yours
    amp br co com http https rt www @user user
    """.split()  # noqa: SIM905
)
# In any language, a short word that so many texts have is a filler.
_SHORT_WORD, _COMMON_SHARE = 3, 0.3
_NEGATIONS = ("no", "not")


@dataclass(frozen=True, eq=False)
class Texts:
    """The different texts among some items. Every array has a value for each."""

    places: Ints  # among those items
    occurrences: Occurrences
    lengths: Floats
    labels: Ints  # of the true class, from 0
    classes: Sequence[Comparison]  # the filter of each of those; none if the texts are not told apart by class


def texts_of(result: Result, measure: ErrorMeasure, progress: Progress) -> Texts | None:
    """Returns the texts of the measure's items, or None if there is no free text. Of very many, it takes a sample."""
    if result.columns.text_column is None:
        return None
    return _texts(result, hashlib.blake2b(measure.items.tobytes()).digest(), items=measure.items, progress=progress)


@stage(entries=4)
def _texts(result: Result, key: bytes, *, items: Ints, progress: Progress) -> Texts | None:
    assert result.columns.text_column is not None
    column = result.columns.at_place(result.columns.text_column).take(items)
    if column.labels is None:
        return None
    # Copies of a text fail together, so they count once.
    known = np.flatnonzero(~np.isnan(column.values))
    places = np.sort(known[np.unique(column.values[known], return_index=True)[1]])
    texts = [column.labels[int(code)] for code in column.values[places].tolist()]
    lengths = np.array(list(map(len, texts)), dtype=float)
    if lengths.sum() > _CHARACTERS_SEARCHED:
        kept = subsample(len(texts), max(int(_CHARACTERS_SEARCHED / lengths.mean()), 1))
        places, texts, lengths = places[kept], [texts[at] for at in kept.tolist()], lengths[kept]
    if not texts:
        return None
    return Texts(places, _occurrences(texts, progress), lengths, *_true_classes(result, items[places]))


def _occurrences(texts: Sequence[str], progress: Progress) -> Occurrences:
    """Returns where the phrases occur that enough texts have."""
    numbers: dict[str, int] = {}
    found, counts = array("q"), []
    for done, text in enumerate(texts):
        if done % 500 == 0:
            progress("Reading the texts", done / len(texts))
        phrases = words_and_pairs(text, _FILLERS)
        found.extend(numbers.setdefault(phrase, len(numbers)) for phrase in phrases)
        counts.append(len(phrases))
    phrase, text_of = np.array(found, dtype=np.int64), np.repeat(np.arange(len(texts)), counts)
    sizes = np.bincount(phrase, minlength=len(numbers))
    frequent = {name: number for name, number in numbers.items() if sizes[number] >= FEWEST_ITEMS}
    common = {name for name, number in frequent.items() if sizes[number] > _COMMON_SHARE * len(texts)}
    fillers = {name for name in common if len(name) <= _SHORT_WORD and name not in _NEGATIONS}
    # In this order a hashtag wins a tie with its bare word.
    kept = sorted(name for name in frequent if fillers.isdisjoint(name.split()))
    new_number = np.full(len(numbers), -1)
    new_number[[numbers[name] for name in kept]] = np.arange(len(kept))
    is_kept = new_number[phrase] >= 0
    return Occurrences(text_of[is_kept], new_number[phrase[is_kept]], kept)


def _true_classes(result: Result, items: Ints) -> tuple[Ints, list[Comparison]]:
    """Returns the number of each item's true class, and the filter of each class if the truth is one column."""
    one_class = np.zeros(len(items), dtype=np.int64), list[Comparison]()
    names = [name for role, name in result.run.roles if role is Role.TRUTH]
    if result.run.task is not Task.MULTICLASS or len(names) != 1 or names[0] not in result.columns.names:
        return one_class
    truth = result.columns.feature(names[0]).take(items)
    if np.isnan(truth.values).any():
        return one_class
    values, labels = np.unique(truth.values, return_inverse=True)
    texts = [number_text(value) if truth.labels is None else truth.labels[int(value)] for value in values.tolist()]
    return labels, [Comparison(truth.name, "=", (text,)) for text in texts]
