"""What a person typed at the top of a message: its first line, a word for the gateway, and a reason.

It reads `Mail.new_text`, which has no quote, signature or banner. It knows no word itself, and only says how
one was put. Whether that is enough depends on whom the message is for, which the game decides.
"""

import re
import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import dropwhile, takewhile

from gateway.mail.message import Mail
from gateway.mail.quoting.patterns import INVISIBLE
from gateway.mail.quoting.segments import says_something

LONGEST_LINE = 300
LONGEST_REASON = 1000
LONGEST_PHRASE = 3  # Words.
OPENING_LINES = 3
QUOTED_WORDS = 4  # A line this long that the notice also has was not typed by chance.
# What phones and rich-text editors put around a single word.
_DRESSING = " \t\r\u00a0\u200b\ufeff*_.!\"'“”‘’`"
_WORD = re.compile(r"[^\W_](?:[^\W_]|[\u0300-\u036f]|['’](?=[^\W_]))*+")
_GREETING = re.compile(
    r"""[\W_]*+(?i:hi|hiya|hello|hey|dear|greetings|hallo|hola|bonjour
    |(?:good\ )?(?:morning|afternoon|evening))\b(?:\ [\w'’-]++){0,3}\s*+(?:[,!:.–—]|$)
    |(?!A[Ss]\ )[A-Z][\w'’-]*+(?:\ [A-Z][\w'’-]*+){0,2},\s*+$""",
    re.VERBOSE,
)
_SIGN_OFF = re.compile(
    r"(?:(?:many )?thanks|thank you|cheers|(?:all the )?best|(?:\w+ )?(?:regards|wishes)),?$", re.I
)
_SECOND_THOUGHT = re.compile(
    r"""^[^\w\n]*+(?:(?:actually|no|hmm+|oh|sorry)[, ]++){0,3}
    (?:(?:wait|don['’]?t|actually[, ]++no)\ *+(?:[,.!…]|$)
    |(?:hold|hang)\ on\b|scratch\ that|never\ mind|on\ second\ thought)""",
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)
_CONTACT_DETAILS = re.compile(r"\w@\w|https?://|www\.|\d\d")
_BREAK = re.compile(r"[,.;:!?。、–—(]|\s-")
_LABEL_END = re.compile(r"[:–—-]")


def _set(words: str) -> frozenset[str]:
    return frozenset(words.upper().split())


_MANNERS = _set("please pls plz thanks thank you thx ty cheers sorry oops whoops oh ah ok okay hi hey")
# These can stand around a word and leave its meaning alone. Any other might not, so its writer is asked.
_FILLERS = _MANNERS | _set(
    "yes yeah yep sure fine good looks all right go ahead and just do can could it its this that thats is "
    "a the my me to letter one them now then"
)
# They answer a question too, so "No, that is fine" must not count.
_SHORT_ANSWERS = _set("yes no")
_NEGATIONS = _set("no not never dont isnt wasnt doesnt didnt cant wont shouldnt wouldnt neednt")
_DOUBTS = _set("if unless before maybe perhaps possibly wait")
_SUPPOSING = _set("would might seems feels")
_HESITATIONS = (
    _NEGATIONS | _DOUBTS | _set("or but when once after until only probably actually later tomorrow")
)


@dataclass(frozen=True)
class Said:
    """A phrase that opens a message, after any greeting."""

    phrase: str
    rest: str = ""  # All that follows it on its line: the arguments, for a word that has any.
    remark: str = ""  # The end of that, if it is set off as in "Reject it, you have not met".
    below: str = ""
    leads: bool = False  # Not even "please" comes before it.
    capitals: bool = False
    polite: bool = False  # Its line has nothing else but words such as "please".
    firm: bool = False  # It is polite or has a remark, and neither asks, hesitates nor is taken back.

    @property
    def alone(self) -> bool:
        """Say whether its line has nothing else but marks."""
        return self.leads and not _WORD.search(self.rest)

    @property
    def says_more(self) -> bool:
        """Say whether there is more below it than a name."""
        return any(map(says_something, _before_signature(self.below.splitlines())))


