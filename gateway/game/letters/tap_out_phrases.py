"""Hearing a Tap Out, which needs no syntax.

A clause that says only that the writer taps out is plain. The words inside any other clause may be
story ("I tap out a rhythm"), so a human is asked. So they are about a plea to stop that uses other words.
"""

import re
from dataclasses import dataclass

from gateway.mail.message import Mail, Section

_WORDS = re.compile(r"\btap(?:ping|pin|ped|s)?[\s-]{0,3}out\b", re.IGNORECASE)
_CLAUSE_END = re.compile(r"[.!?,;:()\[\]…—–\n]| - ")
_PLAIN = re.compile(
    r"""
    (?:.*\b(?=i\ |im\ |this\ is\ ))?
    (?:(?:i|im|ive|id|ill|we|am|have|would|will|need|want|wanna|like|got|gotta|going|gonna|must|to|think|
        just|really|now|officially|hereby|do|can|may|could|let|me|please|sorry|but|so|and|ok|okay|hey|hi|ooc|
        actually|afraid|this|is|a|my|time|calling|using|the|having|should|better|rather|go|ahead|um+|yeah|
        honestly|probably|definitely|also|tap\ ?out)\ )*
    tap(?:ping|pin|ped|s)?\ ?out
    (?:\ (?:here|now|please|pls|sorry|thanks|thank|you|all|everyone|guys|folks|for|today|ooc|right|ok|
        already))*
    (?:\ (?:of|on|from)\ (?:this|that|these|it|here|the\ (?:thread|scene|conversation|topic|subject))\b.*
      |\ (?:because|cause|as|since|but|i|im|its|this\ is|too)\b.*)?
    """,
    re.VERBOSE,
)
# After words of intent, anything but an object may follow: "I need to tap out for a bit".
_RESOLVED = re.compile(
    r"""
    (?:^tapping|\b(?:im|i\ am)\ tapping|\b(?:i|im|id)\ (?:need|have|want|like|going)\ to\ tap)
    \ ?out\ (?:of|on|from|for|at|with|and|until)\b
    """,
    re.VERBOSE,
)
_PENNILESS = re.compile(r"\b(?:im|am) (?:\w+ )?tapped out")
_ADVICE = re.compile(r"\bif\b[^.!?]*,\s*(?:(?:just|please)\s+)*$", re.IGNORECASE)
_OUT_OF_CHARACTER = re.compile(
    r"\b(?:ooc|out[ -]of[ -](?:character|game)|irl|in real life|as a player)\b|\(\("
)
_UNEASE = re.compile(
    r"""\b(?:uncomfortable
    |(?:not|n['’]?t)\ (?:\w+\ ){0,2}(?:comfortable|comfy|ok\ with|okay\ with|safe|enjoying)
    |upset(?:ting|s)?|distress(?:ing|ed)|trigger(?:ing|ed|s)|too\ (?:much|far|intense|close\ to\ home)
    |cross(?:es|ed|ing)\ a\ line|creep(?:y|ing\ me))\b""",
    re.VERBOSE,
)
_STOP = re.compile(
    r"""\b(?:(?:can|could)\ (?:we|you)|please|pls|let['’]?s|(?:like|want|need)\ (?:this\ |you\ )?to)
    \ (?:please\ |just\ )?(?:stop|pause|skip\ th\w+|drop\ (?:it|th\w+)|not\ do\ th\w+
    |tone\ (?:it|th\w+)\ down|fade\ to\ black|change\ the\ (?:subject|topic))\b""",
    re.VERBOSE,
)
_SAFETY_TOOL = re.compile(r"\b(?:x[ -]card|safe ?word)")
_CUE = re.compile(f"{_OUT_OF_CHARACTER.pattern}|{_SAFETY_TOOL.pattern}|stop|comfortable")
# Every cue opens with one of these. Searching for fixed text is ten times as quick as for the pattern.
_CUE_OPENINGS = tuple(
    re.compile(opening.replace(" ", r"\s+"))
    for opening in (
        "ooc",
        r"out[\s-]+of",
        "irl",
        "in real",
        "as a p",
        r"\(\(",
        r"x[\s-]",
        "safe",
        "stop",
        "comfort",
    )
)
WRAPPED_AT = 55  # No mail app breaks a line shorter than this.
REACH = 120  # Characters on each side that can belong to the clause.


@dataclass(frozen=True)
class Heard:
    plain: bool
    clause: str

    @property
    def past(self) -> bool:
        return "tapped" in self.clause.casefold()


def plainly_taps_out(mail: Mail) -> bool:
    heard = hear_tap_out(f"{mail.content.subject}.\n{mail.text_of(Section.NEW, Section.SIGNATURE)}")
    return heard is not None and heard.plain


def hear_tap_out(text: str) -> Heard | None:
    # Far quicker than the pattern, and most letters end here.
    if "tap" not in text.casefold():
        return None
    heard = None
    for words in _WORDS.finditer(text):
        earlier = text[max(0, words.start() - REACH) : words.start()]
        later = _unwrapped(earlier + words[0], text[words.end() : words.end() + REACH])
        before, after = _CLAUSE_END.split(earlier)[-1], _CLAUSE_END.split(later)[0]
        clause = " ".join(f"{before}{words[0]}{after}".split())
        # "If it gets too much, tap out" is said to somebody else.
        advice = _ADVICE.search(earlier) and words[0].casefold().split()[0] == "tap"
        # Capitals set the words apart from a reason that follows with no stop.
        shouted = words[0].isupper() and not before.strip() and not after.isupper()
        if (shouted or _is_plain(_bare(clause))) and not advice:
            return Heard(True, clause)
        heard = heard or Heard(False, clause)
    return heard


def hear_plea(text: str) -> Heard | None:
    """Characters beg and squirm too, so one sign is enough only beside a mark that the player is speaking."""
    # Each plea has one of these beside its other words, and they are far quicker to look for.
    lowered = text.lower()
    openings = [opening for opening in _CUE_OPENINGS if opening.search(lowered)]
    words = " ".join(text.split()) if openings else ""
    lowered = words.lower()
    places = sorted(found.start() for opening in openings for found in opening.finditer(lowered))
    for cue in filter(None, (_CUE.match(lowered, place) for place in places)):
        start, end = max(0, cue.start() - REACH), cue.end() + REACH
        near = lowered[start:end]
        uneasy, asks_to_stop = _UNEASE.search(near), _STOP.search(near)
        if _SAFETY_TOOL.search(near) or (uneasy and asks_to_stop):
            return Heard(False, words[start:end])
        if (uneasy or asks_to_stop) and _OUT_OF_CHARACTER.search(near):
            return Heard(False, words[start:end])
    return None


def _is_plain(clause: str) -> bool:
    if _PENNILESS.search(clause):
        return False
    resolved = _RESOLVED.search(clause)
    return bool(_PLAIN.fullmatch(clause) or (resolved and "if" not in clause[: resolved.start()].split()))


def _unwrapped(before: str, after: str) -> str:
    """A mail app may have broken the line just before "a rhythm"."""
    if len(before.rpartition("\n")[2]) >= WRAPPED_AT:
        return re.sub(r"^ ?\r?\n(?=[a-z])", " ", after)
    return re.sub(r"^ ?\r?\n(?=(?:a|an|the|my|his|her|their|our|some) )", " ", after)


def _bare(clause: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"['’`]", "", clause.casefold())))
