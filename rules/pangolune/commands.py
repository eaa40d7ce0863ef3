"""Which lines of a letter are commands, however a mail app has decorated, spaced or wrapped them.

A command starts its line, in capitals. Phones make capitals awkward, so other cases count too where the line
has a command's exact shape. Those are `tentative`: one that makes no sense in the game as it stands is story.
"""

import re
from dataclasses import dataclass
from enum import StrEnum

_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\ufeff\u00ad*`"))
_BULLET = re.compile(r"(?:[-•·◦–—]|\d{1,2}[.)]) ")
# Mail apps wrap plain text at 72 to 78 columns.
_NARROWEST_WRAP, WIDEST_WRAP = 70, 80


def tidy(line: str) -> str:
    """Return the line without emphasis marks, invisible characters or runs of space."""
    return " ".join(line.translate(_INVISIBLE).replace("：", ":").split()).strip("_")


def without_bullet(line: str) -> str:
    bullet = _BULLET.match(line)
    return line[bullet.end() :] if bullet else line


def runs_on(line: str, following: str) -> bool:
    """Say whether the following line looks like the rest of this one."""
    if not line or not following or _BULLET.match(following):
        return False
    next_word = following.partition(" ")[0]
    wrapped = len(line) <= WIDEST_WRAP and len(line) + 1 + len(next_word) > _NARROWEST_WRAP
    return wrapped or line.endswith((",", ":"))


LONGEST_COMMAND = 600
MOST_COMMANDS = 40


class Verb(StrEnum):
    ROLL = "ROLL"
    ATTACK = "ATTACK"
    READY = "READY"
    DISENGAGE = "DISENGAGE"
    PASS = "PASS"
    # The rest are the MC's.
    APPROVE = "APPROVE"
    REVISE = "REVISE"
    GRANT = "GRANT"
    REVOKE = "REVOKE"
    KNIFE = "KNIFE"
    CANCEL_CHECK = "CANCEL CHECK"
    CHECK = "CHECK"
    END_COMBAT = "END COMBAT"
    COMBAT = "COMBAT"
    COST = "COST"
    TEMPO = "TEMPO"
    TRIGGER = "TRIGGER"
    CONDITION = "CONDITION"
    CLEAR = "CLEAR"
    OUT = "OUT"


MOVES = frozenset({Verb.ATTACK, Verb.READY, Verb.DISENGAGE, Verb.PASS})
FOR_PLAYERS = MOVES | {Verb.ROLL}
# In lower case, these count as a whole line by themselves; the others need a colon.
_STAND_ALONE = frozenset({Verb.ROLL, Verb.ATTACK, Verb.DISENGAGE, Verb.PASS, Verb.APPROVE, Verb.END_COMBAT})
_SHOUTABLE = frozenset({Verb.ROLL, Verb.ATTACK, Verb.DISENGAGE})

_START = re.compile(rf"({'|'.join(Verb)})(?=$|[ :]|[.!]+$|[-–—] )", re.I)
# Whole lines that mean a command in other words. Anything but a question mark may end them.
_IN_OTHER_WORDS = {
    Verb.ROLL: re.compile(
        r"(?:i )?roll(?:ing)?(?: it| (?:my |a |the )?(?:d12|d6|die|dice))?(?:,? please)?[^\w?\"”]*"
        r"|(?-i:ROLL, [a-zI].*)",
        re.I,
    ),
    Verb.APPROVE: re.compile(r"(?:approved|i approve)[^\w?\"”]*", re.I),
}
_CLOSING_ROLL = re.compile(r"[.!?…] ROLL[.!]?$")
_SEPARATOR = re.compile(r" ?: ?| [-–—] ")


@dataclass(frozen=True)
class Command:
    verb: Verb
    words: str = ""  # All that follows the verb.
    tentative: bool = False
    # Following lines that may be the rest of it, wrapped by a mail app.
    overflow: tuple[str, ...] = ()
    spoken: str = ""  # The sentence of the story that it was read from, if it had no line of its own.

    def __str__(self) -> str:
        return self.spoken or f"{self.verb} {self.words}".strip()

    @property
    def whole(self) -> str:
        """Return the words with their overflow, up to the end of the sentence."""
        parts = [self.words]
        for line in self.overflow:
            if parts[-1].endswith((".", "!", "?")):
                break
            parts.append(line)
        return " ".join(parts).strip()

    @property
    def name(self) -> str:
        """Return the `alda` of `GRANT alda: night eyes`."""
        return split_name(self.words)[0]

    @property
    def detail(self) -> str:
        """Return the `night eyes` of `GRANT alda: night eyes`."""
        return split_name(self.whole)[1]

    @property
    def first_detail(self) -> str:
        """Return the detail without the overflow, for one that is too short to have been wrapped."""
        return split_name(self.words)[1]


def split_name(words: str) -> tuple[str, str]:
    name, *rest = _SEPARATOR.split(words, maxsplit=1)
    return name.strip(" .!"), "".join(rest).strip(" .")


def read_commands(text: str) -> list[Command]:
    """Return the commands in newly written text. Reading stops at one more than the limit."""
    lines = [tidy(line) for line in text.splitlines()]
    alone = sum(map(bool, lines)) == 1
    commands: list[Command] = []
    for place, line in enumerate(lines):
        found = _command_in(line)
        if found and not (place and _ends_a_sentence(lines[place - 1], line)):
            # A letter of one word has no story for that word to be part of.
            tentative = found.tentative and not (alone and line.upper() in (found.verb, "ROLL.", "ROLL!"))
            commands.append(Command(found.verb, found.words, tentative, _overflow(lines, place)))
        if len(commands) > MOST_COMMANDS:
            break
    return commands


def _command_in(line: str) -> Command | None:
    if line.startswith(">"):
        return None
    line = without_bullet(line)
    start = _START.match(line)
    return (start and _opened_by(start, line)) or _in_other_words(line)


def _in_other_words(line: str) -> Command | None:
    if _CLOSING_ROLL.search(line[-8:]):
        return Command(Verb.ROLL, tentative=True)
    verbs = (verb for verb, pattern in _IN_OTHER_WORDS.items() if pattern.fullmatch(line))
    return next((Command(verb, tentative=True) for verb in verbs), None)


def _opened_by(start: re.Match[str], line: str) -> Command | None:
    verb, rest = Verb(start[1].upper()), line[start.end() :]
    words = rest.lstrip(" :-–—") if rest.strip(".!") else ""
    if start[1].isupper():
        return _in_capitals(verb, words)
    return Command(verb, words, tentative=True) if _has_shape(verb, rest) else None


def _in_capitals(verb: Verb, words: str) -> Command | None:
    """`OUT OF MY WAY` and `READY OR NOT!` are dialogue. `ATTACK THE WOLF!` may be either."""
    if verb is Verb.OUT and words.lower().startswith("of "):
        return None
    if not (words.isupper() and words.endswith(("!", "?")) and ":" not in words):
        return Command(verb, words)
    may_be_meant = verb in _SHOUTABLE or (verb is Verb.READY and words.startswith(("IF ", "WHEN ")))
    return Command(verb, words, tentative=True) if may_be_meant else None


def _ends_a_sentence(previous: str, line: str) -> bool:
    """Wrapping can leave any word of a story at the start of a line."""
    if _CLOSING_ROLL.search(line[-8:]):
        return False
    return line[:1].islower() and previous[-1:].isalnum() and runs_on(previous, line)


def _has_shape(verb: Verb, rest: str) -> bool:
    if verb is Verb.ROLL:
        return not rest.strip(".!") or bool(re.fullmatch(r" (?:my |a |the )?d(?:12|6)[.!]?", rest, re.I))
    if rest in ("", "."):  # A phone adds the full stop by itself.
        return verb in _STAND_ALONE
    if verb in MOVES or verb is Verb.COMBAT:
        return rest.lstrip().startswith(":")
    return verb is Verb.APPROVE or ":" in rest.strip(" :")


def _overflow(lines: list[str], place: int) -> tuple[str, ...]:
    overflow: list[str] = []
    previous = lines[place]
    for line in lines[place + 1 : place + 9]:
        if len(line) > WIDEST_WRAP or not runs_on(previous, line):
            break
        if line.startswith(">") or _command_in(line):
            break
        overflow.append(previous := line)
    return tuple(overflow)
