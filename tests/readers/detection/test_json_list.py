import json
from unittest.mock import patch

import msgspec
import pytest

from workbench.readers.detection.formats import json_list
from workbench.readers.detection.formats.json_list import MalformedListError, pieces

RECORDS = [{"n": n, "note": '},{"n": 0}, {' * (n % 3), "inner": [{"a": 1}, {"b": 2}] * (n % 2)} for n in range(40)]


def decoded(text, length, decode=msgspec.json.decode):
    with patch.object(json_list, "_PIECE_CHARACTERS", length):
        return list(pieces(text, decode))


@pytest.mark.parametrize("length", [1, 7, 50, 300, 10_000])
@pytest.mark.parametrize("indent", [None, 2])
def test_cuts_in_strings_and_inner_lists_lose_nothing(length, indent):
    found = decoded(json.dumps(RECORDS, indent=indent), length)
    assert [record for piece in found for record in piece.records] == RECORDS
    assert len(found) > 1 or length > 50


def test_a_piece_that_the_decoder_refuses_keeps_its_items():
    found = decoded(json.dumps(RECORDS), 300, msgspec.json.Decoder(list[int]).decode)
    assert {piece.records for piece in found} == {None}
    assert [json.loads(bytes(item)) for piece in found for item in piece.items] == RECORDS


@pytest.mark.parametrize(
    "text", ["[", "[{},{}", "[{},{},]", "[{},{}] [{},{}]", "[{},{}]x", '[{"a": "},{}]', "[{},,{}]"]
)
@pytest.mark.parametrize("length", [1, 100])
def test_a_list_that_is_not_json_is_refused(text, length):
    with pytest.raises(MalformedListError):
        decoded(text, length)
