"""The table of samples that ship with the product."""

from dataclasses import dataclass
from pathlib import Path

from workbench.core.errors import InputError
from workbench.core.resources import RESOURCES


@dataclass(frozen=True)
class Sample:
    name: str
    description: str
    files: tuple[str, ...] = ("predictions.csv",)

    @property
    def paths(self) -> tuple[Path, ...]:
        return tuple((RESOURCES / "samples" / self.name / file).resolve() for file in self.files)


SAMPLES = (
    Sample("detection", "Road signs in drawn street scenes", ("signs-36.json", "signs-18.json", "truth.json")),
    Sample("binary", "Breast tumours: malignant or benign"),
    Sample("multiclass", "Handwritten digits, 0 to 9"),
    Sample("multilabel", "Whether a digit is even, prime or looped", ("predictions.csv", "../multiclass/images")),
    Sample("regression", "How far diabetes has progressed"),
    Sample("ranking", "Searches for similar digits", ("predictions.csv", "judgements.csv")),
)


def find_sample(name: str) -> Sample:
    for sample in SAMPLES:
        if sample.name == name.lower():
            return sample
    raise InputError(f'There is no sample "{name}". Choose from: {", ".join(s.name for s in SAMPLES)}.')
