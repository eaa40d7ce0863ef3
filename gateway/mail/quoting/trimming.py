"""A message with something taken out. The result is segmented afresh, ready to be examined again."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from urllib.parse import unquote

from lxml import etree, html

from gateway.mail.attachments.extracted import EMBEDDED
from gateway.mail.html import as_tree, html_lines, texts_in
from gateway.mail.message import Content, Mail, Section, Segment
from gateway.mail.parse import is_email, with_content
from gateway.mail.quoting.lines import Line, as_text, plain_lines
from gateway.mail.quoting.segments import read_lines
from gateway.mail.subjects import Prefix, bare_subject, outer_prefix
from gateway.mail.typed import is_greeting

GAP = "[…]"
LETTER = re.compile(r"[^\W_]")
LABEL_ENDS = ":-–—)] "
# Up to a colon, a dash or a closing bracket, with any emphasis around it.
LABEL = re.compile(r".*?(?:[:–—)\]]|\s-\s)[:*_\s]*+")
OWN_WORDS = (Section.NEW, Section.SIGNATURE)
HISTORY = (Section.QUOTED, Section.FORWARDED)
PICTURE = re.compile(r"<img\b[^<>]*+>", re.I)
PICTURE_SOURCE = re.compile(r"""\bsrc\s*=\s*["']?(?:cid:([^\s"'>]+)|data:)""", re.I)
PICTURE_MARK = "\ufffc"  # Unicode's stand-in for an object.


def trim(
    mail: Mail, *, passages: Iterable[str] = (), attachments: Iterable[int] = (), history: bool = False
) -> Mail:
    """Drop passages (wherever they occur), attachments (by place) and quoted or forwarded history.

    The history takes its pictures and attached emails with it. Once text is cut the letter goes as plain
    text, since markup could keep a copy of what was removed.
    """
    content, places, passages = mail.content, set(attachments), tuple(passages)
    subject, text, page = content.subject, content.text, content.html
    if history or passages or EMBEDDED in places:
        # A signature's logo means nothing without the HTML, and would be left as an attachment.
        unwanted = (Section.SIGNATURE, *(HISTORY if history else ()))
        places |= {place for place, section in picture_sections(content).items() if section in unwanted}
        page = None
    if history:
        text = "\n\n".join(_as_typed(one) for one in mail.segments if one.section in OWN_WORDS) + "\n"
        places |= {place for place, item in enumerate(content.attachments) if is_email(item)}
    kept = tuple(item for place, item in enumerate(content.attachments) if place not in places)
    lost_an_email = sum(map(is_email, kept)) < sum(map(is_email, content.attachments))
    if (history or lost_an_email) and outer_prefix(subject) not in (Prefix.NONE, Prefix.REPLY):
        subject = bare_subject(subject)
    for passage in passages:
        text, subject = _cut(text, passage), _cut(subject, passage)
    return with_content(mail, Content(subject, text, page, kept))


def _as_typed(segment: Segment) -> str:
    """Put back the space after a signature's `--` (RFC 3676 §4.3), which segments do not keep."""
    is_signature = segment.section is Section.SIGNATURE
    return re.sub(r"(?m)\A--$", "-- ", segment.text) if is_signature else segment.text


def picture_sections(content: Content) -> dict[int, Section]:
    """Map each picture's place to its section of the HTML. One that the writer also uses is theirs."""
    places = {file.bare_id: place for place, file in enumerate(content.attachments) if file.content_id}

    def as_word(picture: re.Match[str]) -> str:
        source = PICTURE_SOURCE.search(picture[0])
        place = source and (places.get(unquote(source[1])) if source[1] else EMBEDDED)
        return "" if place is None else f" {PICTURE_MARK}{place} "

    # With a word in each picture's stead, the pictures are sorted as the text is.
    page, count = PICTURE.subn(as_word, content.html or "")
    sections: dict[int, Section] = {}
    for segment in read_lines(html_lines(page), content.subject).segments() if count else ():
        for place in map(int, re.findall(rf"{PICTURE_MARK}(-?\d{{1,4}})", segment.text)):
            if sections.get(place, Section.QUOTED) in HISTORY:
                sections[place] = segment.section
    return sections


def label_of(line: str) -> str:
    """Return the line's label, as in `AS CONTROL: No.`, or else the whole line."""
    found = LABEL.match(line)
    return found[0] if found else line


def without_label(mail: Mail) -> Mail:
    """Drop the label of the first new line after any greeting, such as `AS CONTROL`, from both parts."""
    content = mail.content
    lines, first = _first_new_line(plain_lines(content.text), content.subject)
    if first is None:
        return mail
    text = as_text(_unlabelled(lines, first)).lstrip("\n")
    page = _html_without(content.html, label_of(lines[first].text), content.subject) if content.html else None
    return with_content(mail, replace(content, text=text, html=page))


def _unlabelled(lines: list[Line], first: int) -> list[Line]:
    rest = lines[first].text.removeprefix(label_of(lines[first].text))
    return [*lines[:first], *([Line(rest)] if rest else []), *lines[first + 1 :]]


def _first_new_line(lines: Sequence[Line], subject: str) -> tuple[list[Line], int | None]:
    reading = read_lines(lines, subject)
    new = (index for index, section in enumerate(reading.sections) if section is Section.NEW)
    written = (index for index in new if reading.lines[index].text.strip())
    first = next(written, None)
    if first is not None and is_greeting(reading.lines[first].text):
        first = next(written, None)
    return list(reading.lines), first


def _cut(text: str, passage: str) -> str:
    """Compare letters and digits only, so that wrapping, quote marks and emphasis make no difference."""
    wanted = "".join(LETTER.findall(passage))
    letters = "".join(LETTER.findall(text))
    if not wanted or wanted not in letters:
        return text
    places = [letter.start() for letter in LETTER.finditer(text)]
    pieces, position, found = [], 0, letters.find(wanted)
    while found >= 0:
        pieces.append(text[position : places[found]])
        position = places[found + len(wanted) - 1] + 1
        found = letters.find(wanted, found + len(wanted))
    return GAP.join([*pieces, text[position:]])


def _html_without(page: str, label: str, subject: str) -> str | None:
    """Return the page without the label of its first new line, or None if that cannot be cut exactly."""
    lines, first = _first_new_line(html_lines(page), subject)
    found = "" if first is None else label_of(lines[first].text)
    if first is None or LETTER.findall(found) != LETTER.findall(label):
        return None
    try:
        root = as_tree(page)
        _erase_start(root, len("".join(found.split())))
    except (etree.LxmlError, ValueError):
        return None
    edited = html.tostring(root, encoding="unicode")
    return edited if _letters(html_lines(edited)) == _letters(_unlabelled(lines, first)) else None


def _erase_start(root: html.HtmlElement, remaining: int) -> None:
    """Erase so many characters from the start of the text, not counting white space."""
    for element, slot, text in texts_in(root):
        ends = [character.end() for character in re.finditer(r"\S", text)][:remaining]
        if ends:
            setattr(element, slot, text[ends[-1] :])
            remaining -= len(ends)
        if not remaining:
            return


def _letters(lines: Sequence[Line]) -> list[str]:
    return [letter for line in lines for letter in LETTER.findall(line.text)]
