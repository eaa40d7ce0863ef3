"""Mail that no person wrote: bounces, vacation replies, read receipts (RFC 3834, 3464, 8098) and reactions.

Such mail is never relayed, so a mistake here loses a letter. A subject alone is therefore enough only where
no player would type it; "Undeliverable", "Out of office" and "Read: this first" need a second sign.
"""

import quopri
import re
import unicodedata
from dataclasses import dataclass

from gateway.mail.message import WRITTEN_ADDRESS, Automatic, Mail, Section
from gateway.mail.quoting.patterns import CLIENTS, any_of, fold, unaccented
from gateway.mail.subjects import Prefix, outer_prefix, untagged

GMAIL_REACTION = "text/vnd.google.email-reaction+json"
# "[like] Robin reacted to your message:". The emoji's name is English in every language.
OUTLOOK_REACTION = re.compile(
    r"\[(?:like|heart|celebrate|laugh|surprised|sad)\]\s.{0,120}r[eé]a[cgk].{0,60}", re.IGNORECASE
)
LONGEST_REACTION = 300
AWAY = re.compile(rf"(?:[\[(]?{unaccented(any_of('away'))}[\])]? ?){{1,2}}(?:[:：\]]|- |re:|$)")
ABSENT = re.compile(rf"[\[(]?{unaccented(any_of('absent'))}[\])]? ?(?:[:：]|- |(?=re:)|$)")
AWAY_WORDS = re.compile(rf"(?<!\w)(?:{unaccented(any_of('away'))}|{unaccented(any_of('absent'))})(?!\w)")
READ = re.compile(rf"{unaccented(any_of('read'))}(?: \([^()]{{1,30}}\))? ?[:：-]")
# What a server sends back of the message that failed.
RETURNED = re.compile(r"^\W{0,3}(?:received|return-path|reporting-mta|dkim-signature): ", re.I | re.M)
RETURNED_TYPES = ("message/rfc822", "text/rfc822-headers")
STATUS_TYPES = ("message/delivery-status", "message/global-delivery-status", "message/feedback-report")
RECEIPT_TYPES = ("message/disposition-notification", "message/global-disposition-notification")
OPENING_CHARACTERS = 3000
LONGEST_AWAY_MESSAGE = 800  # Characters.
PHRASES_IN_AN_AWAY_MESSAGE = 3


def automatic_kind(mail: Mail) -> Automatic | None:
    """Say what kind of automatic mail this is. The headers are enough, though the body can add evidence."""
    return _declared(mail) or _guessed(mail)


def is_guessed(mail: Mail) -> bool:
    """Say whether it only reads like automatic mail, so that what the game knows may overrule that."""
    return mail.automatic is not None and _declared(mail) is None


def _declared(mail: Mail) -> Automatic | None:
    fields = {name: value.lower() for name, value in reversed(mail.headers)}
    subject = _subject(mail)
    content_type = fields.get("content-type", "")
    parts = {attachment.content_type for attachment in mail.content.attachments}
    submitted = re.split(r"[;(\s]", fields.get("auto-submitted", ""))[0] not in ("", "no")
    no_return = fields.get("return-path", "none").replace(" ", "") in ("<>", "", "<mailer-daemon>")
    machine = submitted or no_return

    is_report = content_type.startswith("multipart/report")
    if (is_report and "disposition-notification" in content_type) or parts.intersection(RECEIPT_TYPES):
        return Automatic.RECEIPT
    if is_report or parts.intersection(STATUS_TYPES) or _is_from_a_daemon(mail, fields):
        return Automatic.BOUNCE
    # A no-reply address sends away messages too.
    if machine and _signs_of_a_bounce(mail) - {"sender"}:
        return Automatic.BOUNCE
    if machine and READ.match(subject):
        return Automatic.RECEIPT
    return Automatic.AUTO_REPLY if machine or _is_vacation_reply(fields, subject) else None


def _guessed(mail: Mail) -> Automatic | None:
    if len(_signs_of_a_bounce(mail)) >= 2:
        return Automatic.BOUNCE
    return Automatic.AUTO_REPLY if _reads_as_away(mail) else None


def _subject(mail: Mail) -> str:
    return unaccented(fold(mail.content.subject[:300]))


def _is_from_a_daemon(mail: Mail, fields: dict[str, str]) -> bool:
    if "x-failed-recipients" in fields or "x-ms-exchange-message-is-ndr" in fields:
        return True
    sender = mail.senders[0].address if mail.senders else fields.get("from", "").strip("<> ")
    return bool(CLIENTS.daemons.fullmatch(sender.partition("@")[0]))


def _signs_of_a_bounce(mail: Mail) -> set[str]:
    signs = set()
    if CLIENTS.daemon_names.search((mail.header("from") or "")[:200]):
        signs.add("sender")
    subject = fold(mail.content.subject[:300])
    if any(CLIENTS.bounce_subjects.match(text.lstrip("*[ ")) for text in (subject, untagged(subject))):
        signs.add("subject")
    opening = mail.content.text[:OPENING_CHARACTERS]
    # A player may write that a parcel could not be delivered, but a server names the address that failed.
    if "@" in mail.new_text and CLIENTS.bounce_phrases.search(opening if signs else mail.new_text[:600]):
        signs.add("words")
    if signs - {"sender"} and outer_prefix(mail.content.subject) is Prefix.NONE:
        attached = any(part.content_type in RETURNED_TYPES for part in mail.content.attachments)
        if attached or RETURNED.search(opening):
            signs.add("returned message")
    return signs


