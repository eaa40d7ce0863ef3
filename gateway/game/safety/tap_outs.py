"""Tap Outs, and pausing and reopening their threads. No other player is told who tapped out.

A plea is words that may be a Tap Out or may be story. Staff are asked, and it stays listed until they decide.
"""

from collections.abc import Mapping

from gateway.errors import Refusal
from gateway.game import notice_types
from gateway.game.audience.belonging import people_on, with_confidant
from gateway.game.cast.members import Member
from gateway.game.letters.recipients import Message, confidant_of
from gateway.game.letters.to_groups import is_circular
from gateway.game.notice_types import Notice
from gateway.game.outbox.notices import send, tell_writer
from gateway.game.ruleset import Outcome, Submission
from gateway.game.work import Work
from gateway.mail.subjects import bare_subject
from gateway.mail.typed import Said
from gateway.store import safety
from gateway.store.letters import told_about
from gateway.store.prepared import insert_now
from gateway.store.tables.cast import Role
from gateway.store.tables.inbox import Fate, Inbound
from gateway.store.tables.letters import Kind, Letter, Plea, Privacy, SafetyCall, TapOut, Thread
from gateway.store.tables.outbox import Progress


def writers_in(work: Work, thread_id: int | None) -> set[int | None]:
    relayed = safety.relayed_in(work.session, thread_id) if thread_id else ()
    return {letter.person_id for _, letter in relayed}


def player_of(work: Work, tap_out: SafetyCall) -> Member:
    return work.cast[tap_out.character_id].as_played_by(tap_out.person_id)


def is_pausing(tap_out: TapOut) -> bool:
    return tap_out.thread_id is not None and tap_out.ended_at is None and not tap_out.left_thread


def is_in_care_of(work: Work, call: SafetyCall, person_id: int | None) -> bool:
    carers = (confidant_of(work, call), *work.cast.with_role(Role.SAFETY))
    return person_id is not None and any(carer and carer.person_id == person_id for carer in carers)


def whom_to_alert(work: Work, player: Member | None, thread_id: int | None) -> Member | None:
    """Return the player's liaison, unless they wrote in the thread and so may be the cause.

    The Officer comes next, whether or not they wrote there: what is for the Officer passes to no Control.
    """
    writers = writers_in(work, thread_id)
    liaison = work.cast.liaison_of(player) if player else None
    staff = [liaison, *work.cast.with_role(Role.SAFETY), *work.cast.with_role(Role.GAME_CONTROL)]
    fit = (one for one in staff if one and (one.person_id not in writers or one.role is Role.SAFETY))
    return next(fit, liaison)


def record_tap_out(
    work: Work, player: Member, thread_id: int | None, words: str = "", *, answering: Submission | None = None
) -> TapOut:
    """Pause the thread, if it is one of letters, and tell those who need to know."""
    if not player.is_player:
        raise Refusal(f"{player.name} is not a player.")
    thread = work.session.get(Thread, thread_id) if thread_id else None
    if thread and (thread.kind is not Kind.LETTER or thread.privacy is Privacy.SAFETY):
        thread = None
    standing = safety.standing_in(work.session, thread.id) if thread else []
    confidant = whom_to_alert(work, player, thread.id if thread else None)
    tap_out = TapOut(
        character_id=player.id,
        person_id=player.person_id,
        thread_id=thread.id if thread else None,
        said_in_id=thread_id,
        alerted_id=confidant.id if confidant else None,
        alerted_person_id=confidant.person_id if confidant else None,
        at=work.now,
        words=words,
    )
    work.session.add(tap_out)
    work.session.flush()
    for plea in safety.open_pleas(work.session):
        if thread and (plea.person_id, plea.thread_id) == (player.person_id, thread.id):
            plea.ended_at, plea.upheld = work.now, True
    acknowledge(work, tap_out, words, answering)
    if thread and all(earlier.left_thread for earlier in standing):
        _pause(work, thread, player)
    work.audit(f"Recorded Tap Out {tap_out.id}.", safety=True)
    return tap_out


