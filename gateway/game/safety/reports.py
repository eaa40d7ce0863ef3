"""`REPORT`: a player's complaint about a letter. It reaches staff alone, and never the one it is about."""

from gateway.game import notice_types
from gateway.game.letters import privacy
from gateway.game.letters.drafts import Draft
from gateway.game.letters.recipients import Message, only_staff, seats_for
from gateway.game.letters.relay import kept_private, relay
from gateway.game.letters.review import raise_flags
from gateway.game.outbox.notices import tell_writer
from gateway.game.outbox.threads import surely_answers
from gateway.game.ruleset import Outcome
from gateway.game.work import Work
from gateway.mail.subjects import Prefix, outer_prefix
from gateway.mail.typed import Said
from gateway.store.confidences import REPORT
from gateway.store.tables.cast import Role
from gateway.store.tables.letters import Kind, Privacy
from policies.finding import Evidence, Finding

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
    follows = message.writer.is_player and message.parent and message.parent.purpose == REPORT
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
    """To Control alone, whoever else it was addressed to; to the Safety Officer if it may concern one."""
    writer, officers = message.writer, work.cast.with_role(Role.SAFETY)
    sure = again or _letter_is_sure(work, message)
    reported = message.parent if sure else None
    accused = work.cast.post_of(reported.person_id) if reported and reported.person_id else None
    about_staff = accused is not None and accused.is_staff
    controls = work.cast.controls_for([writer])
    # With no Officer, the other Controls hear of it without the one who is accused.
    others = [control for control in controls if not accused or control.person_id != accused.person_id]
    closed = privacy.of_report(work, message, about_staff=about_staff, letter_is_sure=sure)
    readers = officers if closed is Privacy.SAFETY else others or controls
    draft = kept_private(work, Draft(message, message.mail, writer, seats_for(readers), closed))
    report, outcome = relay(work, draft, apart=True)
    report.purpose = REPORT
    if draft.privacy is Privacy.GAME and not again:
        words = " ".join(why.split())[:LONGEST_REPORT]
        summary = f"{writer.name} reported this letter" + (f": {words}" if words else ".")
        flagged = reported if reported and reported.kind is Kind.LETTER else report
        raise_flags(work, flagged, [Finding(REPORT, False, Evidence(summary))])
    tell_writer(work, message, notice_types.REPORTED, to_officer=draft.privacy is Privacy.SAFETY, again=again)
    return outcome
