"""Pictures of text, read by the real Tesseract."""

import textwrap

import pytest
from PIL import Image, ImageDraw, ImageFont

from gateway.mail.attachments.extracted import Holds
from gateway.mail.attachments.extraction import extract, extract_files
from gateway.mail.documents import read_document
from gateway.mail.message import Attachment
from tests.gateway.mail.samples import paragraph, saved, with_file, word_file

SECRET = (
    "The harbour master keeps a second ledger behind the chapel organ and only his daughter knows "
    "which pipe opens the panel so befriend her before the spring tide carries the fleet away"
)


def screenshot(size, type_size, ground, ink, bubble=None):
    picture = Image.new("RGB", size, ground)
    draw = ImageDraw.Draw(picture)
    text = textwrap.fill(SECRET, int(size[0] * 1.5 / type_size))
    place, font = (size[0] // 12, size[1] // 4), ImageFont.load_default(type_size)
    if bubble:
        left, top, right, bottom = draw.multiline_textbbox(place, text, font, spacing=type_size // 2)
        draw.rounded_rectangle((left - 30, top - 30, right + 30, bottom + 30), 30, bubble)
    draw.multiline_text(place, text, ink, font, spacing=type_size // 2)
    return picture


def phone(*colours):
    return screenshot((1170, 2532), 46, *colours)


PICTURES = {
    "light.png": lambda: saved(phone("white", "black")),
    "dark.jpg": lambda: saved(phone("#121212", "#9aa0a6"), "JPEG", quality=60),
    "bubble.png": lambda: saved(phone("white", "white", "#0b84fe")),
    "desktop.png": lambda: saved(screenshot((900, 500), 13, "#202124", "#e8eaed")),
    "strip.png": lambda: saved(screenshot((700, 120), 14, "white", "black")),
    "sideways.png": lambda: saved(phone("white", "black").rotate(90, expand=True)),
    "scan.pdf": lambda: saved(
        screenshot((1240, 1754), 26, "#f4f0e6", "#333").rotate(1, fillcolor="white"), "PDF"
    ),
    "pasted.docx": lambda: word_file(paragraph("Look"), {"word/media/a.png": saved(phone("black", "white"))}),
}


@pytest.mark.parametrize("name", PICTURES)
def test_the_words_in_a_picture_are_read(name):
    (found,) = extract(with_file(name, PICTURES[name](), disposition="inline"))
    assert len(set(SECRET.split()) - set(found.text.split())) <= 1, found.text
    assert found.kind is not Holds.LOGO
    assert not found.unreadable


def test_a_logo_is_told_from_a_photograph():
    logo = Image.new("RGB", (400, 120), "navy")
    ImageDraw.Draw(logo).text((20, 30), "Acme Ltd", "white", ImageFont.load_default(48))
    photograph = Image.linear_gradient("L").resize((1200, 900))
    kinds = [
        extract(with_file("a.png", saved(each), disposition="inline"))[0].kind for each in (logo, photograph)
    ]
    assert kinds == [Holds.LOGO, Holds.IMAGE]


def test_a_scanned_briefing_is_read():
    assert "second ledger" in read_document("scan.pdf", PICTURES["scan.pdf"]()).content.text


def test_a_file_that_exhausts_memory_does_not_stop_the_next():
    huge = Attachment("huge.png", "image/png", saved(Image.new("1", (10_000, 10_000))))
    first, second = extract_files([huge, Attachment("a.txt", "text/plain", b"words")], memory=200 * 2**20)
    assert "memory" in first.unreadable
    assert second.text == "words"
