"""Pictures: telling a signature's logo from a screenshot, and reading the screenshot with Tesseract."""

import io
import subprocess
import warnings
from functools import cache

from PIL import Image, ImageChops, ImageFilter, ImageOps, UnidentifiedImageError

from gateway.mail import message
from gateway.mail.attachments.extracted import SLOW_OCR, Collector, Holds, Unreadable
from gateway.mail.message import Attachment

# Not EPS, which runs Ghostscript, nor HEIC, whose decoders have had faults that let a file run code.
FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF", "AVIF", "ICO")
ICON_AREA = 100 * 100
LOGO_AREA = 320 * 320
INLINE_LOGO_AREA = 800 * 250
LOGO_WORDS = 20
SMALL_WIDTH = 1400  # Tesseract misreads text at the size a desktop screen shows it.
LARGEST_AREA = 12_000_000
LARGEST_SIDE = 30_000
BACKGROUND_CELL = 24
MOST_LANGUAGES = 4


def read_picture(file: Attachment, collector: Collector) -> Holds:
    picture = _open(file.content)
    area, frames = picture.width * picture.height, getattr(picture, "n_frames", 1)
    if area <= ICON_AREA and frames == 1:
        return Holds.LOGO
    is_small = area <= (INLINE_LOGO_AREA if file.inline else LOGO_AREA)
    if why := collector.why_no_ocr:
        if is_small and file.inline:
            return Holds.LOGO
        raise Unreadable(why)
    # A TIFF's frames are pages. Of an animation, the first and last frames are read.
    wanted = range(frames) if picture.format == "TIFF" else sorted({0, frames - 1})
    if len(wanted) > message.MAX_SCANNED_PAGES:
        collector.note(f"It is over the limit of {message.MAX_SCANNED_PAGES} pages with pictures.")
    words = 0
    for frame in wanted[: 1 if picture.format == "MPO" else message.MAX_SCANNED_PAGES]:
        picture.seek(frame)
        text = recognise(picture, collector)
        collector.add(text)
        words += len(text.split())
    return Holds.LOGO if is_small and words < LOGO_WORDS else Holds.IMAGE


def recognise(picture: Image.Image, collector: Collector) -> str:
    """Return the picture's text. A failure is only noted, so that the rest of a document is still read."""
    if why := collector.why_no_ocr:
        collector.note(why)
        return ""
    page = io.BytesIO()
    _dark_on_light(_resized(_grey(picture))).save(page, "PPM")
    command = ["tesseract", "stdin", "stdout", "-l", _languages(), "--dpi", "300"]
    # Mode 1 also finds which way up a photographed page is, where the data for that is installed.
    command += ["--psm", "1" if "osd" in _installed() else "3"]
    seconds = min(collector.ocr_seconds, message.PICTURE_SECONDS)
    try:
        result = subprocess.run(command, input=page.getvalue(), capture_output=True, timeout=seconds)
    except subprocess.TimeoutExpired:
        collector.note(SLOW_OCR)
        return ""
    if result.returncode:
        collector.note("Tesseract failed to read a picture.")
    return result.stdout.decode(errors="replace")


def _open(data: bytes) -> Image.Image:
    if data[4:10] == b"ftyphe":
        raise Unreadable("It is a HEIC photo, and those are not read.")
    Image.MAX_IMAGE_PIXELS = message.MAX_PIXELS
    Image.init()
    try:
        with warnings.catch_warnings(action="error", category=Image.DecompressionBombWarning):
            return Image.open(io.BytesIO(data), formats=[name for name in FORMATS if name in Image.OPEN])
    except UnidentifiedImageError as error:
        raise Unreadable("The picture is damaged, or in a format that cannot be read.") from error
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise Unreadable(f"It is over the limit of {message.MAX_PIXELS // 10**6} megapixels.") from error


def _grey(picture: Image.Image) -> Image.Image:
    picture = ImageOps.exif_transpose(picture) or picture
    if not picture.has_transparency_data:
        return picture.convert("L")
    grey, alpha = picture.convert("RGBA").convert("LA").split()
    # Put whatever is opaque on a ground that contrasts with it.
    counts = grey.histogram(mask=alpha)
    ground = Image.new("L", picture.size, 0 if sum(counts[128:]) > sum(counts[:128]) else 255)
    return Image.composite(grey, ground, alpha)


def _resized(grey: Image.Image) -> Image.Image:
    scale = min(
        2 if grey.width < SMALL_WIDTH or grey.height < SMALL_WIDTH else 1,
        (LARGEST_AREA / (grey.width * grey.height)) ** 0.5,
        LARGEST_SIDE / max(grey.size),
    )
    size = (max(1, int(grey.width * scale)), max(1, int(grey.height * scale)))
    return grey.resize(size, Image.Resampling.BICUBIC)


def _dark_on_light(grey: Image.Image) -> Image.Image:
    """Ink is whatever differs from its surroundings, so dark mode, bubbles and shadows all come out alike."""
    cells = (max(1, grey.width // BACKGROUND_CELL), max(1, grey.height // BACKGROUND_CELL))
    samples = grey.resize((cells[0] * 3, cells[1] * 3), Image.Resampling.NEAREST)
    ground = samples.filter(ImageFilter.MedianFilter(11)).resize(grey.size, Image.Resampling.BILINEAR)
    return ImageOps.invert(ImageOps.autocontrast(ImageChops.difference(grey, ground), cutoff=(0, 0.1)))


@cache
def _installed() -> list[str]:
    listing = subprocess.run(["tesseract", "--list-langs"], capture_output=True, text=True, check=False)
    return [name for name in listing.stdout.splitlines()[1:] if name.replace("_", "").isalpha()]


def _languages() -> str:
    """Use the installed languages if they are few enough to have been chosen. Each slows every picture."""
    names = sorted(
        (name for name in _installed() if name not in ("osd", "snum")), key=lambda name: name != "eng"
    )
    return "+".join(names) if 0 < len(names) <= MOST_LANGUAGES else "eng"
