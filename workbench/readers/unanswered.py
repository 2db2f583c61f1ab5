"""The rules for items that have a truth and no prediction, which are the same for rows, queries and label images."""

import numpy as np

from workbench.core.options import Missing
from workbench.core.reading_errors import UnansweredError
from workbench.utils.arrays import Bools
from workbench.utils.text import counted


def check_was_run(name: str, empty: int, listed: int, noun: str, missing: Missing | None) -> None:
    """Raises `UnansweredError` if half or more of the listed items are empty, and the user has not said what to do."""
    if missing is None and empty and 2 * empty >= listed:
        raise UnansweredError(
            f"{name} has no prediction for {empty:,} of {counted(listed, noun)}. "
            "Did the model fail to answer them, or was it not run on them?"
        )


def absent_items_that_count(
    is_absent: Bools, peer_has: Bools, *, empty: int, listed: int, missing: Missing | None
) -> Bools:
    """Returns which of the items that the predictions do not list count as wrong. The rest are left out.

    `peer_has` marks those that a model which is compared with this one lists. They always count, so that answering less
    never wins. The others count too, unless half or more are unanswered: that is a run on a subset.
    """
    if missing is not None:
        return is_absent & (missing is Missing.WRONG)
    nobody_has = int(np.count_nonzero(is_absent & ~peer_has))
    total = listed + int(np.count_nonzero(is_absent))
    is_subset = 2 * (nobody_has + empty) >= total
    return is_absent & peer_has if is_subset else is_absent


def are_compared(own: Bools, other: Bools) -> bool:
    """Returns whether two runs on one truth share most of the smaller one's items, as two folds would not."""
    fewer = min(np.count_nonzero(own), np.count_nonzero(other))
    return bool(2 * np.count_nonzero(own & other) > fewer)
