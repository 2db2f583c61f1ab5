"""JSON, XML and YAML, parsed safely and with every failure put in plain words."""

import re
from pathlib import Path
from typing import Any, TypeVar
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from xml.parsers import expat

import msgspec

from workbench.core import limits
from workbench.core.errors import InputError
from workbench.readers.files import check_size, read_text
from workbench.readers.json_faults import json_fault

T = TypeVar("T")

_HEAD_CHARACTERS = 1 << 16


class BadJsonError(InputError):
    """The text is not JSON at all, whatever format it was meant to have."""


def head_of(path: Path, encoding: str) -> str:
    """Enough of a file's start to know its format by."""
    return read_text(path, encoding, _HEAD_CHARACTERS).lstrip()


def has_key(head: str, *keys: str) -> bool:
    """Whether the start of a JSON text has any of the keys."""
    return bool(re.search(rf'"({"|".join(keys)})"\s*:', head))


def has_yaml_key(head: str, *keys: str) -> bool:
    pattern = rf"^ {{0,8}}[\"']?({'|'.join(keys)})[\"']?[ \t]*:"
    return bool(re.search(pattern, head, re.MULTILINE | re.IGNORECASE))


def read_json(path: Path, encoding: str, decoder: "msgspec.json.Decoder[T]", kind: str, shape: str) -> T:
    return decode_json(path, read_text(path, encoding), decoder, kind, shape)


def decode_json(path: Path, text: str, decoder: "msgspec.json.Decoder[T]", kind: str, shape: str) -> T:
    """Decodes the text of that file. Raises `InputError`, as a `BadJsonError` if it is no JSON at all."""
    try:
        return decoder.decode(text)
    except msgspec.ValidationError as error:
        raise wrong_json(path, kind, error, shape) from None
    except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
        at = re.search(r"byte (\d+)", str(error))
        content = text.encode(errors="replace")
        place = int(at[1]) if at else len(content)
        if "trailing characters" in str(error):
            place -= 1  # the decoder has read the first of them
        line = content.count(b"\n", 0, place) + 1
        cause = json_fault(text, len(content[:place].decode(errors="ignore")), error)
        raise BadJsonError(f"{path.name}, line {line}: {cause}") from None


def wrong_json(path: Path, kind: str, cause: object, shape: str) -> InputError:
    """Returns the error for valid JSON that is not of that kind. `shape` says what it should be like."""
    return InputError(f"{path.name} is JSON, but not {kind}: {cause}. {shape}")


def xml_root_tag(head: str) -> str | None:
    if not head.startswith("<"):
        return None
    # The first comment that is never closed ends the search, or it would take quadratic time.
    tag = re.search(r"<(?:\w+:)?(\w+)", re.sub(r"<!--.*?(?:-->|\Z)", "", head, flags=re.DOTALL))
    return tag[1].lower() if tag else None


def read_xml(path: Path, encoding: str) -> Element:
    """The root, with every tag in lower case and without its namespace."""
    check_size(path, limits.XML_BYTES, "XML")
    text = read_text(path, encoding)
    if "<!ENTITY" in text:
        raise InputError(f"{path.name} declares XML entities, which are never expanded. Remove its DOCTYPE.")
    content = text.lstrip()
    try:
        root = ElementTree.fromstring(content)
    except ElementTree.ParseError as error:
        line = error.position[0] + text[: len(text) - len(content)].count("\n")
        raise InputError(
            f"{path.name}, line {line}: this is not valid XML ({expat.ErrorString(error.code)}). "
            "The file may be cut off; write it again."
        ) from None
    except ValueError as error:
        raise InputError(f"{path.name} is not valid XML ({error}). Write it again.") from None
    level = [root]
    for _ in range(limits.NESTING):
        for element in level:
            element.tag = element.tag.rpartition("}")[2].lower()
        if not (level := [child for element in level for child in element]):
            return root
    raise _too_deep(path)


def read_yaml(path: Path, encoding: str) -> Any:
    """Every value is text, so that the classes "no" and "007" keep their names. Aliases are never copied out."""
    import yaml

    check_size(path, limits.NAMES_BYTES, "YAML")
    text = read_text(path, encoding)
    try:
        depth = 0
        for event in yaml.parse(text, yaml.BaseLoader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > limits.NESTING:
                raise _too_deep(path)
        return yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{path.name}, line {mark.line + 1}" if mark else path.name
        cause = getattr(error, "problem", None) or "a character is not allowed"
        raise InputError(f"{place}: this is not valid YAML ({cause}). Correct it.") from None


def _too_deep(path: Path) -> InputError:
    return InputError(f"{path.name} is nested past the limit of {limits.NESTING} levels. Check the file.")
