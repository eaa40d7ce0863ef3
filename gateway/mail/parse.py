"""Bytes to `Mail`, in time proportional to their number. Broken mail is read as far as it can be.

Only OverLimit is raised. Attached emails are kept as bytes and not opened. Alternatives that are not chosen
are dropped, so that no recipient can be shown text which the policies were not.
"""

import html
import mimetypes
import re
from dataclasses import dataclass, field, replace
from email.message import Message
from email.parser import BytesFeedParser
from itertools import count
from urllib.parse import unquote_to_bytes

from gateway.files.text import decode_text, unix_lines
from gateway.mail import message, wrappers
from gateway.mail.automatic import automatic_kind
from gateway.mail.headers import (
    Headers,
    decode_base64,
    decode_words,
    read_mailboxes,
    read_message_ids,
    split_message,
)
from gateway.mail.html import html_lines
from gateway.mail.message import Attachment, Content, Mail, Mailbox
from gateway.mail.quoting.boilerplate import with_marked_signatures
from gateway.mail.quoting.lines import as_text, plain_lines, unflow, with_fewer_marks
from gateway.mail.quoting.patterns import CLIENTS
from gateway.mail.quoting.segments import Reading, read_lines, unwrapped

MEDIA_TYPE = re.compile(r"[\w.+-]{1,60}/[\w.+-]{1,120}", re.A)
PARAMETER = re.compile(r"""[;\s]([\w-]{1,30})(?:\*(\d{1,3}))?(\*)? ?= ?("(?:[^"\\]|\\.)*+"?|[^;]*+)""")
ENRICHED_COMMAND = re.compile(r"<<|<param>[^<]*+</param>|</?[\w-]{1,60}>", re.I)
PLAIN_TYPES = ("text/plain", "text/enriched", "text/richtext")
MAX_FIELD_LENGTH = 4000
MAX_FILENAME_LENGTH = 200
FED_AT_ONCE = 8192


@dataclass(frozen=True)
class Body:
    text: str | None = None
    html: str | None = None


@dataclass
class Gathered:
    """What the parts read so far add up to. The limits are on the whole message, not on each part."""

    attachments: list[Attachment] = field(default_factory=list)
    tags: int = 0
    lines: int = 0
    signatures_opened: int = 0

    def count(self, *, tags: int = 0, lines: int = 0) -> None:
        self.tags += tags
        self.lines += lines
        message.check_limit(self.tags, message.MAX_HTML_TAGS, "HTML tags")
        message.check_limit(self.lines, message.MAX_TEXT_LINES, "lines of text")


class Part(Message):
    """A part that counts its depth, and that the parser does not look into unless it is multipart."""

    depth = 0

    def field(self, name: str) -> str:
        for key, value in self.raw_items():
            if key.lower() == name:
                text = value[:MAX_FIELD_LENGTH]
                text = text if text.isascii() else decode_text(text.encode(errors="surrogateescape"))
                return " ".join(text.replace("\x00", "").split())
        return ""

    def media_type(self) -> str:
        found = MEDIA_TYPE.match(self.field("content-type").lower().lstrip('"'))
        return found[0] if found else self.get_default_type()

    def parameters(self, name: str = "content-type") -> dict[str, str]:
        return _parameters(self.field(name))

    def get_content_type(self) -> str:
        media_type = self.media_type()
        return media_type if media_type.startswith("multipart/") else "application/octet-stream"

    def get_boundary(self, failobj: object = None) -> str | None:  # type: ignore[override]
        return self.parameters().get("boundary", "").rstrip()[:200] or None

    def attach(self, payload: "Message | str") -> None:
        if isinstance(payload, Part):
            payload.depth = self.depth + 1
            message.check_limit(payload.depth, message.MAX_MIME_DEPTH, "levels of MIME nesting")
        super().attach(payload)

    def data(self) -> bytes:
        encoding = self.field("content-transfer-encoding").lower().strip('"; ')
        del self["content-transfer-encoding"]
        if encoding == "base64":
            return decode_base64(self.data())
        if encoding.isascii():
            self["content-transfer-encoding"] = encoding
        data = self.get_payload(decode=True)
        return data if isinstance(data, bytes) else b""


def read_body(headers: Headers, body: bytes) -> tuple[Body, tuple[Attachment, ...]]:
    gathered = Gathered()
    return _read_part(_parse(headers, body), gathered), tuple(gathered.attachments)


def _parse(headers: Headers, body: bytes) -> Part:
    fields = [(name, value) for name, value in headers if name.startswith("content-")]
    root = Part()
    for name, value in fields:
        root[name] = value
    if not root.media_type().startswith("multipart/"):
        root.set_payload(body.decode("ascii", "surrogateescape"))
        return root

    made = count(-1)  # Neither the root nor the parser's trial call is a part.

    def new_part(**_: object) -> Part:
        message.check_limit(next(made), message.MAX_PARTS, "MIME parts")
        return Part()

    head = "".join(f"{name}: {value}\r\n" for name, value in fields)
    # In pieces, because `parsebytes` keeps a copy at four bytes a character.
    parser = BytesFeedParser(new_part)
    parser.feed(head.encode() + b"\r\n")
    for start in range(0, len(body), FED_AT_ONCE):
        parser.feed(body[start : start + FED_AT_ONCE])
    return parser.close()


