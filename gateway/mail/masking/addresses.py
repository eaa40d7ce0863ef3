"""Finding real addresses: as people write them, and as machines spell them in links.

A written address costs a few look-ups at each `@`. A letter may also give away mailboxes that are not on
record, which its writer's own mail host put there.
"""

import re
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass
from typing import NamedTuple

from gateway.mail.headers import read_mailboxes
from gateway.mail.masking.substitutions import ESCAPES, Reading
from gateway.mail.message import WRITTEN_ADDRESS, Mailbox
from gateway.mail.quoting.openings import LABEL, LONGEST_LINE, ROLES
from gateway.mail.quoting.patterns import fold

GMAIL = ("gmail.com", "googlemail.com")


@dataclass(frozen=True)
class Identity:
    emails: tuple[str, ...]
    real_names: tuple[str, ...]
    name: str  # In the game.
    address: str  # In the game.


def account(local: str, domain: str) -> str:
    """Return the part before the `@` that names an account: no plus tag and, on Gmail, no dots."""
    local = local.lower()
    local = local.partition("+")[0] or local
    return local.replace(".", "") if domain in GMAIL else local


def spellings(domain: str) -> set[str]:
    """Return every way to write a domain. Gmail has two, and so has one that is not ASCII."""
    domain = domain.lower()
    if domain in GMAIL:
        return set(GMAIL)
    try:
        encoded = domain.encode("idna")
        return {domain, encoded.decode("ascii"), encoded.decode("idna")}
    except UnicodeError:
        return {domain}


LONGEST_LOCAL_PART = 64  # RFC 5321 §4.5.3.1.1
# An account's name of this length is taken for itself even with letters stuck to it: `mailkestrel41@`.
DISTINCTIVE = 6
_LOCAL_PART = re.compile(r"[\w.+'!#$%&*/=?^`{|}~-]*")
_DOMAIN = re.compile(r"@([\w.-]{3,255})")
# Link filters escape with `*` or `-` where others use `%`. SharePoint and Entra put `_` for any mark.
_ESCAPE = r"[-*=](?:25){0,2}"
# That is an escaped 40, or else `_` or `*`. A pattern that opens with one set is searched for far faster.
_AT = r"[-*=_](?:(?<!_)(?:25){0,2}40|(?<=[_*]))"
_MARK = rf"(?:{_ESCAPE}[2-7][0-9a-f]|[-._+*'])"
# An account is read backwards from its `@`, so that each costs one anchored match.
_ESCAPE_BACKWARDS = r"(?:52){0,2}[-*=]"
_MARK_BACKWARDS = rf"(?:[0-9a-f][2-7]{_ESCAPE_BACKWARDS}|[-._+*'])"
_TAG_BACKWARDS = rf"(?:[a-z0-9]{{1,30}}(?:\+|b2{_ESCAPE_BACKWARDS}))?"
_APART_BACKWARDS = rf"(?=[^a-z0-9]|$|{_MARK_BACKWARDS})"


class Spelled(NamedTuple):
    start: int
    end: int
    owner: Identity
    at: str  # What stands for the `@`.


def spelled_like(address: str, at: str) -> str:
    """Spell an address with this stand-in for its `@`, so that the link stays one link."""
    return re.sub(r"[\W_]", "_", address) if at == "_" else address.replace("@", at)


