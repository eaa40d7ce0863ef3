"""Lines that nobody typed: a server's warning or disclaimer, an alias banner, or a marked signature.

They are still relayed, and still searched for secrets. They are just not their sender's words, so they hide
no command, join no Action, and are not taken for a paste when a colleague's mail ends the same way.
"""

import re
import string
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice

from gateway.mail.quoting.lines import Line, without_spacing
from gateway.mail.quoting.patterns import BOILERPLATE, CLIENTS, fold

BANNERS, WARNINGS, HEADINGS, FOOTERS, SEQUELS = (
    tuple(map(fold, BOILERPLATE[key])) for key in ("banners", "warnings", "headings", "footers", "sequels")
)
KINDS = {kind: tuple(map(fold, phrases)) for kind, phrases in BOILERPLATE["kinds"].items()}
KINDS_IN_A_DISCLAIMER = 3
MOST_TRIES = 5  # In one paragraph, which bounds the cost.
LONGEST_BANNER = 8  # Lines.
LONGEST_FOOTER = 4000  # Characters.
GLANCE = 1500
WRAPPED_AT = 55  # No mail app breaks a line shorter than this.
SENTENCE_END = re.compile(r"(?<=[^\s.]{3}[.!?])\s+|(?<=。)")
DECORATION = " -_=*~#[]:.!"
AFTER_AN_ORDER = re.compile(r"\W*$|\s?[:\d]|\s[a-z]\d", re.I)
ABOUT_MAIL = re.compile(r"mail|courri|correo|e-post|sender|afzender|message .{0,40}organi[sz]ation|pfpt")
FIRST_PERSON = re.compile(r"\b(?:i|me|my)\b")
POSTSCRIPT = re.compile(r"(?:p\.? ?)+s\b")
LINK = re.compile(r"<?https?://\S+")


def banner_length(lines: Sequence[str]) -> int:
    """Say how many lines at the top are a warning, such as Exchange's "You don't often get email from"."""
    length, above = 0, ""
    for index, line in enumerate(fold(line[:1000]) for line in lines[:LONGEST_BANNER]):
        wrapped = len(above) >= WRAPPED_AT and not above.endswith((".", "]", ">", "!", "important"))
        if line:
            goes_on = length and (wrapped or _has(line, WARNINGS) or not LINK.sub("", line).strip(" ]"))
            if not (goes_on or _opens_a_banner(line)) or is_an_order(line):
                break
            length = index + 1
        above = line
    return length


def _opens_a_banner(line: str) -> bool:
    """Tell a server's warning from a player's "The threat came from outside the walls"."""
    if not _has(line, BANNERS):
        return False
    label = line.strip(DECORATION)
    about_mail = ABOUT_MAIL.search(line)
    in_first_person = re.search(r"\b(?:i|we|my)\b", line)
    return label in BANNERS or label == "external" or bool(about_mail and not in_first_person)


def footer_lines(lines: Sequence[str]) -> set[int]:
    """Return the indexes of the lines near the end that are a disclaimer or a scanner's note."""
    start, room = len(lines), LONGEST_FOOTER
    while start and room > len(lines[start - 1]):
        start -= 1
        room -= len(lines[start]) + 1
    # Nearly every letter stops here, so only its end is searched.
    if not _has(fold(" ".join(lines[start:])[-GLANCE:]), (*KINDS["message"], *FOOTERS)):
        return set()

    texts = [fold(line) for line in lines[start:]]
    found: set[int] = set()
    follows = False
    for paragraph in _paragraphs(texts):
        first = _footer_start([texts[index] for index in paragraph], follows=follows)
        follows = first is not None
        if first is not None:
            found.update(range(_with_heading(texts, paragraph[first]), paragraph[-1] + 1))
    return {start + index for index in found}


def _paragraphs(texts: Sequence[str]) -> Iterator[list[int]]:
    runs = groupby(range(len(texts)), key=lambda index: bool(texts[index].strip(DECORATION)))
    return (list(indexes) for written, indexes in runs if written)


def _footer_start(paragraph: Sequence[str], *, follows: bool) -> int | None:
    """Find a footer's first line, which need not follow a blank one. If `follows`, one stands above."""
    if follows and _is_sequel(paragraph):
        return 0
    starts = (first for first in range(len(paragraph)) if _may_start(paragraph[first : first + 3]))
    for first in islice(starts, MOST_TRIES):
        text = " ".join(paragraph[first:])
        sentences = SENTENCE_END.split(text)
        legal = [bool(_kinds(sentence)) or _has(sentence, FOOTERS + SEQUELS) for sentence in sentences]
        if sum(legal) * 2 <= len(legal) or any(map(is_an_order, paragraph[first:])):
            continue
        if (follows and not first) or _has(sentences[0], FOOTERS) or _is_disclaimer(text, sentences[0]):
            return first
    return None


def _is_sequel(paragraph: Sequence[str]) -> bool:
    """Tell an employer's advertising below a footer from a postscript, which is labelled or says "I"."""
    text = " ".join(paragraph)
    if POSTSCRIPT.match(text) or FIRST_PERSON.search(text) or any(map(is_an_order, paragraph)):
        return False
    return all(_has(sentence, SEQUELS) for sentence in SENTENCE_END.split(text))


def _may_start(lines: Sequence[str]) -> bool:
    """Say whether a footer may start on the first line. A short one, such as a name, stands alone."""
    opening = SENTENCE_END.split(" ".join(lines) if len(lines[0]) >= WRAPPED_AT else lines[0])[0]
    return bool(_kinds(opening)) or _has(opening, FOOTERS)