def _parameters(header: str) -> dict[str, str]:
    """Read a field's parameters, with the continuations and charsets of RFC 2231 §3 and §4."""
    sections: dict[str, dict[int, tuple[bool, str]]] = {}
    for name, number, star, value in PARAMETER.findall(header):
        value = (
            re.sub(r'\\(["\\])', r"\1", value[1:].removesuffix('"')) if value[:1] == '"' else value.strip()
        )
        known = sections.setdefault(name.lower(), {})
        if star or int(number or 0) not in known:
            known[int(number or 0)] = (bool(star), value)
    return {name: _join([known[key] for key in sorted(known)]) for name, known in sections.items()}


def _join(sections: list[tuple[bool, str]]) -> str:
    charset = None
    encoded, first = sections[0]
    if len(sections) == 1 and not encoded and "\x1b" not in first:
        return first
    if encoded and first.count("'") >= 2:
        charset, _language, first = first.split("'", 2)
        sections[0] = (encoded, first)
    data = b"".join(unquote_to_bytes(text) if encoded else text.encode() for encoded, text in sections)
    return decode_text(data, charset)


def _read_part(part: Part, gathered: Gathered) -> Body:
    media_type = part.media_type()
    if part.is_multipart():
        children = [child for child in part.get_payload() if isinstance(child, Part)]
        bodies = [_read_part(child, gathered) for child in children]
        return _choose(bodies) if media_type == "multipart/alternative" else _concatenate(bodies)
    if media_type.startswith("multipart/"):  # Its boundary never came, so show it as it stands.
        media_type = "text/plain"
    if media_type in ("text/watch-html", "text/x-amp-html"):
        return Body()

    parameters, data = part.parameters(), part.data()
    disposition = part.field("content-disposition").lower()
    name = part.parameters("content-disposition").get("filename") or parameters.get("name")
    is_file = disposition.startswith("attachment") or bool(name and part.depth)
    if not is_file and media_type == "text/html":
        page = unix_lines(decode_text(data, parameters.get("charset")))
        gathered.count(tags=page.count("<"))
        return Body(html=page)
    if not is_file and media_type in PLAIN_TYPES:
        text = unix_lines(decode_text(data, parameters.get("charset")))
        gathered.count(lines=text.count("\n"))
        return Body(text=_plain_text(text, media_type, parameters))

    content_id = re.sub(r"[^!-;=?-~]", "", part.field("content-id")) or None
    inline = disposition.startswith("inline") or (content_id is not None and not disposition)
    filename = _filename(name or "", media_type)
    charset = re.sub(r"[^A-Za-z0-9_.:-]", "", parameters.get("charset", ""))[:40] or None
    if (
        wrappers.is_smime(media_type, filename)
        and gathered.signatures_opened < wrappers.MOST_SIGNATURES_OPENED
    ):
        gathered.signatures_opened += 1
        if inner := wrappers.signed_part(data, filename):
            headers, body_start = split_message(inner)
            return _read_part(_parse(headers, inner[body_start:]), gathered)
    gathered.attachments.append(Attachment(filename, media_type, data, content_id, inline, charset))
    return Body()


def _plain_text(text: str, media_type: str, parameters: dict[str, str]) -> str:
    message.check_text(text)
    if media_type != "text/plain":  # RFC 1896
        return ENRICHED_COMMAND.sub(lambda command: "<" if command[0] == "<<" else "", text)
    if parameters.get("format", "").lower() == "flowed":
        return unflow(text, delete_space=parameters.get("delsp", "").lower() == "yes")
    return with_fewer_marks(text)


def _filename(name: str, media_type: str) -> str:
    """Return the name with no folder. A long one loses its middle, since the ending says what it is."""
    name = re.split(r"[/\\]", decode_words(name))[-1].strip()
    if not name.strip("."):
        return "attachment" + (mimetypes.guess_extension(media_type) or "")
    return name if len(name) <= MAX_FILENAME_LENGTH else name[: MAX_FILENAME_LENGTH - 20] + name[-20:]


def _choose(alternatives: list[Body]) -> Body:
    texts = [body.text for body in alternatives if body.text and body.text.strip()]
    pages = [body.html for body in alternatives if body.html and body.html.strip()]
    # The last alternative is the richest (RFC 2046 §5.1.4), so the first text is the one written as text.
    return Body(texts[0] if texts else None, pages[-1] if pages else None)


