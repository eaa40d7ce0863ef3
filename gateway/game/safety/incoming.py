"""The router's steps for Tap Outs and reports. A report reaches staff alone, never the one it is about.

Mail that taps out, and mail from a player whose Tap Out stands, never reaches another player.
"""

from gateway.game import notice_types
from gateway.game.audience.belonging import people_on, with_confidant
from gateway.game.letters import privacy
from gateway.game.letters.drafts import OutgoingLetter
from gateway.game.letters.recipients import (
    Message,
    confidant_of,
    members_among,
    only_safety,
    only_staff,
    own_tap_out,
    seats_for,
)
from gateway.game.letters.relay import send_or_hold
from gateway.game.letters.review import raise_flags, worded
from gateway.game.letters.tap_out_phrases import Heard, hear_plea, hear_tap_out
from gateway.game.outbox.notices import tell_writer
from gateway.game.outbox.threads import surely_answers
from gateway.game.ruleset import Outcome
from gateway.game.safety import tap_outs
from gateway.game.work import Work
from gateway.mail.message import Section
from gateway.mail.subjects import Prefix, bare_subject, outer_prefix
from gateway.mail.typed import Said
from gateway.store.tables.cast import Role
from gateway.store.tables.inbox import Fate
from gateway.store.tables.letters import REPORT, Kind, Letter, Privacy, TapOut
from policies.policy import Finding

_PASSED_ON = Outcome(Fate.ANSWERED, "It was passed on privately.")


def take_tap_out(work: Work, message: Message) -> Outcome | None:
    mail, player, parent = message.mail, message.writer, message.parent
    heard = _heard(work, message)
    if heard is None:
        return None
    if not heard.plain:
        tap_outs.raise_plea(work, message, heard.clause)
        return None
    thread_id = parent.thread_id if parent else None
    chosen = _chose_another_confidant(work, message)
    tap_outs.record_tap_out(work, player, thread_id, "" if chosen else mail.new_text, answering=message)
    if chosen:
        draft = OutgoingLetter(message, mail, player, message.seats, Privacy.OUT_OF_CHARACTER)
        send_or_hold(work, draft, apart=True)
    _enter_orders(work, message)
    return _PASSED_ON


def reopen(work: Work, message: Message, said: Said, tap_out: TapOut) -> Outcome:
    tap_outs.reopen(work, tap_out)
    message.inbound.privacy = with_confidant(confidant_of(work, tap_out))
    tell_writer(work, message, notice_types.REOPENED)
    return Outcome(Fate.ANSWERED, "REOPEN")


def leave_thread(work: Work, message: Message, said: Said, tap_out: TapOut) -> Outcome:
    tap_outs.leave_thread(work, tap_out)
    message.inbound.privacy = with_confidant(confidant_of(work, tap_out))
    tell_writer(work, message, notice_types.LEFT_THREAD, tap_out.id)
    return Outcome(Fate.ANSWERED, said.phrase)


def keep_afterthought_private(work: Work, message: Message) -> Outcome | None:
    """What a player adds after tapping out is often their reason, so it must never go out."""
    if only_staff(work, message.seats):
        return None
    standing = own_tap_out(work, message)
    if standing is None:
        return None
    # Kept with the Tap Out, so that the check of private words knows them.
    standing.words = f"{standing.words}\n\n{message.mail.new_text}".strip()
    tap_outs.acknowledge(work, standing, message.mail.new_text, message, again=True)
    _enter_orders(work, message)
    return _PASSED_ON


def _heard(work: Work, message: Message) -> Heard | None:
    mail, player, parent = message.mail, message.writer, message.parent
    if not player.is_player or notice_types.OWN_TAP_OUT.of(work, parent):
        return None
    # The Officer reads their own mail, and nobody else is to hear of it.
    if only_safety(work, message.seats) or (not message.seats and message.inbound.privacy is Privacy.SAFETY):
        return None
    subject = bare_subject(mail.content.subject)
    if parent and subject == bare_subject(parent.subject):
        subject = ""
    body = mail.text_of(Section.NEW, Section.SIGNATURE)
    words = f"{subject}.\n{body}" if subject else body
    heard = hear_tap_out(words) or hear_plea(words)
    if heard is None or (heard.plain and not heard.past):
        return heard
    # Talking about a Tap Out in private is not a new one, and its reader is already a human.
    private = (
        bool(message.seats) and privacy.of_letter(work, message, player, message.seats) is not Privacy.GAME
    )
    return None if private else heard


