"""Making texts and files that carry a marker, and finding every marker in a mail, a file or a page."""

import base64
import email
import io
import random
import re
import zipfile
from email.header import decode_header, make_header

from PIL import Image

SYLLABLES = re.findall("...", "bardelfongarhinkallummornesprarisstotalvenwes")
# The gateway reads letters that look alike, such as u and y, as one. No two of these do.
LETTERS = "abcdefgijknopqrstuwxz"
SMALLEST_PICTURE = 24
# Made markers, telephone numbers, game addresses, characters' surnames and the heading of an alert.
_MARKER = re.compile(
    r"zq[a-z]{3}\b|07700 900\d{3}|\b[a-z]+@(?=isles)|\b(?:marsh|thorne|wren|ferrand|quill|oarsman|wraith)\b"
    r"|held, letter"
)
_EMBEDDED = re.compile(r"data:image/\w+;base64,([\w+/=]+)")


def marker(number):
    return "zq" + "".join(LETTERS[number // len(LETTERS) ** place % len(LETTERS)] for place in (2, 1, 0))


def text(number, length):
    """Return prose that no other text shares. Every sixth word is the marker, so an excerpt has it too."""
    dice = random.Random(number)
    words = ["".join(dice.choices(SYLLABLES, k=3)) if at % 6 else marker(number) for at in range(length)]
    return "\n".join(" ".join(words[at : at + 6]).capitalize() + "." for at in range(0, length, 6))


def photo(number, owner):
    """Return a JPEG that names its owner. Its marker is its size, which outlasts any re-encoding."""
    size = SMALLEST_PICTURE + number % 32, SMALLEST_PICTURE + number // 32
    picture = Image.frombytes("L", size, random.Random(number).randbytes(size[0] * size[1]))
    exif = Image.Exif()
    exif[0x013B] = owner  # The Artist tag.
    picture.save(file := io.BytesIO(), "JPEG", exif=exif)
    return file.getvalue()


def document(words):
    """Return a Word file."""
    body = f"<w:body><w:p><w:r><w:t>{words}</w:t></w:r></w:p></w:body>"
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    with zipfile.ZipFile(file := io.BytesIO(), "w") as packed:
        packed.writestr(zipfile.ZipInfo("[Content_Types].xml"), "<Types/>")
        packed.writestr(
            zipfile.ZipInfo("word/document.xml"), f'<w:document xmlns:w="{namespace}">{body}</w:document>'
        )
    return file.getvalue()


def in_text(words):
    found = set()
    for picture in _EMBEDDED.findall(words):
        found |= in_file(base64.b64decode(picture))
    return found | set(_MARKER.findall(_EMBEDDED.sub("", words).lower()))


def in_file(data):
    if data.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(data)) as packed:
            return {found for name in packed.namelist() for found in in_file(packed.read(name))}
    if data.startswith(b"From MAILER-DAEMON"):
        mails = re.split(rb"(?m)^From MAILER-DAEMON.*\n", data)
        return {found for mail in mails for found in in_mail(email.message_from_bytes(mail))}
    if data.startswith((b"\xff\xd8", b"\x89PNG", b"RIFF")):
        picture = Image.open(io.BytesIO(data))
        across, down = (side - SMALLEST_PICTURE for side in picture.size)
        by_size = {marker(down * 32 + across)} if 0 <= across < 32 and down >= 0 else set()
        return by_size | in_text(picture.info.get("exif", b"").decode("latin-1"))
    return in_text(data.decode(errors="replace"))


def in_mail(message):
    found = set()
    for part in message.walk():
        found |= in_text(" ".join(map(decoded, part.values())))
        if not part.is_multipart():
            found |= in_file(part.get_payload(decode=True))
    return found


def decoded(header):
    return " ".join((str(make_header(decode_header(header))) if "=?" in header else header).split())
