"""Many briefings and handbooks at once, each paired with a player or a region by its file's name.

A briefing sent to the wrong player cannot be taken back, so every word of the name must be accounted for:
"Briefing - Alda Venn v2" is Alda's, and "Notes on Alda" is nobody's.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath
from textwrap import shorten

from gateway.errors import Refusal
from gateway.game.handouts.sending import Audience, hand_out, was_handed_out
from gateway.game.work import Work
from gateway.mail.documents import Beside, read_document
from gateway.mail.message import Content
from gateway.store.search import words_of
from gateway.store.tables.letters import Kind
from rules.phrases import at_most

MOST_FILES = 500
PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp")
_KINDS = {"brief": Kind.BRIEFING, "briefing": Kind.BRIEFING, "handbook": Kind.HANDBOOK}
_FILLER = {
    *_KINDS,
    *("character", "player", "personal", "region", "regional", "turn", "final", "copy", "v", "version"),
    *("the", "a", "for", "of", "to", "s", "md", "txt", "docx", "pdf"),
}
_JOINTS = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=\d)(?=\D)|(?<=\D)(?=\d)")  # As in "AldaVenn2".
_UNDERLINE = re.compile(r"^[=-]{3,}$", re.MULTILINE)
_CLUTTER = re.compile(r"\.|~\$|(?:thumbs\.db|desktop\.ini)$", re.IGNORECASE)


@dataclass(frozen=True)
class Pairing:
    """One file, and what is to become of it."""

    filename: str
    content: Content | None = None
    to: Audience | None = None
    fault: str = ""  # Why it cannot be sent.
    note: str = ""  # What was left out of it.
    sent_before: bool = False
    readers: int = 0

    @property
    def goes(self) -> bool:
        return bool(self.to) and not self.fault and not self.sent_before

    @property
    def opening(self) -> str:
        return shorten(
            _UNDERLINE.sub("·", self.content.text[:1000]) if self.content else "", 110, placeholder="…"
        )


def read_files(names: Iterable[str], read: Beside) -> list[Pairing]:
    """Read the files. This is slow for Word and PDF, so do it outside a transaction."""
    names = sorted(name for name in names if not _CLUTTER.match(name))
    if len(names) > MOST_FILES:
        raise Refusal(f"That is over the limit of {MOST_FILES} files at once.")
    shown: set[str] = set()

    def beside(name: str) -> bytes | None:
        shown.add(PurePath(name).name)
        return read(name)

    files = [_read(name, read, beside) for name in names if not name.lower().endswith(PICTURES)]
    strays = [name for name in names if name.lower().endswith(PICTURES) and name not in shown]
    files += [
        Pairing(name, fault=f"No text shows this picture. Write ![](<{name}>) in a .md file.")
        for name in strays
    ]
    if not files:
        raise Refusal("There are no files to send.")
    return files


def _read(name: str, read: Beside, beside: Beside) -> Pairing:
    try:
        document = read_document(name, read(name) or b"", beside)
        return Pairing(name, document.content, note=document.note)
    except Refusal as refusal:
        return Pairing(name, fault=str(refusal))


def pair(work: Work, files: Sequence[Pairing]) -> list[Pairing]:
    """Return what `send` would do with each file."""
    candidates = _candidates(work)
    pairings = [_paired(work, candidates, file) for file in files]
    new: dict[Audience | None, list[str]] = defaultdict(list)
    for each in pairings:
        if each.goes:
            new[each.to].append(each.filename)
    for place, each in enumerate(pairings):
        if each.goes and len(rivals := new[each.to]) > 1:
            fault = f"These are all for the same reader: {', '.join(at_most(rivals, 5))}. Keep one."
            pairings[place] = replace(each, fault=fault)
    return pairings


def send(work: Work, files: Sequence[Pairing]) -> list[Pairing]:
    """Send each file that is plainly somebody's and is new to them. Return what became of each."""
    pairings = pair(work, files)
    for each in pairings:
        if each.goes and each.to and each.content:
            hand_out(work, each.to, each.content)
    return pairings


