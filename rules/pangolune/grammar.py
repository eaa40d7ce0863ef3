"""What the MC's commands say after their verbs, and the checks that the MC calls for within the story.

Names are left as typed, for the game to look up.
"""

import re
from dataclasses import dataclass

from rules.pangolune.checks import LADDER
from rules.pangolune.commands import LONGEST_COMMAND, Command, Verb, runs_on, split_name, tidy, without_bullet
from rules.pangolune.names import Objection
from rules.pangolune.sheet import Trait

HIGHEST_NUMBER = 99
MOST_ROLLERS = 12

_NUMBER_WORDS = {"zero": 0, "free": 0, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "ten": 10}
_NUMBER = rf"\d+|{'|'.join(_NUMBER_WORDS)}"
_RUNG = "|".join(LADDER)
_LABELS = "difficulty|diff|dc|target|vs|against"
# Each is a whole clause, with its value in the first group that matched.
_TERMS = {
    "difficulty": re.compile(
        rf"(?:(?:at )?(?:{_LABELS})[ :=.]*)?({_NUMBER}|{_RUNG})(?: difficulty| \((?:\d+|{_RUNG})\))?", re.I
    ),
    "bonus": re.compile(
        r"(?:with )?(?:a )?(?:bonus(?: of)?[ :=]*([+-]?\d+)|([+-] ?\d+)|\+?(\d+) bonus)", re.I
    ),
    "penalty": re.compile(r"(?:with )?(?:a )?(?:penalty[ :=]*-?(\d+)|-?(\d+) penalty)", re.I),
    "preparation": re.compile(
        r"(?:with )?(?:prep(?:aration|ared)?[ :=]*-?(\d+)|(\d+) prep(?:aration)?)", re.I
    ),
}
_CLAUSE_BREAK = re.compile(
    rf" ?[,;] ?| [-–—] (?=(?:{_RUNG})\b)"
    rf"|(?<! at)(?<! a)(?<!with) (?=(?:at )?(?:{_LABELS})[ :=.]*(?:\d|{_RUNG})"
    r"|(?:with )?(?:a )?(?:bonus|penalty|prep(?:aration)?)[ :=]*[+-]?\d)"
    r"|(?<!bonus)(?<!:)(?<! a)(?<!with) (?=\+ ?\d)"
    r"| (?=(?:with|and|\+|&) [^:,;]{1,40}:)",
    re.I,
)
# A sentence after the check, with nothing in it that could be a term or a helper.
_AFTERWORD = re.compile(r"[.!] (?!with |and )[^\d:]*$", re.I)
_HELPER = re.compile(r"(?:with|and|helped by|\+|&) (.+)", re.I)
_AND = re.compile(r" ?[,&+] ?(?:and )?| and | with ", re.I)
_TRAIT_BONUS = re.compile(r"(?:^|[ ,(]+)([+-]\d+)(?: bonus)?(?: (?:to |on |for )?([^()]+))?\)?$", re.I)


@dataclass(frozen=True)
class Call:
    """A check as the MC wrote it."""

    rollers: tuple[tuple[str, str], ...]  # Who, and with what skill.
    difficulty: int
    preparation: int = 0
    bonus: int = 0


def read_call(command: Command) -> Call:
    """Read a check, with as many of the following lines as still read as part of it."""
    for taken in range(len(command.overflow), 0, -1):
        try:
            return _call_in(" ".join((command.words, *command.overflow[:taken])))
        except Objection:
            continue
    try:
        return _call_in(command.words)
    except Objection:
        return _call_in(_AFTERWORD.sub("", command.words))


def read_trait(words: str) -> Trait:
    """Read a trait such as `night eyes`, `+2 to chef`, or `copper pan, +2 to chef`."""
    bonus = _TRAIT_BONUS.search(words)
    if bonus is None:
        if not words:
            raise Objection("grant_what")
        return Trait(words)
    skill = bonus[2] if bonus[2] and not re.fullmatch(r"(?:all|every|any) rolls?", bonus[2], re.I) else None
    trait = Trait(words[: bonus.start()].strip(" ,:"), read_number(bonus[1]), skill)
    if not trait.bonus:
        raise Objection("bonus_of_nothing")
    return trait


def read_order(words: str) -> list[str]:
    names = re.split(r" ?(?:[,;>→]|\bthen\b|\bvs\b\.?) ?", words.rstrip("."), flags=re.I)
    return [name for name in (re.sub(r"^and ", "", part.strip()) for part in names) if name]


def read_number(words: str) -> int:
    typed = words.lower().removesuffix("tempo").replace(" ", "")
    if typed in _NUMBER_WORDS:
        return _NUMBER_WORDS[typed]
    if not re.fullmatch(r"[+-]?\d+", typed):
        raise Objection("not_a_number", typed=words)
    if len(typed) > 4 or abs(int(typed)) > HIGHEST_NUMBER:
        raise Objection("high_number", most=HIGHEST_NUMBER)
    return int(typed)


