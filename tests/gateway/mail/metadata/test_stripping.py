import base64
import io
import struct
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageOps, PngImagePlugin
from pypdf import PdfReader, PdfWriter
from pypdf.annotations import Link, Text

from gateway.mail.metadata.documents import strip_document, without_home_folders
from gateway.mail.metadata.photos import stripper_for
from gateway.mail.metadata.stripping import with_pictures_stripped, without_metadata
from tests.gateway.mail.samples import paragraph, saved, word_file, zipped

OWNER, PLACE = "Rose Quill", "Her own street"
XMP = f'<x:xmpmeta xmlns:x="adobe:ns:meta/"><creator>{OWNER}</creator></x:xmpmeta>'.encode()
PICTURE = Image.radial_gradient("L").crop((0, 0, 48, 32)).convert("RGB")


def exif():
    tags = Image.Exif()
    tags[0x0112], tags[0x013B] = 6, OWNER  # On its side; the artist.
    tags.get_ifd(0x8825)[18] = PLACE
    tags.get_ifd(0x8769)[0xA430] = OWNER
    return tags.tobytes()


def png_text():
    text = PngImagePlugin.PngInfo()
    text.add_text("Author", OWNER)
    return text


JPEG = saved(PICTURE, "JPEG", exif=exif(), xmp=XMP, comment=OWNER, icc_profile=b"colours")
PHOTOS = {
    "jpeg": JPEG,
    "progressive": saved(PICTURE, "JPEG", exif=exif(), progressive=True, restart_marker_blocks=1),
    "motion photo": JPEG + b"\0\0\0\x18ftypmp42" + PLACE.encode(),
    "png": saved(PICTURE, "PNG", exif=exif(), pnginfo=png_text()),
    "webp": saved(PICTURE, "WEBP", exif=exif(), xmp=XMP),
    "tiff": saved(PICTURE, "TIFF", exif=exif()),
    "avif": saved(PICTURE, "AVIF", exif=exif(), xmp=XMP, speed=10),
    "gif": saved(PICTURE, "GIF", comment=OWNER, save_all=True, append_images=[PICTURE.rotate(9)], loop=0),
    "heic": (Path(__file__).parent.parent / "photo.heic").read_bytes(),
}


def betrays(data):
    return OWNER.encode() in data or PLACE.encode() in data


def as_shown(data):
    picture = Image.open(io.BytesIO(data))
    upright = ImageOps.exif_transpose(picture)
    return upright.size, upright.tobytes(), getattr(picture, "n_frames", 1), picture.info.get("icc_profile")


@pytest.mark.parametrize("kind", [kind for kind in PHOTOS if kind != "heic"])
def test_a_photo_loses_its_owner_and_place_and_looks_the_same(kind):
    clean = without_metadata(PHOTOS[kind])
    assert betrays(PHOTOS[kind]) and not betrays(clean)
    assert as_shown(clean) == as_shown(PHOTOS[kind])
    assert stripper_for(clean)(clean) == clean


def test_a_heic_photo_loses_its_owner_and_place_and_keeps_its_picture():
    photo, clean = PHOTOS["heic"], without_metadata(PHOTOS["heic"])
    assert betrays(photo) and not betrays(clean)
    coded = slice(photo.index(b"mdat"), photo.index(b"Exif", photo.index(b"mdat")) - 4)
    assert len(clean) == len(photo) and len(photo[coded]) > 500 and clean[coded] == photo[coded]


def test_a_photo_on_its_side_is_still_turned():
    assert as_shown(without_metadata(JPEG))[0] == (32, 48)


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.sampled_from(sorted(PHOTOS)), st.integers(12, 700), st.binary(max_size=8), st.booleans())
def test_a_damaged_photo_never_stops_its_letter(kind, at, noise, cut):
    data = PHOTOS[kind][:at] + noise + (b"" if cut else PHOTOS[kind][at + len(noise) :])
    assert len(without_metadata(data)) <= len(data) + 40


@pytest.mark.parametrize("first", [b"ftyp", b"wide", b"mdat", None])
def test_a_video_loses_its_place_and_nothing_moves(first):
    def box(kind, inside):
        return struct.pack(">I", len(inside) + 8) + kind + inside

    movie = box(b"udta", box(b"\xa9xyz", PLACE.encode())) + box(b"trak", box(b"meta", OWNER.encode()))
    video = (box(first, b"qt  ") if first else b"") + box(b"moov", movie) + box(b"mdat", b"frames")
    clean = without_metadata(video)
    assert not betrays(clean) and clean.index(b"frames") == video.index(b"frames")


def test_a_text_is_not_taken_for_a_film():
    assert stripper_for(b"The wide sea") is None


@pytest.mark.parametrize(
    "written",
    [
        '<img src="file:///C:/Users/{}/AppData/Local/Temp/clip_image002.png">',
        "See <file:///home/{}/map.png>",
        "file:///C:%5CUsers%5C{}%5Cmap.png",
        r"[C:\Documents and Settings\{}\map.png]",
        r"c:\\users\\{}\\map.png",
        '<svg inkscape:export-filename="/Users/{}/Desktop/map.png">',
        '<r Target="../../Users/{}/map.png"/>',
    ],
)
def test_a_path_loses_its_home_folder(written):
    assert without_home_folders(written.format(OWNER)) == written.format("Author")


