"""The table of samples that ship with the product."""

from dataclasses import dataclass
from pathlib import Path

from workbench.core.errors import InputError
from workbench.core.resources import RESOURCES


@dataclass(frozen=True)
class Sample:
    """A set of files that ships with the product. Its `files` are relative to the folder of its name."""

    name: str
    description: str
    files: tuple[str, ...] = ("predictions.csv",)
    preview_suffix: str = ".png"

    @property
    def paths(self) -> tuple[Path, ...]:
        return tuple((RESOURCES / "samples" / self.name / file).resolve() for file in self.files)

    @property
    def preview(self) -> Path:
        """The start page shows this picture. A chart has a transparent ground, so that it suits both themes."""
        return RESOURCES / "samples" / "previews" / f"{self.name}{self.preview_suffix}"


SAMPLES = (
    Sample("detection", "Road signs in drawn street scenes", ("signs-36.json", "signs-18.json", "truth.json"), ".jpg"),
    Sample("masks", "The same signs, pixel by pixel", ("sign-masks.json", "truth.json", "../detection/images"), ".jpg"),
    Sample(
        "segmentation",
        "Sky, road and more in those scenes",
        ("texture", "colour", "truth", "../detection/images"),
        ".jpg",
    ),
    Sample("binary", "Breast tumours: malignant or benign"),
    # The digits in multiclass/predictions.csv stay beside the signs, because saved workspaces point to them.
    Sample("multiclass", "Images of ten kinds of road sign", ("signs.csv",), ".jpg"),
    Sample("multilabel", "Digits: even, prime, looped or 5 and up", ("predictions.csv", "../multiclass/images")),
    Sample("regression", "How far diabetes has progressed"),
    Sample("ranking", "Searches for similar digits", ("predictions.csv", "judgements.csv")),
)


def find_sample(name: str) -> Sample:
    """Returns the sample of that name in any letter case, or raises `InputError` with the names to choose from."""
    for sample in SAMPLES:
        if sample.name == name.lower():
            return sample
    raise InputError(f'There is no sample "{name}". Choose from: {", ".join(s.name for s in SAMPLES)}.')
