"""The prefixes that mail apps put before a subject, in any language."""

import re
from enum import Enum, auto

from gateway.mail.quoting.patterns import fold, phrases

# "Re:", "RE :", "Re[2]:", "回复：", and the "[Fwd: ...]" of older apps.
PREFIX = re.compile(r"[\s\u200e\u200f]*+(\[?)([^\s:：\[\](][^:：\[\](]{0,14})(?:[\[(]\d{1,3}[\])])?\s?[:：]")
# What servers put first: "[External]", "***SPAM***", "EXT:".
TAG = re.compile(r"(?:\s*+(?:\[[^\[\]:]{1,40}\]:?|\*{1,5}[^*:]{1,20}\*{1,5}|ext(?:ernal)?:)){1,4}", re.I)
# "Plans (fwd)" and "[bram@game.example: Plans]".
FORWARDED_BY_ALPINE_OR_MUTT = re.compile(r"\(fwd\)\s*+$|^\[[\w.+-]++@[\w.-]++: .*\]$", re.I)
REPLIES = phrases("reply")
FORWARDS = phrases("forward")
UNMISTAKABLE = frozenset({"fw", "fwd"})


class Prefix(Enum):
    NONE = auto()
    REPLY = auto()
    FORWARD = auto()
    # A forward only if the body agrees: "I: The Storm" may be a chapter, and not Italian.
    LIKELY_FORWARD = auto()
    # "VS:" forwards in Danish and Norwegian, and replies in Finnish.
    EITHER = auto()


def bare_subject(subject: str) -> str:
    """Return the subject without its reply and forward prefixes."""
    position, bracketed = 0, False
    while (found := PREFIX.match(subject, position)) and _meaning(found[2]) is not Prefix.NONE:
        position, bracketed = found.end(), bracketed or bool(found[1])
    bare = " ".join(subject[position:].split())
    if FORWARDED_BY_ALPINE_OR_MUTT.search(bare[:1000]):
        return bare.partition(": ")[2][:-1] if bare.endswith("]") else bare[: -len("(fwd)")].rstrip()
    return bare.removesuffix("]") if bracketed else bare


def outer_prefix(subject: str) -> Prefix:
    """Return what was done last: "Re: Fwd: Plans" is a reply. A server's "[External]" tag is passed over."""
    found = PREFIX.match(untagged(subject))
    prefix = _meaning(found[2]) if found else Prefix.NONE
    if prefix is Prefix.NONE and FORWARDED_BY_ALPINE_OR_MUTT.search(subject[:1000]):
        return Prefix.FORWARD
    return prefix


def untagged(subject: str) -> str:
    tag = TAG.match(subject)
    return subject[tag.end() :] if tag else subject


def _meaning(word: str) -> Prefix:
    word = fold(word).removesuffix(".")
    if word in REPLIES:
        return Prefix.EITHER if word in FORWARDS else Prefix.REPLY
    if word in FORWARDS:
        return Prefix.FORWARD if word in UNMISTAKABLE else Prefix.LIKELY_FORWARD
    return Prefix.NONE