def acknowledge(
    work: Work, tap_out: TapOut, words: str, answering: Submission | None, *, again: bool = False
) -> None:
    """Answer the player, and give their words to the one who is alerted."""
    player = player_of(work, tap_out)
    confidant = confidant_of(work, tap_out)
    thread = work.session.get(Thread, tap_out.thread_id) if tap_out.thread_id else None
    values = {
        "player": player,
        "thread": thread,
        "subject": _subject_known_to(work, player, thread.id) if thread else "",
        "in_a_group": thread is not None and can_go_on_without(work, thread.id, player),
        "words": words,
        "confidant": confidant,
        "again": again,
        "kept_back": answering is not None,  # A plea that staff uphold was delivered when it came.
    }
    privacy = with_confidant(confidant)
    acknowledgement = send(
        work,
        notice_types.ACKNOWLEDGED,
        values,
        [player],
        answering=answering,
        about_id=tap_out.id,
        privacy=privacy,
    )
    if answering:
        answering.inbound.letter_id, answering.inbound.privacy = acknowledgement.id, privacy
    if confidant:
        alert(work, confidant, notice_types.TAP_OUT_ALERT, values)


def alert(
    work: Work, confidant: Member, notice: Notice, values: Mapping[str, object], about_id: int | None = None
) -> None:
    send(work, notice, values, [confidant], about_id=about_id, privacy=with_confidant(confidant))


def reopen(work: Work, tap_out: TapOut) -> None:
    """End a Tap Out on its player's word. The thread stays paused while anybody else's stands."""
    if tap_out.thread_id is None:
        return
    for standing in safety.standing_in(work.session, tap_out.thread_id):
        if standing.character_id == tap_out.character_id:
            standing.ended_at = work.now
    _resume(work, tap_out.thread_id)


def can_go_on_without(work: Work, thread_id: int, player: Member) -> bool:
    return sum(member.id != player.id for member in _characters_in(work, thread_id)) > 1


def awaits_consent(work: Work, tap_out: TapOut) -> bool:
    """Say whether its player has been asked to let the others go on, and could still agree."""
    asked = told_about(work.session, notice_types.MAY_THEY_GO_ON.wording, [tap_out.id])
    return bool(asked) and is_pausing(tap_out)


def ask_to_go_on(work: Work, tap_out: TapOut) -> None:
    """Ask the player, once. Their name would leave the thread and show who tapped out, so they decide."""
    player, confidant = player_of(work, tap_out), confidant_of(work, tap_out)
    if tap_out.thread_id is None or not is_pausing(tap_out):
        raise Refusal("That Tap Out is not pausing a thread.")
    if not can_go_on_without(work, tap_out.thread_id, player):
        raise Refusal("That is not a group thread. Only the player who tapped out can reopen it.")
    if awaits_consent(work, tap_out):
        raise Refusal(f"{player.name} has been asked already, and need not answer.")
    values = {"subject": _subject_known_to(work, player, tap_out.thread_id), "confidant": confidant}
    privacy = with_confidant(confidant)
    send(work, notice_types.MAY_THEY_GO_ON, values, [player], about_id=tap_out.id, privacy=privacy)
    work.audit(f"Asked whether the thread of Tap Out {tap_out.id} may go on.", safety=True)


def leave_thread(work: Work, tap_out: TapOut) -> None:
    """Let a group thread go on without the player who tapped out, on their own word."""
    if tap_out.thread_id is None or not awaits_consent(work, tap_out):
        raise Refusal(work.sentence("not_asked_to_leave"))
    for standing in safety.standing_in(work.session, tap_out.thread_id):
        standing.left_thread |= standing.character_id == tap_out.character_id
    theirs = [tap_out.person_id] if tap_out.person_id else []
    safety.move_deliveries(work.session, tap_out.thread_id, theirs, Progress.PAUSED, Progress.CANCELLED)
    _resume(work, tap_out.thread_id)
    work.audit(f"The player of Tap Out {tap_out.id} let its thread go on without them.", safety=True)


def _subject_known_to(work: Work, player: Member, thread_id: int) -> str:
    """The thread may have begun under another subject, before this player was on it."""
    theirs = _characters_in(work, thread_id).get(work.cast[player.id])
    return bare_subject(theirs.subject) if theirs and not _is_anothers(work, theirs, player) else ""


