"""What every mail rule is made of: its declaration, its findings, and the adding up of pasted passages.

What the sender is told and what Control is shown are different types, so that one cannot pass for the other.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto

from policies.disclosure.words import (
    PASSAGE_WORDS,
    SHINGLE,
    SURE_RUN,
    Excerpt,
    Page,
    Phrases,
    count_words,
    opening,
)
from policies.letter import Exposure, File, Layer, Letter, Provenance, Recipient, TellingFile


@dataclass(frozen=True)
class Notice:
    """For the sender: `wording/held/<wording>.txt`, filled only with things that they wrote themselves."""

    wording: str
    values: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True)
class Evidence:
    """What Control is shown of a finding. The sender never sees it."""

    summary: str = ""  # The gateway words it, from `Finding.details`.
    excerpt: Excerpt | None = None
    source: Excerpt | None = None
    source_name: str = ""
    source_text_id: int | None = None


@dataclass(frozen=True)
class Remedy:
    """What `TRIM` drops."""

    recipients: Sequence[str] = ()  # Handles.
    passages: Sequence[str] = ()  # As the letter has them.
    attachments: Sequence[int] = ()  # Places in the letter's list of attachments.
    history: bool = False  # Everything quoted or forwarded.


@dataclass(frozen=True)
class Finding:
    policy: str
    held: bool
    # For Control: the values for this policy's macro in `wording/desk/sentence_parts.txt`.
    details: Mapping[str, object]
    evidence: Evidence = Evidence()
    # None where the sender must not learn of it. A finding that holds always has one.
    notice: Notice | None = None
    remedy: Remedy = Remedy()


Check = Callable[[Letter], Iterable[Finding]]


class Setting(StrEnum):
    HOLD = "hold"
    FLAG = "flag"
    OFF = "off"


class Topic(Enum):
    """What a policy guards. A ruleset or the end of the game can lift a whole topic."""

    CONTACTS = auto()
    SECRECY = auto()
    ORDERS = auto()
    DELIVERY = auto()


@dataclass(frozen=True)
class Policy:
    name: str
    check: Check
    title: str
    explanation: str
    topic: Topic = Topic.SECRECY
    default: Setting = Setting.HOLD
    # If not, it can only flag, and the sender never hears of it.
    can_hold: bool = True
    # Whether it also judges safety mail and players' out-of-character mail, by their addresses.
    in_private_mail: bool = False
    # What holds a letter even when the policy is set not to.
    minimum: Check | None = None

    @property
    def choices(self) -> tuple[Setting, ...]:
        return tuple(Setting) if self.can_hold else (Setting.FLAG, Setting.OFF)


def beyond_quotation(exposures: Iterable[Exposure]) -> list[Exposure]:
    """Keep the passages of each text from which too much is taken. Scraps of a sentence do not add up."""
    by_source: dict[Provenance, list[Exposure]] = defaultdict(list)
    for exposure in exposures:
        if count_words(exposure.words) >= SURE_RUN:
            by_source[exposure.provenance].append(exposure)
    return [one for taken in by_source.values() if total_words(taken) >= PASSAGE_WORDS for one in taken]


def total_words(exposures: Iterable[Exposure]) -> int:
    """Count the exposed words. Those that appear twice, as in plain and HTML versions, count once."""
    counted = Phrases(SHINGLE)
    total = 0
    for exposure in exposures:
        words = exposure.words
        repeated = counted.cover(words)
        total += count_words([word for position, word in enumerate(words) if position not in repeated])
        counted.add(words)
    return total


def report(policy: str, exposures: Sequence[Exposure], *, held: bool) -> Finding:
    """Make one finding of some passages, which shows the longest."""
    longest = max(exposures, key=lambda exposure: exposure.end - exposure.start)
    title, filename = longest.provenance.title, longest.part.file.name if longest.part.file else ""
    details = {
        "readers": names(reader for exposure in exposures for reader in exposure.readers),
        "words": total_words(exposures),
        "title": title,
        "has_others": any(one.provenance.title != title for one in exposures),
        "filename": filename,
    }
    evidence = Evidence(
        excerpt=longest.part.page.excerpt(longest.start, longest.end),
        source=Page(longest.source[0]).excerpt(*longest.source[1:]) if longest.source else None,
        source_name=title,
        source_text_id=longest.provenance.text_id,
    )
    notice = Notice(policy, {"opening": opening(longest.passage), "filename": filename}) if held else None
    return Finding(policy, held, details, evidence, notice, _remedy(exposures))


def _remedy(exposures: Sequence[Exposure]) -> Remedy:
    in_body = [one for one in exposures if one.part.file is None]
    return Remedy(
        passages=tuple(dict.fromkeys(one.passage for one in in_body if one.source)),
        attachments=tuple(sorted({one.part.file.place for one in exposures if one.part.file})),
        history=any(one.layer in (Layer.HISTORY, Layer.FORWARD) for one in in_body),
    )


def file_names(files: Iterable[File | TellingFile]) -> str:
    return ", ".join(dict.fromkeys(file.name for file in files))


def names(recipients: Iterable[Recipient]) -> list[str]:
    return list(dict.fromkeys(recipient.name for recipient in recipients))
