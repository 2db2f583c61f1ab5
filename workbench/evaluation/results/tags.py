"""The tags that the items of one run have."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from workbench.core.corrections import ASK_TAG, Correction, tag_key, tag_names
from workbench.utils.arrays import Ints


@dataclass(frozen=True, eq=False)
class Tags:
    names: tuple[str, ...] = ()  # all that are in use, even if no item of this run has them
    ids: Mapping[str, Ints] = field(default_factory=dict)  # of the items that have each
    by_item: Mapping[int, Sequence[Correction]] = field(default_factory=dict)  # what gave an item its tags, by its id
    asked: Mapping[int, Correction] = field(default_factory=dict)  # the questions to the labelling team, by item
    of_images: Sequence[Correction] = ()  # those that name a whole image

    @classmethod
    def of(cls, tags: Mapping[int, Correction], found: Mapping[int, Sequence[int]]) -> "Tags":
        """`found` has the ids of the items that each of the tags names, under the same key."""
        names = tag_names(tuple(tags.values()))
        ids: dict[str, list[int]] = {name: [] for name in names.values()}
        by_item, asked = defaultdict[int, list[Correction]](list), dict[int, Correction]()
        for place, item_ids in found.items():
            tag, key = tags[place], tag_key(tags[place].tag or "")
            ids[names[key]] += item_ids
            for item_id in item_ids:
                by_item[item_id].append(tag)
            if key == ASK_TAG:
                asked |= dict.fromkeys(item_ids, tag)
        distinct = {name: np.unique(np.array(own, dtype=np.int64)) for name, own in ids.items()}
        of_images = [tag for tag in tags.values() if tag.image is not None and not (tag.box or tag.detection)]
        return cls(tuple(ids), distinct, dict(by_item), asked, of_images)


NO_TAGS = Tags()


@dataclass(frozen=True, eq=False)
class StudyTags:
    by_run: Mapping[str, Tags] = field(default_factory=dict)  # under the names that the runs were read with
    unfit: Mapping[int, str] = field(
        default_factory=dict
    )  # why a tag names nothing, by its place among the corrections
    renumbered: Mapping[int, Correction] = field(default_factory=dict)  # with their rows' present numbers
    goes_by_position: bool = False  # some found their rows by number alone


NO_STUDY_TAGS = StudyTags()