def first_line(mail: Mail, *, after_greeting: bool = False) -> str:
    line, _, below = mail.new_text.lstrip()[: 2 * LONGEST_LINE].partition("\n")
    if after_greeting and is_greeting(line):
        line = below.lstrip().partition("\n")[0]
    return " ".join(unicodedata.normalize("NFKC", line[:LONGEST_LINE]).strip(_DRESSING).split())


def is_greeting(line: str) -> bool:
    return _GREETING.fullmatch(line.strip()[:LONGEST_LINE]) is not None


def read_word(text: str, phrases: Collection[str]) -> Said | None:
    """Find one of these phrases, which are in capitals, at the start of the text. The longest wins."""
    for line, below, is_first in _openings(text):
        if said := _read_line(line, below, phrases, is_first):
            return said
    return None


def overhear(text: str, phrase: str) -> Said | None:
    """Find a phrase anywhere in an opening line, unless that asks, or its clause denies or doubts it."""
    lines = (line[:LONGEST_LINE] for line, _, _ in _openings(text) if not _asks(line))
    for clause in (clause for line in lines for clause in _BREAK.split(line)):
        words = [_folded(word) for word in _WORD.findall(clause)]
        before, found, after = f" {' '.join(words)} ".partition(f" {phrase} ")
        is_doubted = _DOUBTS.intersection(before.split()) or _SUPPOSING.intersection(after.split()[:1])
        if found and _NEGATIONS.isdisjoint(words) and not is_doubted:
            return Said(phrase, firm=True)
    return None


def only_sentence(text: str) -> str:
    """Return all that a short text says, in lower case, without its marks, greeting, manners and name.

    A text of several sentences comes back run together, so it matches no pattern for one.
    """
    lines = [line for line in text[:LONGEST_LINE].splitlines() if line.strip()]
    if len(text.strip()) > LONGEST_LINE or not lines:
        return ""
    first, *below = lines[1:] if len(lines) > 1 and is_greeting(lines[0]) else lines
    if greeting := _GREETING.match(first):
        first = first[greeting.end() :]
    # A last line is a name only if it is short and set in capitals as names are.
    if below and len(name := _WORD.findall(below[-1])) <= 2 and all(map(str.istitle, name)):
        below = below if says_something(below[-1]) else below[:-1]
    said = " ".join([first, *(line for line in below if not _SIGN_OFF.match(line.strip()))])
    words = [_folded(word) for word in _WORD.findall(said)]
    words = list(dropwhile(_MANNERS.__contains__, words))
    while words and words[-1] in _MANNERS:
        words.pop()
    return " ".join(words).lower().removeprefix("quick question ")


def without_thanks(line: str) -> str:
    """Return the names that follow a word, without the manners after them."""
    return re.sub(r"(?i)\W+(?:please|pls|thanks|thank you)\W*$", "", line[:LONGEST_LINE])


def plain_words(text: str) -> list[str]:
    """Return the words as `only_sentence` spells them."""
    return [_folded(word).lower() for word in _WORD.findall(text)]


def reason_in(said: Said, notice: str, real_names: Collection[str] = ()) -> tuple[str, str]:
    """Return the first paragraph that follows a word, and whatever else was typed.

    The first goes to a player. So it ends where a signature, one of the writer's `real_names` or the
    notice's own words begin, even if nothing marks them.
    """
    notice_words, name_words = " ".join(_WORD.findall(notice)), set(plain_words(" ".join(real_names)))

    def is_new(line: str) -> bool:
        words = _WORD.findall(line)
        return len(words) < QUOTED_WORDS or " ".join(words) not in notice_words

    def goes_on(line: str) -> bool:
        words = plain_words(line)
        return not name_words.issuperset(words) if words else bool(line.strip())

    below = said.below[: 4 * LONGEST_REASON].splitlines()
    typed = "\n".join([said.remark, *takewhile(is_new, below)]).strip()
    paragraph = list(takewhile(goes_on, typed.split("\n")))
    reason = "\n".join(_before_signature(paragraph))[:LONGEST_REASON]
    return reason.strip(), typed[len(reason) :].strip()