class AddressFinder:
    def __init__(self, identities: Iterable[Identity]) -> None:
        self._owners: dict[str, dict[str, Identity]] = {}
        self._game_domains: set[str] = set()
        self._game_mailboxes: set[tuple[str, str]] = set()
        for identity in identities:
            self._add(identity)
        domains = sorted(self._owners, key=len, reverse=True)
        self._domain_lengths = list(dict.fromkeys(map(len, domains)))
        # For links: a pattern with a group for each domain, and in the same order one for its accounts.
        self._at_domain = re.compile(_AT + _one_of(_loosely(each, _MARK) for each in domains), re.I)
        self._in_domain = [self._accounts_in_links(domain) for domain in domains]

    def _add(self, identity: Identity) -> None:
        for email in identity.emails:
            local, _, domain = email.lower().rpartition("@")
            for spelling in spellings(domain):
                accounts = self._owners.setdefault(spelling, {})
                accounts.setdefault(account(local, spelling), identity)
                accounts[local] = identity
        local, _, domain = identity.address.lower().rpartition("@")
        if "+" in local:
            self._game_mailboxes.add((local.partition("+")[0], domain))
        else:
            self._game_domains.add(domain)

    def _accounts_in_links(self, domain: str) -> tuple[re.Pattern[str], list[Identity]]:
        owners = {account(local, domain): owner for local, owner in self._owners[domain].items()}
        names = sorted(owners, key=len, reverse=True)
        pattern = _TAG_BACKWARDS + _one_of(_backwards(name, domain) for name in names)
        return re.compile(pattern, re.I), [owners[name] for name in names]

    def find(self, text: str) -> Iterator[Spelled]:
        for domain in _DOMAIN.finditer(text) if "@" in text else ():
            if found := self._around(text, domain.start(), domain[1].lower()):
                yield found
        if "://" in text or len(text) <= LONGEST_LINE:  # A short text may be a file's name.
            yield from self._in_links(text)

    def _in_links(self, text: str) -> Iterator[Spelled]:
        for domain in self._at_domain.finditer(text):
            at, number = domain.start(), domain.lastindex or 1
            accounts, owners = self._in_domain[number - 1]
            if name := accounts.match(text[max(0, at - 3 * LONGEST_LOCAL_PART) : at][::-1]):
                owner = owners[(name.lastindex or 1) - 1]
                yield Spelled(at - name.end(), domain.end(), owner, text[at : domain.start(number)])

    def _around(self, text: str, at: int, run: str) -> Spelled | None:
        if run.rstrip(".") in self._game_domains and run.rstrip(".") not in self._owners:
            return None
        # Anything may follow the domain: `.vcf` in a file name, or a sentence typed without a space.
        for length in self._domain_lengths:
            domain = run[:length]
            if len(domain) == length and domain in self._owners:
                backwards = _LOCAL_PART.match(text[max(0, at - 2 * LONGEST_LOCAL_PART) : at][::-1])
                before = backwards[0][::-1] if backwards else ""
                stuck = run[length : length + 1].isalnum()
                if found := self._account_ending(before, domain, stuck):
                    return Spelled(at - found[0], at + 1 + length, found[1], "@")
        return None

    def _account_ending(self, before: str, domain: str, stuck: bool) -> tuple[int, Identity] | None:
        """Find the longest end of `before` that is somebody's account, and return its length and owner."""
        untagged = before.lower().rpartition("+")[0] or before.lower()
        if any(domain == host and untagged.endswith(name) for name, host in self._game_mailboxes):
            return None
        accounts = self._owners[domain]
        for start in range(len(before)):
            local = before[start:].lower()
            name = account(local, domain)
            owner = accounts.get(local) or accounts.get(name)
            if owner and local[0] != ".":
                apart = not stuck and not before[start - 1 : start].isalnum()
                if apart or len(name) >= DISTINCTIVE:
                    return len(before) - start, owner
        return None


def _one_of(patterns: Iterable[str]) -> str:
    """Join the patterns with a group for each, whose number says which has matched."""
    return "(?:" + ("|".join(f"({pattern})" for pattern in patterns) or "(?!)") + ")"


def _loosely(words: str, mark: str) -> str:
    return "".join(each if each.isalnum() else mark for each in words)


def _backwards(name: str, domain: str) -> str:
    between = f"{_MARK_BACKWARDS}?" if domain in GMAIL else ""
    spelled = between.join(_loosely(each, _MARK_BACKWARDS) for each in reversed(name))
    return spelled if len(name) >= DISTINCTIVE else spelled + _APART_BACKWARDS


_SAFE_LINK = re.compile(rf"data=\d\d\|\d\d\|({WRITTEN_ADDRESS.pattern})\|")
_LINES_BELOW_FROM = 6
MOST_MAILBOXES = 10


def mailboxes_behind(text: str, game_addresses: Set[str]) -> list[Mailbox]:
    """Find the writer's own mailboxes, which the cast may know only by an alias that forwards to them.

    Our letters are addressed to game addresses alone, so any other in the quoted head of one was put there on
    delivery. Microsoft's link filter likewise writes the mailbox into each link.
    """
    found = []
    if "data=" in text:
        found += [
            Mailbox("", each.lower()) for each in _SAFE_LINK.findall(Reading(text).without(ESCAPES).text)
        ]
    remaining = 0
    for line in text.split("\n") if "@" in text else ():
        remaining -= 1
        label = LABEL.match(line.lstrip("> ")) if "@" in line and len(line) < LONGEST_LINE else None
        role = ROLES.get(fold(label[1]).strip("* ")) if label else None
        if role == "from":
            ours = not game_addresses.isdisjoint(WRITTEN_ADDRESS.findall(line.lower()))
            remaining = _LINES_BELOW_FROM if ours else 0
        elif label and role in ("to", "other") and remaining > 0:
            found += _listed(label.string[label.end() :])
    # A mistyped game address is not a mailbox, and neither is `orders@`.
    hosts = {_host(address) for address in game_addresses} if found else set()
    outside = (box for box in dict.fromkeys(found) if hosts.isdisjoint(_hosts_of(box.address)))
    return list(outside)[:MOST_MAILBOXES]


def _listed(value: str) -> Iterator[Mailbox]:
    names = {box.address: box.name.strip("'* ") for box in read_mailboxes(value.replace(";", ","))}
    for address in WRITTEN_ADDRESS.findall(value.lower()):
        yield Mailbox(names.get(address, ""), address)


def _host(game_address: str) -> str:
    """Return what all of a game's addresses share: `isles.example`, or `game@gmail.com`."""
    return _hosts_of(game_address)["+" in game_address]


def _hosts_of(address: str) -> tuple[str, str]:
    local, _, domain = address.rpartition("@")
    return domain, f"{local.partition('+')[0]}@{domain}"
