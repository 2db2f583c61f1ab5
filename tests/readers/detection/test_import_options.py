"""Options belong to a file, and a hint has been tried."""

import shlex

import pytest

from tests.readers.detection import scenes
from tests.readers.detection.scenes import FOUND, TRUTH, holds, read, read_all, warned_of
from workbench.core.box_fields import BoxFormat
from workbench.core.options import ClassIds, FileOptions
from workbench.core.reading_errors import ImageReadingError
from workbench.core.remedies import as_flags
from workbench.readers.opening import read_files
from workbench.utils.progress import no_progress
from workbench.workspace.arguments import request_for

ODD_MODELS = [
    ({"ids": (0, 1, 2)}, {"class_ids": ClassIds.PLUS_ONE}),
    ({"layout": "xyxy"}, {"box_format": BoxFormat.XYXY}),
]


@pytest.fixture
def truth(tmp_path):
    return scenes.coco(tmp_path, TRUTH)


@pytest.mark.parametrize(("written", "option"), ODD_MODELS)
def test_a_plain_option_for_one_model_spares_the_other(written, option, truth, tmp_path):
    odd, usual = scenes.results(tmp_path / "a", FOUND, **written), scenes.results(tmp_path / "b", FOUND)
    runs = read_all(odd, usual, truth, **option)
    assert [(holds(run), len(warned_of(run))) for run in runs] == [(True, 0), (True, 1)]


@pytest.mark.parametrize("option", [option for _, option in ODD_MODELS])
def test_an_option_that_fits_no_model_or_names_its_file_is_obeyed(option, truth, tmp_path):
    paths = scenes.results(tmp_path / "a", FOUND), scenes.results(tmp_path / "b", FOUND), truth
    assert list(map(holds, read_all(*paths, **option))) == [False, False]
    assert list(map(holds, read_all(*paths, file_options=(FileOptions(paths[1], **option),)))) == [True, False]


@pytest.mark.parametrize("models", [1, 2])
def test_every_hint_works_as_typed_and_the_best_comes_first(models, tmp_path):
    paths = [scenes.text(tmp_path / f"model {index}", FOUND, "cxcywh") for index in range(models)]
    paths.append(scenes.text(tmp_path / "the truth", TRUTH, "cxcywh"))
    with pytest.raises(ImageReadingError) as asked:
        read(*paths)
    assert "cxcywh" in as_flags(asked.value.offers[0].options)
    for offer in asked.value.offers:
        assert as_flags(offer.options) in str(asked.value)
        request = request_for(paths, {"box_format": shlex.split(as_flags(offer.options))[1::2]})
        runs = read_files(request.state.paths, request.state.imports, no_progress).runs
        assert list(map(holds, runs)) == [offer is asked.value.offers[0]] * models
