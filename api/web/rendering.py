"""The templates, and the filters that they share. Everything is escaped unless it is Markup."""

import hashlib
from datetime import datetime
from functools import cache
from itertools import groupby, pairwise
from operator import itemgetter
from pathlib import Path

import nh3
from jinja2 import Environment, FileSystemLoader, StrictUndefined, pass_context
from jinja2.runtime import Context
from markupsafe import Markup

from api.web.forms import carrying
from gateway.mail.markdown import for_a_page
from gateway.mail.pictures import NAME
from rules.phrases import plural, span

STATIC = Path(__file__).with_name("static")
TEMPLATES = Path(__file__).with_name("templates")

LONGEST_HTML = 300_000  # Characters.
_INLINE = "a abbr b bdi br cite code del em i ins q s small span strike strong sub sup u"
_BLOCKS = "blockquote dd div dl dt h1 h2 h3 h4 h5 h6 hr li ol p pre ul"
_TABLES = "caption table tbody td tfoot th thead tr"
# No style survives, so text that its writer hid is plain to see. No picture does, so nothing is fetched.
_CLEANER = nh3.Cleaner(
    tags=set(f"{_INLINE} {_BLOCKS} {_TABLES}".split()),
    clean_content_tags={"script", "style", "title"},
    attributes={"*": {"dir", "colspan", "rowspan"}, "a": {"href"}, "ol": {"start"}, "li": {"value"}},
    url_schemes={"http", "https", "mailto"},
    url_relative="deny",
    link_rel="noopener noreferrer nofollow",
)


def runs(text: str) -> list[tuple[bool, str]]:
    """Split a text into runs of lines, and say whether each is quoted. "Ada wrote:" goes with its quote."""
    lines = [(line.startswith(">"), line) for line in text.splitlines()]
    written = [place for place, (_, line) in enumerate(lines) if line.strip()]
    for place, following in pairwise(written):
        line = lines[place][1]
        if lines[following][0] and line.endswith(":") and "@" in line:
            lines[place:following] = [(True, each) for _, each in lines[place:following]]
    joined = ((quoted, "\n".join(line for _, line in run)) for quoted, run in groupby(lines, itemgetter(0)))
    return [(quoted, run.strip("\n")) for quoted, run in joined if run.strip()]


def with_code(text: str) -> Markup:
    """Sentences shared with the command line put commands and settings in backticks."""
    pieces = text.split("`") if text.count("`") % 2 == 0 else [text]
    return Markup().join(
        Markup("<code>{}</code>").format(piece) if place % 2 else piece for place, piece in enumerate(pieces)
    )


def markdown(source: str) -> Markup:
    """Render what Control wrote for players, much as they will see it."""
    html = for_a_page(source, lambda name: f"/writing/pictures/{name}" if NAME.fullmatch(name) else None)
    return Markup('<div class="markdown" dir="auto">{}</div>').format(Markup(html))


@pass_context
def when(context: Context, instant: datetime | None) -> Markup:
    """Write a time in the reader's own zone, as in `Fri 30 Oct, 20:00`."""
    if instant is None:
        return Markup()
    local = instant.astimezone(context["me"].zone)
    year = "" if local.year == context["now"].year else f" {local.year}"
    return _time(local, f"{local:%a} {local.day} {local:%b}{year}, {local:%H:%M}")


@pass_context
def ago(context: Context, instant: datetime | None) -> Markup:
    if instant is None:
        return Markup()
    seconds = (context["now"] - instant).total_seconds()
    words = f"{span(seconds)} ago" if seconds > 0 else f"in {span(-seconds)}"
    return _time(instant.astimezone(context["me"].zone), "just now" if 0 <= seconds < 60 else words)


def _time(local: datetime, words: str) -> Markup:
    full = f"{local:%A} {local.day} {local:%B %Y, %H:%M %Z}"
    return Markup('<time datetime="{}" title="{}">{}</time>').format(local.isoformat(), full, words)


@pass_context
def csrf(context: Context) -> Markup:
    """Write every POST form's hidden fields: the token, the game, and the page to show if it is refused."""
    field = Markup('<input type="hidden" name="{}" value="{}">')
    visit = context["visit"]
    fields = {"_csrf": visit.csrf, "_game": visit.site.name, "_page": visit.here}
    return Markup().join(field.format(*each) for each in fields.items())


@cache
def static(name: str) -> str:
    """Return a file's address, which changes with its content so that browsers may keep the file."""
    return f"/static/{name}?v={hashlib.sha256((STATIC / name).read_bytes()).hexdigest()[:8]}"


templates = Environment(
    loader=FileSystemLoader(TEMPLATES),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
templates.filters.update(when=when, ago=ago, plural=plural, span=span, runs=runs, with_code=with_code)
templates.filters.update(markdown=markdown)
templates.globals.update(csrf=csrf, static=static, carrying=carrying)


def sanitised(html: str) -> Markup:
    return Markup(_CLEANER.clean(html[:LONGEST_HTML].encode(errors="replace").decode()))
