"""Giving verdicts, and merging classes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from msgspec import structs
from PySide6.QtCore import QObject

from workbench.core.corrections import Action, Correction, Corrections, with_new_ones, without_tags
from workbench.core.geometry import Box
from workbench.core.merges import Merges
from workbench.evaluation import edits
from workbench.evaluation.results.result import Result
from workbench.evaluation.results.review import Verdict
from workbench.evaluation.selection import Suspects
from workbench.evaluation.threshold_edits import hold_thresholds
from workbench.figures.item_order import is_reviewed, proposal_target
from workbench.model.browser import Browser
from workbench.model.steps import Step
from workbench.model.store import StateStore
from workbench.tasks.registry import task_of
from workbench.utils.arrays import first_place
from workbench.workspace.request import Request

_LOOK_AHEAD = 20_000


class ReviewController(QObject):
    def __init__(self, store: StateStore, browser: Browser) -> None:
        super().__init__(store)
        self._store, self._browser = store, browser
        self._merges_asked: Merges = ()
        self.comment = ""  # it goes with the next verdict
        store.loaded.connect(self._start_afresh)
        store.study_replaced.connect(self._leave_vanished_item)

    @property
    def corrections(self) -> Corrections:
        return self._store.state.settings.corrections

    @property
    def progress(self) -> tuple[int, int]:
        """How many of the selected items have been dealt with, and how many there are. Removed ones count as both."""
        study, view = self._store.study, self._store.view
        if study is None:
            return 0, 0
        result, order = study.result, self._browser.item_order
        total = left = len(order)
        if result.verdicts:
            left = int(np.count_nonzero(np.isin(result.items.ids[order], list(result.verdicts), invert=True)))
        if view.frozen and view.frozen.settings == result.settings:
            total = len(view.frozen.ids)
        elif view.hides_reviewed:
            total = len(task_of(study).item_order(result, replace(view, hides_reviewed=False)))
        return total - left, total

    # Verdicts

    def applies(self, verdict: Verdict) -> bool:
        """Returns whether the verdict would make a correction of the current item."""
        return any(self._correction(*each, verdict, None) for each in self.items_in_hand(limit=1))

    def is_proposed(self, verdict: Verdict) -> bool:
        """Returns whether the verdict would make just the correction that is proposed for the current item."""
        proposal = self.proposal
        return proposal is not None and any(
            self._correction(*each, verdict, None) == proposal for each in self.items_in_hand(limit=1)
        )

    @property
    def proposal(self) -> Correction | None:
        """The correction that is proposed for the current item, while the suspects are selected."""
        return next((self._proposal(*each) for each in self.items_in_hand(limit=1)), None)

    @property
    def label_choices(self) -> Mapping[str, Any] | None:
        return next((result.review.label_choices(item) for result, item in self.items_in_hand(limit=1)), {})

    def give(self, verdict: Verdict, label: Any = None) -> None:
        """Gives the verdict on the marked items, or else on the current one, and moves on to the next."""
        self._record([self._correction(*each, verdict, label) for each in self.items_in_hand()], moves_on=True)

    def accept_proposal(self) -> None:
        self._record([self._proposal(*each) for each in self.items_in_hand()], moves_on=True)

    def redraw(self, item: int, box: Box) -> None:
        """Gives that object of the image in view another box."""
        study = self._store.study_of_item
        if study and study.result.objects:
            self._record([study.result.review.redrawn(item, box)], moves_on=False)

    def add_object(self, box: Box, label: str) -> None:
        result, image = self._store.result, self._browser.image_index
        if result is not None and result.images is not None and image is not None:
            self._record(
                [Correction(Action.ADD, image=result.images.all.ids[image], box=box, label=label)], moves_on=False
            )
            if study := self._store.study_of_item:
                # An object's id is negative, and the one that was added last has the lowest.
                self._store.set_current(result.images.all.ids[image], int(study.result.items.ids.min()))

    # The list of corrections

    def add_new(self, corrections: Corrections) -> None:
        """Adds those of the corrections that are not in force already."""
        self._change(with_new_ones(self.corrections, self._identified(corrections)))

    def replace_all(self, corrections: Corrections) -> None:
        self._change(corrections)

    def _identified(self, corrections: Sequence[Correction]) -> Corrections:
        assert self._store.study is not None
        return self._store.study.runs.identified(tuple(corrections))

    def withdraw(self, place: int) -> None:
        self._change((*self.corrections[:place], *self.corrections[place + 1 :]))

    def set_comment(self, place: int, comment: str) -> None:
        commented = structs.replace(self.corrections[place], comment=comment)
        self._change((*self.corrections[:place], commented, *self.corrections[place + 1 :]))

    def show_target(self, place: int) -> None:
        """Makes the item of that correction the current one, or shows its image if the item has gone."""
        correction, result = self.corrections[place], self._store.result
        if result is None:
            return
        ids = (item_id for item_id, each in result.verdicts.items() if each == correction)
        if (index := next((at for at in map(result.items.index_of, ids) if at is not None), None)) is not None:
            self._browser.choose_item(index)
        elif correction.image is not None:
            self._browser.find_image(str(correction.image))

    def show_original(self, shows_original: bool) -> None:
        self._store.edit_in_background(Step.SWITCHING_TRUTH, partial(edits.set_options, shows_original=shows_original))

    def merge(self, name: str, members: Sequence[str]) -> None:
        self._set_merges((*self._merges, (name, tuple(members))))

    def unmerge(self, name: str) -> None:
        """Parts a merged class again. Merges that were made after it, and take it in, go too."""
        gone, kept = {name}, []
        for each in self._merges:
            if each[0] in gone or gone.intersection(each[1]):
                gone.add(each[0])
            else:
                kept.append(each)
        self._set_merges(tuple(kept))

    def items_in_hand(self, limit: int | None = None) -> Iterator[tuple[Result, int]]:
        """Yields each item to be judged, with a result that has the latest corrections of its image."""
        result, provisional, browser = self._store.result, self._store.provisional, self._browser
        if result is None:
            return
        current = self._store.view.item
        if current is None and browser.item_index is not None:
            current = int(result.items.ids[browser.item_index])
        latest = provisional.after.result if provisional and provisional.images else None
        for item_id in (browser.marked if browser.marked and limit is None else [current])[:limit]:
            if latest is not None and (index := latest.items.index_of(item_id)) is not None:
                yield latest, index
            elif (index := result.items.index_of(item_id)) is not None:
                image = int(result.images.of_items(np.array([index]))[0]) if result.images else None
                if not (provisional and image in provisional.images):
                    yield result, index

    def _correction(self, result: Result, item: int, verdict: Verdict, label: Any) -> Correction | None:
        return result.review.correction(item, verdict, label, proposal_target(result, self._store.view, item))

    def _proposal(self, result: Result, item: int) -> Correction | None:
        is_open = isinstance(self._store.view.selection, Suspects) and not is_reviewed(result, item)
        return result.review.proposal(item) if is_open else None

    def _record(self, made: Sequence[Correction | None], *, moves_on: bool) -> None:
        new = [structs.replace(each, comment=self.comment) for each in dict.fromkeys(made) if each]
        if not new:
            return
        store, self.comment = self._store, ""
        assert store.study is not None
        # The order is frozen under the settings that the verdict will leave.
        study = store.study.with_settings(hold_thresholds(store.study)) if without_tags(tuple(new)) else store.study
        self._browser.freeze_order(study.result.settings)
        fresh = [entry for entry in self._identified(new) if not (entry.is_tag and entry in self.corrections)]
        self._change((*self.corrections, *fresh))
        if moves_on and (following := self._following(new)) is not None:
            self._browser.choose_item(following)

    def _following(self, new: Sequence[Correction]) -> int | None:
        """Returns the next item that has no verdict, and lies on no image that has just been excluded."""
        result, browser = self._store.result, self._browser
        assert result is not None
        place = browser.item_place
        later = browser.item_order[0 if place is None else place + 1 :][:_LOOK_AHEAD]
        judged, provisional = [*result.verdicts, *browser.marked], self._store.provisional
        if provisional and provisional.images:
            # A verdict on a box is one on its partner too.
            judged += provisional.after.result.verdicts
        later = later[np.isin(result.items.ids[later], judged, invert=True)]
        if result.images:
            excluded = [result.images.all.find(str(each.image)) for each in new if each.action is Action.EXCLUDE]
            later = later[np.isin(result.images.of_items(later), np.array(excluded, dtype=float), invert=True)]
        return int(later[0]) if len(later) else None

    def _change(self, corrections: Corrections) -> None:
        if corrections != self.corrections:
            self._store.set_corrections(corrections)

    def _set_merges(self, merges: Merges) -> None:
        self._merges_asked = merges
        self._store.edit_in_background(Step.MERGING, partial(edits.set_merges, merges=merges))

    @property
    def _merges(self) -> Merges:
        """The state gets them only when they have been scored, and the next merge may come sooner."""
        return self._merges_asked if self._store.is_pending(Step.MERGING) else self._store.state.settings.merges

    def _leave_vanished_item(self) -> None:
        """The current item may have been removed by a verdict on its partner."""
        result, view = self._store.result, self._store.view
        if (
            result
            and view.frozen
            and view.item is not None
            and not self._store.provisional
            and result.items.index_of(view.item) is None
        ):
            place = first_place(view.frozen.ids, view.item)
            if place is not None and len(later := result.items.indices_of(view.frozen.ids[place:][:_LOOK_AHEAD])):
                self._browser.choose_item(int(later[0]))

    def _start_afresh(self, request: Request) -> None:
        if not request.is_resuming:
            self.comment = ""
