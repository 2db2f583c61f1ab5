"""The groups of panels that the classifiers' layouts share."""

from workbench.tasks.spec import Layout, Stack

QUESTIONS = ("slices", "features", "compare", "splits", "shift")
CURVES = ("roc", "pr", "gain", "lift")


def threshold_layout(summary_width: int, curves: tuple[str, ...] = CURVES) -> Layout:
    return Layout(
        "threshold",
        (
            Stack(summary_width, {("summary",): 100}),
            Stack(43, {("threshold", *QUESTIONS): 58, ("rows", "gallery"): 42}),
            Stack(30, {curves: 54, ("confusion", "calibration", "cost"): 46}),
        ),
    )
