"""The one renderer of what Control writes for players: Markdown as HTML, and as plain text with no marks.

Raw HTML stays text. A typed line break is a line break and an indent is only an indent, so that prose from
somebody who has never heard of Markdown comes out as they typed it.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from html import escape
from typing import TYPE_CHECKING
from urllib.parse import unquote

from gateway.mail.message import Attachment, Content
from gateway.mail.pictures import width_in_mail

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_core import StateCore
    from markdown_it.rules_inline import StateInline
    from markdown_it.token import Token
    from markdown_it.tree import SyntaxTreeNode as Node

# Given what stands in the brackets of `![caption](...)`, the picture with its Content-ID.
FindPicture = Callable[[str], Attachment | None]
Source = dict[str, str]  # The attributes that make an <img> show it.

WEB = ("https://", "http://")
LINKED = (*WEB, "mailto:")
TIMES = re.compile(r"(?<=[\d)])\*(?=[\d(])")
LONGEST_UNDERLINE = 30  # A phone's line.
_CELL = "padding:5px 10px 5px 0;border-bottom:1px solid #ddd3bb;vertical-align:top;text-align:left"
# On each element, since several mail apps drop a style sheet.
_STYLES = {
    "p": "margin:0 0 12px",
    "h1": "margin:18px 0 8px;font-size:1.35em;line-height:1.25",
    "h2": "margin:18px 0 8px;font-size:1.12em;line-height:1.25",
    **dict.fromkeys(("h3", "h4", "h5", "h6"), "margin:16px 0 6px;font-size:1em"),
    **dict.fromkeys(("ul", "ol"), "margin:0 0 12px;padding-left:24px"),
    "blockquote": "margin:0 0 12px;padding:0 18px;font-style:italic",
    "table": "margin:0 0 14px;border-collapse:collapse;font:inherit",
    **dict.fromkeys(("th", "td"), _CELL),
    "hr": "margin:18px 0;border:0;border-top:1px solid #ddd3bb",
    "a": "color:#175d6b",
    "img": "max-width:100%;height:auto",
    "code": "white-space:pre-wrap;font-size:14px",
}
_PAGE = """<!doctype html>
<html>
<head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1"></head>
<body>
<div dir="auto" style="max-width:600px;font:17px/1.55 Georgia,'Times New Roman',serif;overflow-wrap:anywhere">
{}</div>
</body>
</html>
"""


class Prose(str):
    """A rendered text. As a string it is the plain part, and an HTML template shows it formatted.

    So `{{ outcome }}` is right in both kinds of wording, a game's own included.
    """

    html: str
    pictures: tuple[Attachment, ...]  # To be attached to the mail that shows it.
    missing: tuple[str, ...]  # Pictures that were not found. Their captions stand in.

    def __html__(self) -> str:
        return self.html

    def as_mail(self, subject: str) -> Content:
        return Content(subject, f"{self}\n", _PAGE.format(self.html), self.pictures)


def render(source: str, find: FindPicture | None = None, *, file: bool = False) -> Prose:
    """A Markdown `file` is read by the standard: its lines run on, and it may define links at its end."""
    pictures: dict[str | None, Attachment] = {}
    missing: list[str] = []

    def attach(name: str) -> Source | None:
        if name.lower().startswith(WEB):
            # Fetching it tells its host where the reader is, so only Control's own texts may do that.
            return {"src": name} if find else None
        if picture := find and find(unquote(name)):
            pictures[picture.content_id] = picture
            # Outlook for Windows ignores max-width.
            return {"src": f"cid:{picture.content_id}", "width": str(width_in_mail(picture))}
        missing.append(unquote(name))
        return None

    tokens = _parser(file).parse(source)
    prose = Prose(_as_text(tokens, run_on=file))
    prose.html = _as_html(_parser(file), tokens, attach, styled=True)
    prose.pictures, prose.missing = tuple(pictures.values()), tuple(dict.fromkeys(missing))
    return prose


def as_typed(subject: str, text: str, files: tuple[Attachment, ...] = ()) -> Content:
    """Make mail of plain text. Without an HTML part too, several mail apps would show it in monospace."""
    # Outlook for Windows ignores `white-space`, so the line breaks are elements.
    lines = escape(text).replace("\n", "<br>")
    page = _PAGE.format(f'<div style="white-space:pre-wrap">{lines}</div>\n')
    return Content(subject, f"{text}\n", page, files)


def for_a_page(source: str, address_of: Callable[[str], str | None]) -> str:
    """Render HTML for a web page, which has a style sheet of its own and says where each picture is."""

    def link(name: str) -> Source | None:
        return {"src": address} if (address := address_of(name)) else None

    return _as_html(_parser(False), _parser(False).parse(source), link, styled=False)


@cache
def _parser(file: bool) -> MarkdownIt:
    from markdown_it import MarkdownIt  # Slow to import, and many commands never need it.

    parser = MarkdownIt("js-default", {"html": False, "breaks": not file})
    parser.inline.ruler.before("emphasis", "times", _read_times)
    parser.core.ruler.push("numbers", partial(_keep_numbers, file))
    # Typed in a box, "[Aside]: whispered" is a line of the story, and must not vanish as a definition.
    return parser if file else parser.disable(["code", "reference"])


def _read_times(state: StateInline, silent: bool) -> bool:
    """A star between numbers multiplies. As emphasis, it would turn 4*7*2 into 472."""
    if not TIMES.match(state.src, state.pos):
        return False
    state.pending += "" if silent else "*"
    state.pos += 1
    return True


def _keep_numbers(file: bool, state: StateCore) -> None:
    """Give each item the number that was typed. In a file, "1. 1. 1." is the usual way to ask for 1, 2, 3."""
    open_lists: list[list[Token]] = []
    for token in state.tokens:
        if token.type == "ordered_list_open":
            open_lists.append([])
        elif token.type == "list_item_open" and token.info:
            open_lists[-1].append(token)
        elif token.type == "ordered_list_close":
            items = open_lists.pop()
            counts_up = file and all(item.info == "1" for item in items)
            for place, item in enumerate(items, start=1):
                item.info = str(place) if counts_up else item.info
                item.attrs["value"] = item.info


# HTML


def _as_html(
    parser: MarkdownIt, tokens: Sequence[Token], source_of: Callable[[str], Source | None], *, styled: bool
) -> str:
    for token in _every(tokens):
        if token.type == "image":
            _place_picture(token, source_of)
        if token.type == "link_open" and not str(token.attrs["href"]).lower().startswith(LINKED):
            del token.attrs["href"]
        alignment = token.attrs.pop("style", "")
        if styled and token.nesting >= 0 and token.tag in _STYLES:
            token.attrs["style"] = f"{_STYLES[token.tag]};{alignment}".rstrip(";")
    html: str = parser.renderer.render(tokens, parser.options, {})
    return html


def _every(tokens: Sequence[Token]) -> Iterator[Token]:
    for token in tokens:
        yield token
        if token.type == "inline":
            yield from token.children or ()


def _place_picture(token: Token, source_of: Callable[[str], Source | None]) -> None:
    name = str(token.attrs["src"])
    if source := source_of(name):
        token.attrs |= source
    else:
        token.type, token.content = "html_inline", escape(_with_address(_captioned(token.content), name))


def _captioned(caption: str) -> str:
    return f"[Picture: {caption}]" if caption.strip() else "[Picture]"


# Plain text


def _as_text(tokens: Sequence[Token], *, run_on: bool) -> str:
    from markdown_it.tree import SyntaxTreeNode

    return _PlainText(run_on).blocks(SyntaxTreeNode(tokens))


class _PlainText:
    """Paragraphs are not wrapped, since a phone would wrap them again."""

    def __init__(self, run_on: bool) -> None:
        self.soft_break = " " if run_on else "\n"

    def blocks(self, parent: Node, between: str = "\n\n") -> str:
        return between.join(filter(None, map(self.block, parent.children)))

    def block(self, node: Node) -> str:
        match node.type:
            case "heading":
                title = self.words(node)
                rule = "=" if node.tag == "h1" else "-"
                return title and f"{title}\n{rule * min(max(len(title), 3), LONGEST_UNDERLINE)}"
            case "bullet_list" | "ordered_list":
                return self.items(node)
            case "blockquote":
                return "\n".join(f"> {line}".rstrip() for line in self.blocks(node).split("\n"))
            case "table":
                return self.table(node)
            case "fence" | "code_block":
                return node.content.rstrip("\n")
            case "hr":
                return "* * *"
        return self.words(node)

    def items(self, node: Node) -> str:
        items = []
        for item in node.children:
            mark = f"{item.info}{item.markup} "
            items.append(mark + self.blocks(item, "\n").replace("\n", "\n" + " " * len(mark)))
        return "\n".join(items)

    def table(self, node: Node) -> str:
        """Write a row to a line, each cell after its heading: columns do not line up in a phone's font."""
        headings, *rows = (
            [self.words(cell) for cell in row.children] for part in node.children for row in part.children
        )
        lines = []
        for row in rows:
            cells = zip(headings, row, strict=True)
            lines.append("; ".join(f"{head}: {cell}" if head else cell for head, cell in cells if cell))
        return "\n".join(f"- {line}" for line in lines or ["; ".join(headings)])

    def words(self, parent: Node) -> str:
        return "".join(map(self.word, parent.children))

    def word(self, node: Node) -> str:
        match node.type:
            case "softbreak":
                return self.soft_break
            case "hardbreak":
                return "\n"
            case "image":
                return _with_address(_captioned(self.words(node)), str(node.attrs["src"]))
            case "link":
                return _with_address(self.words(node), str(node.attrs["href"]))
            case "s":
                # Without its line through it, the word would say the opposite.
                return f"[struck out: {self.words(node)}]"
        return self.words(node) if node.children else node.content


def _with_address(words: str, address: str) -> str:
    shown = address.removeprefix("mailto:")
    is_news = address.lower().startswith(LINKED) and words not in (shown, unquote(shown))
    return f"{words} <{shown}>" if is_news else words
