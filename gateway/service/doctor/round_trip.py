"""Test messages: one out and back in, which is proved as a letter would be, and one to the outside."""

import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass

from gateway.config.providers import mailbox_authserv_id
from gateway.errors import Refusal
from gateway.game.cast.members import NOTICES, POSTMASTER
from gateway.game.inbox.sender import DOCTORS_SUBJECT
from gateway.game.outbox.threads import mentioned_ids
from gateway.game.work import Game
from gateway.mail.auth_results import believed_results
from gateway.mail.automatic import read_bounce
from gateway.mail.message import Automatic, Content, Mail
from gateway.mail.parse import read_head, read_mail
from gateway.service.accounts import own_address, own_message_id, send_own_mail
from gateway.service.doctor.report import Check, Health
from gateway.service.intake import Intake
from gateway.store import messages, outbox
from gateway.transport.account import ServerFault
from gateway.transport.dkim import Signer
from gateway.transport.imap import INBOX, Mailbox, Unfetchable
from gateway.transport.sender_auth import Claim, prove
from gateway.transport.smtp_in import Listener
from gateway.transport.smtp_out import Smarthost
from gateway.transport.smtp_replies import Reply, ReplyKind
from gateway.transport.sockets import DnsTrouble, Resolver, listen_on

SENDER_CHECKS = "Sender checks"


def check_proof(game: Game, resolver: Resolver, raw: bytes, *, from_outside: bool) -> Check:
    """`raw` is a reply from outside, or else the game's own test message."""
    head, settings = read_head(raw), game.settings
    server = mailbox_authserv_id(settings)
    sender = head.senders[0].address if head.senders else ""
    try:
        proof = prove(Claim(raw, sender, True, False, game.clock()), resolver, server)
    except DnsTrouble as trouble:
        advice = "Until it does, letters wait. Check this computer's connection, or set `dns_server`."
        return Check(SENDER_CHECKS, Health.FAILED, f"{trouble}. {advice}")
    if server and head.header("authentication-results") and believed_results(head.headers, server) is None:
        words = (
            f"The topmost Authentication-Results was not from {server}. Correct `authserv_id`, or empty it."
        )
        return Check(SENDER_CHECKS, Health.WARNING, words)
    if proof.verified:
        return Check(SENDER_CHECKS, Health.OK, f"Mail from {sender} was proved by {proof.words}.")
    if from_outside:
        words = f"A player at {sender} might be asked to confirm every letter: {proof.words}."
        return Check(SENDER_CHECKS, Health.WARNING, words)
    words = (
        f"The game's own test message was not proved: {proof.words}. Providers often skip that for mail to "
        "oneself. To be sure, reply to a test: the admin's mail settings send you one, and so does "
        "`tempest doctor --to ADDRESS`."
    )
    return Check(SENDER_CHECKS, Health.WARNING, words)


ROUND_TRIP, REPLIES, OUTSIDE = "Round trip", "Replies", "Outside"
_LARGEST_READ = 1_000_000
# The first message to come in that holds these words.
Finder = Callable[[str], bytes | None]