def summary(pairings: Sequence[Pairing]) -> str:
    """Tell Control what `send` did."""
    counts = {
        "Sent": sum(each.goes and each.readers > 0 for each in pairings),
        "Kept for a region with no players yet": sum(each.goes and not each.readers for each in pairings),
        "Sent before, so not again": sum(each.sent_before for each in pairings),
    }
    said = [f"{fate}: {count}." for fate, count in counts.items() if count or fate == "Sent"]
    if trimmed := [each.filename for each in pairings if each.goes and each.note]:
        said.append(f"What an editor hides was left out of {', '.join(trimmed)}.")
    unsent = [each.filename for each in pairings if each.fault]
    return " ".join([*said, f"Not sent: {', '.join(unsent)}."] if unsent else said)


@dataclass(frozen=True)
class _Candidate:
    audience: Audience
    name: list[str]
    handle: list[str]
    region: list[str]

    def accounts_for(self, words: set[str]) -> bool:
        own = {*self.name, *self.handle}
        others = words - own - {*self.region} - _FILLER
        return bool(words & own) and all(word.isdecimal() for word in others)

    def is_named_in_full(self, words: set[str]) -> bool:
        return bool(self.name) and words.issuperset(self.name)

    def is_named(self, words: set[str]) -> bool:
        """A surname alone is too often a plain word: "Storm" may be about the weather."""
        by_first_name = words.issuperset([*self.name[:1], *filter(str.isdecimal, self.name)])
        return by_first_name or words.issuperset(self.handle)


def _candidates(work: Work) -> list[_Candidate]:
    """List whom a file may be for. NPCs and leavers are included, so that no namesake gets their file."""
    people = [
        _Candidate(Audience(Kind.BRIEFING, one), _name(one.name), _name(one.handle), _words(one.region or ""))
        for one in work.cast.members.values()
        if not one.is_staff
    ]
    regions = [
        _Candidate(Audience(Kind.HANDBOOK, region=region), _name(region), _name(region), [])
        for region in work.cast.regions
    ]
    return people + regions


def _words(text: str) -> list[str]:
    return [word.lstrip("0") or word for word in words_of(_JOINTS.sub(" ", text))]


def _name(text: str) -> list[str]:
    words = _words(text)
    telling = [word for word in words if word not in _FILLER]
    return words if all(map(str.isdecimal, telling)) else telling


def _meant(candidates: Sequence[_Candidate], title: str) -> list[Audience]:
    words = set(_words(title))
    found = [each for each in candidates if each.accounts_for(words)]
    kinds = {_KINDS[word] for word in words if word in _KINDS}
    found = [each for each in found if each.audience.kind in kinds] or found
    if len({each.audience.kind for each in found}) == 1:
        found = [each for each in found if each.is_named_in_full(words)] or found
    return [each.audience for each in found] if any(each.is_named(words) for each in found) else []


def _paired(work: Work, candidates: Sequence[_Candidate], file: Pairing) -> Pairing:
    if file.content is None:
        return file
    meant = _meant(candidates, PurePath(file.filename).stem)
    if not meant:
        return replace(file, fault="Its name is no player’s or region’s. Name it for one, and nothing else.")
    if len(meant) > 1:
        names = " or ".join(at_most([each.name for each in meant], 5))
        return replace(
            file, fault=f"It could be for {names}. Give the full name, and “briefing” or “handbook”."
        )
    (to,) = meant
    if to.player and not (to.player.is_player and to.player.active):
        return replace(file, fault=f"{to.player.name} is not a player in the game.")
    # A file that was copied to make the next one may still hold the last one's secrets.
    titled = [each for each in _meant(candidates, file.content.subject) if each.kind is to.kind]
    if titled and to not in titled and (not titled[0].player or titled[0].player.is_player):
        return replace(file, fault=f"It is named for {to.name}, but its title is “{file.content.subject}”.")
    return replace(
        file, to=to, readers=len(to.readers(work)), sent_before=was_handed_out(work, to, file.content)
    )