def _chose_another_confidant(work: Work, message: Message) -> bool:
    """A player who writes to some other Control may be writing about their liaison."""
    if not message.seats or not only_staff(work, message.seats):
        return False
    thread_id = message.parent.thread_id if message.parent else None
    readers, writers = members_among(work, message.seats), tap_outs.writers_in(work, thread_id)
    # A reply is addressed to whoever had the post then, so it does not choose their successor.
    meant = people_on(work, message.parent)
    replaced = any(meant.get(reader.handle, reader.person_id) != reader.person_id for reader in readers)
    if replaced or any(reader.person_id in writers for reader in readers):
        return False
    return tap_outs.whom_to_alert(work, message.writer, thread_id) not in readers


def _enter_orders(work: Work, message: Message) -> None:
    ruleset = work.game.ruleset
    for_control = message.to_orders or only_staff(work, message.seats)
    if for_control and message.writer.active and ruleset.has_commands(message.mail.new_text):
        ruleset.submit(work, message)


LONGEST_REPORT = 500


def take_report(work: Work, message: Message, said: Said, _: None) -> Outcome | None:
    """Taken for a letter, "REPORT he is rude" would go to him. A heading all in capitals is a letter."""
    with_reason = said.leads and said.capitals and said.rest != said.rest.upper()
    is_meant = said.alone or with_reason or (said.polite and only_staff(work, message.seats))
    if not is_meant or _is_a_heading(work, message):
        return None
    return _report(work, message, f"{said.remark or (said.rest if with_reason else '')} {said.below}")


def take_follow_up(work: Work, message: Message) -> Outcome | None:
    """A reply to their own sent copy quotes the report, and is addressed to the player it is about."""
    follows = message.writer.is_player and message.parent and message.parent.is_report
    return _report(work, message, again=True) if follows and not only_staff(work, message.seats) else None


def _is_a_heading(work: Work, message: Message) -> bool:
    """A spy's fresh letter to their captain may well open with "Report"."""
    fresh = message.parent is None and outer_prefix(message.mail.content.subject) is Prefix.NONE
    return fresh and not only_staff(work, message.seats)


def _letter_is_sure(work: Work, message: Message) -> bool:
    """A fresh message to staff answers no letter, so there is none to mistake."""
    if message.parent:
        return surely_answers(work, message.mail, message.parent)
    return not message.mail.in_reply_to and outer_prefix(message.mail.content.subject) is Prefix.NONE


def _report(work: Work, message: Message, why: str = "", *, again: bool = False) -> Outcome:
    """Send a report to Control alone, or to the Safety Officer if it may concern a Control."""
    writer, officers = message.writer, work.cast.with_role(Role.SAFETY)
    sure = again or _letter_is_sure(work, message)
    reported = message.parent if sure else None
    accused = work.cast.post_of(reported.person_id) if reported and reported.person_id else None
    # A private letter is not for the other Controls, even if its writer has since left the staff.
    quotes_private = reported is not None and reported.privacy is not Privacy.GAME
    about_staff = quotes_private or (accused is not None and accused.is_staff)
    controls = work.cast.controls_for([writer])
    # With no Officer, the other Controls hear of it without the one who is accused.
    others = [control for control in controls if not accused or control.person_id != accused.person_id]
    closed = privacy.of_report(work, message, about_staff=about_staff, letter_is_sure=sure)
    readers = officers if closed is Privacy.SAFETY else others or controls
    draft = OutgoingLetter(message, message.mail, writer, seats_for(readers), closed)
    outcome = send_or_hold(work, draft, apart=True, purpose=REPORT)
    report = work.session.get_one(Letter, message.inbound.letter_id)  # Words for staff alone are no slip.
    if report.privacy is Privacy.GAME and not again:
        words = " ".join(why.split())[:LONGEST_REPORT]
        finding = Finding(REPORT, False, {"name": writer.name, "words": words})
        flagged = reported if reported and reported.kind is Kind.LETTER else report
        raise_flags(work, flagged, [worded(work, finding)])
    tell_writer(
        work, message, notice_types.REPORTED, to_officer=report.privacy is Privacy.SAFETY, again=again
    )
    return outcome
