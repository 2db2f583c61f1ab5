"""Saying why a text is not JSON."""

_CHARACTERS_SEEN = 200


def json_fault(text: str, place: int, cause: object) -> str:
    """Returns the sentences that say what is wrong at the character where a decoder stopped, and what to do.

    `cause` is the decoder's own message, which is given where nothing more exact is known.
    """
    before = text[max(place - _CHARACTERS_SEEN, 0) : place].rstrip()
    after = text[place : place + _CHARACTERS_SEEN].lstrip()
    for word in ("NaN", "Infinity"):
        if after.startswith(word):
            return f"{word} is not a finite number, which JSON cannot hold. Correct it, or drop that record."
    if after.startswith(("//", "/*", "#")):
        advice = "Remove the comment."
    elif after.startswith("```"):
        advice = "Remove the Markdown fence."
    elif (before.endswith(",") and after.startswith(("]", "}"))) or "trailing comma" in str(cause):
        advice = "Remove the comma before the closing bracket."
    elif after.startswith("'"):
        advice = "Write texts in double quotes, as json.dump does."
    else:
        advice = "The file may be cut off; write it again."
    return f"this is not valid JSON ({cause}). {advice}"
