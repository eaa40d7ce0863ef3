"""Finding real names: the writer's own, and those that their address book gives to game addresses.

A full name counts wherever it is written as a name. In lower case, and a single word always, it counts only
where a mail app puts a sender's name: `Rose` and `the rose garden` belong to the story.
"""

import html
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import replace

from gateway.mail.masking.substitutions import Edit, Record, Span, edited
from gateway.mail.message import Content, Mailbox
from gateway.mail.quoting.patterns import CLIENTS, any_of, fold

_ASIDE = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|\S*@\S*|\s(?:via|\||-|–)\s.*")
_WORD = re.compile(r"[^\s,\"“”<>]+")
_UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_TITLES = frozenset({"dr", "jr", "miss", "mr", "mrs", "ms", "mx", "phd", "prof", "sr"})
_LONGEST_NAME = 120
_REACH = 160  # How far along a line an attribution is looked for.

# Between the words of a name a line may wrap, inside a quotation too.
_GAP = r"\.?,?[\s>]{1,24}"
_FILE_GAP = r"[\s._,+-]{0,3}"
_ADDRESS_FOLLOWS = re.compile(r"""["'”*]{0,2}[\s>]{0,12}[<(\[]\s{0,3}[^\s@]{1,80}@""")
_HEADER_LABEL = re.compile(r"""[>\s*]*(?i:from|von|de|da|van|från|fra|od|от|发件人|差出人)\s?[:：][\s*"']*""")
_DATE = re.compile(r"\d[:./-]\d\d|\d{4}")
_VERB_AND_COLON = re.compile(r"""["'”]?(?:[\s>]{1,12}[^\s:：]{1,16}){0,3}\s?[:：][ \t\r]*(?:\n|$)""")
# Gmail signs an emoji reaction with a first name: "Robin reacted via Gmail", in any language.
_REACTED = r"(?=(?:\s[a-zà-ž]{1,16}){1,4}\sGmail\b)"
_WROTE = re.compile(r"\s(?:wrote|writes|a écrit|escribió|ha scritto|escreveu|schrieb)\s?:[ \t\r]*\n\s*>")

# "Sent from Robin's iPhone": a phone is named after its owner, who need not use the name on their account.
_PHONE_SIGNS = ("phone", "ipad", "galaxy", "pixel", "android", "xperia", "oneplus")
_PHONE = "(?i:iPhone|iPad|Galaxy|Pixel|Android|Xperia|OnePlus|phone)"
_PHONE_LINE = re.compile(
    rf"\W{{0,20}}{any_of('sent_from')}|.*(?:{any_of('sent_from_end')}|gesendet)\W{{0,4}}$"
)
_OWNER = r"([A-ZÀ-ÞĀ-ž][^\W\d_]{1,24}(?:[ -][A-ZÀ-ÞĀ-ž][^\W\d_]{1,24}){0,2})"
_OWNED = re.compile(
    rf"(?<=\s){_OWNER}['’]s? {_PHONE}|{_PHONE} \(?(?:d[aeio] |d['’]|v[ao]n ){_OWNER}"
    rf"|(?<=from )([a-z]{{2,24}})['’]s {_PHONE}|(?<=Von ){_OWNER}s {_PHONE}"
)
_LONGEST_PHONE_LINE = 80


def find_names(text: str, replacements: Mapping["NameFinder", str]) -> Iterator[Edit]:
    """Yield an edit for each name that one of the finders knows. They share one look at the text."""
    lowered = text.lower()
    phone_lines = list(_phone_lines(text)) if any(map(lowered.__contains__, _PHONE_SIGNS)) else []
    has_reaction = "Gmail" in text
    for finder, words in replacements.items():
        spans = [*finder.in_text(text, lowered), *finder.in_phone_lines(phone_lines)]
        spans += finder.in_reactions(text) if has_reaction else ()
        yield from ((start, end, words) for start, end in spans)