def _before_signature(lines: list[str]) -> list[str]:
    """Return the lines above a sign-off, or above a name that has a number or an address below it."""
    details = [place for place, line in enumerate(lines) if _CONTACT_DETAILS.search(line)]
    for place, line in enumerate(map(str.strip, lines)):
        is_name = not (says_something(line) or line[:1].islower() or line.endswith("."))
        if _SIGN_OFF.match(line) or (is_name and details and place <= details[-1] and len(lines) > 1):
            return lines[:place]
    return lines


def _openings(text: str) -> Iterator[tuple[str, str, bool]]:
    """Yield each line that a word could open, the text below, and whether only a greeting comes before."""
    is_first = True
    for _ in range(OPENING_LINES):
        line, _, text = text.lstrip().partition("\n")
        line = INVISIBLE.sub("", line[: 4 * LONGEST_REASON]).strip()
        yield line, text, is_first
        if greeting := _GREETING.match(line[:LONGEST_LINE]):
            line = line[greeting.end() :]
            yield line, text, is_first
        for word in _WORD.finditer(line):
            if _folded(word[0]) not in _MANNERS:
                return
            is_first = False


def _read_line(line: str, below: str, phrases: Collection[str], is_first: bool) -> Said | None:
    found = list(_WORD.finditer(line, 0, LONGEST_LINE))
    words = [_folded(word[0]) for word in found]
    fillers = len(list(takewhile(_FILLERS.__contains__, words)))
    starts = [(start, one) for start in range(fillers + 1) if (one := _phrase_at(words, start, phrases))]
    if not starts:
        return None
    start, phrase = min(starts, key=lambda pair: pair[1] in _SHORT_ANSWERS)
    end = start + len(phrase.split())
    typed, rest = line[found[start].start() : found[end - 1].end()], line[found[end - 1].end() :]
    allowed = _MANNERS if phrase in _SHORT_ANSWERS else _FILLERS
    polite = allowed.issuperset(words[:start] + words[end:])

    remark, firm = "", polite and not _asks(line)
    for place in range(end, 0 if polite or phrase in _SHORT_ANSWERS else len(words)):
        gap = unicodedata.normalize("NFKC", line[found[place - 1].end() : found[place].start()])
        if _BREAK.search(gap):
            remark = line[found[place - 1].end() :].lstrip(" \t*_,.;:!-–—。、，：")
            hesitates = _asks(line) or _hesitates(words[place:], phrases)
            firm = not _asks(line[: found[place].start()]) and (bool(_LABEL_END.search(gap)) or not hesitates)
            break
        if words[place] not in _FILLERS:
            break
    firm = firm and not _SECOND_THOUGHT.search(below, 0, LONGEST_REASON)
    return Said(phrase, rest, remark, below, is_first and start == 0, typed.isupper(), polite, firm)


def _hesitates(remark: list[str], phrases: Collection[str]) -> bool:
    if remark[0] == "YOU":  # "Reject, you can't send that" is said to the player.
        return False
    opening = next((place for place, word in enumerate(remark) if word not in _FILLERS), 0)
    return remark[opening] in _HESITATIONS or _phrase_at(remark, 0, phrases) is not None


def _phrase_at(words: list[str], start: int, phrases: Collection[str]) -> str | None:
    candidates = (" ".join(words[start : start + length]) for length in range(LONGEST_PHRASE, 0, -1))
    return next((phrase for phrase in candidates if phrase in phrases), None)


def _asks(text: str) -> bool:
    return any(mark in text for mark in "?？¿؟")


def _folded(word: str) -> str:
    """Spell a word alike from any keyboard, despite full-width letters, a dotted I or an added accent."""
    if not word.isascii():
        word = "".join(one for one in unicodedata.normalize("NFKD", word) if not unicodedata.combining(one))
    return word.upper().replace("'", "").replace("’", "")
