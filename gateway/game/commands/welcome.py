"""The staff's welcome, which tells each of them their duties and their words, once."""

from gateway.game import notice_types
from gateway.game.cast.members import Member, Staff, staff
from gateway.game.commands.table import help_for
from gateway.game.outbox.notices import send
from gateway.game.work import Work
from gateway.store import letters
from gateway.store.tables.cast import Role


def unwelcomed_staff(work: Work) -> list[Staff]:
    """Return each unwelcomed person once, however many posts they hold."""
    welcomed, cast = letters.people_alerted(work.session, notice_types.STAFF_WELCOME.wording), work.cast
    return [me for person_id in cast.people if person_id not in welcomed and (me := staff(cast, person_id))]


def welcome_latecomer(work: Work, post: Member) -> bool:
    """Welcome new staff, unless nobody has been welcomed yet. Return whether they were mailed."""
    begun = bool(letters.people_alerted(work.session, notice_types.STAFF_WELCOME.wording))
    return begun and bool(welcome_staff(work, only=post))


def welcome_staff(work: Work, only: Member | None = None) -> list[Member]:
    """Mail the staff who have not been welcomed yet, and return their posts."""
    cast = work.cast
    newcomers = [me for me in unwelcomed_staff(work) if only is None or me.person_id == only.person_id]
    for me in newcomers:
        values = {
            "posts": me.posts,
            "officer": me.is_safety_officer,
            "everywhere": me.is_game_control,
            "regions": me.regions,
            "players": [player for player in cast.players if player.region in me.regions],
            "npcs": [part for part in cast.parts_of(me.person_id) if part.active and part.role is Role.NPC],
        }
        send(work, notice_types.STAFF_WELCOME, values | help_for(work, me.post), [me.post])
    return [me.post for me in newcomers]
