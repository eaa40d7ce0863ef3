"""Reading and writing header lines.

The standard library's address parser discards a whole list over one stray comma, and its header parser
stops at the first broken line, so both jobs are done here.
"""

import binascii
import re
from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import lru_cache
from itertools import groupby
from urllib.parse import quote

from gateway.files.text import decode_text
from gateway.mail.message import MAX_HEADER_BYTES, Mailbox

Headers = tuple[tuple[str, str], ...]

FIELD = re.compile(rb"([!-9;-~]{1,200})[ \t]{0,20}:")
# After a broken line, one of these shows that the header block goes on.
SURELY_A_FIELD = re.compile(
    rb"^(?:content-type|mime-version|message-id|received|x-[\w-]{1,60}):", re.I | re.M
)
BLANK_LINE = re.compile(rb"\n\r{0,2}\n")
CONTROLS = re.compile("[\x00-\x1f\x7f\x85\u2028\u2029]")
ENCODED_WORD = re.compile(r"=\?([^?\s]{1,60})\?([bq])\?([^?]*+)\?=", re.I)
COMMENT = r"\((?:[^()\\]|\\.|\([^()]*+\)){0,200}+\)"
QUOTED = r'"(?:[^"\\]|\\.)*+"'
WORD = r'(?:\\.|[^\s"<>(),;:])++'
ADDRESS_TOKEN = re.compile(rf"{QUOTED}|<[^<>]*+>|{COMMENT}|[,;:]|{WORD}")
ADDRESS = re.compile(r'(?:"[^"]{1,64}"|[^\s@<>",;:]{1,128})@[^\s@<>",;]{1,255}')
MESSAGE_ID = re.compile(r"<([^<>]*+)>")
MAX_ID_LENGTH = 980  # With its field name, it still fits a line (RFC 5322 §2.1.1).


def split_message(raw: bytes) -> tuple[Headers, int]:
    """Return the header fields, and where the body starts. Fields past the size limit are not read."""
    start = len(raw) - len(raw.removeprefix(b"\xef\xbb\xbf"))
    window = raw[start : start + MAX_HEADER_BYTES + 1024]
    blank = BLANK_LINE.search(window)
    block = window[: blank.end()] if blank else window
    last_sure = max((found.start() for found in SURELY_A_FIELD.finditer(block)), default=0)
    ending = b"\n" if b"\n" in block else b"\r"

    fields: list[tuple[bytes, list[bytes]]] = []
    position = 0
    for line in block.split(ending):
        if not line.strip(b"\r"):
            position += len(line) + 1
            break
        if fields and line.startswith((b" ", b"\t")):
            fields[-1][1].append(line)
        elif field := FIELD.match(line):
            fields.append((field[1], [line[field.end() :]]))
        elif fields and position < last_sure:
            fields[-1][1].append(b" " + line)
        elif position or not line.startswith(b"From "):  # A saved message may open with an mbox separator.
            break
        position += len(line) + 1

    headers = tuple((name.decode().lower(), _unfold(lines)) for name, lines in fields)
    return headers, min(start + position, len(raw))


def _unfold(lines: list[bytes]) -> str:
    value = b"".join(line.rstrip(b"\r") for line in lines)
    text = value.decode() if value.isascii() and b"\x1b" not in value else decode_text(value)
    return CONTROLS.sub(" ", text).strip()


def decode_words(value: str) -> str:
    """Decode RFC 2047 words. The result is one line, whatever they hid."""
    if "=?" in value:
        pieces = []
        # Neighbours are decoded together, since some apps split a character between two words.
        for charset, run in groupby(_words(value), key=lambda word: word[0]):
            data = b"".join(word[1] for word in run)
            pieces.append(decode_text(data, charset))
        value = "".join(pieces)
    return CONTROLS.sub(" ", value).strip()


def _words(value: str) -> Iterator[tuple[str | None, bytes]]:
    position = 0
    for word in ENCODED_WORD.finditer(value):
        between = value[position : word.start()]
        if between.strip():  # White space between encoded words is not text (RFC 2047 §6.2).
            yield "utf-8", between.encode(errors="replace")
        data = word[3].encode(errors="replace")
        data = decode_base64(data) if word[2] in "bB" else binascii.a2b_qp(data, header=True)
        yield word[1].partition("*")[0].lower(), data
        position = word.end()
    yield None, value[position:].encode(errors="replace")


