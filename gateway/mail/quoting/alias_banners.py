"""What an alias service adds to forwarded mail. Replies quote it, and a link in it ends the alias."""

import re
from collections.abc import Sequence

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
_SIGNS = ("DuckDuckGo", "alias", "Firefox", "banner-info", "Deactivate")


def may_have_alias_banner(text: str) -> bool:
    return any(sign in text for sign in _SIGNS)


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
