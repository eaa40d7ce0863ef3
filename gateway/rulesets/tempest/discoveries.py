"""What each player has read of the places on their map, and telling them when one has changed.

A player rereads a place as they last heard of it. So Control can rewrite a hex ahead of the story, and
nobody learns of it until they are told, or explore it again.
"""

from collections.abc import Collection, Mapping

from gateway.errors import Refusal
from gateway.game.audience.check import refuse_in_draft
from gateway.game.cast.members import Member
from gateway.game.disclosure.index import Origin, register
from gateway.game.outbox import formatting, notices
from gateway.game.work import Work
from gateway.rulesets.tempest.house import house_of
from gateway.rulesets.tempest.notice_types import PLACE
from gateway.rulesets.tempest.turns import Place, as_read
from gateway.store import tempest_turns
from gateway.store.tables.tempest_sheets import HexRow
from gateway.store.tables.tempest_turns import RememberedHex
from gateway.store.tempest_sheets import load_hexes, load_sheets


def to_reread(work: Work, places: Mapping[str, Place], texts: formatting.Texts) -> list[Place]:
    """Return the places that have a description, in the map's order and ready for a wording."""
    ordered = (places[label] for label in house_of(work).hexes.ordered(places))
    return [Place(one.label, one.name, texts.add(one.description)) for one in ordered if one.description]


def before_rewriting(work: Work, label: str, name: str, description: str) -> None:
    """Check a hex's new words, and let the players who have read the old ones go on seeing those."""
    old = work.session.get(HexRow, label) or Place(label, "", "")
    refuse_in_draft(work, description, old.description)
    if (old.name, old.description) != (name, description):
        work.session.add_all(
            RememberedHex(character_id=each, hex=label, name=old.name, description=old.description)
            for each in tempest_turns.up_to_date_on(work.session, label)
        )


def not_told(work: Work, label: str) -> list[Member]:
    """Return the players who know a hex, but not as it is now."""
    session = work.session
    sheets, hexes = load_sheets(session), load_hexes(session)
    memories = tempest_turns.load_memories(session, None)
    row = hexes.get(label)
    if row is None or not (row.name or row.description):
        return []
    now = Place(label, row.name, row.description)
    return [
        one
        for one in work.cast.players
        if as_read(one.id, sheets[one.id], hexes, memories).get(label, now) != now
    ]


def tell(work: Work, label: str, player_ids: Collection[int], word: str = "") -> list[Member]:
    """Mail the place as it is now, under Control's `word`. Nobody learns who else knows it."""
    if not player_ids:
        raise Refusal("Tick those who are to be told.")
    players = [player for player in not_told(work, label) if player.id in player_ids]
    if not players:
        raise Refusal(f"They have read {label} as it is now, so nobody was mailed.")
    row, texts = work.session.get_one(HexRow, label), formatting.Texts(work)
    place, lead = Place(label, row.name, texts.add(row.description)), texts.add(word)
    texts.check()
    for player in players:
        values = {"place": place, "word": lead}
        letter = notices.send(work, PLACE, values, [player], attachments=texts.pictures)
        title = f"{player.name}’s word of {label}"
        register(
            work, f"{lead}\n\n{place.description}", Origin.RESULT, title, audience=[player], letter=letter
        )
        work.session.merge(
            RememberedHex(character_id=player.id, hex=label, name=row.name, description=row.description)
        )
    work.audit(f"Told {', '.join(player.name for player in players)} how {label} is now.")
    return players
