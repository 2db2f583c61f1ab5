"""Small inputs to review, and ways to review them."""

import json
from dataclasses import replace

import numpy as np
import yaml

from tests.files import write
from workbench.core.corrections import FORMAT
from workbench.core.options import ImportOptions
from workbench.export.truth.hand_back import export_truth
from workbench.utils.progress import no_progress

CLASSES = ("cat", "dog", "eel")


def corrections_file(folder, *entries):
    return write(folder, "c.json", {"format": FORMAT, "version": 1, "corrections": entries})


def with_corrections(study, corrections):
    return study.with_settings(replace(study.settings, corrections=tuple(corrections)))


def with_verdict(study, item, verdict, label=None):
    correction = study.result.review.correction(item, verdict, label)
    return with_corrections(study, (*study.settings.corrections, correction))


def hand_back(study, path, format=None, **imports):
    """Returns the notes as one text."""
    notes = export_truth(study, path, ImportOptions(**imports), format, no_progress)
    return " ".join(note.message for note in notes)


def files_in(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def assert_trainable(folder):
    """Holds a data set to what Ultralytics asks of its data.yaml, its folders and its rows."""
    settings = yaml.safe_load((folder / "data.yaml").read_text())
    classes = len(settings["names"]) if "names" in settings else settings["nc"]
    assert list(settings.get("names", range(classes))) == list(range(settings.get("nc", classes)))
    points, point_numbers = settings.get("kpt_shape", (0, 0))
    for split in ("train", "val"):
        photos = [path for path in (folder / settings[split]).rglob("*") if path.is_file()]
        assert photos
        for photo in photos:
            labels = folder / "labels" / photo.relative_to(folder / "images").with_suffix(".txt")
            rows = [list(map(float, line.split())) for line in labels.read_text().splitlines()]
            lengths = {len(row) - points * point_numbers for row in rows}
            assert lengths <= {5} or all(length > 6 and length % 2 for length in lengths)
            for label, *numbers in rows:
                if point_numbers == 3:
                    del numbers[6::3]  # the flags
                assert label in range(classes)
                assert (-0.01 if point_numbers == 2 else 0) <= min(numbers) <= max(numbers) <= 1.01


def evaluated(workbench, *arguments):
    code, output, error = workbench("evaluate", *arguments, "--json")
    assert code == 0, error
    return json.loads(output)


def csv_text(header, rows):
    return "".join(",".join(map(str, row)) + "\n" for row in (header.split(","), *rows))


def table_text(task, rng, rows=24):
    ids, scores = [f"r{row}" for row in range(rows)], rng.dirichlet([1, 1, 1], rows).round(6)
    if task == "binary":
        return csv_text("id,y_true,y_score", zip(ids, np.arange(rows) % 2, scores[:, 0], strict=True))
    if task == "named classes":
        labels = ["spam"] * (rows // 2 - 1) + ["ham"] * (rows // 2 + 1)
        # A score that fell with spam would leave the positive class in doubt.
        rising = 0.7 * scores[:, 0] + 0.3 * np.equal(labels, "spam")
        return csv_text("id,y_true,y_score", zip(ids, labels, rising.round(6), strict=True))
    if task == "with totals":
        values = (100 * scores[:, :2]).round(2)
        totals = ("Total", *values.sum(axis=0).round(2))
        return csv_text("id,y_true,y_pred", [*zip(ids, *values.T, strict=True), totals])
    if task == "regression":
        return csv_text("id,y_true,y_pred", zip(ids, *(100 * scores.T[:2]).round(2), strict=True))
    if task == "multiclass":
        return csv_text("id,y_true,p_cat,p_dog,p_eel", zip(ids, CLASSES * (rows // 3), *scores.T, strict=True))
    marks = rng.integers(2, size=(3, rows))
    return csv_text("id,true_cat,true_dog,true_eel,p_cat,p_dog,p_eel", zip(ids, *marks, *scores.T, strict=True))
