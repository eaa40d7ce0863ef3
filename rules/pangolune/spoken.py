"""A check that the MC calls for in a sentence of the story: "Difficulty 5, roll against rock climber."

The sentence need not say who rolls, so the game works that out from the skill.
"""

import re

from rules.pangolune.checks import LADDER
from rules.pangolune.commands import LONGEST_COMMAND, Command, Verb, runs_on, tidy, without_bullet

_LEVEL = rf"(?:\d{{1,3}}|{'|'.join(LADDER)})"
_LEAD_IN = r"(?:at |the |(?:that|it|this)(?:['’]s| is|['’]ll be| will be) (?:a )?)?"
_DIFFICULTY = rf"{_LEAD_IN}(?:difficulty|target)(?: is| of|:)? (?P<level>{_LEVEL})(?: \({_LEVEL}\))?"
_WHO = r"(?:(?P<who>[^\W\d][\w'’ -]{0,40})[,:] )?"
_ROLL = r"(?:please )?roll (?:against |vs |on |with )?(?:your )?(?P<skill>[^,:;.!?]{1,80}?)"
_BREAK = r"(?:[,;:.] ?| [-–—] | )"
_TERMS = r"(?P<terms>(?:, (?:[+-]\d+|(?:bonus|penalty|preparation) \d+))*)(?:,? please)?"
_START, _END = r"(?:^|(?<=[.!?…] )|(?<=[.!?…][\"”] ))", r"(?:[.!](?= |$)|$)"
_CALLS = [
    re.compile(f"{_START}{_WHO}{sentence}{_TERMS}{_END}", re.I)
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