def _call_in(words: str) -> Call:
    names, rest = split_name(words)
    if not rest:
        # With no colon, the name is the first word.
        names, _, rest = words.strip(" .").partition(" ")
    first, *clauses = _CLAUSE_BREAK.split(rest)
    parts = [[names, first]]
    terms: dict[str, int] = {}
    after_term = False
    for clause in filter(None, clauses):
        if _note_term(terms, clause):
            after_term = True
        elif helper := _helper_in(clause):
            parts.append(helper)
            after_term = False
        elif after_term:
            raise Objection("odd_clause", typed=clause)
        else:
            parts[-1][1] += f", {clause}"
    if "difficulty" not in terms:
        parts[-1][1], terms["difficulty"] = _trailing_difficulty(parts[-1][1])
    rollers = tuple((name, skill) for who, skill in parts for name in _AND.split(who) if name)
    if not 1 <= len(rollers) <= MOST_ROLLERS:
        raise Objection("how_many_rollers", most=MOST_ROLLERS)
    bonus = terms.get("bonus", 0) - terms.get("penalty", 0)
    return Call(rollers, terms["difficulty"], terms.get("preparation", 0), bonus)


def _note_term(terms: dict[str, int], clause: str) -> bool:
    for term, pattern in _TERMS.items():
        if found := pattern.fullmatch(clause):
            if term == "difficulty" and term in terms:
                raise Objection("two_difficulties")
            value = next(filter(None, found.groups())).lower()
            terms[term] = terms.get(term, 0) + (LADDER.get(value) or read_number(value))
            if abs(terms[term]) > HIGHEST_NUMBER:
                raise Objection("high_number", most=HIGHEST_NUMBER)
            return True
    return False


def _helper_in(clause: str) -> list[str] | None:
    """Read the helper and skill in `with bram: chef`, `with bram (chef)` or `bram: chef`."""
    joined = _HELPER.fullmatch(clause)
    name, skill = split_name((joined[1] if joined else clause).replace(" (", ": ").rstrip(")"))
    if joined and not skill and not clause.lower().startswith("and"):
        return [name, ""]
    return [name, skill] if skill and (joined or ":" in clause) else None


def _trailing_difficulty(skill: str) -> tuple[str, int]:
    rest, _, last = skill.rpartition(" ")
    last = last.strip("()").lower()
    if last in LADDER or last.isdecimal():
        return rest.rstrip(" ,-–—"), LADDER.get(last) or read_number(last)
    raise Objection("no_difficulty", ladder=LADDER)


# A check may also be a sentence of the story: "Difficulty 5, roll against rock climber."
# The sentence need not say who rolls, so the game works that out from the skill.
_LEVEL = rf"(?:\d{{1,3}}|{'|'.join(LADDER)})"
_LEAD_IN = r"(?:at |the |(?:that|it|this)(?:['’]s| is|['’]ll be| will be) (?:a )?)?"
_DIFFICULTY = rf"{_LEAD_IN}(?:difficulty|target)(?: is| of|:)? (?P<level>{_LEVEL})(?: \({_LEVEL}\))?"
_WHO = r"(?:(?P<who>[^\W\d][\w'’ -]{0,40})[,:] )?"
_ROLL = r"(?:please )?roll (?:against |vs |on |with )?(?:your )?(?P<skill>[^,:;.!?]{1,80}?)"
_BREAK = r"(?:[,;:.] ?| [-–—] | )"
_EXTRAS = r"(?P<terms>(?:, (?:[+-]\d+|(?:bonus|penalty|preparation) \d+))*)(?:,? please)?"
_START, _END = r"(?:^|(?<=[.!?…] )|(?<=[.!?…][\"”] ))", r"(?:[.!](?= |$)|$)"
_CALLS = [
    re.compile(f"{_START}{_WHO}{sentence}{_EXTRAS}{_END}", re.I)
    for sentence in (f"{_DIFFICULTY}{_BREAK}(?:so )?{_ROLL}", f"{_ROLL}{_BREAK}{_DIFFICULTY}")
]
_ASIDE = re.compile(r"\(((?:difficulty|roll) [^()]*)\)", re.I)
_DIALOGUE = re.compile(r'"[^"]*"|“[^“”]*”')


def read_spoken_checks(text: str) -> list[Command]:
    """Return a CHECK for each such sentence outside quotation marks. Its name may be blank."""
    checks = []
    for paragraph in _paragraphs(text):
        story = _ASIDE.sub(r"\1", _DIALOGUE.sub("“.”", paragraph))
        for call in (found for pattern in _CALLS for found in pattern.finditer(story)):
            words = f"{call['who'] or ''}: {call['skill']}, difficulty {call['level']}{call['terms']}"
            checks.append(Command(Verb.CHECK, words, spoken=call[0][:LONGEST_COMMAND]))
    return checks


def _paragraphs(text: str) -> list[str]:
    """Join the lines that a mail app has wrapped."""
    paragraphs: list[list[str]] = []
    previous = ""
    for line in map(tidy, text.splitlines()):
        if runs_on(previous, line):
            paragraphs[-1].append(line)
        else:
            paragraphs.append([without_bullet(line)])
        previous = line
    return [" ".join(lines) for lines in paragraphs]
