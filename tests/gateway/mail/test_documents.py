"""A briefing arrives as its author saw it."""

import io
import re
from zipfile import ZipFile

import lxml.html
import pytest
from PIL import Image

from gateway.errors import Refusal
from gateway.mail.documents import OPEN_DOCUMENT, read_document
from gateway.mail.html import html_lines
from gateway.mail.quoting.lines import as_text
from tests.gateway.mail.samples import WORD_NAMESPACE, paragraph, pdf_file, saved, word_file, zipped


def run(looks, words, more=""):
    return f"<w:r><w:rPr>{looks}</w:rPr><w:t>{words}</w:t>{more}</w:r>"


def test_plain_text_is_plain():
    typed = "    4*7*2 &amp; _this_ <!-- too -->\n18. Fox\n2. Hen\n---\n![](map.png)\n"
    document = read_document("ada.txt", typed.encode())
    assert (document.content.text, document.note) == (typed, "")
    page = lxml.html.fromstring(document.content.html)
    assert page.xpath("//div/div/text()") == typed.splitlines() and "serif" in document.content.html
    assert as_text(html_lines(document.content.html)).split() == typed.split()


@pytest.mark.parametrize(
    ("source", "seen", "note"),
    [
        ("Go <!-- heir -->north.", "Go north.", "comments"),
        ("Go.\n<!-- the\n\n`heir`\n-->\nNow.", "Go.\n\nNow.", "comments"),
        ("- Go %%heir%%\n\n[//]: # (heir)", "- Go", "comments"),
        ("It`s late.\n<!-- heir -->\nIt`s dark.", "It`s late.\n\nIt`s dark.", "comments"),
        ("```go``` <!-- heir -->\n\n```\nx\n```", "go\n\nx", "comments"),
        ("---\nrole: heir\n\ntags: [a]\n---\nGo.<!-- heir -->", "Go.", "front matter and comments"),
        ("---\n\nrole: heir\n---\nGo.", "Go.", "front matter"),
        ('+++\nrole = "heir"\n+++\nGo.', "Go.", "front matter"),
        ("---\n\nGo north.\n\n---\n\nNow.", "* * *\n\nGo north.\n\n* * *\n\nNow.", ""),
        ("Type `<!-- a -->`\n\n```\n<!-- b -->\n```", "Type <!-- a -->\n\n<!-- b -->", ""),
    ],
)
def test_what_a_markdown_editor_hides_is_left_out_and_named(source, seen, note):
    document = read_document("ada.md", source.encode())
    assert document.content.text == seen + "\n" and "heir" not in document.content.html
    assert document.note == (note and f"Left out: {note}.")


def test_the_title_may_follow_front_matter():
    assert read_document("a.md", b"---\na: b\n---\n\n# Your past\n\nGo.").content.subject == "Your past"


@pytest.mark.parametrize(("typed", "shown"), [((18, 2, 30), (18, 2, 30)), ((1, 1, 1), (1, 2, 3))])
def test_a_list_keeps_its_numbers(typed, shown):
    content = read_document("a.md", "".join(f"{number}. 4*7*2\n" for number in typed).encode()).content
    assert content.text == "".join(f"{number}. 4*7*2\n" for number in shown)
    assert lxml.html.fromstring(content.html).xpath("//li/@value") == list(map(str, shown))
    assert as_text(html_lines(content.html)).split() == content.text.split()


def test_a_word_list_keeps_its_numbers():
    def level(depth, kind, label, start=1):
        rule = f'<w:start w:val="{start}"/><w:numFmt w:val="{kind}"/><w:lvlText w:val="{label}"/>'
        return f'<w:lvl w:ilvl="{depth}">{rule}</w:lvl>'

    def item(name, depth):
        place = f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{name}"/></w:numPr>'
        return f"<w:p><w:pPr>{place}</w:pPr>{run('', 'Go')}</w:p>"

    levels = level(0, "decimal", "%1.", 18) + level(1, "decimal", "%1.%2") + level(2, "bullet", "o")
    numbering = (
        f'<w:numbering {WORD_NAMESPACE}><w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>'
        '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
        '<w:num w:numId="2"><w:abstractNumId w:val="0"/>'
        '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="2"/></w:lvlOverride></w:num></w:numbering>'
    )
    body = "".join(item(*each) for each in [(1, 0), (1, 1), (1, 2), (1, 0), (1, 1), (2, 0), (2, 0)])
    text = read_document("a.docx", word_file(body, {"word/numbering.xml": numbering})).content.text
    assert text.split()[::2] == ["18.", "18.1", "-", "19.", "19.1", "2.", "3."]


def test_words_hidden_text_is_in_neither_the_letter_nor_its_attachment():
    styles = (
        f'<w:styles {WORD_NAMESPACE}><w:style w:styleId="Aside"><w:rPr><w:vanish/></w:rPr></w:style>'
        '<w:style w:styleId="Note"><w:basedOn w:val="Aside"/></w:style></w:styles>'
    )
    first = run("", "Go.") + run("<w:vanish/>", "heir") + run('<w:rStyle w:val="Note"/>', "heir")
    second = run("", "heir") + run('<w:vanish w:val="0"/>', "Now.")
    body = f'<w:p>{first}</w:p><w:p><w:pPr><w:pStyle w:val="Note"/></w:pPr>{second}</w:p>'
    footer = f"<w:ftr {WORD_NAMESPACE}><w:p>{run('<w:vanish/>', 'heir')}</w:p></w:ftr>"
    document = read_document(
        "a.docx", word_file(body, {"word/styles.xml": styles, "word/footer1.xml": footer})
    )
    assert (document.content.text, document.note) == ("Go.\n\nNow.\n", "Left out: hidden text.")
    attached = ZipFile(io.BytesIO(document.content.attachments[0].content))
    assert not any(b"heir" in attached.read(part) for part in attached.namelist())


