"""What one line of a message looks like, whatever a mail app did to it. Its neighbours decide what it is."""

import re
from dataclasses import dataclass

from rules.tempest.hexes import read_label
from rules.tempest.names import is_close
from rules.tempest.parsing.instructions import Command, Field, Verb

ESCAPE = "\\"  # Before a line of a description that would be read as something else.

_WORDS = {"zero": 0, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6}
_ORDINALS = {"first": 1, "1st": 1, "second": 2, "2nd": 2, "third": 3, "3rd": 3, "fourth": 4, "4th": 4}
_ROMAN = {"i": 1, "ii": 2, "iii": 3}
NUMBER = rf"(?:[0-9]{{1,3}}|{'|'.join(_WORDS)})(?![a-z0-9])"
ORDINAL = "|".join(_ORDINALS)
HEX = r"(?:hex )?([a-z][ -]?[0-9]{1,2})(?![a-z0-9])"
# The tests on each side of a match are ASCII, so that `ſ` and `K` never pass for `s` and `k`.
LOOSELY = re.IGNORECASE | re.ASCII

_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u2060\ufeff\0"))
_WIDE = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_BULLET = re.compile(r"(?:[•·◦▪●‣§\uf0b7\uf0a7]|[-–—*+o](?=\s)|#+(?=\s)|[0-9][.)](?=\s))\s*")
_EMOJI = re.compile("[\u2190-\u2bff\U0001f000-\U0001faff\ufe0f\u200d ]*")
_BOLD_MARK = re.compile(r"\*(?!(?<=[0-9]\*)[0-9]|(?<=[A-Za-z]\*)[a-z])")  # Not in `7*7` or `d*mn`.
_CELLS = re.compile(r"[|\t]")
_HEADING = re.compile(
    rf"(?:my )?(?:({ORDINAL}) )?(action|acton|actoin|aciton)(?![a-z])"
    rf"(?: ?(?:#|no\.? |number )? ?({NUMBER}|i{{1,3}}(?= ?(?:[:.]|$))))?",
    LOOSELY,
)
_HEADING_WORD = re.compile(
    r"ac(?:tion|ton|toin|iton)"
)  # For lowered text, which is five times as quick to search.
_SENTENCE = re.compile(r"(?:is|was|will|would|should|has|needs|and|or|stays|can|could)\b|['’]s")
_LABELLED = re.compile(r"([a-z][a-z /()-]{1,24}?) ?(?:[:=]|[-–—] |$) ?(.*)", LOOSELY)
_BARE_EFFORT = re.compile(
    rf"(?:effort x?({NUMBER}.*)|({NUMBER} effort(?: dice| die)?(?:$| ?[,;.:)].*| using .*)))", LOOSELY
)
_EFFORT = re.compile(
    rf"x?({NUMBER})(?: ?(?:/|of|out of) ?3)?(?: efforts?\b)?(?: (?:dice|die|points?)\b)?", LOOSELY
)
_SECOND_THOUGHT = re.compile(
    rf" ?(?:[?½]|(?:to|and|[-–/.,+]) ?{NUMBER}|[0-9]$)"
    rf"|[ ,.(–—-]*(?:(?:or|maybe|perhaps|actually|sorry|wait|i mean),? ?)+{NUMBER}",
    LOOSELY,
)
_FIRST_HEX = re.compile(rf"(?:the )?[\[(<]?{HEX}[\])>]?", LOOSELY)
_OTHER_HEX = re.compile(
    r"(?<![a-z0-9])[a-z][0-9]{1,2}(?![a-z0-9])|^ ?(?:or|and|[,/&]) ?(?:[a-z] )?[0-9]", LOOSELY
)
_GIVEN_UP = re.compile(rf"(?:instead of|rather than|not) {HEX}", LOOSELY)
_COMMAND = re.compile(
    # A small `and` is more likely the middle of a wrapped sentence.
    r"(?:(?:p\.?s|also|(?-i:And|END))[.,:]? )?(?:please )?"
    r"((?:(?:my )?free (?:action ?[:–—-] )?)?explor(?:e|ation|ing)(?: action)?|"
    r"cancel|lend|loan|give|gift|introduce|teach)"
    r"(?![a-z])(?: \(free\))? ?[:=–—-]? ?(.*)",
    LOOSELY,
)
_VERBS = {"cancel": Verb.CANCEL, "lend": Verb.LEND, "loan": Verb.LEND, "give": Verb.GIVE, "gift": Verb.GIVE}
_VERBS |= {"introduce": Verb.INTRODUCE, "teach": Verb.TEACH}
_END = re.compile(
    r"[\[/(-]{0,3} ?end(?: (?:of )?(?:action|orders?)(?: ?[0-9]{1,2})?)? ?[\]).!-]{0,3}", LOOSELY
)
_SIGNATURE = re.compile(
    r"--$|sent from (?:my |outlook|mail for|yahoo|proton|gmail)|get outlook for ", LOOSELY
)
_NOTHING = {"", "none", "nothing", "n/a", "na", "nil", "no", "nobody", "no one"}

