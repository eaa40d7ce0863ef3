"""The debrief: the contact locks and secrecy rules go, and everybody is mailed the cast of characters.

Each chronicle is made outside any write and sent in its own, so mail keeps moving meanwhile. A debrief that
was cut short is finished by running it again, and nobody is mailed twice.
"""

from dataclasses import dataclass, replace
from tempfile import TemporaryFile

from gateway import progress
from gateway.errors import Refusal
from gateway.game import notice_types
from gateway.game.audience.belonging import writer_of
from gateway.game.cast.members import Member
from gateway.game.debrief.chronicle import LettersRead, chronicle_of
from gateway.game.inbox.processing import recheck
from gateway.game.letters.review import LIFTED_BY_DEBRIEF
from gateway.game.notice_types import Nature
from gateway.game.outbox import notices
from gateway.game.work import Game, Work
from gateway.mail.message import Attachment
from gateway.store import failures
from gateway.store import handouts as stored
from gateway.store.letters import readers_of
from gateway.store.tables.cast import GameState, Role, Standing
from gateway.store.tables.letters import Letter, Status


@dataclass(frozen=True)
class Outcome:
    mailed: int
    chronicles: int
    released: int  # Held letters that have now gone.
    unreached: tuple[str, ...] = ()  # Those whose cast of characters or chronicle was refused.

    @property
    def summary(self) -> str:
        if self.unreached:
            lost = f"The debrief's mail has not reached {', '.join(self.unreached)}"
            return f"{replace(self, unreached=()).summary} {lost}: send it again from Mail status."
        if not self.mailed:
            return "The secrecy is lifted, and nobody is left to mail."
        counts = f"Casts of characters queued: {self.mailed}. Chronicles: {self.chronicles}."
        return f"The secrecy is lifted. {counts} Held letters let go: {self.released}."


def yet_to_mail(work: Work) -> list[Member]:
    """The staff, once a person, and the players of the living and the dead. A dropout gets no more."""
    cast = work.cast
    done = readers_of(work.session, notice_types.DEBRIEF.wording)
    return [
        member
        for member in cast.members.values()
        if cast.emails_of(member) and (member.id, member.person_id) not in done
        if (member.is_player and member.standing is not Standing.DEPARTED)
        or member == cast.post_of(member.person_id)
    ]


def unreached(work: Work) -> tuple[str, ...]:
    """Name those whose cast of characters or chronicle was refused, or has bounced."""
    people = {copy.person_id for copy in failures.failed(work.session) if Nature.DEBRIEF.covers(work, copy)}
    return tuple(sorted(member.name for person in people if (member := writer_of(work, person))))


def warnings(work: Work) -> list[str]:
    """What Control should know before saying yes."""
    found = []
    turn = work.turn
    if turn and not work.last_turn_is_over:
        found.append(f"Turn {turn} has not been released, so its outcomes will be in no chronicle.")
    if held := len(stored.held_by(work.session, LIFTED_BY_DEBRIEF)):
        found.append(f"Held letters that will go unless something else keeps them: {held}.")
    if npcs := [member.name for member in work.cast.members.values() if member.secret]:
        found.append(f"Secret NPCs are listed too: {', '.join(npcs)}.")
    if secret := [group.name for group in work.cast.groups.values() if not group.open]:
        found.append(f"These groups stay secret unless you open them first: {', '.join(secret)}.")
    return found


def debrief(game: Game, actor: int | None = None) -> Outcome:
    with game.writing(actor) as work:
        if not work.cast.debriefed:
            work.session.get_one(GameState, 1).debriefed_at = work.now
            work.audit("Held the debrief, which lifts the contact locks and the secrecy rules.")
        held = stored.held_by(work.session, LIFTED_BY_DEBRIEF)
        for letter in held:
            letter.recheck = True
        held_ids = [letter.id for letter in held]
    # First, so that they are in the chronicles.
    for letter_id in held_ids:
        recheck(game, letter_id)
    with game.reading() as work:
        released = sum(work.session.get_one(Letter, each).status is Status.SENT for each in held_ids)
        readers, lost = yet_to_mail(work), unreached(work)
    mailed, refused = [], []
    with TemporaryFile(dir=game.home) as file:
        read = LettersRead(file)
        for reader in progress.counted("Writing chronicles", readers, len(readers)):
            try:
                mailed += [reader] if _mail(game, reader, read) else []
            except Refusal:  # One chronicle that cannot go must not keep back the rest.
                refused.append(reader.name)
    if refused:
        raise Refusal(
            f"The secrecy is lifted, and everybody has been mailed but {', '.join(refused)}, "
            "whose chronicle holds a real address or private words."
        )
    return Outcome(len(mailed), sum(member.is_player for member in mailed), released, lost)


def _mail(game: Game, reader: Member, read: LettersRead) -> bool:
    # The volumes of a chronicle wait on disk, so that memory does not grow with the game.
    with TemporaryFile(dir=game.home) as waiting:
        sizes: dict[Attachment, int] = {}
        with game.reading() as work:
            for volume in chronicle_of(work, reader, read) if reader.is_player else ():
                sizes[replace(volume, content=b"")] = waiting.write(volume.content)
        waiting.seek(0)
        with game.writing() as work:
            # A second click may have got there first.
            if reader not in yet_to_mail(work):
                return False
            values = {
                "regions": _by_region(work),
                "groups_of": work.cast.open_groups_of,
                "takes_letters": work.cast.takes_letters,
                "files": list(sizes),
            }
            notices.send(work, notice_types.DEBRIEF, values, [reader])
            # It goes apart, since some servers refuse an HTML file or a large one, and the mail with it.
            for number, (file, size) in enumerate(sizes.items(), 1):
                values = {"file": file, "volume": number, "volumes": len(sizes)}
                whole = replace(file, content=waiting.read(size))
                notices.send(work, notice_types.CHRONICLE, values, [reader], attachments=[whole])
    return True


def _by_region(work: Work) -> dict[str, list[Member]]:
    characters = [member for member in work.cast.members.values() if not member.is_staff]
    characters.sort(key=lambda one: (not one.region, one.region, one.role is Role.NPC, one.name.casefold()))
    regions: dict[str, list[Member]] = {}
    for member in characters:
        regions.setdefault(member.region or "", []).append(member)
    return regions