def _is_disclaimer(text: str, opening: str) -> bool:
    kinds = _kinds(text)
    headed = opening.partition(":")[0].strip(DECORATION) in HEADINGS
    opens = headed or len(_kinds(opening)) >= 2
    # An employer says "we", but never "I".
    personal = FIRST_PERSON.search(text) and "this " in text
    return "message" in kinds and len(kinds) >= KINDS_IN_A_DISCLAIMER and opens and not personal


def is_an_order(line: str) -> bool:
    """Say whether it is an order or a Tap Out. Wrapped prose has no colon or number after "action"."""
    found = CLIENTS.never_signature.search(line)
    if found is None:
        return False
    return found[0].lower().startswith(("tap", "p")) or bool(AFTER_AN_ORDER.match(line, found.end()))


def _with_heading(texts: Sequence[str], first: int) -> int:
    """Return the footer's first line, counting a heading and a rule above it."""
    while first and texts[first - 1].strip(DECORATION) in ("", *HEADINGS):
        first -= 1
    return first


def _kinds(text: str) -> set[str]:
    return {kind for kind, phrases in KINDS.items() if _has(text, phrases)}


def _has(text: str, phrases: Iterable[str]) -> bool:
    return any(phrase in text for phrase in phrases)


# What one version of a body has and the other lacks: a link's target, or what stands for a picture.
_ASIDES = re.compile(
    r"<[^<>\s]{1,2000}>|\((?:https?|mailto|tel):[^()\s]*+\)|\[(?:cid|image):[^\[\]]{0,300}\]"
)
_NOT_LETTERS = re.compile(r"[\W_]+")
_MOST_SIGNATURES = 20
_MOST_STARTS = 500
_LONGEST_SIGNATURE = 60  # Lines.


def letters_of(text: str) -> str:
    """Return the letters and digits that a reader sees, which are the same in both versions of a body."""
    # The usual marks go first and at once, since the pattern pays for each match.
    return _NOT_LETTERS.sub("", without_spacing(_ASIDES.sub("", text), string.punctuation.encode()))


def with_marked_signatures(plain: Sequence[Line], rich: Sequence[Line]) -> list[Line]:
    """Return the plain lines, marked wherever a run of them says what a signature in the HTML says."""
    boxes = (list(lines) for marked, lines in groupby(rich, key=lambda line: line.signature) if marked)
    signatures = dict.fromkeys("".join(letters_of(line.text) for line in box) for box in boxes)
    lines = list(plain)
    letters = [letters_of(line.text) for line in lines] if any(signatures) else []
    for signature in list(signatures)[:_MOST_SIGNATURES]:
        starts = (start for start, opening in enumerate(letters) if opening and signature.startswith(opening))
        for start in islice(starts, _MOST_STARTS):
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


# A bare link on a line of its own may be the start of the letter, and so may the word "More".
_LINK = r"(?: ?[<(\[]|[\t\x20]*+)https?://\S++"
_DUCK_WORDS = "More|Deactivate|Report Spam|Unable to verify sender identity|→"
_DUCK_BUTTON = rf" ?(?:{_DUCK_WORDS})(?=[\t\x20]*+(?:\Z|[\n<(\[]|http|{_DUCK_WORDS}))"
_RELAY_BUTTON = r"\d+ email trackers? removed|Manage this mask|Upgrade for more protection"
# A space stands for any gap, since a quote may be wrapped anywhere.
_BANNERS = (
    # DuckDuckGo.
    rf"DuckDuckGo (?:removed|did not)[^.]{{1,30}}?trackers?[^.]{{0,80}}\.(?:{_DUCK_BUTTON}|{_LINK})+",
    # Firefox Relay, in text and in HTML.
    r"This email was sent to your alias .{0,400}?---Begin Email---",
    rf"Forwarded from \S+@.{{1,200}}?by Firefox Relay(?: Premium)?(?: (?:{_RELAY_BUTTON})|{_LINK})*",
    # addy.io, in text and in HTML.
    r"<!--banner-info-->.{0,2000}?<!--banner-info-->",
    r"This email was sent to \S+@.{1,800}?[Dd]eactivate this alias"
    rf"(?: copy and paste the url below into your web browser\. \S++)?(?:{_LINK})*",
    rf"Actions: Deactivate(?: ?(?:\||Block email|Block domain)|{_LINK})+",
)
_BANNER = re.compile("|".join(_BANNERS).replace(" ?", r"[\s>]*+").replace(" ", r"[\s>]++"), re.DOTALL)
_SIGNS = ("DuckDuckGo", "Firefox", "banner-info", "Deactivate")


def may_have_alias_banner(text: str) -> bool:
    return any(sign in text for sign in _SIGNS) or ("alias" in text and "email" in text)


def alias_banners(text: str) -> list[tuple[int, int]]:
    """Return where each banner starts and ends."""
    return [banner.span() for banner in _BANNER.finditer(text)] if may_have_alias_banner(text) else []


def alias_banner_lines(lines: Sequence[str]) -> set[int]:
    """Return the indexes of the lines that hold a banner and nothing else."""
    text = "\n".join(lines)
    if not may_have_alias_banner(text):
        return set()
    rest = _BANNER.sub(lambda banner: "\n" * banner[0].count("\n"), text).split("\n")
    return {index for index, line in enumerate(rest) if line != lines[index] and not line.strip("> ")}