@pytest.mark.parametrize(
    "written", ["https://maps.example/users/kestrel/1", "work/home/sleep/work", "Look in /home/captain/log."]
)
def test_web_links_and_prose_keep_their_slashes(written):
    assert without_home_folders(written) == written


def test_a_pdf_link_loses_its_home_folder():
    writer, written = PdfWriter(), io.BytesIO()
    writer.add_blank_page(99, 99)
    writer.add_annotation(0, Link(rect=(0, 0, 9, 9), url="file:///C:/Users/rquill/OneDrive - Acme/map.png"))
    writer.write(written)
    [link] = PdfReader(io.BytesIO(strip_document(written.getvalue()))).pages[0].annotations
    assert link.get_object()["/A"]["/URI"] == "file:///C:/Users/Author/map.png"


def test_a_photo_written_into_the_html_is_stripped():
    page = with_pictures_stripped(f'<img src="data:image/jpeg;base64,{base64.encodebytes(JPEG).decode()}">')
    assert base64.b64decode(page.split(",")[1].removesuffix('">')) == without_metadata(JPEG)


def parts(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


NAMING_PARTS = {
    "docProps/core.xml": f"<p><creator>{OWNER}</creator><lastModifiedBy>{OWNER}</lastModifiedBy></p>",
    "docProps/app.xml": f"<Properties><Company>{PLACE}</Company><Pages>1</Pages></Properties>",
    "docProps/custom.xml": f'<Properties><property name="Owner"><s>{OWNER}</s></property></Properties>',
    "word/people.xml": f'<people><person author="{OWNER}"><presenceInfo userId="{OWNER}"/></person></people>',
    "word/settings.xml.rels": f'<R><r Target="C:\\Users\\{OWNER}\\a.dotx" TargetMode="External"/></R>',
    "word/header1.xml": f'<h><docPr descr="C:\\Users\\{OWNER}\\Pictures\\chart.png"/></h>',
    "word/media/image1.jpeg": JPEG,
    "xl/workbook.xml": f'<w><fileSharing userName="{OWNER}"/><c><absPath url="/{OWNER}/"/></c></w>',
    "xl/comments1.xml": f"<comments><authors><author>{OWNER}</author></authors></comments>",
    "ppt/commentAuthors.xml": f'<list><cmAuthor id="1" name="{OWNER}"/></list>',
    "meta.xml": f"<meta><initial-creator>{OWNER}</initial-creator></meta>".encode(),
}


def test_an_office_file_loses_its_authors_and_keeps_its_words():
    tracked = f'<w:ins w:author="{OWNER}">{paragraph("The author signs.")}</w:ins>'
    clean = without_metadata(word_file(tracked, NAMING_PARTS))
    assert [name for name, data in parts(clean).items() if betrays(data)] == []
    assert paragraph("The author signs.").encode() in parts(clean)["word/document.xml"]
    assert b"<Pages>1</Pages>" in parts(clean)["docProps/app.xml"]
    assert strip_document(clean) == clean == strip_document(word_file(tracked, NAMING_PARTS))


def test_photos_in_a_zip_are_stripped_beside_a_damaged_file():
    clean = parts(strip_document(zipped({"a.pdf": b"%PDF-", "b/c.jpg": JPEG, "__MACOSX/._c.jpg": OWNER})))
    assert clean == {"a.pdf": b"%PDF-", "b/c.jpg": without_metadata(JPEG)}


def signed_pdf(password=None):
    writer = PdfWriter(clone_from=io.BytesIO(saved(PICTURE, "PDF", author=OWNER, exif=exif())))
    writer.add_metadata({"/Author": OWNER})
    writer.xmp_metadata = XMP
    writer.add_annotation(0, Text(rect=(0, 0, 9, 9), text="A note", title_bar=OWNER))
    writer.add_attachment("photo.jpg", JPEG)
    if password is not None:
        writer.encrypt(password, "owner", algorithm="AES-128")
    writer.write(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize("password", [None, ""])
def test_a_pdf_loses_its_author_wherever_it_stands(password):
    clean = strip_document(original := signed_pdf(password))
    assert not betrays(clean) and b"Rose" not in clean
    reader = PdfReader(io.BytesIO(clean))
    assert not reader.metadata and reader.pages[0].images[0].image.size == PICTURE.size
    assert reader.pages[0].annotations[0]["/Contents"] == "A note"
    assert reader.attachments["photo.jpg"] == [without_metadata(JPEG)]
    assert strip_document(clean) == clean == strip_document(original)


def test_a_locked_pdf_is_known_not_to_be_stripped():
    assert without_metadata(signed_pdf("secret")) is None


def test_an_rtf_file_loses_its_author():
    assert without_metadata(rb"{\rtf1{\info{\author Rose}{\*\company Q}}Hi}") == rb"{\rtf1{\info}Hi}"