def _phone_lines(text: str) -> Iterator[tuple[int, str]]:
    """Yield each line such as "Sent from my iPhone", after its place in the text."""
    start = 0
    for line in text.split("\n"):
        is_short = 0 < len(line) < _LONGEST_PHONE_LINE
        if is_short and _PHONE_LINE.match(fold(line)) and CLIENTS.devices.search(line):
            yield start, line
        start += len(line) + 1


class NameFinder:
    def __init__(self, real_names: tuple[str, ...], game_names: Set[str]) -> None:
        """Somebody who has put a character's name on their account has no real name there to hide."""
        forms = {form for name in real_names for form in forms_of(name, game_names)}
        ordered = sorted(forms, key=lambda words: (-len(words), -len("".join(words)), words))
        self.keys = {max(re.split("['’]", max(form, key=len)), key=len).lower() for form in forms}
        self._game_names = game_names
        words = sorted({re.escape(word) for form in forms for word in form if len(word) > 2}, reverse=True)
        self._any_word = re.compile(rf"\b(?:{'|'.join(words) or '(?!)'})(?=s?\b)", re.IGNORECASE)
        self._anywhere = _pattern(ordered, _GAP)
        given = [form[:1] for form in ordered if len(form) > 1]
        self._in_reaction = re.compile(rf"(?:{_pattern(given, _GAP).pattern}){_REACTED}")
        self._in_file_name = _pattern([form for form in ordered if is_full(form)], _FILE_GAP)

    def in_text(self, text: str, lowered: str) -> Iterator[Span]:
        # A pattern that ignores case is slow, so it runs only between the first and last sight of a key word.
        seen = [key for key in self.keys if key in lowered]
        if not seen:
            return
        margin = 2 * _LONGEST_NAME + len(lowered) - len(text)
        start, end = min(map(lowered.find, seen)) - margin, max(map(lowered.rfind, seen)) + margin
        for match in self._anywhere.finditer(text, max(start, 0), end):
            if not _stands_apart(text, match):
                continue
            words = tuple(_WORD.findall(match[0]))
            written_as_name = not (words[0][0].islower() or words[-1][0].islower())
            in_full = is_full(words) and (written_as_name or _is_whole_line(text, match))
            if in_full or _is_attributed(text, match):
                yield match.span()

    def in_reactions(self, text: str) -> list[Span]:
        return [match.span() for match in self._in_reaction.finditer(text) if _starts_line(text, match)]

    def in_phone_lines(self, lines: Iterable[tuple[int, str]]) -> Iterator[Span]:
        for start, line in lines:
            owners = [match.span(match.lastindex or 0) for match in _OWNED.finditer(line)]
            for first, last in owners or [match.span() for match in self._any_word.finditer(line)]:
                if line[first:last].casefold() not in self._game_names:
                    yield start + first, start + last

    def in_file_name(self, name: str) -> list[Span]:
        return [match.span() for match in self._in_file_name.finditer(name) if _stands_apart(name, match)]


def forms_of(real_name: str, game_names: Set[str]) -> Iterator[tuple[str, ...]]:
    """`Realname, Robin Q. (Sales)` also goes about as `Robin Q Realname` and `Robin Realname`."""
    name = " ".join(_ASIDE.sub(" ", real_name[:_LONGEST_NAME]).split()).strip("'")
    if name.casefold() in game_names:
        return
    for spelling in {unicodedata.normalize(form, name) for form in ("NFC", "NFD")}:
        family, _, given = spelling.partition(",")
        written, spoken = _words(spelling), _words(f"{given} {family}")
        if len("".join(written)) > 1:
            yield from (written, spoken)
        if len(spoken) > 1:
            yield from ((spoken[0], spoken[-1]), (spoken[-1], spoken[0]))
        if len(spoken) > 1 and _UNSPACED.search(spelling):
            yield ("".join(written),)


