"""What must not change a table's Reading, and what holds for each one that is offered."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest

from tests.files import open_study
from workbench.core.reading_errors import Question

ROWS = 200
PETS = np.array(["cat", "dog", "eel"])
# The kind of a table, the name of its truth, and those of its models.
CLEAR = [
    ("score", "y_true", ["y_score"]),
    ("score", "label", ["prob_rf", "prob_xgb"]),
    ("score", "is_fraud", ["probability"]),
    ("score", "actual", ["lightgbm", "logreg"]),
    ("label", "gold", ["prediction"]),
    ("label", "species", ["predicted_species"]),
    ("label", "label", ["bert", "gpt4"]),
    ("quantity", "y", ["yhat"]),
    ("quantity", "price", ["price_pred"]),
    ("quantity", "actual", ["arima", "prophet"]),
]
UNCLEAR = [("score", "went", ["ours"]), ("label", "mine", ["theirs"]), ("quantity", "sold", ["ours", "theirs"])]


@dataclass(frozen=True)
class Made:
    kind: str
    truth: str
    models: list
    seed: int
    error: float = 0.45

    def frame(self):
        random = np.random.default_rng(self.seed)
        classes = random.permutation(np.arange(ROWS) % 3)
        truth = {"score": (classes == 0) * 1, "label": PETS[classes], "quantity": random.normal(50, 10, ROWS).round(2)}
        outputs = {name: self._output(truth[self.kind], random) for name in self.models}
        return pd.DataFrame({"id": [f"r{row}" for row in range(ROWS)], self.truth: truth[self.kind], **outputs})

    def _output(self, truth, random):
        if self.kind == "label":
            return np.where(random.random(ROWS) < self.error, random.choice(PETS, ROWS), truth)
        if self.kind == "score":
            return ((1 - self.error) * (0.5 * truth + 0.25) + self.error * random.random(ROWS)).round(4)
        return ((1 - self.error) * truth + self.error * random.normal(50, 10, ROWS)).round(2)


def tables(shapes):
    made = [Made(*shape, seed) for seed, shape in enumerate(shapes)]
    return pytest.mark.parametrize("made", made, ids=[" ".join([own.truth, *own.models]) for own in made])


def noise(seed):
    """Returns columns of the usual kinds, none of which has anything to do with the truth."""
    random = np.random.default_rng([seed, 1])
    return [
        {"age": random.integers(18, 90, ROWS)},
        {"RAC1P": random.integers(1, 4, ROWS)},
        {"member": random.integers(0, 2, ROWS)},
        {"income": random.normal(40_000, 9_000, ROWS).round(2)},
        {"town": random.choice(["Leeds", "York"], ROWS)},
    ]


def meaning(reading):
    """Returns what a Reading says, without the order of its models."""
    return reading.task, reading.positive, reading.side, reading.label_map, frozenset(reading.models)


def readings_of(path, **options):
    return {result.run.read_as for result in open_study([path], **options).results}


@pytest.fixture
def outcome(tmp_path):
    def read(frame):
        """Returns whether it asks, and the meanings of the Readings that it chooses or offers."""
        frame.to_csv(tmp_path / "p.csv", index=False)
        try:
            return False, [meaning(own) for own in readings_of(tmp_path / "p.csv")]
        except Question as question:
            return True, [meaning(offer.reading) for offer in question.readings]

    return read


@tables(CLEAR)
def test_a_clearly_named_table_has_a_run_for_each_model(outcome, made):
    asks, [(*_, models)] = outcome(made.frame())
    assert not asks
    assert {(*model.truth, *model.outputs) for model in models} == {(made.truth, name) for name in made.models}


@tables(CLEAR + UNCLEAR)
def test_the_order_of_the_columns_changes_nothing(outcome, made):
    random = np.random.default_rng(made.seed)
    for feature in noise(made.seed):
        frame = made.frame().assign(**feature)
        assert outcome(frame[random.permutation(list(frame))]) == outcome(frame), list(feature)


@tables(CLEAR)
def test_a_column_of_noise_changes_nothing(outcome, made):
    plain = outcome(made.frame())
    assert [list(own) for own in noise(made.seed) if outcome(made.frame().assign(**own)) != plain] == []


@tables(CLEAR)
@pytest.mark.parametrize("error", [0.8, 1])
def test_a_weaker_model_changes_nothing(outcome, made, error):
    plain, weaker = outcome(made.frame()), replace(made, error=error).frame()
    assert [list(own) for own in [{}, *noise(made.seed)] if outcome(weaker.assign(**own)) != plain] == []


@tables(UNCLEAR)
def test_the_options_of_every_offered_reading_build_it(tmp_path, made):
    for feature in noise(made.seed):
        made.frame().assign(**feature).to_csv(tmp_path / "p.csv", index=False)
        with pytest.raises(Question) as asked:
            readings_of(tmp_path / "p.csv")
        assert asked.value.readings
        for offer in asked.value.readings:
            (reading,) = readings_of(tmp_path / "p.csv", answers=(offer.answer,))
            assert reading.scores_as(offer.reading)
