"""Which of the orders of fields that a text fits is its own, going by the other file."""

from contextlib import suppress
from dataclasses import replace
from itertools import product

from workbench.core.box_fields import Field, Fields, fields_in_words
from workbench.core.errors import InputError
from workbench.core.image_reading import ImageReading
from workbench.core.notes import Note
from workbench.readers.advice import overruled_by
from workbench.readers.decide import Proposal
from workbench.readers.detection.box_input import BoxInput
from workbench.readers.detection.joining.candidates import BoxCandidates
from workbench.readers.detection.joining.evidence import most_objects_met, most_that_can_meet
from workbench.readers.detection.joining.pairing import Pairing
from workbench.readers.detection.propose.image_pairs import pairing_choices
from workbench.readers.image_readings import BEATEN, Choice, only, undecided

_AS_IN_TENSORFLOW = (Field.YMIN, Field.XMIN, Field.YMAX, Field.XMAX)
_BY_FAR = 4
_ENOUGH_OBJECTS = 3
_ENOUGH_SHARE = 0.02  # of the objects that could be met


def field_choices(candidates: BoxCandidates, reading: ImageReading) -> list[Choice]:
    """The most usual order holds, unless the boxes meet far better under another."""
    choices = _among_usual_orders(candidates, reading)
    usual, is_stated = choices[0].reading, reading.fields or reading.layout or candidates.options.fields
    if is_stated or not usual.fields or Field.BOX not in usual.fields:
        return choices
    sides = iter(_AS_IN_TENSORFLOW)
    turned = replace(usual, fields=tuple(next(sides) if field is Field.BOX else field for field in usual.fields))
    with suppress(InputError):
        pairing = _pairing(candidates, usual)
        can_meet = most_that_can_meet(pairing)
        enough = _BY_FAR * most_objects_met(pairing) + max(_ENOUGH_OBJECTS, _ENOUGH_SHARE * can_meet)
        if enough < len(pairing.sample[0]) and most_objects_met(_pairing(candidates, turned)) > enough:
            return [Proposal(turned, 0, notes=(_note(candidates, turned, usual),)), Proposal(usual, BEATEN)]
    return choices


def _among_usual_orders(candidates: BoxCandidates, reading: ImageReading) -> list[Choice]:
    readings = _possible(candidates, reading)
    if len(readings) == 1:
        return only(readings[0])
    met, errors = {}, []
    can_meet = 0
    for possible in readings:
        try:
            pairing = _pairing(candidates, possible)
        except InputError as error:
            errors.append(error)
        else:
            met[possible], can_meet = most_objects_met(pairing), max(can_meet, most_that_can_meet(pairing))
    if not met:
        raise errors[0]
    usual, *others = met
    # Two files whose classes are both taken for images still pair, so that proves nothing.
    others = [other for other in others if _names_images(other) == _names_images(usual)]
    if not others:
        return only(usual)
    best = max(others, key=met.__getitem__)
    if met[best] >= 2 * met[usual] + max(min(_ENOUGH_OBJECTS, can_meet / 2), _ENOUGH_SHARE * can_meet, 1):
        return [Proposal(best, 0, notes=(_note(candidates, best, usual),)), Proposal(usual, BEATEN)]
    file = candidates.files(usual)[best.fields != usual.fields]
    if met[usual] > 2 * met[best] or file.layout is not None:
        return [Proposal(usual, 0), *([Proposal(best, BEATEN)] if met[best] else [])]
    doubt = f"The lines of {file.path.name} can be read in several ways, and the boxes do not show which."
    return undecided(sorted([usual, *others], key=lambda possible: -met[possible]), doubt)


def _pairing(candidates: BoxCandidates, reading: ImageReading) -> Pairing:
    return candidates.pairing(pairing_choices(candidates, reading)[0].reading)


def _names_images(reading: ImageReading) -> tuple[bool, bool]:
    return Field.IMAGE in (reading.truth_fields or ()), Field.IMAGE in (reading.fields or ())


def _possible(candidates: BoxCandidates, reading: ImageReading) -> list[ImageReading]:
    truth, model = candidates.truth(reading), candidates.model
    true_orders = _true_orders(truth, model) if reading.truth_fields is None else [reading.truth_fields]
    if reading.fields is not None:
        orders = [reading.fields]
    elif model.general_fields and not candidates.options.own(model.path).fields:
        orders = [model.general_fields]
    else:
        orders = model.orders(truth.read(true_orders[0]).keypoint_numbers)
    return [replace(reading, truth_fields=true, fields=own) for true, own in product(true_orders, orders)]


def _true_orders(truth: BoxInput, model: BoxInput) -> list[Fields]:
    """Fields that are stated for no file reach the truth if the predictions need none, or if it has no usual ones."""
    orders, general = truth.orders(), truth.general_fields
    if truth.rows is None or truth.options.own(truth.path).fields:
        return orders
    has_usual_layout = truth.likeliest.layout is not None
    if general and (model.rows is None or (len(general) == truth.rows.width and not has_usual_layout)):
        return [general]
    return orders[:1] if has_usual_layout else sorted(orders, key=lambda order: Field.SCORE in order)


def _note(candidates: BoxCandidates, chosen: ImageReading, usual: ImageReading) -> Note:
    file = candidates.files(chosen)[chosen.fields != usual.fields]
    message = (
        f"The lines of {file.path.name} are read as {fields_in_words(file.fields)}, since the boxes then meet the "
        "other file's far better."
    )
    return Note("fields-guessed", message, remedies=(overruled_by("fields"),))
