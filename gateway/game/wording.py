"""The words that the gateway mails, from templates that Control can override.

`NAME.txt` starts with a `Subject:` line and a blank line. Without a `NAME.html`, the HTML is made from the
text, which is Markdown in a folder that has a `markdown.html`. A file of the same name in the game folder's
`wording/` wins. If Control's file is faulty ours is used, so a typo never stops the mail.

A sentence that the code picks for itself is a macro in its folder's `sentence_parts.txt`.
"""

import logging
import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache, lru_cache, partial
from html import escape
from pathlib import Path
from typing import TypeVar

from jinja2 import (
    Environment,
    FileSystemLoader,
    FunctionLoader,
    StrictUndefined,
    TemplateSyntaxError,
    UndefinedError,
    meta,
    nodes,
    select_autoescape,
)
from jinja2.ext import Extension
from jinja2.lexer import TOKEN_DATA, TOKEN_STRING, Token, TokenStream
from jinja2.sandbox import SandboxedEnvironment
from markupsafe import Markup

from gateway.files.text import read_typed
from gateway.mail.markdown import render
from gateway.mail.message import Content
from rules.phrases import Words, listed

BUILT_IN = Path(__file__).parents[1] / "wording"
NO_SUBJECT = "its first line must start with `Subject:`"
# A longer plain mail, such as a digest, gets no HTML part: with both, Gmail would clip it.
LONGEST_FRAMED = 20_000
# A word to reply with, a link, an address, or a character that HTML must escape.
_MARKED_UP = re.compile(
    r"(?P<word>^[A-Z][A-Z ]{2,20}(?= - ))|(?P<link>https?://[^\s<>\"]*[\w/])"
    r"|(?P<address>\b[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,8})|[<>&]",
    re.MULTILINE,
)
# These released variables are still filled in, although our own wording no longer uses them.
_STILL_GIVEN = {"tempest/to_confirm": {"question", "assumed"}}
TEMPESTS_WORDS = Words()
Filled = TypeVar("Filled")
log = logging.getLogger(__name__)


class Wording:
    def __init__(self, home: Path) -> None:
        self.overrides = home / "wording"
        # Why each override, or each macro in it, failed when it was last used. Some faults show only then.
        self._failures: dict[str, dict[str, str]] = {}

    def render(self, name: str, values: Mapping[str, object], words: Words = TEMPESTS_WORDS) -> Content:
        def fill(overrides: Path | None) -> Content:
            html = (BUILT_IN / f"{name}.html").exists()
            if overrides and (overrides / f"{name}.html").exists():
                html = True
            elif overrides and (overrides / f"{name}.txt").exists():
                html = False  # Our HTML would hide Control's new text from most readers.
            return _render(in_own_words(_environment(overrides), words), name, values, html)

        return self._theirs_or_ours(name, fill)

    def page(self, name: str, values: Mapping[str, object]) -> str:
        """Fill in one file that is no whole mail, and so has no subject. `name` includes its suffix."""
        return self._theirs_or_ours(
            name, lambda folder: _environment(folder).get_template(name).render(values)
        )

    def sentence(self, name: str, values: Mapping[str, object], words: Words = TEMPESTS_WORDS) -> str:
        """Fill in the macro that `folder/macro` names. The folder is `notices` if none is given."""
        folder, _, macro = name.rpartition("/")
        parts = f"{folder or 'notices'}/sentence_parts"

        def fill(overrides: Path | None) -> str:
            macros = in_own_words(_environment(overrides), words).get_template(f"{parts}.txt").module
            return str(getattr(macros, macro)(**values)).strip()

        return self._theirs_or_ours(parts, fill, macro)

    def source(self, name: str) -> str:
        """Return a mail's unfilled text: ours, and Control's if there is one. A removed wording has none."""
        paths = (folder / f"{name}.txt" for folder in (BUILT_IN, self.overrides))
        return "\n".join(path.read_text("utf-8", "replace") for path in paths if path.is_file())

    def _theirs_or_ours(self, name: str, fill: Callable[[Path | None], Filled], macro: str = "") -> Filled:
        if not self.overrides.is_dir():
            return fill(None)
        failures = self._failures.setdefault(name, {})
        try:
            filled = fill(self.overrides)
            failures.pop(macro, None)
        except Exception as error:  # A template can raise anything.
            filled = fill(None)
            log.warning("wording/%s is faulty, so the built-in wording was used: %s", name, error)
            failures[macro] = str(error) if isinstance(error, UndefinedError) else type(error).__name__
        return filled

    def faults(self) -> Iterator[str]:
        """Say which of Control's files are not used, and why. An upgrade may have removed or changed ours."""
        for path in sorted(self.overrides.rglob("[!.]*")):
            name = path.relative_to(self.overrides).as_posix()
            try:
                fault = path.is_file() and _fault(name, read_typed(path))
            except OSError as error:
                fault = f"it cannot be read ({error.strerror})"
            if not fault and (failures := self._failures.get(name.rpartition(".")[0], {}).copy()):
                fault = f"the last mail could not be written from it ({min(failures.values())})"
            if fault:
                yield f"wording/{name} is not used: {fault}."
            elif path.name == "sentence_parts.txt":
                idle = _idle_sentences(read_typed(path), read_typed(BUILT_IN / name))
                yield from (f"In wording/{name}, something is not used: {why}." for why in idle)