def _is_anothers(work: Work, letter: Letter, member: Member) -> bool:
    """Say whether it was the personal mail of somebody else who has played this character."""
    return people_on(work, letter).get(member.handle, member.person_id) != member.person_id


def _pause(work: Work, thread: Thread, player: Member) -> None:
    characters = _characters_in(work, thread.id)
    people = [member.person_id for member in characters if member.is_player and member.person_id]
    safety.move_deliveries(work.session, thread.id, people, Progress.QUEUED, Progress.PAUSED)
    told = {player.person_id}
    for member, last_letter in characters.items():
        reader = work.cast.post_of(member.person_id) if member.person_id and member.active else None
        # To tell the reader of a circular would show them that it had other readers.
        unaware = member.is_player and is_circular(work, last_letter)
        if (
            reader
            and reader.person_id not in told
            and not (unaware or _is_anothers(work, last_letter, member))
        ):
            told.add(reader.person_id)
            values = {"subject": last_letter.subject}
            send(work, notice_types.DROP_IT, values, [reader], after=last_letter)


def _resume(work: Work, thread_id: int) -> None:
    if all(tap_out.left_thread for tap_out in safety.standing_in(work.session, thread_id)):
        safety.move_deliveries(work.session, thread_id, work.cast.people, Progress.PAUSED, Progress.QUEUED)
        safety.recheck_paused(work.session, thread_id)


def _characters_in(work: Work, thread_id: int) -> dict[Member, Letter]:
    """Return the thread's characters, each with the last letter that they were on."""
    relayed = safety.relayed_in(work.session, thread_id)
    return {work.cast[who]: letter for who, letter in relayed if not work.cast[who].is_staff}


def raise_plea(work: Work, message: Message, clause: str) -> None:
    player, thread_id = message.writer, message.parent.thread_id if message.parent else None
    confidant = whom_to_alert(work, player, thread_id)
    if confidant is None:
        return
    plea = Plea(
        character_id=player.id,
        person_id=player.person_id,
        thread_id=thread_id,
        alerted_id=confidant.id,
        alerted_person_id=confidant.person_id,
        at=work.now,
        words=clause,
        inbound_id=message.inbound.id,
    )
    insert_now(work.session, plea)
    values = {"player": player, "clause": clause, "subject": message.mail.content.subject}
    alert(work, confidant, notice_types.PLEA_ALERT, values, plea.id)


def thread_of(work: Work, plea: Plea) -> int | None:
    """A plea that answers nothing starts a thread, which did not exist when it was heard."""
    letter_id = work.session.get_one(Inbound, plea.inbound_id).letter_id
    return plea.thread_id or (work.session.get_one(Letter, letter_id).thread_id if letter_id else None)


def uphold(work: Work, plea: Plea) -> TapOut:
    """Record it as a Tap Out. One that was dismissed can still be upheld."""
    player, thread_id = player_of(work, plea), thread_of(work, plea)
    standing = safety.standing_in(work.session, thread_id) if thread_id else []
    if plea.upheld or any(tap_out.person_id == plea.person_id for tap_out in standing):
        raise Refusal(work.sentence("tap_out_recorded", name=player.name))
    plea.ended_at, plea.upheld = work.now, True
    return record_tap_out(work, player, thread_id, plea.words)


def dismiss(work: Work, plea: Plea) -> None:
    if plea.ended_at:
        raise Refusal(work.sentence("plea_settled"))
    plea.ended_at = work.now
    work.audit(f"Decided that plea {plea.id} was no Tap Out.", safety=True)


def settle_by_mail(work: Work, message: Message, said: Said, plea: Plea) -> Outcome:
    if not is_in_care_of(work, plea, message.writer.person_id):
        raise Refusal(work.sentence("not_their_plea"))
    with work.acting_as(message.writer.person_id):
        tap_out = None if said.phrase == "DISMISS" else uphold(work, plea)
        if tap_out is None:
            dismiss(work, plea)
    values = {"upheld": plea.upheld, "paused": tap_out and tap_out.thread_id}
    tell_writer(work, message, notice_types.PLEA_SETTLED, plea.id, player=player_of(work, plea), **values)
    return Outcome(Fate.ANSWERED, said.phrase)
