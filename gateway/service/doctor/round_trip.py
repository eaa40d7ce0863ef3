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
from gateway.service.doctor.own_domain import MEND_DNS
from gateway.service.doctor.report import Caution, Check, attempt
from gateway.service.intake import Intake
from gateway.store import messages, outbox
from gateway.transport.dkim import Signer
from gateway.transport.imap import INBOX, Mailbox, Unfetchable
from gateway.transport.sender_auth import Claim, prove
from gateway.transport.smtp_in import Listener
from gateway.transport.smtp_out import Smarthost
from gateway.transport.smtp_replies import ReplyKind
from gateway.transport.sockets import DnsTrouble, Resolver, listen_on

_LARGEST_READ = 1_000_000
# Given a word, it returns the first message to come in that holds it.
Finder = Callable[[str], bytes | None]


@dataclass
class Tester:
    game: Game
    smarthost: Smarthost
    imap: Mailbox | None
    signer: Signer | None
    seconds: float  # How long to wait for each message to come in.
    returned: bytes | None = None  # The game's own test message, as it came back.
    answer: bytes | None = None  # The reply from outside.

    def checks(self, resolver: Resolver, outside: str | None) -> Iterator[Check]:
        yield attempt("Round trip", self._round_trip)
        if self.returned:
            yield attempt("Replies", self._replies, read_head(self.returned))
        if outside:
            yield attempt("Outside", self._to_outside, outside)
        if raw := self.answer or self.returned:
            yield attempt("Sender checks", self._proof, resolver, raw)

    def _round_trip(self) -> str:
        game, to = self.game, self._way_in()
        try:
            returned = self._send(to, "round_trip")
        except Refusal as refusal:
            raise Refusal(f"{refusal} {_advice(game)}") from None
        if returned is None:
            raise Refusal(
                f"A message to {to} did not arrive within {self.seconds:g} seconds. {_advice(game)}"
            )
        if [box.address for box in read_head(returned).senders] != [own_address(game)]:
            raise Refusal(f"The provider replaced the From address. {_from_advice(game)}")
        self.returned = returned
        kind = "plus address" if game.settings.mailbox_name else "address"
        words = f"A message to the {kind} {to} went out and came back"
        if self.imap and self.imap.open_folder != INBOX:
            raise Caution(
                f"{words}, but into {self.imap.open_folder}. "
                "The game reads that folder too, but more slowly, and players' apps may take its mail for "
                "spam as well. Mark it as not spam, and add a filter that keeps all mail out of that folder."
            )
        return f"{words} to the inbox."

    def _replies(self, first: Mail) -> str:
        """Answer the test message as it came back, and see whether that answer names the one that we sent."""
        token = first.content.subject.partition(DOCTORS_SUBJECT)[2]
        ours, answer = own_message_id(self.game, DOCTORS_SUBJECT + token), None
        with suppress(Refusal):
            answer = self._send(self._way_in(), "reply", answering=first)
        if answer is None:
            raise Caution(
                "A reply to that message did not come back in time, so threads are untested. Try again."
            )
        if ours not in mentioned_ids(read_head(answer)):
            raise Caution(
                "The provider removes what ties a reply to its letter (Message-ID and References). Replies "
                "will be matched by subject alone, and may not thread. Send through another provider."
            )
        how = "" if first.message_id == ours else ", though the provider replaces each Message-ID"
        return f"A reply came back in its thread{how}."

    def _to_outside(self, to: str) -> str:
        """Mail an outside address, which a sandboxed account cannot."""
        self.answer = self._send(to, "outside", reply_to=self._way_in())
        if self.answer:
            return f"A message reached {to}, and the reply came in."
        return (
            f"The smarthost took a message for {to}, and neither a bounce nor a reply came within "
            f"{self.seconds:g} seconds. Look for it there, in the spam folder too."
        )

    def _proof(self, resolver: Resolver, raw: bytes) -> str:
        """Check who sent the message, as for a letter."""
        head, server = read_head(raw), mailbox_authserv_id(self.game.settings)
        sender = head.senders[0].address if head.senders else ""
        try:
            proof = prove(Claim(raw, sender, True, False, self.game.clock()), resolver, server)
        except DnsTrouble as trouble:
            raise Refusal(f"{trouble}. Until it does, letters wait. {MEND_DNS}") from None
        is_reported = head.header("authentication-results")
        if server and is_reported and believed_results(head.headers, server) is None:
            raise Caution(
                f"The topmost Authentication-Results was not from {server}. "
                "Correct `authserv_id`, or empty it."
            )
        if proof.verified:
            return f"Mail from {sender} was proved by {proof.words}."
        if self.answer:
            raise Caution(f"A player at {sender} might be asked to confirm every letter: {proof.words}.")
        raise Caution(
            f"The game's own test message was not proved: {proof.words}. Providers often skip that for mail "
            "to oneself. To be sure, reply to a test: the admin's mail settings send you one, and so does "
            "`tempest doctor --to ADDRESS`."
        )

    def _way_in(self) -> str:
        # A host may keep postmaster@ for itself, and then it would prove nothing of a catch-all.
        return self.game.addressing.address(NOTICES if self.imap else POSTMASTER)

    def _send(self, to: str, wording: str, reply_to: str = "", answering: Mail | None = None) -> bytes | None:
        """Return whatever comes in about the message. Raises Refusal if it is refused or it bounces."""
        game, token = self.game, secrets.token_hex(8)
        content = Content(f"{DOCTORS_SUBJECT} {token}", game.wording.sentence(f"doctor/{wording}", {}))
        with _watching(game, self.imap) as find:
            reply = send_own_mail(game, self.smarthost, self.signer, to, content, reply_to, answering)
            if reply.kind is not ReplyKind.ACCEPTED:
                raise Refusal(f"The smarthost would not take a message for {to} ({reply}).")
            until = time.monotonic() + self.seconds
            while not (found := find(token)) and time.monotonic() < until:
                time.sleep(min(2, self.seconds / 50))
        if found and (mail := read_mail(found)).automatic is Automatic.BOUNCE:
            raise Refusal(f"A message to {to} bounced ({read_bounce(mail, found).why}).")
        return found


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
