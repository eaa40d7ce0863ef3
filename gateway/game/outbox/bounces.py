"""Matching a bounce to the letter and the person that it is about.

Anyone can send a bounce, so one is believed only if it names one of our letters. All it does is have the
failure shown and reported. Gmail can also say 250, send nothing, and mail back a notice in the account's own
language. That pauses sending, so it must be proved to be Gmail's, and is judged by its codes and its number.
"""

import quopri
import re
from collections.abc import Sequence
from datetime import datetime, timedelta

from gateway.config.providers import mailbox_authserv_id
from gateway.game.audience.belonging import is_private
from gateway.game.cast.members import NOTICES
from gateway.game.outbox.failures import take_back
from gateway.game.outbox.undelivered import LIMIT_PAUSE, LIMIT_SPELL, provider_pause
from gateway.game.work import Game, Work
from gateway.mail.auth_results import believed_results
from gateway.mail.automatic import read_bounce
from gateway.mail.message import Mail
from gateway.store import failures
from gateway.store.outbox import Queued
from gateway.store.tables.inbox import Inbound, Source
from gateway.store.tables.letters import Letter
from gateway.store.tables.outbox import Delivery, Event, Progress

# So many letters, to so many people, must be refused before the fault is taken to be the account's.
TELLING_LETTERS, TELLING_PEOPLE = 3, 2
# A copy that the provider has not bounced in this time has gone.
BOUNCES_WITHIN = timedelta(minutes=10)
BLOCKS_COUNT_FOR = timedelta(days=1)
_GMAIL = "mx.google.com"
_GOOGLE = ("mailer-daemon@googlemail.com", "mailer-daemon@google.com")
_READ_BYTES = 100_000
_MOST_IDS = 200


def return_path(game: Game, message_id: str) -> str:
    """Return a letter's address for bounces. On our own domain it names the letter, as bounces may not."""
    settings = game.settings
    if settings.mailbox_name:
        return game.addressing.address("")
    if settings.imap_url:
        return game.addressing.address(NOTICES)
    return game.addressing.address(f"{NOTICES}+{message_id.strip('<>').partition('@')[0]}")


def record_bounce(work: Work, inbound: Inbound, mail: Mail, raw: bytes) -> str:
    """Mark the deliveries that failed, and say what the bounce was about. The words hold no real address."""
    deliveries = _deliveries(work, inbound, mail, raw)
    bounce, from_provider = read_bounce(mail, raw), _is_from_provider(work, inbound, mail)
    if deliveries and from_provider and bounce.failed and not bounce.names_anybody:
        # It does not say which copies were dropped, so all go again. Mail apps hide a second of one ID.
        dropped = [each for each in deliveries if each.progress is not Progress.BOUNCED]
        _pause(work, Event.LIMIT_NOTICE, dropped, inbound.received_at)
        return "The provider's sending limit is reached. Sending is paused, and the letter will go again."
    people = {profile.id for address in bounce.addresses if (profile := work.cast.person_with(address))}
    matched = [each for each in deliveries if each.person_id in people]
    if not matched and len(deliveries) == 1:
        # A forwarded mailbox bounces under an address that we never knew.
        matched = list(deliveries)
    names = _names(work, {delivery.person_id for delivery in matched} or people)
    for delivery in matched if bounce.failed else ():
        delivery.progress, delivery.error = Progress.BOUNCED, bounce.why
        delivery.finished_at = delivery.finished_at or work.now
        delivery.blocked_at = work.now if from_provider and bounce.is_block else None
    if matched and from_provider and bounce.is_block and (blocked := _blocked_for_the_account(work)):
        _pause(work, Event.BLOCKED, blocked, inbound.received_at)
        return "The provider is blocking the game's mail. Sending is paused, and the letter will go again."
    # Every Control may read this in the inbox.
    if deliveries and is_private(work.session.get_one(Letter, deliveries[0].letter_id)):
        return "A mail server's report."
    if not bounce.failed:
        return f"A mail server's report on mail to {names or 'somebody'}. Nothing has failed."
    if not matched:
        return f"A bounce{f' about {names}' if names else ''} that matches none of the game's deliveries."
    return f"A bounce: a letter did not reach {names}."


def _deliveries(work: Work, inbound: Inbound, mail: Mail, raw: bytes) -> Sequence[Delivery]:
    """Find the bounced copies by the return path, or else by any ID of ours in the bounce.

    A provider may have replaced the Message-ID, but a copy has its own mark in References too. The other IDs
    there are of the letters before it, so the newest is the one.
    """
    domain = work.game.settings.domain
    handles = (work.game.addressing.handle(address) or "" for address in inbound.envelope_to)
    tags = [handle.partition("+")[2] for handle in handles if handle.startswith(f"{NOTICES}+")]
    if tags and (deliveries := failures.handed_over(work.session, [f"<{tag}@{domain}>" for tag in tags])):
        return deliveries
    start = raw[:_READ_BYTES]
    returned = [part.content[:_READ_BYTES] for part in mail.content.attachments[:5]]
    texts = [each.decode("latin-1") for each in (start, quopri.decodestring(start), *returned)]
    ours = re.findall(rf"\b[0-9a-f]{{32}}@{re.escape(domain)}", "\n".join([*texts, mail.content.text]))
    return failures.handed_over(work.session, [f"<{each}>" for each in dict.fromkeys(ours)][:_MOST_IDS])


def _is_from_provider(work: Work, inbound: Inbound, mail: Mail) -> bool:
    at_gmail = inbound.source is Source.IMAP and mailbox_authserv_id(work.game.settings) == _GMAIL
    if not at_gmail or len(mail.senders) != 1 or mail.senders[0].address.lower() not in _GOOGLE:
        return False
    # Gmail reports on all mail from outside. With no report, this came from within.
    if mail.header("authentication-results") is None:
        return True
    results = believed_results(mail.headers, _GMAIL) or []
    return any(each.verdict == "pass" and f"mailer-daemon@{each.domain}" in _GOOGLE for each in results)


def _blocked_for_the_account(work: Work) -> Sequence[Delivery]:
    """Return the copies that the provider has lately blocked, if they show that the account is at fault.

    A letter that is blocked again, though other mail has gone since it was written, is itself at fault.
    """
    blocked = failures.blocked_since(work.session, work.now - BLOCKS_COUNT_FOR)
    if provider_pause(work):
        return blocked
    passed_at = failures.last_sent_before(work.session, work.now - BOUNCES_WITHIN)
    telling = [
        each for each in blocked if passed_at is None or each.queued_at > passed_at or _is_new(work, each)
    ]
    return blocked if blames_the_account(telling) else []


def blames_the_account(refused: Sequence[Delivery | Queued]) -> bool:
    letters, people = {each.letter_id for each in refused}, {each.person_id for each in refused}
    return len(letters) >= TELLING_LETTERS and len(people) >= TELLING_PEOPLE


def _is_new(work: Work, copy: Delivery) -> bool:
    return copy.attempts <= 1 and work.now - (copy.blocked_at or work.now) < LIMIT_PAUSE


def _pause(work: Work, event: Event, copies: Sequence[Delivery], since: datetime) -> None:
    failures.note_incident(work.session, event, since, LIMIT_SPELL)
    for delivery in copies:
        # This also stops a late record of the 250 from marking it as sent.
        delivery.attempts += 1
    why = "The provider took it, and then mailed back that it had not sent it."
    take_back(work, [each.id for each in copies], why, since + LIMIT_PAUSE)


def _names(work: Work, people: set[int]) -> str:
    return ", ".join(sorted(post.name for person in people if (post := work.cast.post_of(person))))