def decode_base64(data: bytes) -> bytes:
    """Decode what can be decoded, despite missing padding, or padding in the middle."""
    pieces = []
    for piece in re.findall(rb"[^=]+", data.translate(None, NOT_BASE64)):
        whole = piece[:-1] if len(piece) % 4 == 1 else piece
        pieces.append(binascii.a2b_base64(whole + b"=="))
    return b"".join(pieces)


NOT_BASE64 = bytes(byte for byte in range(256) if not re.match(rb"[A-Za-z0-9+/=]", bytes([byte])))


def read_mailboxes(value: str) -> list[Mailbox]:
    """Read every address in a list (RFC 5322 §3.4). One in angle brackets outranks one in the name."""
    mailboxes: list[Mailbox] = []
    carried: list[str] = []  # The first half of `Vane, Alda <alda@example.org>`.
    tokens: list[str] = []
    for token in [*ADDRESS_TOKEN.findall(value), ";"]:
        if token not in (",", ";", ":"):
            tokens.append(token)
            continue
        found = _mailboxes(carried, tokens)
        mailboxes += found
        carried = [*tokens[:-1], tokens[-1] + ","] if tokens and token == "," and not found else []
        tokens = []
    return mailboxes


def _mailboxes(carried: list[str], tokens: list[str]) -> list[Mailbox]:
    # What comes before a colon in the brackets is a source route, or `mailto`.
    inner = (re.sub(COMMENT, "", token[1:-1]) for token in tokens if token.startswith("<"))
    bracketed = [text.rpartition(":")[2].strip() for text in inner]
    if bracketed:
        addresses = bracketed
        words = [token for token in [*carried, *tokens] if not token.startswith("<")]
    else:
        addresses = [token for token in tokens if not token.startswith(('"', "("))]
        words = [token.strip("()") for token in tokens if not ADDRESS.fullmatch(token)]
    name = decode_words(" ".join(map(_unquote, words)))
    addresses = [address.strip("'").lower() for address in addresses]
    return [Mailbox(name, address) for address in addresses if ADDRESS.fullmatch(address)]


def _unquote(word: str) -> str:
    quoted = word.startswith('"') and word.endswith('"')
    return re.sub(r"\\(.)", r"\1", word[1:-1]) if quoted else word


def read_message_ids(value: str) -> list[str]:
    """Return the IDs in a field, each in angle brackets and safe to write into a header again."""
    value = decode_words(value) if value.startswith("=?") or " =?" in value else value
    found = MESSAGE_ID.findall(value) or [word.strip("[]<>,") for word in value.split() if "@" in word]
    cleaned = (re.sub(r"[^!-;=?-~]", "", identifier) for identifier in found)
    return [f"<{identifier[:MAX_ID_LENGTH]}>" for identifier in cleaned if identifier]


def read_date(value: str) -> datetime | None:
    """Return the moment in UTC, or None if the value is no date. One with no zone is taken to be in UTC."""
    try:
        moment = parsedate_to_datetime(value)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


WIDTH = 76  # RFC 2047 §2, which is stricter than RFC 5322's 78.
LONGEST_WORD = 900  # Leaves room for a header's name in 998 characters (RFC 5322 §2.1.1).
_BYTES_IN_ENCODED_WORD = 42
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+")
_LONG_GAP = re.compile(" {9,}")
_ATOMS = re.compile(r"[A-Za-z0-9!#$%&'*+/=?^_`{|}~ -]*")
_NOT_IN_ADDRESS = re.compile(r"[^A-Za-z0-9!#$%&'*+/=?^_`{|}~.@-]")
_MESSAGE_ID = re.compile(r"<[!-;=?-~]+>")