@pytest.mark.parametrize(
    "body",
    [
        rb"Go {\v heir {\b heir}\u8217?\'e9}north.",
        rb"Go \v heir\v0 north.",
        rb"Go \v\b heir\{\plain north.",
        rb"{\stylesheet{\cs1\v Aside;}}Go {\cs1\v\b\'e9heir{\v0 north.}heir}",
    ],
)
def test_hidden_text_is_cut_out_of_rtf(body):
    document = read_document("a.rtf", rb"{\rtf1 %s}" % body)
    assert (document.content.text, document.note) == ("Go north.\n", "Left out: hidden text.")
    assert not re.search(rb"heir|8217|e9", document.content.attachments[0].content)


def test_rtf_that_hides_nothing_is_attached_as_it_is():
    data = rb"{\rtf1{\stylesheet{\cs1\v Aside;}}\viewkind4 C:\\v is north.}"
    document = read_document("a.rtf", data)
    assert (document.content.attachments[0].content, document.note) == (data, "")


def test_hidden_text_is_cut_out_of_opendocument():
    def part(inside):
        kinds = ("office", "text", "style")
        spaces = (f'xmlns:{kind}="urn:oasis:names:tc:opendocument:xmlns:{kind}:1.0"' for kind in kinds)
        return f"<office:document {' '.join(spaces)}>{inside}</office:document>"

    aside = '<style:style style:name="Aside"><style:text-properties text:display="none"/></style:style>'
    content = (
        '<office:automatic-styles><style:style style:name="P1" style:parent-style-name="Aside"/>'
        '</office:automatic-styles><text:p>Go <text:span text:style-name="Aside">heir</text:span>north.'
        '</text:p><text:p text:style-name="P1">heir<text:s/>heir</text:p>'
        '<text:section text:display="none"><text:p>heir</text:p></text:section>'
    )
    parts = {"content.xml": part(content), "styles.xml": part(f"<office:styles>{aside}</office:styles>")}
    document = read_document("a.odt", zipped({"mimetype": OPEN_DOCUMENT, **parts}))
    assert (document.content.text, document.note) == ("Go north.\n", "Left out: hidden text.")
    data = document.content.attachments[0].content
    assert b"heir" not in ZipFile(io.BytesIO(data)).read("content.xml")
    assert data[30:].startswith(f"mimetype{OPEN_DOCUMENT}".encode())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_markdown_briefing_reads_the_same_however_it_was_saved(encoding):
    content = read_document("Alda.MD", "\r\n# Alda’s past\r\n\r\n*Café* <b>\r\n".encode(encoding)).content
    assert (content.subject, content.text) == ("Alda’s past", "Alda’s past\n===========\n\nCafé <b>\n")
    assert "<em>Café</em> &lt;b&gt;" in content.html


def test_a_word_briefing_is_both_the_text_and_an_attachment():
    row = f"<w:tbl><w:tr><w:tc>{paragraph('Home')}</w:tc><w:tc>{paragraph('A3')}</w:tc></w:tr></w:tbl>"
    data = word_file(paragraph("Your past") + paragraph("You stole it.") + row)
    content = read_document("C:\\Game\\alda.docx", data).content
    assert (content.subject, content.text) == ("Your past", "Your past\n\nYou stole it.\n\nHome\tA3\n")
    assert [(item.filename, item.content) for item in content.attachments] == [("alda.docx", data)]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.md", b" \n", "is empty"),
        ("a.pdf", b"words", "not what its name says"),
        ("a.pdf", pdf_file(), "no text"),
        ("a.doc", b"\xd0\xcf\x11\xe0", "Save it as .docx"),
        ("a.png", saved(Image.new("L", (9, 9))), "Use Markdown"),
        ("a.docx", zipped({"other": "x"}), "not a Word file"),
        ("a.docx", word_file('<w:p><w:commentReference w:id="0"/></w:p>'), "comments or tracked changes"),
        ("a.md", b"Hello <!-- he is the heir", "never closes"),
        ("a.md", b"<!-- to do -->", "but for what its editor hides"),
        ("a.docx", word_file(f"<w:p>{run('<w:vanish/>', '', '<w:drawing/>')}</w:p>"), "hidden picture"),
        ("a.rtf", rb"{\rtf1 Hello {\v{\pict 00}}}", "hidden picture"),
        ("a.rtf", rb"{\rtf1 Hello {\*\annotation heir}}", "comments or tracked changes"),
        ("a.odt", zipped({"content.xml": '<a text:display="condition"/>'}), "hidden on a condition"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_briefing_that_cannot_be_sent_names_the_cause(name, data, cause):
    with pytest.raises(Refusal, match=cause):
        read_document(name, data)
