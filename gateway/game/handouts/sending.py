"""Sending briefings, handbooks, announcements and welcomes. Only an open group's readers see one another.

What a player still lacks is worked out from the deliveries, and never remembered from events. So one rule
covers a late joiner, a recast, a move, a return, a bounce and a mended address.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from gateway.errors import Refusal
from gateway.game.cast.members import NOTICES, Group, Member
from gateway.game.disclosure.index import Origin, register
from gateway.game.disclosure.sharing import marked_shareable, share_handout
from gateway.game.notice_types import Nature
from gateway.game.outbox.copies import Copy, head_for, mailbox_of, masked, masker_of, queue, queue_more
from gateway.game.outbox.notices import automatic_headers
from gateway.game.outbox.threads import file_letter
from gateway.game.work import Work
from gateway.mail.masking.attachments import is_maskable
from gateway.mail.message import Attachment, Content, Mailbox
from gateway.store import handouts as stored
from gateway.store import letters
from gateway.store.cast import welcomes
from gateway.store.tables.cast import Character
from gateway.store.tables.letters import HandoutDigest, Kind, Letter, Party, Seat, Status
from gateway.store.tables.outbox import Urgency


@dataclass(frozen=True)
class Due:
    player: Member
    welcome: bool
    handouts: list[Letter]  # Oldest first.

    @property
    def titles(self) -> list[str]:
        return ["Welcome letter"] * self.welcome + [letter.subject for letter in self.handouts]


@dataclass(frozen=True)
class Audience:
    """Whom a handout is for: one player, a region, a group, or with none of them, everybody."""

    kind: Kind
    player: Member | None = None
    region: str | None = None
    group: Group | None = None

    @property
    def name(self) -> str:
        if self.player:
            return self.player.name
        if self.group:
            return f"the group {self.group.name}"
        return f"the players of {self.region}" if self.region else "every player"

    def title(self, work: Work) -> str:
        """Return the subject of a handout that has none."""
        return work.sentence("handout_subject", kind=self.kind, player=self.player, region=self.region)

    def readers(self, work: Work) -> list[Member]:
        if self.player:
            return [self.player]
        if self.group:
            return [member for member in self.group.active if member.is_player]
        return [player for player in work.cast.players if self.region in (None, player.region)]


def audience_named(work: Work, kind: Kind, name: str | None) -> Audience:
    """Find a character for a briefing, a region for a handbook, or a region or group to announce to."""
    if kind is Kind.ANNOUNCEMENT and name is None:
        return Audience(kind)
    if not name:
        raise Refusal("Choose who it is for.")
    if kind is Kind.BRIEFING:
        return Audience(kind, player=work.cast.named(name))
    for region in work.cast.regions:
        if region.casefold() == name.strip().casefold():
            return Audience(kind, region=region)
    for group in work.cast.groups.values() if kind is Kind.ANNOUNCEMENT else ():
        if group.name.casefold() == name.strip().casefold():
            return Audience(kind, group=group)
    raise Refusal(f"There is no region “{name}”. The cast has: {', '.join(work.cast.regions) or 'none'}.")


def brief(work: Work, content: Content, player: Member) -> Letter:
    return hand_out(work, Audience(Kind.BRIEFING, player), content)


def give_handbook(work: Work, content: Content, region: str) -> Letter:
    return hand_out(work, audience_named(work, Kind.HANDBOOK, region), content)


def announce(work: Work, content: Content, region: str | None = None) -> Letter:
    """Announce to one region, whose secret it then is, or to everyone, which makes it public."""
    return hand_out(work, audience_named(work, Kind.ANNOUNCEMENT, region), content)


def hand_out(work: Work, to: Audience, content: Content, *, shareable: bool = False) -> Letter:
    """Send a handout. It is kept even if nobody can read it yet, and is then due to whoever joins."""
    if to.player:
        _require_player(to.player)
    if to.group and not to.readers(work):
        raise Refusal(f"No player is in the group {to.group.name}, so nothing was sent.")
    if not content.text.strip():
        raise Refusal("There is no text to send.")
    _refuse_real_addresses(work, to, content)
    content = masked(work, replace(content, subject=content.subject.strip() or to.title(work)))
    control = work.cast.game_control
    letter = Letter(
        kind=to.kind,
        status=Status.SENT,
        sender_id=control.id if control else None,
        region=to.region,
        groups=[to.group.handle] if to.group else [],
        subject=content.subject,
        text=content.text,
        attachment_names=[attachment.filename for attachment in content.attachments],
    )
    file_letter(work, letter, None, None)
    work.session.add(HandoutDigest(letter_id=letter.id, digest=stored.digest_of(content.text)))
    readers = to.readers(work)
    letters.add_parties(work.session, letter.id, ((one.id, Seat.TO, one.person_id) for one in readers))
    mailed = marked_shareable(work, content) if shareable else content
    queue(work, letter, mailed, _copies(work, letter, readers))
    _watch(work, to, letter, content.attachments)
    if shareable:
        share_handout(work, letter, content)
    deed = f"Briefed {to.name}." if to.player else f"Handed out “{letter.subject}” to {to.name}."
    work.audit(deed + " Its readers may pass it on." * shareable)
    return letter


def _watch(work: Work, to: Audience, letter: Letter, files: Sequence[Attachment]) -> None:
    """Tell Disclosure whose text and files these are."""
    if to.player:
        origin, title = Origin.BRIEFING, f"{to.player.name}'s briefing"
    else:
        origin = Origin.HANDBOOK if to.region or to.group else Origin.PUBLIC
        title = to.title(work) if to.kind is Kind.HANDBOOK else f"The announcement “{letter.subject}”"
    named = to.readers(work) if to.player or to.group else []
    register(work, letter.text, origin, title, audience=named, region=to.region, letter=letter, files=files)


def _refuse_real_addresses(work: Work, to: Audience, content: Content) -> None:
    """The text of a Word or PDF file can be masked, but not the file, which goes with it."""
    document = next((file for file in content.attachments if not (file.inline or is_maskable(file))), None)
    if document is None:
        return
    for owner in masker_of(work).owners_in(content.text):
        if not (to.player and owner.address == to.player.address):
            whose = owner.name or "a former player"
            raise Refusal(f"{document.filename} holds the real address of {whose}. Take it out of the file.")


def was_handed_out(work: Work, to: Audience, content: Content, since: datetime | None = None) -> bool:
    """Say whether these very words and pictures have gone to this audience."""
    content = masked(work, content)
    alike = stored.with_words_of(work.session, content.text)
    pictures = [each.filename for each in content.attachments if each.inline]
    return any(
        letter.id in alike
        and set(pictures) <= set(letter.attachment_names)
        and letter.groups == ([to.group.handle] if to.group else [])
        for letter in stored.sent_to(
            work.session, to.kind, to.player.id if to.player else None, to.region, since
        )
    )


def what_became_of(work: Work, to: Audience) -> str:
    """Tell Control where a handout that has just been made is going."""
    if to.readers(work):
        return f"The {to.kind} is on its way to {to.name}."
    nobody = f"{to.region} has no players" if to.region else "There are no players"
    return f"{nobody}, so nobody was mailed. The {to.kind} is kept for those who join."


def publish(work: Work, content: Content) -> None:
    """Note a text that anyone may quote, such as the rules. Nobody is mailed."""
    register(work, content.text, Origin.PUBLIC, content.subject or "A public text")
    work.audit("Added a public text.")


def welcome(work: Work, players: Sequence[Member] | None = None) -> list[Member]:
    """Welcome these players, or else all who lack a welcome, and send whatever else is due to them."""
    players = unwelcomed(work) if players is None else list(players)
    for player in players:
        _require_player(player)
    lacking = {due.player: due.handouts for due in due_to(work, players)}
    _send(work, [Due(player, True, lacking.get(player, [])) for player in players])
    return players


def send_due(work: Work, players: Sequence[Member] | None = None) -> list[Due]:
    """Send these players, or else all, whatever they should have had and have not. Return what was sent."""
    _send(work, due := due_to(work, players))
    return due


def _send(work: Work, dues: Sequence[Due]) -> None:
    for due in dues:
        player = due.player
        if player.person_id:
            replaced = [letter.id for letter in due.handouts]
            welcome = Nature.WELCOME.wordings(work) if due.welcome else []
            stored.forget_failures(work.session, player.person_id, replaced, welcome)
        if due.welcome:
            work.game.ruleset.welcome(work, player)
        for letter in due.handouts:
            seated = Party(
                letter_id=letter.id, character_id=player.id, seat=Seat.TO, person_id=player.person_id
            )
            work.session.merge(seated)
            queue_more(work, letter, _copies(work, letter, [player]))
    welcomed = [due.player for due in dues if due.welcome]
    # Afterwards, since every change to a character makes the cast load again.
    for character in [work.session.get_one(Character, player.id) for player in welcomed]:
        character.welcomed_at = work.now
    if welcomed:
        work.audit(f"Welcomed {', '.join(player.name for player in welcomed)}.")
    if caught_up := [due.player.name for due in dues if due.handouts]:
        work.audit(f"Sent the handouts that were due to {', '.join(caught_up)}.")


def _require_player(member: Member) -> None:
    if not member.is_player or not member.active:
        raise Refusal(f"{member.name} is not a player in the game.")


def _copies(work: Work, letter: Letter, readers: Sequence[Member]) -> list[Copy]:
    sender = Mailbox(work.game.settings.name, work.game.addressing.address(NOTICES))
    if letter.sender_id:
        sender = mailbox_of(work.cast[letter.sender_id])
    extra = automatic_headers(replying=False)
    groups = (work.cast.groups.get(handle) for handle in letter.groups)
    shown = [member for group in groups if group and group.open for member in group.active]
    return [
        Copy(
            reader.person_id,
            # Somebody who has left the group since, and is sent this late, is not shown who is in it now.
            head_for(work, letter, sender, shown if reader in shown else [reader], extra=extra),
            Urgency.LETTER,
        )
        for reader in readers
        if reader.person_id
    ]


def due_to(work: Work, players: Sequence[Member] | None = None) -> list[Due]:
    """Return what each of these players, or else each in the game, still lacks."""
    session = work.session
    handouts, addressed, had = stored.every(session), stored.addressees(session), stored.good_copies(session)
    ever_welcomed, welcomed = welcomes(session), stored.good_welcomes(session, Nature.WELCOME.wordings(work))

    found = [
        Due(
            player,
            welcome=player.id not in ever_welcomed or (player.id, player.person_id) not in welcomed,
            handouts=[
                one
                for one in handouts
                if _is_for(one, player, addressed) and (one.id, player.person_id) not in had
            ],
        )
        for player in (work.cast.players if players is None else players)
        if player.is_player and player.active
    ]
    return [due for due in found if due.titles]


def briefings_of(work: Work, player: Member) -> list[Letter]:
    """Return the player's briefings and their region's handbooks, oldest first."""
    addressed = stored.addressees(work.session)
    handouts = (one for one in stored.every(work.session) if one.kind is not Kind.ANNOUNCEMENT)
    return [one for one in handouts if _is_for(one, player, addressed)]


def _is_for(letter: Letter, player: Member, addressed: set[tuple[int, int]]) -> bool:
    # Whoever joins a group is not owed its earlier secrets.
    if letter.kind is Kind.BRIEFING or letter.groups:
        return (letter.id, player.id) in addressed
    return letter.region in (None, player.region)


def unwelcomed(work: Work) -> list[Member]:
    return [due.player for due in due_to(work) if due.welcome]


def never_given(work: Work, kind: Kind) -> list[Member]:
    """Return the players for whom Control has yet to write a briefing, or a handbook."""
    written = {letter.id: letter for letter in stored.every(work.session) if letter.kind is kind}
    if kind is Kind.BRIEFING:
        briefed = {character for letter, character in stored.addressees(work.session) if letter in written}
        return [player for player in work.cast.players if player.id not in briefed]
    regions = {letter.region for letter in written.values()}
    return [player for player in work.cast.players if player.region not in regions]
