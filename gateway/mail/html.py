"""HTML as lines of text, with the quoting that its markup shows. Raises only OverLimit.

Converter libraries are not used, as they do not know each mail app's marks for quotes and signatures.
Text hidden by CSS is kept: some mail app will show it. The parser streams events and builds no tree, so
nothing is lost to broken nesting or after `</html>`.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from lxml import etree, html

from gateway.mail import message
from gateway.mail.quoting.lines import Line, read_line
from gateway.mail.quoting.openings import LONGEST_LINE, opening_at
from gateway.mail.quoting.patterns import CLIENTS

UNSEEN = frozenset({"script", "style", "title"})
PARAGRAPHS = frozenset({"p", "h1", "h2", "h3", "h4", "h5", "h6"})
BLOCKS = PARAGRAPHS | {
    *("address", "article", "aside", "blockquote", "caption", "center", "dd", "details", "div", "dl", "dt"),
    *("fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "legend", "li", "main", "nav"),
    *("ol", "option", "pre", "section", "summary", "table", "textarea", "tr", "ul"),
}
SPACES = re.compile(r"[ \t\n\r\f]+")
KEEPS_LINES = re.compile(r"white-space: ?pre")
QUOTE_BAR = re.compile(r"border-(?:left|right|inline-start)[\w-]{0,10}: ?+(?!none|0)")
NO_MARGIN = re.compile(r"margin(?:-bottom)?: ?0")
DOCUMENT_END = re.compile(r"</(?:html|body)\s{0,20}>", re.I)
RULE = "_" * 32  # As Outlook writes a horizontal rule in plain text.
LONG_CAPTION = 100
CHUNK = 16_384


class Setting(NamedTuple):
    """What the enclosing elements mean for the text inside them."""

    depth: int = 0
    signature: bool = False
    unseen: bool = False
    keeps_lines: bool = False
    shared: bool = False  # Not inherited: a <blockquote> directly inside is no quote.
    spaced: bool = False  # Not inherited: a blank line follows this element.


@lru_cache(maxsize=1)  # Masking asks again for the page that parsing has just read.
def html_lines(page: str) -> Sequence[Line]:
    message.check_limit(page.count("<"), message.MAX_HTML_TAGS, "HTML tags")
    writer = LineWriter()
    parser = etree.HTMLParser(target=writer, encoding="utf-8", huge_tree=True)  # type: ignore[call-overload]
    data = DOCUMENT_END.sub("", page).encode(errors="replace") + b"\n"
    # In pieces, because the parser reports our refusal only once it has finished what it was fed.
    for start in range(0, len(data), CHUNK):
        parser.feed(data[start : start + CHUNK])
    parser.close()
    return tuple(writer.lines)


def as_tree(page: str) -> html.HtmlElement:
    """Parse a page in order to edit it. Raises LxmlError if it is empty.

    Without `huge_tree` the parser drops all that follows the 256th level, which a long thread reaches.
    """
    parser = html.HTMLParser(encoding="utf-8", huge_tree=True)
    return html.document_fromstring(DOCUMENT_END.sub("", page).encode(), parser)


def texts_in(root: html.HtmlElement) -> Iterator[tuple[html.HtmlElement, str, str]]:
    """Yield each piece of text in reading order, after the element and the attribute that hold it."""
    for event, element in etree.iterwalk(root, events=("start", "end", "comment")):
        slot = "text" if event == "start" else "tail"
        if (text := getattr(element, slot)) and not (event == "start" and element.tag in UNSEEN):
            yield element, slot, text


class LineWriter:
    """Takes the parser's events, and writes the lines that a reader would see."""

    def __init__(self) -> None:
        self.lines: list[Line] = []
        self._open = [Setting()]
        self._pieces: list[str] = []
        self._setting = Setting()  # The setting of the line being written.
        self._links: list[str] = []
        self._numbers: list[int | None] = []  # For each open list, its last number; None for bullets.
        self._bullet = ""
        self._break_due = self._gap_due = self._cell_due = False
        self._characters = 0
        self._known: dict[object, Setting] = {}
        # The parser hands over text in scraps, one for each entity. They are read together at the next tag.
        self._scraps: list[str] = []
        self.data = self._scraps.append

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._read_scraps()
        message.check_limit(len(self._open), message.MAX_HTML_DEPTH, "levels of HTML nesting")
        self._open.append(self._setting_inside(tag, attributes))
        if tag in BLOCKS and not self._cell_due:
            self._break_due = True
        match tag:
            case "br":
                self._new_line()
            case "hr":
                self._write(RULE)
            case "td" | "th" if self._pieces and self._cell_due:
                self._break_due = self._gap_due = False
            case "ul" | "ol":
                self._numbers.append(0 if tag == "ol" else None)
            case "li":
                self._bullet = self._next_bullet(attributes.get("value", "")[:9])
            case "a" if attributes.get("href", "").startswith(("http://", "https://")):
                self._links.append("".join(attributes["href"][:2000].split()))
            case "img":
                self._caption(" ".join(attributes.get("alt", "").split()))

    def end(self, tag: str) -> None:
        self._read_scraps()
        closed = self._open.pop() if len(self._open) > 1 else self._open[0]
        if tag in ("td", "th"):
            self._cell_due = True
        elif tag in BLOCKS:
            self._break_due = True
            self._gap_due |= closed.spaced
            self._cell_due &= tag not in ("tr", "table")
        if tag in ("ul", "ol") and self._numbers:
            self._numbers.pop()

    def _read_scraps(self) -> None:
        text, setting = "".join(self._scraps), self._open[-1]
        self._scraps.clear()
        if not text or setting.unseen:
            return
        if setting.keeps_lines:
            first, *others = text.split("\n")
            self._write(first)
            for line in others:
                self._new_line()
                self._write(line)
            return
        if "  " in text or not text.isprintable():  # The pattern is slow, as it replaces every space.
            text = SPACES.sub(" ", text)
        if self._break_due or self._cell_due or not self._pieces or self._pieces[-1].endswith(" "):
            text = text.lstrip(" ")
        self._write(text)

    def close(self) -> None:
        self._read_scraps()
        if self._pieces or self._links:
            self._end_line()

    def _setting_inside(self, tag: str, attributes: Mapping[str, str]) -> Setting:
        style = names = ""
        if attributes:
            style = attributes.get("style", "")
            names = " ".join([attributes.get(name, "") for name in ("class", "id", "name")])
        key = (tag, names, style)
        if key not in self._known:  # A message repeats a few kinds of element many times.
            self._known[key] = _own_setting(tag, names.lower(), style.lower())
        outer, own = self._open[-1], self._known[key]
        is_quote = own.depth > 0 or (
            tag == "blockquote" and (attributes.get("type") == "cite" or self._follows_an_opening())
        )
        return Setting(
            depth=outer.depth + (is_quote and not outer.shared),
            signature=outer.signature or own.signature,
            unseen=own.unseen,
            keeps_lines=outer.keeps_lines or own.keeps_lines,
            shared=own.shared,
            spaced=own.spaced,
        )

    def _follows_an_opening(self) -> bool:
        recent = [*(line.text for line in self.lines[-3:]), "".join(self._pieces[-30:])]
        last = next((text for text in reversed(recent) if text), "")
        return len(last) <= LONGEST_LINE and opening_at([Line(last)], 0) is not None

    def _next_bullet(self, own_number: str) -> str:
        last = self._numbers[-1] if self._numbers else None
        if last is None:
            return "- "
        self._numbers[-1] = int(own_number) if own_number.isdecimal() else last + 1
        return f"{self._numbers[-1]}. "

    def _caption(self, text: str) -> None:
        """Keep an emoji's stand-in, and text long enough to carry a message; "Company logo" is noise."""
        if len(text) > LONG_CAPTION:
            self._write(f" [{text}] ")
        elif len(text) <= 2 and not text.isascii():
            self._write(text)

    def _write(self, text: str) -> None:
        if not text:
            return
        self._characters += len(text)
        message.check_limit(self._characters, message.MAX_TEXT_CHARACTERS, "characters of text")
        self._settle_breaks()
        if not self._pieces:
            self._setting = self._open[-1]
        elif self._cell_due:
            text = "\t" + text
        self._pieces.append(self._bullet + text)
        self._bullet, self._cell_due = "", False

    def _settle_breaks(self) -> None:
        if self._break_due and self._pieces:
            self._end_line()
        if self._gap_due and self.lines and self.lines[-1].text:
            self.lines.append(Line("", min(self.lines[-1].depth, self._open[-1].depth)))
        self._break_due = self._gap_due = False

    def _new_line(self) -> None:
        self._settle_breaks()
        if not self._pieces:
            self._setting = self._open[-1]
        self._end_line()

    def _end_line(self) -> None:
        message.check_limit(len(self.lines), message.MAX_TEXT_LINES, "lines of text")
        text = "".join(self._pieces).replace("\xa0", " ")
        text = text if text == "-- " else text.rstrip()
        self._pieces = []
        text, marks, _ = read_line(text) if ">" in text[:4] else (text, 0, False)
        self.lines.append(Line(text, marks + self._setting.depth, self._setting.signature))
        if text and self._links:
            self._append_links()

    def _append_links(self) -> None:
        """A link's target goes at the end of its line, where it splits no sentence."""
        line = self.lines[-1]
        shown = line.text[:4000]
        unseen = [
            link for link in dict.fromkeys(self._links) if link.partition("//")[2].rstrip("/") not in shown
        ]
        self.lines[-1] = line._replace(text=line.text + "".join(f" <{link}>" for link in unseen))
        self._links = []


def _own_setting(tag: str, names: str, style: str) -> Setting:
    """Return what an element means by itself, wherever it stands."""
    # The indent button of Gmail and Outlook makes a blockquote too, but one with no bar at its side.
    barred = tag == "blockquote" and ("quote" in names or QUOTE_BAR.search(style))
    return Setting(
        depth=1 if barred or CLIENTS.quote_names.search(names) else 0,
        signature=bool(CLIENTS.signature_names.search(names)),
        unseen=tag in UNSEEN,
        keeps_lines=tag in ("pre", "textarea") or bool(KEEPS_LINES.search(style)),
        shared=bool(CLIENTS.unseen_quote_names.search(names)),
        spaced=tag in PARAGRAPHS and "mso" not in names and not NO_MARGIN.search(style),
    )
