"""The gateway's own mail: notices, alerts, and whatever the ruleset has to say."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from html import escape

from gateway.game.cast.groups import addresses_for
from gateway.game.cast.members import NOTICES, ORDERS, Member
from gateway.game.disclosure.index import Origin, register
from gateway.game.notice_types import SIGN_IN, STAFF_WELCOME, Notice
from gateway.game.outbox.copies import Copy, head_for, masked, queue
from gateway.game.outbox.threads import KEPT_ANCESTORS, file_letter, thread_to_join
from gateway.game.ruleset import Submission
from gateway.game.work import Work
from gateway.mail.compose import Head
from gateway.mail.message import Attachment, Content, Mailbox
from gateway.store import letters, safety
from gateway.store.tables.inbox import Source
from gateway.store.tables.letters import Kind, Letter, Privacy, Seat, Status
from gateway.store.tables.outbox import Urgency

# Staff hear that the admin opens on one computer only when they are first sent to it, and when they sign in.
_FIRST_LINKS = (STAFF_WELCOME.wording, SIGN_IN.wording)
_FOOTNOTE_STYLE = "max-width:600px;margin:0 auto;padding:0 16px 16px;font:13px sans-serif;color:#5b6168"


def send(
    work: Work,
    notice: Notice,
    values: Mapping[str, object] | Content,
    to: Sequence[Member],
    *,
    answering: Submission | None = None,
    after: Letter | None = None,
    about_id: int | None = None,
    attachments: Sequence[Attachment] = (),
    enclosed: Sequence[Attachment] = (),
    copy_to: Sequence[Member] = (),
    urgency: Urgency | None = None,
    privacy: Privacy = Privacy.GAME,
) -> Letter:
    """Render, store and queue one message. Its readers see one another in To and Cc.

    `values` fill in the wording, or are what it has already been rendered to. `enclosed` is our own mail or
    pictures, to attach. They are masked already, and mail keeps the headers that a reply needs.
    """
    settings, addressing, kind = work.game.settings, work.game.addressing, notice.kind
    content = values if isinstance(values, Content) else render(work, notice.wording, values, to, attachments)
    parent = after or (answering.parent if answering else None)
    if answering and privacy is Privacy.GAME and [*to, *copy_to] == [answering.writer]:
        # An answer is as private as what it answers, or a reply to it would be open to every Control.
        privacy = answering.inbound.privacy
    letter = Letter(
        kind=kind,
        status=Status.SENT,
        privacy=privacy,
        purpose=notice.wording,
        about_id=about_id,
        behind_id=_letter_behind(work, notice, about_id, answering),
        subject=content.subject,
        text=content.text,
        attachment_names=[attachment.filename for attachment in content.attachments],
    )
    # A private answer stays out of the thread that the others are reading.
    joins = after or (parent if parent and parent.kind is kind else None)
    joined = thread_to_join(work, joins, kind, privacy)
    thread = file_letter(work, letter, parent, joined, answering.mail if answering else None)
    if answering:
        answering.answers.append(letter)
    if thread.kind is Kind.LETTER:
        left = safety.who_left(work.session, thread.id)
        to, copy_to = ([member for member in row if member.id not in left] for row in (to, copy_to))

    seats = dict.fromkeys(copy_to, Seat.CC) | dict.fromkeys(to, Seat.TO)
    letters.add_parties(work.session, letter.id, ((m.id, seat, m.person_id) for m, seat in seats.items()))
    sender = Mailbox(settings.name, addressing.address(ORDERS if kind is Kind.RULING else NOTICES))
    cc = [member for member in copy_to if member not in to]
    head = head_for(work, letter, sender, to, cc, automatic_headers(replying=answering is not None))
    copies = [
        Copy(
            member.person_id,
            _head_to(member, head, answering),
            notice.urgency if urgency is None else urgency,
        )
        for member in seats
        if member.person_id
    ]
    whole = replace(content, attachments=(*content.attachments, *enclosed))
    queue(work, letter, whole, copies)
    if kind is Kind.RULING and content.attachments:
        title = f"the gateway's mail “{letter.subject}”"
        register(
            work, "", Origin.RESULT, title, audience=list(seats), letter=letter, files=content.attachments
        )
    return letter


def _letter_behind(
    work: Work, notice: Notice, about_id: int | None, answering: Submission | None
) -> int | None:
    """Settle which letter a notice belongs to, so that a reply to it can follow that letter.

    A message that never became a letter may have been readdressed, so the letter above it counts for nothing.
    """
    made_id = answering.inbound.letter_id if answering else None
    is_about_mail = notice.about and notice.about.table is Letter
    if cause_id := made_id or (about_id if is_about_mail else None):
        cause = work.session.get_one(Letter, cause_id)
        return cause.id if cause.kind is Kind.LETTER else cause.behind_id
    return answering.parent.behind_id if answering and answering.parent else None


def render(
    work: Work,
    wording: str,
    values: Mapping[str, object],
    to: Sequence[Member],
    attachments: Sequence[Attachment] = (),
) -> Content:
    """Return what `send` would send."""
    return masked(work, replace(unmasked(work, wording, values, to), attachments=tuple(attachments)))


def unmasked(work: Work, wording: str, values: Mapping[str, object], to: Sequence[Member]) -> Content:
    """Fill in a wording that is to stand inside another, which `render` then masks whole."""
    common = {
        "game": work.game.settings.name,
        "address": work.game.addressing.address,
        "admin": work.game.settings.admin_base,
        "ruleset": work.game.settings.rules,
        "has_turns": bool(work.game.ruleset.turns),
        "contact_locks": work.game.ruleset.contact_locks,
        "say": lambda sentence: work.sayer()(sentence),
        "your_groups": addresses_for(work, to[0]) if to else [],
        "you": to[0] if to else None,
    }
    content = work.game.wording.render(wording, {**common, **values}, work.game.ruleset.words)
    if work.game.settings.admin_is_local and wording in _FIRST_LINKS:
        content = _with_footnote(content, work.game.wording.render("desk/local_link", common).text)
    return content


def _with_footnote(content: Content, note: str) -> Content:
    html = content.html
    if html:
        body, end, rest = html.partition("</body>")
        html = f'{body}<p style="{_FOOTNOTE_STYLE}">{escape(note)}</p>{end}{rest}'
    return replace(content, text=f"{content.text}\n{note}", html=html)


def tell_writer(
    work: Work, submission: Submission, notice: Notice, about_id: int | None = None, /, **values: object
) -> Letter:
    """Send the writer a notice about their message, as private as the message was."""
    values["subject"] = values.get("subject", submission.mail.content.subject.strip()) or "(no subject)"
    return send(work, notice, values, [submission.writer], answering=submission, about_id=about_id)


def automatic_headers(*, replying: bool) -> list[tuple[str, str]]:
    """RFC 3834 §5, and Exchange's own way of saying so."""
    return [
        ("Auto-Submitted", "auto-replied" if replying else "auto-generated"),
        ("X-Auto-Response-Suppress", "All"),
    ]


def _head_to(reader: Member, head: Head, answering: Submission | None) -> Head:
    if answering is None or answering.writer.person_id != reader.person_id:
        return head
    return head if answering.inbound.source is Source.ADMIN else _in_reply_to(head, answering)


def _in_reply_to(head: Head, answering: Submission) -> Head:
    mail = answering.mail
    if not mail.message_id:
        return head
    earlier = (*mail.references[:1], *mail.references[1:][-KEPT_ANCESTORS:])
    return replace(head, in_reply_to=mail.message_id, references=(*earlier, mail.message_id))
