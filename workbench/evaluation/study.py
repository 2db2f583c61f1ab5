"""All the runs that are open together, under one operating point and one filter."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from workbench.data.caching import cached_property
from workbench.data.errors import InputError
from workbench.data.notes import Note, listed, quoted
from workbench.data.options import RunThresholds, Split, Standing, Task
from workbench.data.progress import Progress
from workbench.evaluation.filters import passing_in_each
from workbench.evaluation.operating_point import choose
from workbench.evaluation.pairing import BY_POSITION
from workbench.evaluation.parts import Settings
from workbench.evaluation.result import Result
from workbench.metrics.choosing import Rule


def split_of(result: Result) -> Split | None:
    return Split.named(result.run.split)


@dataclass(frozen=True, eq=False)
class Study:
    """It never changes. Each method gives another, which shares the heavy work."""

    wholes: tuple[Result, ...]
    parts: tuple[Result | None, ...]  # under the filter; None for a run of which it leaves nothing
    index: int  # of the run in view
    where: str = ""
    rule: Rule | None = None  # that chose the thresholds in use
    rule_notes: tuple[Note, ...] = ()
    chosen_under: str = ""  # the filter that was in force when the rule chose
    rival: str | None = None  # the model to compare with; by default the first other one
    changes: tuple[Note, ...] = ()  # since it was saved as a workspace
    inputs: tuple[Path, ...] = ()  # all that was named, including what gave no run

    @classmethod
    def of(cls, results: Sequence[Result]) -> "Study":
        """In view is the first model, on its test split if it has one."""
        first = results[0]
        if other := next((each for each in results if each.task is not first.task), None):
            raise InputError(
                f"{first.run.name} is {first.task}, but {other.run.name} is {other.task}. "
                "Open them one at a time, or give --task."
            )
        own = [index for index, each in enumerate(results) if each.run.model == first.run.model]
        ranks = {Split.TEST: 0, None: 1, Split.VALIDATION: 2, Split.TRAIN: 3}
        return cls(tuple(results), tuple(results), min(own, key=lambda index: ranks[split_of(results[index])]))

    @property
    def task(self) -> Task:
        return self.wholes[0].task

    @property
    def results(self) -> list[Result]:
        return [part for part in self.parts if part is not None]

    @cached_property
    def result(self) -> Result:
        """The run in view, with its rival."""
        own = self.parts[self.index]
        assert own is not None
        others = sorted((peer for peer in self.peers(own) if peer is not own), key=lambda p: p.run.model != self.rival)
        return own.against(others[0]) if others else own

    @property
    def others(self) -> list[Result]:
        """The other models on the split in view."""
        return [peer for peer in self.peers(self.result) if peer.run is not self.result.run]

    @property
    def models(self) -> list[str]:
        return list(dict.fromkeys(whole.run.model for whole in self.wholes))

    @cached_property
    def state(self) -> object:
        """Equal for studies whose metrics are, whichever class is in view."""

        def point(result: Result) -> Settings:
            is_of_the_class = result.settings.threshold is not None and not result.allows_class_thresholds
            return result.settings if is_of_the_class else replace(result.settings, focus=None)

        runs = tuple((whole.run, point(whole)) for whole in self.wholes)
        return runs, self.index, self.where, self.rival, self.rule, self.is_chosen_elsewhere and self.chosen_under

    @property
    def is_chosen_elsewhere(self) -> bool:
        """Whether the rule chose the thresholds under another filter than the one in force."""
        return self.rule is not None and self.chosen_under != self.where

    @property
    def rule_words(self) -> str:
        """Says how the thresholds were chosen, or is empty if no rule chose them."""
        if self.rule is None:
            return ""
        if not self.is_chosen_elsewhere:
            return f"Chosen for {self.rule.words}"
        scope = f"under the filter {quoted(self.chosen_under)}" if self.chosen_under else "without the filter"
        return f"Chosen for {self.rule.words}, {scope}"

    @property
    def standing(self) -> Standing:
        own, focus = self.result, self.result.settings.focus
        thresholds = tuple(
            RunThresholds(
                each.run.name,
                each.threshold_to_keep,
                tuple(zip(each.focus_choices, each.settings.class_thresholds or (), strict=False)),
            )
            for each in self.wholes
        )
        return Standing(own.run.name, self.rival, None if focus is None else own.focus_choices[focus], thresholds)

    def resumed(self, standing: Standing) -> "Study":
        """A run that is new since then follows the one in view, unless it has taken the place of one renamed."""
        names, earlier = [whole.run.name for whole in self.wholes], [each.run for each in standing.thresholds]
        places = zip(earlier, names, strict=True) if len(earlier) == len(names) else ()
        renamed = {old: new for old, new in places if old not in names and new not in earlier}
        known = {renamed.get(each.run, each.run): each for each in standing.thresholds}
        standing = replace(standing, run=renamed.get(standing.run, standing.run))

        def as_it_stood(result: Result) -> Settings:
            if (stood := known.get(result.run.name)) is None:
                return result.settings
            own, by_class = dict(stood.by_class), None
            if own and result.contrast:
                rest = result.line if stood.threshold is None else stood.threshold
                by_class = tuple(own.get(name, rest) for name in result.focus_choices)
            return replace(result.settings, threshold=stood.threshold, class_thresholds=by_class)

        study = replace(self, rival=standing.rival)
        study = study.showing(names.index(standing.run)) if standing.run in names else study
        classes = study.result.focus_choices
        study = study.at(
            study.result.focused(classes.index(standing.focus) if standing.focus in classes else None).settings
        )
        study = study.at(as_it_stood(study.result))
        return study._under([as_it_stood(whole) for whole in study.wholes])

    def peers(self, result: Result) -> list[Result]:
        """Every model on the same split."""
        split = split_of(result) or result.run.split
        return [each for each in self.results if (split_of(each) or each.run.split) == split]

    def splits(self, result: Result) -> list[Result]:
        """Every split of the same model."""
        return [each for each in self.results if each.run.model == result.run.model]

    def comparisons(self) -> Iterator[tuple[Result, Result]]:
        """Each later model, after the first on the same split."""
        for result in self.results:
            if (first := self.peers(result)[0]) is not result:
                yield first, result

    def concerns_view(self, note: Note) -> bool:
        """Whether it is about the model in view, or about none."""
        return note.run in ("", *(each.run.name for each in self.splits(self.result)))

    def place_of(self, result: Result) -> int:
        return [whole.run.name for whole in self.wholes].index(result.run.name)

    def showing(self, index: int) -> "Study":
        return replace(self, index=index) if self.parts[index] else self

    def at(self, settings: Settings) -> "Study":
        """The run in view at these settings. A threshold also moves in the runs whose scores are on its scale."""
        own, old = self.result, self.result.settings
        moved = (settings.threshold, settings.class_thresholds) != (old.threshold, old.class_thresholds)
        in_view = None if settings.focus is None else own.focus_choices[settings.focus]

        def follow(other: Result) -> Settings:
            classes = other.focus_choices
            kept = other.focused(classes.index(in_view) if in_view in classes else None).settings
            is_alike = own.scores_are_probabilities and other.scores_are_probabilities
            if moved and (is_alike or other.run.model == own.run.model):
                by_class = settings.class_thresholds if classes == own.focus_choices else kept.class_thresholds
                kept = replace(kept, threshold=settings.threshold, class_thresholds=by_class)
            return replace(settings, focus=kept.focus, threshold=kept.threshold, class_thresholds=kept.class_thresholds)

        study = self._under(
            [settings if place == self.index else follow(each) for place, each in enumerate(self.wholes)]
        )
        rule_holds = not moved and settings.matching == old.matching
        return study if rule_holds else replace(study, rule=None, rule_notes=())

    def filtered(self, where: str, progress: Progress) -> "Study":
        """Returns the study under that filter, at the same thresholds. Only `chosen` applies a rule again."""
        where, parts = where.strip(), []
        masks = passing_in_each(where, [whole.passes for whole in self.wholes]) if where else []
        for place, whole in enumerate(self.wholes):
            parts.append(part := whole.narrowed(masks[place]) if where else whole)
            if part is not None:
                part.prepare(progress)
        if not any(parts):
            raise InputError(f"Nothing passes the filter {quoted(where)}.")
        index = self.index if parts[self.index] else next(place for place, part in enumerate(parts) if part)
        return replace(self, parts=tuple(parts), index=index, where=where)

    def chosen(self, rule: Rule, *, per_class: bool) -> "Study":
        """Each model's threshold is chosen on its own validation split, and applied to its other splits.

        It is chosen under the filter. A split of which the filter leaves nothing is used whole, since the next in
        line may be the test split.
        """
        settings, notes = [whole.settings for whole in self.wholes], []
        ranks = {Split.VALIDATION: 0, Split.TRAIN: 1, None: 2, Split.TEST: 3}
        for model in dict.fromkeys(each.run.model for each in self.results):
            places = [place for place, whole in enumerate(self.wholes) if whole.run.model == model]
            best = min(places, key=lambda place: (ranks[split_of(self.wholes[place])], self.parts[place] is None))
            source = self.parts[best] or self.wholes[best]
            threshold, by_class, said = choose(source, rule, per_class=per_class, has_splits=len(places) > 1)
            speaker = source
            if self.parts[best] is None:
                speaker = next(each for each in self.results if each.run.model == model)
                message = f"The filter leaves nothing of {quoted(source.run.name)}, so all of it chose the threshold."
                said.append(Note("threshold-unfiltered", message))
            notes += [replace(note, run=speaker.run.name) for note in said]
            by_name = dict(zip(source.focus_choices, by_class or (), strict=False))
            for place in places:
                own = by_class and tuple(by_name.get(name, threshold) for name in self.wholes[place].focus_choices)
                settings[place] = replace(settings[place], threshold=threshold, class_thresholds=own)
        return replace(self._under(settings), rule=rule, rule_notes=tuple(notes), chosen_under=self.where)

    def _under(self, settings: Sequence[Settings]) -> "Study":
        wholes = tuple(whole.at(each) for whole, each in zip(self.wholes, settings, strict=True))
        parts = tuple(part and part.at(each) for part, each in zip(self.parts, settings, strict=True))
        return replace(self, wholes=wholes, parts=parts if self.where else wholes)

    @cached_property
    def notes(self) -> tuple[Note, ...]:
        """What concerns more than one run."""
        notes = [*self.changes, *self.rule_notes]
        if self.is_chosen_elsewhere:
            message = f"{self.rule_words}. The threshold has not been chosen again for the rows in view."
            notes.append(Note("threshold-kept", message))
        if emptied := [whole.run.name for whole, part in zip(self.wholes, self.parts, strict=True) if part is None]:
            notes.append(Note("runs-filtered-out", f"The filter leaves nothing of {listed(emptied)}."))
        for first, second in self.comparisons():
            pairing, names = second.pairing(first), f"{first.run.name} and {second.run.name}"
            if not pairing:
                notes.append(Note("runs-unpaired", f"{names} cannot be paired: {pairing.how}."))
            elif len(pairing.own) < max(first.units, second.units):
                message = f"{names} are compared on the {len(pairing.own):,} that pair {pairing.how}"
                notes.append(Note("runs-partly-paired", f"{message}, of {first.units:,} and {second.units:,}."))
            if pairing and pairing.how == BY_POSITION:
                message = f"{names} share no id column, so their rows are paired by position."
                notes.append(Note("paired-by-position", f"{message} Name an id with --column id=NAME."))
        return tuple(notes)