def text_line(name: str, value: str) -> str:
    """Plain words at either end stay plain, so that `Re:` and tags can be read without decoding."""
    line = _one_line(value).strip(" ")
    words = line.split(" ")
    odd = [] if _is_plain(line) else [place for place, word in enumerate(words) if not _is_plain(word)]
    if odd:
        first, last = odd[0], odd[-1] + 1
        words[first:last] = _encoded_words(" ".join(words[first:last]), _BYTES_IN_ENCODED_WORD - 3)
    return folded(name, words)


def mailbox_line(name: str, mailboxes: Sequence[Mailbox]) -> str:
    words: list[str] = []
    for mailbox in mailboxes:
        if words:
            words[-1] += ","
        words += _mailbox_words(mailbox.name, mailbox.address)
    return folded(name, words) if words else ""


@lru_cache(maxsize=1024)
def _mailbox_words(name: str, address: str) -> tuple[str, ...]:
    """The same few characters are named in letter after letter."""
    phrase = _phrase(name)
    return (*phrase, f"<{_address(address)}>") if phrase else (_address(address),)


def id_line(name: str, ids: Iterable[str | None]) -> str:
    """IDs are never encoded or split (RFC 2047 §5). One that cannot be written as it is, is left out."""
    usable = [id_ for id_ in ids if id_ and len(id_) <= LONGEST_WORD and _MESSAGE_ID.fullmatch(id_)]
    return folded(name, usable) if usable else ""


def parameter(name: str, value: str) -> list[str]:
    """Write a MIME parameter, in pieces if it is long or not ASCII (RFC 2231 §3, §4)."""
    value = _one_line(value)
    if value.isascii() and "=?" not in value and len(value) < LONGEST_WORD // 2:
        return [f"{name}={_quoted(value)}"]
    pieces = [quote(piece, safe="") for piece in _pieces(value, 60)]
    pieces[0] = f"utf-8''{pieces[0]}"
    if len(pieces) == 1:
        return [f"{name}*={pieces[0]}"]
    return [f"{name}*{number}*={piece}" for number, piece in enumerate(pieces)]


def parameter_line(name: str, *pieces: str) -> str:
    return folded(name, [f"{piece};" for piece in pieces[:-1]] + [pieces[-1]])


def folded(name: str, words: Iterable[str]) -> str:
    line = [f"{name}:"]
    used = len(name) + 1
    for word in words:
        # An empty word is a second space; folding there could leave a line of nothing but spaces.
        if len(line) > 1 and word and used + 1 + len(word) > WIDTH:
            line.append("\r\n")
            used = 0
        line.append(f" {word}")
        used += 1 + len(word)
    return "".join(line) + "\r\n"


def _one_line(text: str) -> str:
    if not text.isascii():
        text = text.encode("utf-8", "replace").decode()
    return _LONG_GAP.sub(" ", _CONTROLS.sub(" ", text))


def _is_plain(word: str) -> bool:
    # Text that looks like an encoded word would be decoded by its reader into something else.
    return word.isascii() and "=?" not in word and len(word) <= LONGEST_WORD


def _phrase(name: str) -> list[str]:
    name = " ".join(_one_line(name).split())
    if not name:
        return []
    if not _is_plain(name) or len(name) > LONGEST_WORD // 2:
        return _encoded_words(name, _BYTES_IN_ENCODED_WORD)
    return [name if _ATOMS.fullmatch(name) else _quoted(name)]


def _address(address: str) -> str:
    if not address.isascii():
        local, _, domain = address.rpartition("@")
        try:
            address = f"{local}@{domain.encode('idna').decode()}"
        except UnicodeError:
            address = f"{local}@invalid"
    return _NOT_IN_ADDRESS.sub("", address)[:320]


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _encoded_words(text: str, size: int) -> list[str]:
    return [f"=?utf-8?b?{b64encode(piece).decode()}?=" for piece in _pieces(text, size)]


def _pieces(text: str, size: int) -> Iterator[bytes]:
    """Yield the text as UTF-8, cut only between characters (RFC 2047 §5)."""
    data, start = text.encode(), 0
    while start < len(data):
        end = start + size
        while end < len(data) and data[end] & 0xC0 == 0x80:
            end -= 1
        yield data[start:end]
        start = end
