"""Takes out of Control's files whatever their editor hid, since its author never meant it for a player.

Each function returns what is left, and the names of what was left out, for the preview.
"""

import io
import re
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from lxml import etree

from gateway.errors import Refusal
from gateway.mail.attachments.office import word_attribute

_FRONT_MATTER = re.compile(r"(?:---[ \t]*+\n.*?^(?:---|\.\.\.)|\+\+\+\n.*?^\+\+\+)[ \t]*+$", re.S | re.M)
_A_SETTING = re.compile(r"""^["']?\w[\w -]{0,60}["']?(?::(?:\s|$)| ?=)""", re.M)
# Code is matched only to be passed over, as an editor shows a comment inside it. `%%` is Obsidian's mark.
_CODE_OR_COMMENT = re.compile(
    r"(?P<code>^ {0,3}(?P<fence>```|~~~)[^`\n]*+\n.*?^ {0,3}(?P=fence)|`[^`\n]++`)"
    r"|<!--.*?(?:-->|(?P<unclosed>\Z))|%%.*?%%|^\[[^\]\n]{1,60}\]: *+(?:#|<>) ++[(\"'][^\n]*+",
    re.S | re.M,
)


def seen_in_markdown(name: str, source: str) -> tuple[str, list[str]]:
    left_out = []
    # A text may also open with a rule, and have another further down.
    if (front := _FRONT_MATTER.match(source)) and _A_SETTING.search(front[0]):
        source = source[front.end() :]
        left_out.append("front matter")

    def code_only(found: re.Match[str]) -> str:
        if found["unclosed"] is not None:
            raise Refusal(f"{name} opens a comment with <!-- and never closes it with -->.")
        return found["code"] or ""

    seen = _CODE_OR_COMMENT.sub(code_only, source)
    return seen, left_out + ["comments"] * (seen != source)


_WORD_TEXT = re.compile(r"word/(?:document|header|footer|footnotes|endnotes)\d*\.xml")
_OFF = ("0", "false", "off")
# These are kept in other parts of the file, where taking out the run would leave them.
_KEPT_ELSEWHERE = ("{*}drawing", "{*}pict", "{*}object", "{*}footnoteReference", "{*}endnoteReference")


def seen_in_word(name: str, data: bytes) -> tuple[bytes, list[str]]:
    """The file itself is attached, so its hidden runs are cut out of it (ECMA-376 §17.3.2.41)."""
    with ZipFile(io.BytesIO(data)) as archive:
        parts = {part: archive.read(part) for part in archive.namelist()}
    parser = etree.XMLParser(resolve_entities=False, no_network=True)
    sheet = etree.fromstring(parts.get("word/styles.xml", b"<styles/>"), parser)
    styles = {word_attribute(style, "styleId"): style for style in sheet.iter("{*}style")}
    changed = {}
    for part in filter(_WORD_TEXT.fullmatch, parts):
        root = etree.fromstring(parts[part], parser)
        hidden = [run for run in root.iter("{*}r") if _is_hidden(run, styles)]
        for run in hidden:
            if any(True for _ in run.iter(*_KEPT_ELSEWHERE)):
                raise Refusal(f"{name} has a hidden picture or footnote, which players could find. Cut it.")
            run.clear()
        if hidden:
            changed[part] = etree.tostring(root, xml_declaration=True, encoding="UTF-8", standalone=True)
    if not changed:
        return data, []
    with ZipFile(written := io.BytesIO(), "w") as copy:
        for part, content in (parts | changed).items():
            # With no date, so that the same file gives the same bytes.
            copy.writestr(ZipInfo(part), content, ZIP_DEFLATED)
    return written.getvalue(), ["hidden text"]


def _is_hidden(run: etree._Element, styles: dict[str | None, etree._Element]) -> bool:
    """The run's own format decides first, then its style, and then its paragraph's."""
    paragraph = next(run.iterancestors("{*}p"), run)
    formats = [run]
    for named in (run.find("{*}rPr/{*}rStyle"), paragraph.find("{*}pPr/{*}pStyle")):
        while named is not None and (style := styles.get(word_attribute(named))) is not None:
            if style in formats:
                break
            formats.append(style)
            named = style.find("{*}basedOn")
    marks = (mark for each in formats for mark in each.iterfind("{*}rPr/{*}vanish"))
    return next((word_attribute(mark) not in _OFF for mark in marks), False)
