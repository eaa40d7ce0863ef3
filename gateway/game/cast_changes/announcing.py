"""Telling people when a game address begins to lead somewhere else, before private mail follows it there."""

from gateway.game import notice_types
from gateway.game.audience.belonging import with_confidant
from gateway.game.cast.members import Cast, Member, canonical
from gateway.game.outbox.notices import send, writer_of
from gateway.game.work import Work
from gateway.store import outbox, safety


def announce_changes(work: Work, before: Cast) -> None:
    _announce_new_addresses(work, before)
    for was in before.members.values():
        if was.is_player and was.person_id not in (None, work.cast[was.id].person_id):
            _announce_recast(work, was)


def _announce_new_addresses(work: Work, before: Cast) -> None:
    """Mail each main address that has been replaced, if the game has ever written to its owner."""
    for person in work.cast.people.values():
        old = before.people[person.id].emails[:1] if person.id in before.people else ()
        moved = old and person.emails and canonical(old[0]) != canonical(person.emails[0])
        if moved and outbox.has_had_mail(work.session, person.id) and (member := writer_of(work, person.id)):
            notice = send(work, notice_types.NEW_ADDRESS, {}, [member])
            outbox.fix_address(work.session, notice.id, old[0])


def _announce_recast(work: Work, was: Member) -> None:
    """Privately tell the staff in whom the former player confided. Nobody learns who else is told."""
    for post in _confidants(work, was.person_id) if was.person_id else ():
        if post.person_id != work.actor:
            send(work, notice_types.RECAST, {"player": was}, [post], privacy=with_confidant(post))


def _confidants(work: Work, person_id: int) -> list[Member]:
    cast, posts = work.cast, {}
    for character_id, then in safety.confidants_of(work.session, person_id):
        post = cast[character_id]
        # The Officer's mail passes to the next Officer, and a Control's to nobody.
        if post.is_staff and post.active and (post.person_id == then or post in cast.safety_posts):
            posts[post.person_id] = post
    return list(posts.values())