_LABELS = {
    Field.TITLE: ("title",),
    Field.EFFORT: ("effort", "efforts", "effort dice"),
    Field.USING: (
        "using",
        "use",
        "uses",
        "dice",
        "items",
        "trait",
        "traits",
        "asset",
        "assets",
        "arcane",
        "traits/assets",
        "traits/assets/arcane",
    ),
    Field.WITH: ("with", "partner", "partners", "working with"),
    Field.EXPLORE: ("explore", "exploring", "exploration"),
    Field.VISIT: ("visit", "visiting"),
    Field.TEACHER: ("learning from", "learn from", "teacher"),
    Field.RED_LINES: ("red lines", "red line", "redlines", "redline", "red-lines", "red line(s)"),
    Field.PLAN: ("plan", "description"),
    Field.ODDS: ("odds",),
}
_FIELDS = {label: name for name, labels in _LABELS.items() for label in labels}


@dataclass(frozen=True)
class Heading:
    number: int | None
    rest: str
    certain: bool  # `Action 1 is a feint` may be a sentence.
    kind: str | None = None


def visible(raw: str) -> str:
    return raw.translate(_INVISIBLE).replace("\xa0", " ").rstrip()


def is_bulleted(raw: str) -> bool:
    return bool(_BULLET.match(raw.lstrip()))


def cells(raw: str) -> list[str]:
    return [" ".join(_BOLD_MARK.sub("", cell).split()) for cell in _CELLS.split(raw.strip(" |"))]


def tidy(raw: str) -> str:
    """Strip bullets, opening emoji, bold marks and odd spaces. A table's row reads as `Label: value`."""
    text = raw.translate(_WIDE).lstrip()
    if bullet := _BULLET.match(text):
        text = text[bullet.end() :]
    text = _EMOJI.sub("", text, count=1)
    first, *others = [cell for cell in cells(text) if cell] or [""]
    if others:
        first = f"{first.rstrip(': ')}{', ' if ':' in first[:-1] else ': '}{', '.join(others)}"
    return " ".join(word for word in (each.strip("_") for each in first.replace("_:", ":").split()) if word)


def neat(value: str) -> str:
    """Trim from a title or a name whatever reading it a second time would take off its edges."""
    words = (word.strip("_") for word in tidy(f"x {value}")[1:].split())
    return " ".join(filter(None, words)).lstrip(" _:.,;)–—-")


def number_in(word: str) -> int:
    word = word.lower()
    return int(word) if word.isdigit() else (_WORDS | _ORDINALS | _ROMAN)[word]


def may_have_heading(text: str) -> bool:
    """Test quickly for the word that heads an Action. This spares nearly every letter a closer look."""
    return bool(
        _HEADING_WORD.search((text if text.isascii() else text.translate(_INVISIBLE | _WIDE)).lower())
    )


def as_heading(text: str) -> Heading | None:
    found = _HEADING.match(text)
    if not found:
        return None
    ordinal, word, numeral = found.groups()
    after = text[found.end() :]
    rest = after.lstrip(" =").lstrip(" :.,;)–—-")
    marked = after.lstrip().startswith((":", "- ", "–", "—", ")", "("))
    shouted = word.isupper() and not rest[:1].islower()
    if not marked and _SENTENCE.match(rest):
        return None
    if numeral or ordinal:
        return Heading(number_in(numeral or ordinal), rest, marked or shouted or not after)
    if marked or shouted or not after:
        return Heading(None, rest, word.isupper() and (marked or not after))
    return None


def field_called(label: str) -> Field | None:
    return _FIELDS.get(label.lower().strip(" :"))


def as_field(text: str) -> tuple[Field, str] | None:
    """Read `Label: value`, a label by itself, or Effort in any order of words."""
    if effort := _BARE_EFFORT.fullmatch(text):
        return Field.EFFORT, effort[1] or effort[2]
    found = _LABELLED.fullmatch(text)
    if not found:
        return None
    name = field_called(found[1])
    if name is None and ":" in text[:16]:
        slips = (each for each in (Field.EFFORT, Field.USING) if is_close(found[1].lower(), each.lower()))
        name = next(slips, None)
    return (name, found[2]) if name else None


def as_command(text: str) -> Command | None:
    found = _COMMAND.fullmatch(text)
    if not found:
        return None
    return Command(text[found.start(1) :], _VERBS.get(found[1].lower(), Verb.EXPLORE), found[2])


def is_end(text: str) -> bool:
    return bool(_END.fullmatch(text))


def is_signature(text: str) -> bool:
    return len(text) < 60 and bool(_SIGNATURE.match(text))


def is_nothing(value: str) -> bool:
    return value.lower().strip(" .-–—_()[]…") in _NOTHING


def read_effort(value: str) -> tuple[int, str] | None:
    """Return the Effort that a value starts with, and the words after it. `1 or 2` gives None."""
    found = _EFFORT.match(value)
    if not found or _SECOND_THOUGHT.match(value, found.end()):
        return None
    return number_in(found[1]), value[found.end() :]


def read_hex(value: str) -> tuple[str, str] | None:
    """Return the hex that a value starts with, and the words after it."""
    found = _FIRST_HEX.match(value)
    label = read_label(found[1]) if found else None
    return (label, value[found.end() :]) if found and label else None


def names_another_hex(rest: str) -> bool:
    return bool(_OTHER_HEX.search(_GIVEN_UP.sub("", rest)))