def _is_vacation_reply(fields: dict[str, str], subject: str) -> bool:
    if AWAY.match(subject):
        return True
    if any(CLIENTS.auto_reply_fields.fullmatch(name) and value != "no" for name, value in fields.items()):
        return True
    precedence = fields.get("precedence") or fields.get("x-precedence")
    if precedence == "auto_reply" or fields.get("x-apple-action") == "vacation":
        return True
    # People's mail carries these too, through lists and some Exchange servers.
    hinted = precedence in ("bulk", "junk") or "x-auto-response-suppress" in fields
    return hinted and bool(AWAY_WORDS.search(subject)) and not subject.startswith("re:")


def _reads_as_away(mail: Mail) -> bool:
    subject, text = _subject(mail), mail.new_text
    prefix = ABSENT.match(subject)
    if prefix and (mail.in_reply_to or mail.references or subject[prefix.end() :].lstrip().startswith("re:")):
        return True
    if len(text) > LONGEST_AWAY_MESSAGE:
        return False
    titled = AWAY_WORDS.search(subject) and not subject.startswith("re:")
    phrases = {" ".join(found.lower().split()) for found in CLIENTS.away_phrases.findall(text)}
    if titled:
        return bool(phrases)
    # A mail app quotes the letter that it answers, and an auto-responder hardly ever does.
    return len(phrases) >= PHRASES_IN_AN_AWAY_MESSAGE and not mail.text_of(Section.QUOTED)


_READ = 100_000  # Only so much of a bounce is read, since the rest is our own letter.
_MESSAGE_ID = re.compile(r"^[> \t]{0,9}(?:original-)?message-id:\s{0,9}(<[^<>\s]{1,200}>)", re.I | re.M)
_FIELD = re.compile(
    r"^(final-recipient|original-recipient|action|status|remote-mta|diagnostic-code):(.*(?:\n[ \t].*)*)",
    re.I | re.M,
)
_SMTP_REPLY = re.compile(r"\b(?:[45]\d\d[ -]|[45]\.\d\.\d{1,3}\b).*")
_BLOCKS = ("5.0.", "5.4.5", "5.7.")
_STILL_TRYING = re.compile(
    r"\(delay\)|delayed mail|delivery (is )?delayed|warning (message )?only|only a temporary|will be retried",
    re.I,
)


@dataclass(frozen=True)
class Bounce:
    message_ids: tuple[str, ...]  # The likeliest first.
    addresses: tuple[str, ...]  # The addresses that failed or, if it does not say, all that it mentions.
    why: str
    failed: bool  # False for a warning of delay, or a report of success.
    names_anybody: bool  # Whether it says, in a standard field, whom the mail was for.
    # Whether its own server refused the mail, for no fault of the address or the size (RFC 3463 §3).
    is_block: bool


def read_bounce(mail: Mail, raw: bytes) -> Bounce:
    """Read the standard report, and the words too, since few servers follow RFC 3464."""
    source = raw[:_READ].replace(b"\r\n", b"\n")
    body = source.partition(b"\n\n")[2]
    text = mail.content.text[:_READ]
    quoted = f"{body.decode(errors='replace')}\n{quopri.decodestring(body).decode(errors='replace')}\n{text}"
    ids = [mail.in_reply_to or "", *_MESSAGE_ID.findall(quoted)]

    reports = _reports(body.decode(errors="replace"))
    failures = [report for report in reports if report["action"].lower().startswith(("fail", "expired"))]
    named = " ".join(f"{r.get('original-recipient', '')} {r.get('final-recipient', '')}" for r in failures)
    listed = mail.header("x-failed-recipients") or ""
    addresses = WRITTEN_ADDRESS.findall(f"{named} {listed}") or WRITTEN_ADDRESS.findall(text)

    reply = _SMTP_REPLY.search(text)
    why = next((r["diagnostic-code"] for r in failures if "diagnostic-code" in r), reply[0] if reply else "")
    # A second report might be a player's own words, in the returned letter.
    first = failures[0] if failures else {}
    opening = f"{mail.content.subject} {text[:1000]}"
    return Bounce(
        names_anybody=bool(reports or listed),
        is_block=first.get("status", "").startswith(_BLOCKS) and "remote-mta" not in first,
        message_ids=tuple(dict.fromkeys(filter(None, ids)))[:10],
        addresses=tuple(dict.fromkeys(address.lower().strip("'") for address in addresses)),
        why=(why.removeprefix("smtp;").strip() or mail.content.subject)[:500],
        failed=bool(failures) if reports else not _STILL_TRYING.search(opening),
    )


def _reports(body: str) -> list[dict[str, str]]:
    """Return the report's fields for each recipient (RFC 3464 §2.3)."""
    blocks = (
        {name.lower(): " ".join(value.split()) for name, value in _FIELD.findall(block)}
        for block in body.split("\n\n")
    )
    return [fields for fields in blocks if "action" in fields and fields.keys() - {"action", "status"}]


def is_reaction(mail: Mail) -> bool:
    """Say whether all that it says is an emoji, by the app's button or typed."""
    text, files = mail.new_text.strip(), mail.content.attachments
    if len(text) > LONGEST_REACTION:
        return False
    if any(file.content_type == GMAIL_REACTION for file in files):
        return True
    if any(not file.inline for file in files):
        return False
    has_emoji = any(unicodedata.category(character) == "So" for character in text)
    return bool(OUTLOOK_REACTION.fullmatch(text)) or (has_emoji and not re.search(r"[\w?]", text))
