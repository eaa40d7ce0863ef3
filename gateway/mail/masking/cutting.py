"""Cutting passages out of a body, and leaving the rest of its text and formatting as they were."""

import re
from collections.abc import Sequence
from dataclasses import replace
from urllib.parse import unquote

from lxml import etree, html

from gateway.mail.html import as_tree, texts_in
from gateway.mail.masking.substitutions import Span, edited
from gateway.mail.message import Content
from gateway.mail.quoting.boilerplate import letters_of
from gateway.mail.quoting.patterns import CLIENTS

MOST_CUTS = 30
# A pattern that opens with one set, and only then looks behind, is searched for far faster.
CONTENT_ID = re.compile(r"""[Cc](?<=["'=\[(<].)(?i:id):([^\s"'<>\[\]()]{1,998})""")
_LETTER = re.compile(r"[^\W_]")
_BRACKETED = re.compile(r"<[^<>\s]{1,2000}>")


def without_spans(text: str, spans: Sequence[Span]) -> str:
    return edited(text, [(*span, "") for span in spans], markup=False)


def without_words(content: Content, shown: str, spans: Sequence[Span]) -> Content:
    """Cut these spans of what the HTML shows out of it, with their links and pictures.

    If that cannot be done exactly, the letter goes as plain text.
    """
    if not (spans and content.html):
        return content
    try:
        page = _cut_page(content.html, shown, spans) if len(spans) <= MOST_CUTS else None
    except (etree.LxmlError, ValueError):
        page = None
    gone = _pictures_in(content.html) - _pictures_in(page or content.html)
    kept = tuple(file for file in content.attachments if file.bare_id not in gone)
    return replace(content, html=page, attachments=kept)


def _pictures_in(page: str) -> set[str]:
    return set(map(unquote, CONTENT_ID.findall(page)))


def _cut_page(page: str, shown: str, spans: Sequence[Span]) -> str:
    """Return the page without these spans of what it shows. Raises ValueError if one is not found."""
    root = as_tree(page)
    slots = {slot: letters_of(slot[2]) for slot in texts_in(root)}
    letters = "".join(slots.values())
    cuts = [_find(letters, letters_of(shown[start:end]), letters_of(shown[:start])) for start, end in spans]
    emptied, position = [], 0
    for (element, slot, text), own_letters in slots.items():
        size = len(own_letters)
        inside = [
            (start - position, end - position)
            for start, end in cuts
            if start <= position + size and position <= end
        ]
        position += size
        if inside and (rest := _cut_text(text, inside)) != text:
            setattr(element, slot, rest)
            emptied.append(element if slot == "text" else element.getparent())
    for holder in dict.fromkeys(emptied):
        if holder is not None:
            _drop_if_empty(holder)
    return html.tostring(root, encoding="unicode")


def _find(letters: str, passage: str, above: str) -> Span:
    """Find the passage among the page's letters, passing over as many copies as stand `above` it."""
    start = letters.index(passage)
    for _ in range(above.count(passage)):
        start = letters.index(passage, start + len(passage))
    return start, start + len(passage)


def _cut_text(text: str, cuts: Sequence[Span]) -> str:
    """Cut these spans of letters, which may reach past either end, and the marks beside them."""
    places = [
        letter.start() for letter in _LETTER.finditer(_BRACKETED.sub(lambda link: " " * len(link[0]), text))
    ]
    if not places:
        is_within = any(start < 0 < end for start, end in cuts)
        return "" if is_within or text.strip() in ("--", "→") else text
    spans = []
    for start, end in cuts:
        if start < len(places) and end > 0:
            first = max(text.rfind("\n", 0, places[start]), places[start - 1]) + 1 if start > 0 else 0
            spans.append((first, places[end - 1] + 1 if end < len(places) else len(text)))
    return without_spans(text, spans)


def _drop_if_empty(element: html.HtmlElement) -> None:
    """Drop what held only the passage. A picture goes too if it shares a signature's box or table with it."""
    empty = []
    for each in (element, *element.iterancestors()):
        if each.tag in ("body", "html") or _LETTER.search(each.text_content()):
            break
        names = " ".join(each.get(name, "") for name in ("class", "id", "name")).lower()
        if each.tag in ("a", "table") or CLIENTS.signature_names.search(names) or each.find(".//img") is None:
            empty.append(each)
    if empty and empty[-1].getparent() is not None:
        empty[-1].drop_tree()
