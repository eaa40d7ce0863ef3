"""The texts that the gateway has delivered, and what each says about who has which words."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum


class Origin(StrEnum):
    BRIEFING = "briefing"
    HANDBOOK = "handbook"
    RESULT = "result"
    LETTER = "letter"
    PUBLIC = "public"
    # This reaches nobody. It lets whoever has been given the words or files that it carries pass them on.
    SHARED = "shared"


@dataclass(frozen=True)
class Holder:
    """Somebody who may have a text."""

    id: int | None
    region: str | None = None


NOBODY = Holder(None)


@dataclass(frozen=True)
class Text:
    """One delivery. A later one has a higher id."""

    id: int
    origin: Origin
    title: str
    author: int | None = None
    # Those whom every reader saw on it, and those who got it unseen.
    named: frozenset[int] = frozenset()
    unnamed: frozenset[int] = frozenset()
    region: str | None = None
    public: bool = False

    def is_by(self, holder: Holder) -> bool:
        return self.author is not None and holder.id == self.author

    def reached(self, holder: Holder) -> bool:
        return self._shows(holder) or holder.id in self.unnamed

    def tells(self, sender: Holder, reader: Holder) -> bool:
        """Say whether the sender can tell, from this delivery, that the reader has it."""
        return self.reached(reader) if self.is_by(sender) else self.reached(sender) and self._shows(reader)

    def _shows(self, holder: Holder) -> bool:
        in_region = self.region is not None and holder.region == self.region
        return self.public or in_region or holder.id in self.named or self.is_by(holder)


def widens(delivery: Text, parties: Sequence[Holder], earlier: Sequence[Text]) -> bool:
    """Say whether carrying words again tells any party something that their earlier deliveries did not."""
    if delivery.origin is not Origin.LETTER:
        return True
    if any(text.public for text in earlier):
        return False
    for party in parties:
        theirs = [text for text in reversed(earlier) if text.reached(party)]
        if not theirs:
            return True
        others = [other for other in parties if other != party and delivery.tells(party, other)]
        if not all(any(text.tells(party, other) for text in theirs) for other in others):
            return True
    return False
