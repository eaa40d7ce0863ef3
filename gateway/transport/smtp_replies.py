"""What a smarthost's reply means: whether it refuses a recipient, a message or the whole account.

Codes alone do not say. Providers answer 5xx, "never", to a spent quota, a new account on probation and a
long list of recipients, so their words are read too. The words come from their manuals, not from trials.
"""

import re
from enum import Enum, auto
from typing import NamedTuple

from gateway.config.endpoints import Endpoint
from gateway.transport.account import Cause, ServerFault


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


# The account's own allowance. A recipient's full mailbox is also "over quota", and must not match.
# Nor must 4.4.5, which is only a busy server (RFC 3463 §3.5).
_QUOTA = _any_of(
    r"\b5\.4\.5\b|\b5\.1\.90\b|submissionquota|outboundspam|maximum sending rate",
    r"(sending|outgoing|daily|hourly)[a-z ]{0,20}(limit|quota)",
    r"(messages|e?mails|recipients) ?(/|per|an?) ?(hour|day)",
)
_ACCOUNT_RESTRICTED = _any_of(
    r"probation|sandbox|identities failed the check|address is not verified|pending approval",
    r"(your|sending|smtp) account[\w ]{0,20}(suspended|disabled|blocked|locked|review|activated)",
    r"sending (is |has been )?(paused|suspended|disabled)|(domain|account) [\w. -]{0,60}not allowed to send",
    r"bad outbound sender",
)
_SENDER_REFUSED = _any_of(r"sendasdenied|\b5\.7\.60\b|sender address rejected|authentication required")
# A smarthost that will not relay is set up wrongly, and the address may be good.
_RELAY_REFUSED = _any_of(r"relay(ing)? (access )?(denied|not permitted)|unable to relay")
# RFC 5321 §4.5.3.1.10: some servers say this with 552, and a client should take it for 452.
_TOO_MANY_RECIPIENTS = _any_of(
    r"\b[45]\.5\.3\b|too many (\w+ )?(recipients|rcpts?)|recipients? (count |limit )+(exceeded|reached)",
    r"(max(imum)?|number)( \w+){0,3} recipients",
)
_TOO_MANY_MESSAGES = _any_of(
    r"too (many|much) (\w+ )?(messages|e?mails?|connections)",
    r"(messages|mails) (per|in one) (session|connection)",
    r"rate.?limit|throttl|too (fast|quickly)|submission rate",
)
# RFC 3463 §3.2 and §3.3, less the codes for the sender's address; and the same in words.
# Not 5.1.0 or "mailbox unavailable": servers say those of the sender too (RFC 5321 §4.2.2).
_BAD_RECIPIENT = _any_of(
    r"\b5\.1\.([1-6]|10)\b|\b5\.2\.[12]\b|no such|does not exist|mailbox (is )?full|over quota",
    r"(unknown|invalid|bad) (user|recipient|mailbox|address)",
    r"(user|recipient|mailbox|domain) (unknown|not found)",
)
_TOO_LARGE = _any_of(r"\b5\.3\.4\b|\b5\.2\.3\b|too (large|big)|size (limit|exceed)|maximum (message )?size")
# Addresses, and the numbers of a session or a queue.
_PARTICULARS = re.compile(r"\S*[\d@]\S*")


class ReplyKind(Enum):
    ACCEPTED = auto()
    LATER = auto()
    NEVER = auto()


class Reply(NamedTuple):
    code: int  # Zero if the server gave none.
    words: str

    def __str__(self) -> str:
        return f"{self.code} {self.words}" if self.code else self.words

    @property
    def kind(self) -> ReplyKind:
        if 200 <= self.code < 300:
            return ReplyKind.ACCEPTED
        passing = (_QUOTA, _ACCOUNT_RESTRICTED, _RELAY_REFUSED, _TOO_MANY_RECIPIENTS, _TOO_MANY_MESSAGES)
        return ReplyKind.LATER if self.code < 500 or any(map(self.says, passing)) else ReplyKind.NEVER

    def says(self, pattern: re.Pattern[str]) -> bool:
        """Search the reply, but not the addresses in it: a player may work for the probation service."""
        return bool(pattern.search(" ".join(word for word in self.words.split() if "@" not in word)))

    @property
    def too_many_recipients(self) -> bool:
        return self.code >= 400 and self.says(_TOO_MANY_RECIPIENTS)

    @property
    def too_large(self) -> bool:
        return self.code >= 500 and self.says(_TOO_LARGE)

    @property
    def unexplained(self) -> bool:
        """Say whether it is final but blames neither address nor size, and so may be the account's."""
        return self.kind is ReplyKind.NEVER and not (self.too_large or self.says(_BAD_RECIPIENT))

    @property
    def gist(self) -> tuple[int, str]:
        """Return a key that is equal for the same refusal of different messages."""
        return self.code, " ".join(_PARTICULARS.sub("", self.words).split())


def account_fault(server: Endpoint, reply: Reply) -> ServerFault | None:
    """Return the account's fault, if this refusal says in so many words that it is one."""
    if reply.says(_ACCOUNT_RESTRICTED):
        advice = "Ask the provider to lift that, or wait for it to pass."
        return ServerFault(Cause.SETUP, f"{server} restricts the game's account ({reply}). {advice}")
    if reply.says(_QUOTA):
        words = f"The provider's sending quota is spent ({reply}). Mail waits for more."
        return ServerFault(Cause.QUOTA, words)
    if reply.code == 530 or reply.says(_SENDER_REFUSED):
        return opening_fault(server, reply)
    return None


def opening_fault(server: Endpoint, reply: Reply) -> ServerFault:
    """Return the fault for a refusal that comes before any recipient is named."""
    if reply.code < 500 or reply.says(_TOO_MANY_MESSAGES):
        return ServerFault(Cause.NETWORK, f"{server} takes no mail for now ({reply}).")
    return ServerFault(
        Cause.SETUP,
        f"{server} will not send for us ({reply}). Check the user in `relay_url`. "
        "If the account may only send as itself, set `fixed_from`.",
    )
