"""The cast during a game: edits, new addresses, recasts, dropouts and deaths.

When a game address begins to lead somewhere else, people are told before private mail follows it there.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from gateway.errors import Refusal
from gateway.game import notice_types
from gateway.game.audience.belonging import with_confidant, writer_of
from gateway.game.cast import enrolment, groups
from gateway.game.cast.enrolment import within_authority
from gateway.game.cast.members import Cast, Member, canonical
from gateway.game.cast.people import checked_time_zone, new_person, set_addresses
from gateway.game.handouts import sending
from gateway.game.outbox.failures import report_private_mail_to_leaver
from gateway.game.outbox.notices import send
from gateway.game.work import Work
from gateway.store import outbox, safety
from gateway.store.archive import people_seated_as
from gateway.store.cast import cancel_mail_to
from gateway.store.tables.cast import Character, Person, Role, Standing


def announce_changes(work: Work, before: Cast) -> None:
    """Mail each main address that has been replaced, and the staff in whom a former player confided."""
    for person in work.cast.people.values():
        old = before.people[person.id].emails[:1] if person.id in before.people else ()
        moved = old and person.emails and canonical(old[0]) != canonical(person.emails[0])
        if moved and outbox.has_had_mail(work.session, person.id) and (member := writer_of(work, person.id)):
            notice = send(work, notice_types.NEW_ADDRESS, {}, [member])
            outbox.fix_address(work.session, notice.id, old[0])
    for was in before.members.values():
        if was.is_player and was.person_id and was.person_id != work.cast[was.id].person_id:
            # Each is told privately, so that nobody learns who else is.
            for post in _confidants(work, was.person_id):
                send(work, notice_types.RECAST, {"player": was}, [post], privacy=with_confidant(post))


def _confidants(work: Work, person_id: int) -> list[Member]:
    cast, posts = work.cast, {}
    for character_id, then in safety.confidants_of(work.session, person_id):
        post = cast[character_id]
        # The Officer's mail passes to the next Officer, and a Control's to nobody.
        if post.is_staff and post.active and (post.person_id == then or post in cast.safety_posts):
            posts[post.person_id] = post
    return [post for post in posts.values() if post.person_id != work.actor]


def edit_character(
    work: Work, member: Member, *, name: str, region: str, secret: bool, liaison_id: int | None
) -> None:
    if liaison_id is not None and liaison_id not in work.cast.members:
        raise Refusal("A liaison must be a Control or the Safety Officer.")
    regions = {known.casefold(): known for known in work.cast.regions}
    region = region.strip() and enrolment.checked_name(region, "region")
    with _changing(work, member) as character:
        character.name = enrolment.checked_name(name)
        character.region = regions.get(region.casefold(), region) or None
        character.secret = secret and member.role is Role.NPC
        character.liaison_id = liaison_id if member.is_player else None
    if work.cast[member.id] != member:
        renamed = f" (was {member.name})" if character.name != member.name else ""
        work.audit(f"Edited {character.name}{renamed}.")


def describe(work: Work, member: Member, *, pronouns: str, about: str, in_groups: str) -> None:
    before = work.cast
    with _changing(work, member) as character:
        character.pronouns = enrolment.checked_pronouns(pronouns)
        character.about = enrolment.checked_about(about)
        character.groups = enrolment.checked_groups(in_groups)
    groups.after_change(work, before)
    if _described(before, member) != _described(work.cast, member):
        work.audit(f"Changed the pronouns, description or groups of {member.name}.")


def _described(cast: Cast, member: Member) -> tuple[str, list[str]]:
    return cast[member.id].byline, [group.handle for group in cast.groups_of(member)]


def change_addresses(work: Work, member: Member, written: str) -> None:
    """Give the same person other addresses, the main one first. Mail that waits goes to the new one."""
    person, emails = _person_of(work, member), enrolment.checked_emails(work.game.addressing, written)
    if not emails:
        raise Refusal("Give at least one address.")
    for email in emails:
        owner = work.cast.person_with(email)
        if owner and owner.id != person.id:
            whose = work.cast.name_of(owner.id, "somebody who has left the game")
            raise Refusal(f"{email} belongs to {whose}.")
    if emails != work.cast.people[person.id].emails:
        with _changing(work, member):
            set_addresses(work, person.id, emails)
        work.audit(f"Changed the real addresses of {member.name}.")


def edit_person(work: Work, member: Member, *, time_zone: str, opt_outs: str) -> None:
    person = _person_of(work, member)
    zone = checked_time_zone(time_zone)
    if (zone, opt_outs) != (person.time_zone, person.opt_outs):
        person.time_zone, person.opt_outs = zone, opt_outs
        work.audit(f"Changed the time zone or content opt-outs of {member.name}.")


def recast(work: Work, member: Member, written: str) -> Member:
    """Hand a character or post, with its sheet and contacts, to another person. A player is welcomed."""
    if member.role is Role.NPC:
        raise Refusal(f"{member.name} is an NPC: hand them over to another Control instead.")
    emails = enrolment.checked_emails(work.game.addressing, written)
    owners = {person.id for email in emails if (person := work.cast.person_with(email))}
    if not emails or len(owners) > 1:
        raise Refusal("Give the address of the one person who takes over.")
    if member.person_id in owners:
        raise Refusal(f"That person is {member.name} already.")
    with _changing(work, member) as character:
        character.person_id = owners.pop() if owners else new_person(work, emails)
        character.standing = Standing.ACTIVE
        _after_leaving(work, member, heir=character.person_id, stop_mail=True)
    work.audit(f"Recast {member.name}.")
    if member.is_player:
        sending.welcome(work, [work.cast[member.id]])
    return work.cast[member.id]


def retire(work: Work, member: Member, standing: Standing, *, requested: bool = False) -> str:
    """Record a death or a dropout. It is not announced, and nobody else is ever given the game address.

    `requested` is Control's word that the player asked for it. Return what the rules mailed, if anything.
    """
    if not member.active:
        raise Refusal(f"{member.name} is already {member.standing}.")
    if standing is Standing.ACTIVE or (member.is_staff and standing is Standing.DEAD):
        raise Refusal(f"{member.name} cannot be marked as {standing}.")
    if work.cast.with_role(Role.GAME_CONTROL) == [member]:
        raise Refusal("The game needs a Game Control. Recast this post, or add another first.")
    shield = work.game.ruleset.sheets.shield_from_death(work, member) if standing is Standing.DEAD else ""
    if shield and not requested:
        raise Refusal(f"{shield} Tick that they asked, or mark them as having dropped out.")
    mailed = work.game.ruleset.go_on_without(work, member)
    with _changing(work, member) as character:
        character.standing = standing
        heir = work.cast.game_control
        # The player of a dead character still gets what is on its way, such as the result that killed them.
        stop_mail = standing is Standing.DEPARTED
        _after_leaving(work, member, heir=heir.person_id if heir else None, stop_mail=stop_mail)
    work.audit(f"Marked {member.name} as {standing}{', at the player’s request' if requested else ''}.")
    return mailed


def restore(work: Work, member: Member) -> None:
    if member.active:
        raise Refusal(f"{member.name} is in the game already.")
    if member.role is not Role.NPC:
        _person_of(work, member)
    with _changing(work, member) as character:
        character.standing = Standing.ACTIVE
        voice = work.cast.post_of(member.person_id)
        if member.role is Role.NPC and not (voice and voice.is_staff):
            control = work.cast.liaison_of(member)
            character.person_id = control.person_id if control else None
    work.audit(f"Brought {member.name} back into the game.")


def make_npc(work: Work, member: Member) -> Member:
    """Let a Control voice a dropout's character, at the same address, and return that Control.

    It keeps its contacts and its story. Whatever was the player's own stays theirs, as after a recast.
    """
    if not (member.is_player and member.standing is Standing.DEPARTED):
        raise Refusal("Only the character of a player who has dropped out can become an NPC.")
    acting = work.cast.post_of(work.actor)
    voice = acting if acting and acting.is_control else work.cast.game_control
    if voice is None:
        raise Refusal("The game has no Control to voice them.")
    players = {member.person_id, *people_seated_as(work.session, member.id)}
    with _changing(work, member) as character:
        character.role, character.standing, character.liaison_id = Role.NPC, Standing.ACTIVE, None
        character.person_id, character.played_by = voice.person_id, sorted(filter(None, players))
    work.audit(f"Made {member.name} an NPC, voiced by {voice.name}.")
    return voice


@contextmanager
def _changing(work: Work, member: Member) -> Iterator[Character]:
    """Yield a member's row to be changed. Afterwards the cast is checked, and any move is announced."""
    before = work.cast
    with within_authority(work):
        yield work.session.get_one(Character, member.id)
        enrolment.check_cast(work)
    announce_changes(work, before)


def _after_leaving(work: Work, was: Member, *, heir: int | None, stop_mail: bool) -> None:
    """If that was the person's last part in the game, their NPCs pass to the heir."""
    if was.role is Role.NPC or was.person_id is None:
        return
    post = work.cast.post_of(was.person_id)
    if was.is_staff and not (post and post.is_staff):
        for part in work.cast.parts_of(was.person_id):
            if part.role is Role.NPC:
                work.session.get_one(Character, part.id).person_id = heir
    if stop_mail and post is None:
        if was.is_staff:
            report_private_mail_to_leaver(work, was.person_id)
        cancel_mail_to(work.session, was.person_id, keep_private=was.is_player)


def _person_of(work: Work, member: Member) -> Person:
    if member.role is Role.NPC or member.person_id is None:
        raise Refusal(f"Nobody plays {member.name}.")
    person = work.session.get_one(Person, member.person_id)
    if person.erased_at:
        raise Refusal(f"The person who played {member.name} has been erased. Recast the part instead.")
    return person
