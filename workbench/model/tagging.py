"""Giving items tags, and renaming, merging and removing those."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import count

from msgspec import structs
from PySide6.QtCore import QObject

from workbench.core.corrections import Action, Correction, Corrections, tag_key, tag_names, tag_problem
from workbench.core.errors import InputError
from workbench.evaluation import edits
from workbench.evaluation.filtering.syntax import parse_filter, with_value_renamed
from workbench.evaluation.results.columns import names_tags
from workbench.evaluation.selection import Tagged, Untagged, Where
from workbench.figures.choices import Order
from workbench.figures.view import ViewName
from workbench.model.browser import Browser
from workbench.model.review import ReviewController
from workbench.model.steps import Step
from workbench.model.store import StateStore
from workbench.utils.text import counted, quoted

_ANY = "any"  # stands for the name in a tag that only names its target


class TagController(QObject):
    """Tags are entries among the corrections, so they share their journal, their undo and their file."""

    def __init__(self, store: StateStore, browser: Browser, review: ReviewController) -> None:
        super().__init__(store)
        self._store, self._browser, self._review = store, browser, review
        self._slots: dict[str, int] = {}

    @property
    def names(self) -> list[str]:
        """The tags in use, in the order of their `slots`."""
        return [name for _, name in sorted(self.slots.items())]

    @property
    def slots(self) -> dict[int, str]:
        """The tags in use, by a number from 0 that gives each its key. A tag keeps it while others come and go."""
        names = tag_names(self._entries)
        self._slots = {key: slot for key, slot in self._slots.items() if key in names}
        taken = set(self._slots.values())
        free = (slot for slot in count() if slot not in taken)
        self._slots |= {key: next(free) for key in names if key not in self._slots}
        return {slot: names[key] for key, slot in self._slots.items()}

    @property
    def latest_first(self) -> list[str]:
        names = tag_names(self._entries)
        return [names[key] for key in tag_names(self._entries[::-1])]

    @property
    def in_hand(self) -> str:
        """What a tag would now go to, such as "this box" or "12 marked images", or "" if there is nothing."""
        result, marked = self._store.result, self._browser.marked_count
        if result is None:
            return ""
        noun = "image" if self._images else result.items.noun
        if marked:
            return counted(marked, f"marked {noun}")
        return f"this {noun}" if self._images or any(self._review.items_in_hand()) else ""

    @property
    def carried(self) -> set[str]:
        """The tags that everything in hand has."""
        names = tag_names(self._entries)
        shared = set(names) if self.in_hand else set()
        for _, entries in self._targets() if shared else ():
            if not (shared := shared & {tag_key(entry.tag or "") for entry in entries}):
                break
        return {names[key] for key in shared}

    def add(self, name: str) -> None:
        """Gives the tag to the marked items, or else to the current one."""
        if (name := self._spelled(name)) and self._store.study:
            lacking = (target() for target, entries in self._targets() if not any(own.has_tag(name) for own in entries))
            new = tuple(structs.replace(target, tag=name) for target in dict.fromkeys(lacking))
            self._change((*self._entries, *self._store.study.runs.identified(new)))

    def toggle(self, name: str) -> None:
        if name not in self.carried:
            self.add(name)
            return
        gone = {entry for _, entries in self._targets() for entry in entries if entry.has_tag(name)}
        self._change(tuple(entry for entry in self._entries if entry not in gone))

    def rename(self, name: str, new_name: str) -> None:
        """The name of another tag merges the two."""
        if not (new_name := self._spelled(new_name, apart_from=name)):
            return
        renamed = (structs.replace(entry, tag=new_name) if entry.has_tag(name) else entry for entry in self._entries)
        entries, seen = [], set[Correction]()
        for entry in renamed:
            if not (entry.is_tag and entry in seen):
                entries.append(entry)
            seen.add(entry)
        where, result = self._store.state.settings.where, self._store.result
        self._review.replace_all(tuple(entries))
        if result and result.columns.tag_column and names_tags(where):
            followed = with_value_renamed(parse_filter(where), result.columns.tag_column, name, new_name)
            if followed != parse_filter(where):
                self._store.edit_in_background(Step.FILTERING, partial(edits.set_filter, where=followed.text))

    def remove(self, name: str) -> None:
        self._review.replace_all(tuple(entry for entry in self._entries if not entry.has_tag(name)))

    @property
    def _entries(self) -> Corrections:
        return self._review.corrections

    @property
    def _images(self) -> Sequence[int]:
        """A detector's whole images that are in hand: in the gallery of those, or while no box is the current one."""
        result, view, image = self._store.result, self._store.view, self._browser.image_index
        if result is None or result.objects is None or self._browser.marked:
            return ()
        shows_images = view.name is ViewName.GALLERY and view.gallery.order is Order.WHOLE_IMAGES
        is_whole = shows_images or view.item is None
        return self._browser.marked_images or ([image] if image is not None and is_whole else [])

    def _targets(self) -> Iterator[tuple[Callable[[], Correction], list[Correction]]]:
        """Yields what makes a tag for each thing in hand, with the entries that have tagged it.

        The study knows which entries name an item, but lags behind the latest. Those are told by their fields.
        """
        if (study := self._store.study) is None:
            return
        images, present = self._images, set(self._entries)
        unknown = present if images else present - set(study.settings.corrections)
        by_target = defaultdict[Correction, list[Correction]](list)
        for entry in filter(lambda entry: entry.is_tag, unknown):
            by_target[_target_of(entry)].append(entry)
        for image in images:
            assert study.result.images
            target = partial(Correction, Action.TAG, image=study.result.images.all.ids[image], tag=_ANY)
            yield target, by_target.get(target(), [])
        for result, item in () if images else self._review.items_in_hand():
            target = partial(result.review.tag, item, _ANY)
            known = [entry for entry in result.causes.tags_on(item) if entry in present]
            yield target, known + (by_target.get(target(), []) if by_target else [])

    def _spelled(self, name: str, apart_from: str = "") -> str:
        """Returns the name as a tag in use spells it, or "" if it cannot be one."""
        name = " ".join(name.split())
        if name and (problem := tag_problem(name)):
            self._store.failed.emit(InputError(f"{quoted(name)} cannot be used: {problem}."), None)
            return ""
        return name if tag_key(name) == tag_key(apart_from) else tag_names(self._entries).get(tag_key(name), name)

    def _change(self, entries: Corrections) -> None:
        result = self._store.result
        # An item must not leave the list while it is being tagged.
        if result and isinstance(self._store.view.selection, Tagged | Untagged | Where):
            self._browser.freeze_order(result.settings)
        self._review.replace_all(entries)


def _target_of(entry: Correction) -> Correction:
    return structs.replace(entry, tag=_ANY, content=None, comment="")