def _concatenate(bodies: list[Body]) -> Body:
    """Join parts that are shown one after another, as when Apple Mail splits the text around a picture."""
    bodies = [body for body in bodies if (body.text or "").strip() or body.html]
    if len(bodies) <= 1:
        return bodies[0] if bodies else Body()
    text = page = None
    if any(body.text for body in bodies):
        text = "\n".join(body.text or as_text(html_lines(body.html or "")) for body in bodies)
    if any(body.html for body in bodies):
        page = "\n".join(body.html or _as_html(body.text or "") for body in bodies)
    return Body(text, page)


def _as_html(text: str) -> str:
    return "<div>" + html.escape(text).replace("\n", "<br>") + "</div>"


EMAIL_TYPES = ("message/rfc822", "message/global", "application/vnd.ms-outlook")
NOT_A_LETTER = re.compile(r"[\W_]+")


def read_mail(raw: bytes) -> Mail:
    """Read a whole message. Only OverLimit is raised."""
    message.check_size(raw)
    headers, body_start = split_message(raw)
    message.check_limit(body_start, message.MAX_HEADER_BYTES, "bytes of headers")
    head = _head(headers)
    message.check_limit(len(head.to) + len(head.cc), message.MAX_RECIPIENTS, "recipients")
    body, attachments = read_body(headers, raw[body_start:])
    content = Content(head.content.subject, body.text or "", body.html, attachments)
    mail = with_content(head, wrappers.with_winmail_unpacked(content))
    return replace(mail, automatic=automatic_kind(mail))


def read_head(raw: bytes) -> Mail:
    """Read the headers alone, and leave the body empty. This is cheap, and never raises."""
    head = _head(split_message(raw)[0])
    return replace(head, automatic=automatic_kind(head))


def read_senders(raw: bytes) -> tuple[Mailbox, ...]:
    return _mailboxes(split_message(raw)[0], "from")


def with_content(mail: Mail, content: Content) -> Mail:
    """Return the same message with other content, segmented afresh."""
    message.check_text(content.text)
    rich = read_lines(html_lines(content.html), content.subject) if content.html else None
    lines = plain_lines(content.text)
    plain = read_lines(with_marked_signatures(lines, rich.lines) if rich else lines, content.subject)
    if rich and (not content.text.strip() or _is_squashed(plain, rich) or _is_shared(content, plain, rich)):
        plain, content = rich, replace(content, text=as_text(rich.lines))
    if not (mail.in_reply_to or mail.references):
        plain, rich = unwrapped(plain, content.subject), rich and unwrapped(rich, content.subject)
    return replace(
        mail,
        content=content,
        segments=plain.segments(),
        html_segments=rich.segments() if rich else (),
        forward=plain.forward or bool(rich and rich.forward) or any(map(is_email, content.attachments)),
    )


def is_email(attachment: Attachment) -> bool:
    return attachment.content_type in EMAIL_TYPES or attachment.filename.lower().endswith((".eml", ".msg"))


def _is_squashed(plain: Reading, rich: Reading) -> bool:
    """Say whether the text is the HTML with its line breaks or quoting lost, as Yahoo and Samsung send it."""
    lost_breaks = _written_lines(rich) > _written_lines(plain)
    lost_quoting = rich.has_history and not plain.has_history
    return (lost_breaks or lost_quoting) and _letters(plain) == _letters(rich)


def _is_shared(content: Content, plain: Reading, rich: Reading) -> bool:
    """Say whether the text has quote marks that its writer never saw, as when Notes shares to Mail."""
    if not plain.has_history or rich.has_history:
        return False
    return bool(CLIENTS.unseen_quote_names.search(content.html or "")) and _letters(plain) == _letters(rich)


def _written_lines(reading: Reading) -> int:
    return sum(bool(line.text.strip()) for line in reading.lines)


def _letters(reading: Reading) -> str:
    text = "".join(line.text for line in reading.lines)
    return NOT_A_LETTER.sub("", re.sub(r"<(?:https?|mailto):[^<>]*+>", "", text))


def _head(headers: Headers) -> Mail:
    first = dict(reversed(headers))
    own_id = first.get("message-id", "")
    own_ids = read_message_ids(own_id) or read_message_ids(f"<{own_id}>")
    parents = read_message_ids(first.get("in-reply-to", ""))
    return Mail(
        senders=_mailboxes(headers, "from"),
        to=_mailboxes(headers, "to"),
        cc=_mailboxes(headers, "cc"),
        message_id=own_ids[0] if own_ids else None,
        in_reply_to=parents[0] if parents else None,
        references=tuple(read_message_ids(first.get("references", ""))),
        headers=headers,
        content=Content(decode_words(first.get("subject", "")), ""),
        segments=(),
        html_segments=(),
        automatic=None,
        forward=False,
    )


def _mailboxes(headers: Headers, field: str) -> tuple[Mailbox, ...]:
    """Read every field of that name: a second From must be seen, so that the sender check can refuse it."""
    return tuple(mailbox for name, value in headers if name == field for mailbox in read_mailboxes(value))
