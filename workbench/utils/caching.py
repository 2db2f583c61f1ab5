"""Caching for objects that the window and the background jobs share."""

import functools
import threading
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast

_T = TypeVar("_T")
_F = TypeVar("_F", bound=Callable[..., Any])

if TYPE_CHECKING:
    cached_property = functools.cached_property
else:

    class cached_property(functools.cached_property):
        """Python 3.11 locks a property for all instances at once, so a background job would stall the window."""

        def __get__(self, instance, owner=None):
            if instance is None:
                return self
            return vars(instance).setdefault(self.attrname, self.func(instance))


class StageCache:
    """Holds the latest answers of each stage. Any thread may use it, and none waits for another's work."""

    def __init__(self) -> None:
        self._answers: defaultdict[object, OrderedDict[Hashable, Any]] = defaultdict(OrderedDict)
        self._lock = threading.Lock()

    def get(self, stage: object, key: Hashable, entries: int, compute: Callable[[], _T]) -> _T:
        """Returns the stage's answer for the key, and computes it unless it is among the `entries` last used."""
        with self._lock:
            answers = self._answers[stage]
            if key in answers:
                answers.move_to_end(key)
                return cast(_T, answers[key])
        answer = compute()
        with self._lock:
            # If two threads computed it at once, both use the first one's, since answers can be keys themselves.
            answer = answers.setdefault(key, answer)
            while len(answers) > entries:
                answers.popitem(last=False)
        return answer


def stage(entries: int) -> Callable[[_F], _F]:
    """Caches a method, or a function of an object, in that object's `cache`.

    The other positional arguments are the key, so they must be all that the answer depends on beyond what is the same
    for every user of the cache. Keyword arguments are not in the key; they are for `progress`.
    """

    def decorate(compute: _F) -> _F:
        @functools.wraps(compute)
        def cached(owner: Any, *inputs: Hashable, **others: Any) -> Any:
            return owner.cache.get(compute, inputs, entries, lambda: compute(owner, *inputs, **others))

        return cast(_F, cached)

    return decorate


class stage_property(Generic[_T]):
    """A stage without inputs, as a property. It is computed once for all the objects that share a `cache`."""

    def __init__(self, compute: Callable[[Any], _T]) -> None:
        self._compute = stage(entries=1)(compute)
        self.__doc__ = compute.__doc__

    def __get__(self, owner: Any, owner_type: type) -> _T:
        return self._compute(owner)
