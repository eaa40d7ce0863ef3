"""Signatures that only the HTML marks. Above a quote, Gmail and Thunderbird write no `-- ` in the text."""

import re
from collections.abc import Sequence
from itertools import groupby, islice

from gateway.mail.quoting.lines import Line

# What one version of a body has and the other lacks: a link's target, or what stands for a picture.
_ASIDES = re.compile(
    r"<[^<>\s]{1,2000}>|\((?:https?|mailto|tel):[^()\s]*+\)|\[(?:cid|image):[^\[\]]{0,300}\]"
)
_NOT_LETTERS = re.compile(r"[\W_]+")
_MOST_SIGNATURES = 20
_MOST_TRIES = 500
_LONGEST_SIGNATURE = 60  # Lines.


def letters_of(text: str) -> str:
    """Return the letters and digits that a reader sees, which are the same in both versions of a body."""
    return _NOT_LETTERS.sub("", _ASIDES.sub("", text))


def with_marked_signatures(plain: Sequence[Line], rich: Sequence[Line]) -> list[Line]:
    """Return the plain lines, marked wherever a run of them says what a signature in the HTML says."""
    boxes = (list(lines) for marked, lines in groupby(rich, key=lambda line: line.signature) if marked)
    signatures = dict.fromkeys("".join(letters_of(line.text) for line in box) for box in boxes)
    lines = list(plain)
    letters = [letters_of(line.text) for line in lines] if any(signatures) else []
    for signature in list(signatures)[:_MOST_SIGNATURES]:
        starts = (start for start, opening in enumerate(letters) if opening and signature.startswith(opening))
        for start in islice(starts, _MOST_TRIES):
            end = _end_of(signature, letters, start)
            has_logo = end > start > 0 and not letters[start - 1] and lines[start - 1].text.startswith("[")
            for index in range(start - has_logo, end):
                lines[index] = lines[index]._replace(signature=True)
    return lines


def _end_of(signature: str, letters: Sequence[str], start: int) -> int:
    """Return the line after the signature, or `start` if the lines from there do not spell all of it."""
    done = 0
    for index in range(start, min(start + _LONGEST_SIGNATURE, len(letters))):
        if not signature.startswith(letters[index], done):
            break
        done += len(letters[index])
        if done == len(signature):
            return index + 1
    return start
