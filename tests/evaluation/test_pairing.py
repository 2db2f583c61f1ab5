"""Runs pair only if their truth is the same, whatever their ids say."""

import numpy as np
import pytest

from tests import strategies
from tests.evaluation.studies import open_frames
from tests.files import PETS, note_codes, open_study, write_pets
from workbench.evaluation.run_set import RunSet
from workbench.evaluation.settings import StudySettings
from workbench.evaluation.study import Study


@pytest.mark.parametrize(
    ("make", "truth"),
    [
        (strategies.binary_table, "y_true"),
        (strategies.multiclass_table, "y_true"),
        (strategies.multilabel_table, "true_k2"),
        (strategies.regression_table, "y_true"),
        (strategies.ranking_table, "relevance"),
    ],
)
def test_one_different_row_of_truth_keeps_tables_from_pairing(make, truth, tmp_path):
    frame = make(np.random.default_rng(0))
    if "query" not in frame:
        frame["id"] = [f"r{row}" for row in range(len(frame))]
    relabelled = frame.copy()
    relabelled.loc[0, truth] = frame[truth][frame[truth] != frame[truth][0]].iloc[0]
    first, reordered, other = open_frames(tmp_path, frame, frame[::-1], relabelled).results
    assert len(reordered.pairing(first).own) == first.units
    assert not other.pairing(first)
    assert "1 of their rows differ in the truth" in other.pairing(first).how


@pytest.mark.parametrize(
    ("first_object", "pairs"),
    [
        pytest.param([PETS[0]], True, id="the same"),
        pytest.param([(1, 1, [11, 10, 40, 40])], False, id="moved"),
        pytest.param([(1, 2, PETS[0][2])], False, id="relabelled"),
        pytest.param([(*PETS[0], {"iscrowd": 1})], False, id="a crowd"),
        pytest.param([], False, id="absent"),
    ],
)
def test_one_different_object_keeps_detectors_from_pairing(first_object, pairs, tmp_path):
    first = open_study(write_pets(tmp_path / "a", photos=None)).result
    found, truth = write_pets(tmp_path / "b", photos=None, truths=[*first_object, *PETS[1:]])
    second = open_study([found.rename(found.with_stem("other")), truth]).result
    assert bool(second.pairing(first)) == pairs
    assert ("runs-unpaired" in note_codes(Study(RunSet([first, second]), StudySettings()))) != pairs


def test_detectors_on_one_truth_share_one_dataset(tmp_path):
    found, truth = write_pets(tmp_path, photos=None)
    other, _ = write_pets(tmp_path / "other", photos=None)
    first, second = open_study([found, other], truth=truth).results
    assert first.run.dataset is second.run.dataset