@lru_cache(maxsize=8)
def in_own_words(templates: Environment, words: Words) -> Environment:
    """Return the same templates, reworded as they are compiled, so that no value in them is touched."""

    class Rewording(Extension):
        def filter_stream(self, stream: TokenStream) -> Iterator[Token]:
            for token in stream:
                is_ours = token.type in (TOKEN_DATA, TOKEN_STRING)
                yield token._replace(value=words.say(token.value)) if is_ours else token

    return templates.overlay(extensions=[Rewording]) if words else templates


def _fault(name: str, source: str) -> str | None:
    # Control may add an HTML version of a plain mail.
    if not any((BUILT_IN / one).is_file() for one in (name, re.sub(r"\.html$", ".txt", name))):
        return "no built-in wording has that name. If an upgrade removed it, the changelog says so"
    try:
        unknown = _names_in(source) - _known_names() - _STILL_GIVEN.get(name.rpartition(".")[0], set())
    except TemplateSyntaxError as error:
        return f"on line {error.lineno}, {str(error.message).rstrip('.')}"
    if unknown := unknown & _names_in(_macros_beneath(name) + source):
        return f"the gateway has nothing called `{min(unknown)}` to fill in"
    if name.endswith(".txt") and _has_subject(read_typed(BUILT_IN / name)) and not _has_subject(source):
        return NO_SUBJECT
    return None


def _idle_sentences(source: str, built_in: str) -> Iterator[str]:
    """Say which of Control's sentences would silently give way to ours."""
    theirs, ours, called = _macros_in(source), _macros_in(built_in), re.findall(r"(\w+)\(", source)
    if not theirs:
        yield "it has no sentence. Copy each whole, from `{% macro` to `endmacro %}`"
    for macro, values in theirs.items():
        if macro not in ours and called.count(macro) < 2:
            yield f"`{macro}` is not one of the gateway's sentences"
        elif lacking := ours.get(macro, set()) - values:
            yield f"`{macro}` needs `{min(lacking)}` in its brackets, as in the built-in one"


def _macros_in(source: str) -> dict[str, set[str]]:
    macros = _environment(None).parse(source).find_all(nodes.Macro)
    return {macro.name: {each.name for each in macro.args} for macro in macros}


def _names_in(source: str) -> set[str]:
    return meta.find_undeclared_variables(_environment(None).parse(source))


@cache
def _known_names() -> set[str]:
    return {name for path in BUILT_IN.rglob("*.*") for name in _names_in(read_typed(path))}


def _has_subject(source: str) -> bool:
    return "subject:" in source.lower()


@cache
def _environment(overrides: Path | None) -> SandboxedEnvironment:
    templates = SandboxedEnvironment(
        loader=FunctionLoader(partial(_load, overrides)) if overrides else FileSystemLoader(BUILT_IN),
        autoescape=select_autoescape(["html"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"listed": listed, "quoted": "“{}”".format}
    return templates


def _load(overrides: Path, name: str) -> tuple[str, str, Callable[[], bool]] | None:
    """Return a template's source, its file, and a test of whether Control's version has since changed."""
    if not (BUILT_IN / name).resolve().is_relative_to(BUILT_IN.resolve()):
        return None

    def stamp() -> int | None:
        return (overrides / name).stat().st_mtime_ns if (overrides / name).is_file() else None

    loaded = stamp()
    path = (BUILT_IN if loaded is None else overrides) / name
    if not path.is_file():
        return None
    source = read_typed(path)
    if loaded is not None and (ours := _macros_beneath(name)):
        try:
            _names_in(source)
        except TemplateSyntaxError:  # `faults` reports it. Failing here would repeat for every sentence.
            source = ""
        source = ours + source
    return source, str(path), lambda: stamp() == loaded


def _macros_beneath(name: str) -> str:
    """Control's macros go over ours, since their copy may be older than some that our wordings now call."""
    path = BUILT_IN / name
    return read_typed(path) if path.stem.endswith("parts") and path.is_file() else ""


def _render(templates: Environment, name: str, values: Mapping[str, object], html: bool) -> Content:
    first, _, text = templates.get_template(f"{name}.txt").render(values).lstrip().partition("\n")
    label, _, subject = first.partition(":")
    if label.strip().lower() != "subject":
        raise ValueError(NO_SUBJECT)
    frame = f"{name.rpartition('/')[0]}/markdown.html"
    if not html and (BUILT_IN / frame).exists():
        body = render(text)
        return Content(subject.strip(), f"{body}\n", templates.get_template(frame).render(values, body=body))
    text, page = text.strip() + "\n", None
    if html:
        page = templates.get_template(f"{name}.html").render(values)
    elif len(text.encode(errors="replace")) <= LONGEST_FRAMED:
        page = templates.get_template("notices/frame.html").render(values, body=_as_html(text))
    return Content(subject.strip(), text, page)


def _as_html(text: str) -> Markup:
    """Set plain text in paragraphs, since many mail apps would show it in a typewriter's font."""

    def marked_up(found: re.Match[str]) -> str:
        words, kind = escape(found[0]), found.lastgroup
        # Some apps read a bare + in an address as a space.
        target = f"mailto:{words.replace('+', '%2B')}" if kind == "address" else words
        linked = f'<a href="{target}" style="color:#175d6b">{words}</a>'
        return {"word": f"<b>{words}</b>", "address": linked, "link": linked}.get(kind or "", words)

    paragraphs = re.split(r"\n{2,}", _MARKED_UP.sub(marked_up, text.strip()))
    return Markup("\n".join('<p dir="auto">' + each.replace("\n", "<br>\n") + "</p>" for each in paragraphs))
