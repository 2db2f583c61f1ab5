"""The edits that are prepared in the background."""

from enum import Enum


class Step(Enum):
    """Each value is what the status bar says meanwhile. A new edit takes the place of a waiting one of its step."""

    RESCORING = "Re-scoring"
    RESTORING = "Going back"
    FILTERING = "Filtering"
    CHOOSING = "Choosing the threshold"
    CHOOSING_CONFIDENCE = "Choosing the confidence"
    COSTING = "Working out the costs"
    REWEIGHTING = "Reweighting"
    RECALIBRATING = "Recalibrating"
    SCORING = "Scoring"
    MATCHING = "Scoring the boxes afresh"
    MERGING = "Merging the classes"
    SWITCHING_TRUTH = "Changing the truth"
    SWITCHING_RUN = "Changing the run"
    SWITCHING_BASELINE = "Changing the baseline"
    REMOVING = "Removing the run"
    MARKING = "Marking the runs"
    RENAMING = "Renaming the model"
    RETURNING = "Returning to the pin"
