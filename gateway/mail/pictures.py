"""Pictures that Control puts in a text: made fit for mail, and shown outside a mail app."""

import hashlib
import io
import re
from base64 import b64encode

from gateway.errors import Refusal
from gateway.mail.message import Attachment, Content

FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP")
LARGEST = (1200, 2400)  # Twice the width of the mail, for sharp screens.
LARGEST_PNG = 400_000  # Bytes. A drawing stays sharp as a PNG, and anything heavier is a photograph.
MOST_PIXELS = 60_000_000
NAME = re.compile(r"picture-[0-9a-f]{12}\.(?:png|jpg)")


def fit_for_mail(filename: str, data: bytes, largest: tuple[int, int] = LARGEST) -> Attachment:
    """Draw the picture afresh and name it by its digest: a camera's tags and a file's name tell too much."""
    from PIL import Image, ImageOps  # Slow to import, and many commands never need it.

    too_large = Refusal(f"{filename} is over the limit of {MOST_PIXELS // 10**6} megapixels for a picture.")
    try:
        opened = Image.open(io.BytesIO(data), formats=FORMATS)
        if opened.width * opened.height > MOST_PIXELS:
            raise too_large
        opened.draft(None, (max(largest),) * 2)  # A JPEG is read far faster at a fraction of its size.
        picture = ImageOps.exif_transpose(opened).convert("RGBA")
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError, SyntaxError):
        raise Refusal(f"{filename} is damaged, or is not a picture. Use JPEG, PNG, GIF or WebP.") from None
    picture.thumbnail(largest)
    # On white, as dark lines on nothing would vanish in a mail app's dark mode.
    drawn = Image.new("RGB", picture.size, "white")
    drawn.paste(picture, mask=picture)
    if opened.format not in ("JPEG", "MPO"):
        drawn.save(png := io.BytesIO(), "PNG")
        if png.tell() <= LARGEST_PNG * largest[0] ** 2 // LARGEST[0] ** 2:
            return as_attachment(_name(png.getvalue(), "png"), png.getvalue())
    drawn.save(jpeg := io.BytesIO(), "JPEG", quality=82)
    return as_attachment(_name(jpeg.getvalue(), "jpg"), jpeg.getvalue())


def _name(data: bytes, suffix: str) -> str:
    return f"picture-{hashlib.sha256(data).hexdigest()[:12]}.{suffix}"


def as_attachment(name: str, data: bytes) -> Attachment:
    content_type = "image/png" if name.endswith(".png") else "image/jpeg"
    return Attachment(name, content_type, data, f"{name}@tempest.invalid", inline=True)


def width_in_mail(picture: Attachment) -> int:
    from PIL import Image

    return min(Image.open(io.BytesIO(picture.content), formats=FORMATS).width, LARGEST[0] // 2)


def self_contained(content: Content) -> str:
    """Return a mail's HTML with its pictures inside it (RFC 2397), for a preview or a file."""
    html = content.html or ""
    for each in content.attachments:
        if each.content_id:
            inside = f"data:{each.content_type};base64,{b64encode(each.content).decode()}"
            html = html.replace(f"cid:{each.bare_id}", inside)
    return html
