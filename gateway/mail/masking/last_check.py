"""The last look at a finished copy. It searches in its own way, so the masker's faults are not its own."""

import html
import re
from base64 import b64decode
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from gateway.mail.compose import without_threading
from gateway.mail.masking.addresses import Identity, account, spellings
from gateway.mail.masking.attachments import is_email, text_in
from gateway.mail.message import Content, OverLimit
from gateway.mail.parse import read_mail

_LOCAL_BACKWARDS = re.compile(r"[\w.+'-]{1,128}")
_DOMAIN = re.compile(r"@([\w-]{1,63}(?:\.[\w-]{1,63}){1,8})")
_TAG = re.compile(r"<[A-Za-z/][^<>@]*>")
# The commonest entities are passed over. Decoded or not, each only ends an address.
_ENTITY = re.compile(r"&(?!(?:quot|lt|gt|amp|nbsp);)#?\w+;?")
_ESCAPED = re.compile(r"%[%0-9A-Fa-f]*")
_ENCODED_WORD = re.compile(rb"=\?utf-8\?b\?([A-Za-z0-9+/=]*)\?=(?:\s+(?==\?))?")
DEEPEST_EMAIL = 3


class LastCheck:
    def __init__(self, identities: Iterable[Identity]) -> None:
        self._accounts: set[tuple[str, str]] = set()
        ours = set()
        for identity in identities:
            for email in identity.emails:
                local, _, domain = email.rpartition("@")
                self._accounts |= {(account(local, host), host) for host in spellings(domain)}
            local, _, domain = identity.address.rpartition("@")
            if "+" in local:
                ours |= {(account(local, host), host) for host in spellings(domain)}
        self._accounts -= ours
        self._domains = {domain for _, domain in self._accounts}

    def finds_address(self, content: Content, heads: Iterable[bytes]) -> bool:
        texts = [*_texts(content), *map(_decoded, set(heads))]
        return any(self._holds_address(reading) for text in texts for reading in _readings(text))

    def _holds_address(self, text: str) -> bool:
        for domain in _DOMAIN.finditer(text) if "@" in text else ():
            at, host = domain.start(), domain[1].lower()
            if host in self._domains:
                local = _LOCAL_BACKWARDS.match(text[max(0, at - 128) : at][::-1])
                if local and (account(local[0][::-1].lstrip(".'"), host), host) in self._accounts:
                    return True
        return False


def _texts(content: Content, depth: int = 0) -> Iterator[str]:
    yield from (content.subject, content.text, content.html or "")
    for attachment in content.attachments:
        yield from (attachment.filename, attachment.content_id or "")
        if is_email(attachment):
            yield attachment.content.decode("latin-1")
            yield from _texts_of_email(attachment.content, depth + 1)
        elif found := text_in(attachment):
            yield found[0]


def _texts_of_email(raw: bytes, depth: int) -> Iterator[str]:
    try:
        if depth <= DEEPEST_EMAIL:
            yield from _texts(read_mail(raw).content, depth)
    except OverLimit:
        return


def _readings(text: str) -> set[str]:
    untagged = _TAG.sub("", text) if "</" in text else text
    unescaped = {_ENTITY.sub(lambda entity: html.unescape(entity[0]), form) for form in {text, untagged}}
    return {text} | {_ESCAPED.sub(lambda run: unquote(run[0]), form) for form in unescaped}


def _decoded(head: bytes) -> str:
    plain = _ENCODED_WORD.sub(lambda word: b64decode(word[1] + b"=="), without_threading(head))
    return plain.decode("utf-8", "replace")
