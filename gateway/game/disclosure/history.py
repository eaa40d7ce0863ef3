"""The letters above a reply, and the story secrets in it that some reader never had."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from gateway.files.text import read_typed
from gateway.game.audience.confidences import own_text
from gateway.game.cast.members import Member
from gateway.game.wording import BUILT_IN
from gateway.game.work import Work
from gateway.mail.message import Mail
from gateway.mail.quoting.additions import quotes
from gateway.store import letters
from gateway.store.tables.letters import Kind, Letter, Privacy, Seat, Status
from policies import letter as facts
from policies.disclosure.circulation import Origin, Text
from policies.disclosure.exposure import Earlier, Sender, claim_on, exposures_in, shown_to_newcomers
from policies.disclosure.indexing import Traced
from policies.disclosure.tracing import SHORTEST_MATCH
from policies.disclosure.words import Phrases, Words, split_words
from policies.letter import Recipient

# Their audience is wider than their parties, and their fingerprints say what it is.
BROADCAST = (Kind.ANNOUNCEMENT, Kind.HANDBOOK)


def title_of(work: Work, letter: Letter) -> str:
    whose = f"{work.cast[letter.sender_id].name}'s letter" if letter.sender_id else "the gateway's mail"
    return f"{whose} “{letter.subject[:120]}”"


def has_newcomer(work: Work, parent: Letter, sender_id: int, readers: Sequence[Recipient]) -> bool:
    """Say whether any reader was not on the parent, as far as the sender can tell."""
    if parent.kind in BROADCAST:
        return False
    delivery = _delivery(work, parent)
    known = delivery.named | (delivery.unnamed if parent.sender_id == sender_id else set())
    return any(reader.holder.id not in known for reader in readers)


def is_quoted_directly(mail: Mail, parent: Letter) -> bool:
    """A parent found by subject or far up the References may lie below mail that we have no record of."""
    return parent.is_named_by(mail.in_reply_to) or quotes(mail, parent.text)


def settled_words(work: Work, parent: Letter, parties: Sequence[Member]) -> Words:
    """Return the parent's words if it named every one of these parties, and otherwise none.

    Quoting them again exposes nothing, and the parent's delivery has recorded that each party has them.
    """
    if parent.kind is not Kind.LETTER or parent.privacy is not Privacy.GAME:
        return ()
    named = _delivery(work, parent).named
    return split_words(parent.text) if all(one.is_staff or one.id in named for one in parties) else ()


def thread_above(work: Work, parent: Letter) -> list[Earlier]:
    above = [*(work.session.get_one(Letter, letter_id) for letter_id in parent.ancestors), parent]
    return [
        Earlier(_delivery(work, one), own_text(one), one.text) for one in above if one.kind not in BROADCAST
    ]


def _delivery(work: Work, letter: Letter) -> Text:
    parties = letters.parties(work.session, letter.id) if letter.status is Status.SENT else ()
    named = frozenset(party.character_id for party in parties if party.seat is not Seat.BCC)
    unnamed = frozenset(party.character_id for party in parties) - named
    return Text(letter.id, Origin.LETTER, title_of(work, letter), letter.sender_id, named, unnamed)


def find_exposures(
    work: Work,
    traced: Sequence[Traced],
    sender: Sender,
    readers: Sequence[facts.Recipient],
    parent: Letter | None,
    *,
    newcomer: bool,
) -> list[facts.Exposure]:
    phrases: list[Phrases] = []

    def harmless() -> list[Phrases]:
        """Most letters repeat nothing, so these are read only when first asked for."""
        if not phrases:
            phrases.append(_boilerplate(work.game.wording.overrides))
            if parent and not newcomer and parent.kind not in BROADCAST:
                phrases.append(Phrases(SHORTEST_MATCH, [split_words(parent.text)]))
        return phrases

    thread = thread_above(work, parent) if parent and newcomer else []
    exposures = []
    for one in traced:
        found = exposures_in(one.part, one.stretches, sender, readers, harmless)
        exposures += found
        if thread and any(zone.layer is facts.Layer.HISTORY for zone in one.part.zones):
            settled = [(s.start, s.end) for s in one.stretches if not claim_on(s, sender, readers)]
            settled += [(passage.start, passage.end) for passage in found if passage.provenance.given_as]
            positions = {position for start, end in settled for position in range(start, end)}
            exposures += shown_to_newcomers(one.part, thread, sender, readers, positions)
    return exposures


@cache
def _boilerplate(overrides: Path) -> Phrases:
    """Return the gateway's own wording, which is nobody's secret."""
    templates = [*BUILT_IN.rglob("*.txt"), *overrides.rglob("*.txt")]
    return Phrases(SHORTEST_MATCH, (split_words(read_typed(template)) for template in templates))