@dataclass(frozen=True)
class Tester:
    game: Game
    smarthost: Smarthost
    imap: Mailbox | None
    signer: Signer | None
    seconds: float  # How long to wait for each message to come in.

    def round_trip(self) -> tuple[Check, bytes | None]:
        """Mail the game itself. Return the result, and the message as it came back."""
        game, to = self.game, self._way_in()
        try:
            reply, returned = self._send(to, "A test of the game's mail. It needs no answer.\n")
        except ServerFault as fault:
            return Check(ROUND_TRIP, Health.FAILED, str(fault)), None
        if reply.kind is not ReplyKind.ACCEPTED:
            fault_words = f"The smarthost would not take a message for {to} ({reply}). {_advice(game)}"
        elif returned is None:
            fault_words = f"A message to {to} did not arrive within {self.seconds:g} seconds. {_advice(game)}"
        elif why := _bounced(returned):
            fault_words = f"A message to {to} bounced ({why}). {_advice(game)}"
        elif [box.address for box in read_head(returned).senders] != [own_address(game)]:
            fault_words = f"The provider replaced the From address. {_from_advice(game)}"
        else:
            return self._came_back(to), returned
        return Check(ROUND_TRIP, Health.FAILED, fault_words), None

    def _came_back(self, to: str) -> Check:
        kind = "plus address" if self.game.settings.mailbox_name else "address"
        words = f"A message to the {kind} {to} went out and came back"
        if self.imap and self.imap.open_folder != INBOX:
            advice = (
                "The game reads that folder too, but more slowly, and players' apps may take its mail for "
                "spam as well. Mark it as not spam, and add a filter that keeps all mail out of that folder."
            )
            return Check(ROUND_TRIP, Health.WARNING, f"{words}, but into {self.imap.open_folder}. {advice}")
        return Check(ROUND_TRIP, Health.OK, f"{words} to the inbox.")

    def replies(self, returned: bytes) -> Check:
        """Answer the test message as it came back, and see whether that answer names the one that we sent."""
        first = read_head(returned)
        ours = own_message_id(
            self.game, f"{DOCTORS_SUBJECT}{first.content.subject.partition(DOCTORS_SUBJECT)[2]}"
        )
        try:
            _, answer = self._send(self._way_in(), "A reply to that test.\n", answering=first)
        except ServerFault as fault:
            return Check(REPLIES, Health.FAILED, str(fault))
        if answer is None or _bounced(answer):
            words = "A reply to that message did not come back in time, so threads are untested. Try again."
            return Check(REPLIES, Health.WARNING, words)
        if ours not in mentioned_ids(read_head(answer)):
            words = (
                "The provider removes what ties a reply to its letter (Message-ID and References). Replies "
                "will be matched by subject alone, and may not thread. Send through another provider."
            )
            return Check(REPLIES, Health.WARNING, words)
        how = "" if first.message_id == ours else ", though the provider replaces each Message-ID"
        return Check(REPLIES, Health.OK, f"A reply came back in its thread{how}.")

    def to_outside(self, to: str) -> tuple[Check, bytes | None]:
        """Mail an outside address, which a sandboxed account cannot. Return the result, and any reply."""
        text = "A test of the game's mail. If it is not in your spam folder, all is well.\n\n"
        text += "Reply at once, with any words, to test that the game can tell who wrote a message.\n"
        try:
            reply, answer = self._send(to, text, reply_to=self._way_in())
        except ServerFault as fault:
            return Check(OUTSIDE, Health.FAILED, str(fault)), None
        if reply.kind is not ReplyKind.ACCEPTED:
            words = f"The smarthost would not take mail for {to} ({reply})."
            return Check(OUTSIDE, Health.FAILED, words), None
        if answer is None:
            words = (
                f"The smarthost took a message for {to}, and neither a bounce nor a reply came within "
                f"{self.seconds:g} seconds. Look for it there, in the spam folder too."
            )
            return Check(OUTSIDE, Health.OK, words), None
        if why := _bounced(answer):
            return Check(OUTSIDE, Health.FAILED, f"A message to {to} bounced ({why})."), None
        return Check(OUTSIDE, Health.OK, f"A message reached {to}, and the reply came in."), answer

    def _way_in(self) -> str:
        # A host may keep postmaster@ for itself, and then it would prove nothing of a catch-all.
        return self.game.addressing.address(NOTICES if self.imap else POSTMASTER)

    def _send(
        self, to: str, text: str, reply_to: str = "", answering: Mail | None = None
    ) -> tuple[Reply, bytes | None]:
        """Return the smarthost's reply, and whatever then comes in about the message."""
        token = secrets.token_hex(8)
        with _watching(self.game, self.imap) as find:
            content = Content(f"{DOCTORS_SUBJECT} {token}", text)
            reply = send_own_mail(self.game, self.smarthost, self.signer, to, content, reply_to, answering)
            if reply.kind is not ReplyKind.ACCEPTED:
                return reply, None
            until = time.monotonic() + self.seconds
            while not (found := find(token)) and time.monotonic() < until:
                time.sleep(min(2, self.seconds / 50))
        return reply, found


def _bounced(raw: bytes) -> str:
    mail = read_mail(raw)
    return read_bounce(mail, raw).why if mail.automatic is Automatic.BOUNCE else ""


def _from_advice(game: Game) -> str:
    if game.settings.fixed_from:
        return "Spell `mailbox_name` and `domain` as in the account's own address, dots included."
    if game.settings.mailbox_name:
        return "Set `fixed_from = true`."
    return "Let the account send as any address of the domain, or set `mailbox_name` and `fixed_from = true`."


def _advice(game: Game) -> str:
    if game.settings.mailbox_name:
        return (
            "Write to that address from another account. If that does not reach the inbox either, turn on "
            "plus addresses at the provider, and remove any filter that moves them. If it does, look "
            "in the mailbox for a warning that the account may not send, and try again."
        )
    if game.settings.imap_url:
        return "Check that the mailbox is the domain's catch-all."
    return "Check the MX record, and that port 25 leads to the gateway, directly or through your server."


def _mailbox_finder(game: Game, imap: Mailbox) -> Finder:
    """Read each message that arrives from now on, since a server's search for words can lag by minutes."""
    cursors = {folder: imap.open(folder)[1] for folder in reversed(imap.folders())}

    def find(token: str) -> bytes | None:
        for folder, cursor in cursors.items():
            for message in imap.listing(cursor, imap.open(folder)[1], game.clock()):
                with suppress(Unfetchable):
                    if token.encode() in (raw := imap.fetch(message, _LARGEST_READ) or b""):
                        return raw
                cursors[folder] = message.uid
        return None

    return find


@contextmanager
def _watching(game: Game, imap: Mailbox | None) -> Iterator[Finder]:
    if imap:
        yield _mailbox_finder(game, imap)
        return
    with game.reading() as work:
        before = max(outbox.arrivals_after(work.session, None), default=0)

    def find(token: str) -> bytes | None:
        with game.reading() as work:
            arrived = messages.raw_mail(work.session, outbox.arrivals_after(work.session, before))
        return next((raw for _, raw in sorted(arrived.items()) if token.encode() in raw), None)

    # If `serve` is not listening, we do for a moment. Whatever else comes is kept for it in the usual way.
    with ExitStack() as parts:
        intake = Intake(game, on_trusted=lambda: None, on_unproved=lambda: None)
        parts.enter_context(intake.worker)
        for place, lmtp in ((game.settings.smtp_listen, False), (game.settings.lmtp_listen, True)):
            if place:
                with suppress(Refusal):
                    port = parts.enter_context(closing(listen_on(place, "")))
                    parts.enter_context(Listener(port, intake.config, lmtp=lmtp))
        yield find