def _words(name: str) -> tuple[str, ...]:
    words = (word.rstrip(".") for word in _WORD.findall(name))
    return tuple(word for word in words if any(map(str.isalpha, word)) and word.lower() not in _TITLES)


def is_full(words: tuple[str, ...]) -> bool:
    return len(words) > 1 or len(_UNSPACED.findall(words[0])) > 2


def _pattern(forms: list[tuple[str, ...]], gap: str) -> re.Pattern[str]:
    choices = [gap.join(re.sub("['’]", "['’]", re.escape(word)) for word in form) for form in forms]
    return re.compile("|".join(choices) or "(?!)", re.IGNORECASE)


def _stands_apart(text: str, match: re.Match[str]) -> bool:
    """Say whether the match is no part of a longer word, nor of an address."""
    before, after = text[match.start() - 1 : match.start()], text[match.end() : match.end() + 1]
    if _UNSPACED.search(match[0]):
        return True
    return after != "@" and not any(side.isalpha() and not _UNSPACED.match(side) for side in (before, after))


def _line_before(text: str, match: re.Match[str]) -> str:
    return text[max(0, match.start() - _REACH) : match.start()].rpartition("\n")[2]


def _starts_line(text: str, match: re.Match[str]) -> bool:
    return not any(map(str.isalnum, _line_before(text, match)))


def _is_whole_line(text: str, match: re.Match[str]) -> bool:
    rest = text[match.end() : match.end() + _REACH].partition("\n")[0]
    return not any(map(str.isalnum, _line_before(text, match) + rest))


def _is_attributed(text: str, match: re.Match[str]) -> bool:
    line = _line_before(text, match)
    if _ADDRESS_FOLLOWS.match(text, match.end()) or _HEADER_LABEL.fullmatch(line):
        return True
    if _WROTE.match(text, match.end()):
        return True
    # `On 4 Jan 2027 at 10:15, Robin wrote:`, in any language and wrapped anywhere.
    two_lines = text[max(0, match.start() - _REACH) : match.start()].split("\n")[-2:]
    return bool(_DATE.search("".join(two_lines)) and _VERB_AND_COLON.match(text, match.end()))


_BEFORE_ADDRESS = (
    r"""(?:["']|&quot;|&#39;){0,2}[\s>]{0,8}(?:[<(\[]|&lt;)(?:\s|mailto:|<a [^<>]{0,400}>){0,4}"""
)


def with_game_names(content: Content, game_names: Mapping[Mailbox, str], record: Record) -> Content:
    """Replace the name that the writer's address book gives each address, wherever it stands before it.

    Following up one's own letter quotes its To line, names and all.
    """
    for mailbox, game_name in game_names.items():
        name = mailbox.name.strip("' ")
        if not name or name == game_name or "@" in name or len(name) > _LONGEST_NAME:
            continue
        text, page = content.text, content.html or ""
        in_text = [(*span, game_name) for span in _named(text, name, mailbox.address, game_name)]
        in_page = [(*span, game_name) for span in _named(page, name, mailbox.address, html.escape(game_name))]
        record.add("the text", text, in_text)
        record.add("the text", page, in_page, markup=True)
        content = replace(
            content,
            text=edited(text, in_text, markup=False),
            html=content.html and edited(page, in_page, markup=True),
        )
    return content


def _named(text: str, name: str, address: str, game_name: str) -> Iterator[Span]:
    spellings = {name, html.escape(name), name.encode("ascii", "xmlcharrefreplace").decode()}
    written = "|".join(r"(?:[\s>]|&nbsp;){1,8}".join(map(re.escape, each.split())) for each in spellings)
    pattern = rf"(?<!\w)(?:{written})(?={_BEFORE_ADDRESS}(?i:{re.escape(address)}))"
    # A short name may be the end of the game name itself: "Thorne" in "Ben Thorne".
    found = re.finditer(f"{re.escape(game_name)}|{pattern}", text)
    return (match.span() for match in found if match[0] != game_name)
