"""How pages join the admin, and what they share. Every `Section` in a module of pages is mounted."""

import importlib.util
import pkgutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from urllib.parse import quote

from fastapi import APIRouter, Request, Response

from gateway.game.admin import access
from gateway.game.admin.history import Source
from gateway.game.cast.members import CONTROLS, Staff
from gateway.game.ruleset import Panel
from gateway.game.work import Game, Work
from gateway.store.tables.admin import KeyKind
from gateway.store.tables.cast import Role

LONGEST_NEWS = 400  # Characters; escaped, they must still fit in a cookie.
REHEARSAL = "rehearsal-"
REHEARSAL_ENDED = "The rehearsal has ended. This is the real game."


class Group(StrEnum):
    """The headings of the navigation, in order."""

    DESK = "Desk"
    GAME = "Game"
    PEOPLE = "People"
    OFFICE = "Office"


@dataclass(frozen=True)
class Link:
    label: str
    href: str
    group: Group
    order: int = 50
    roles: frozenset[Role] = CONTROLS
    # A number beside the label. It is worked out for every page, so it must be one cheap query.
    count: Callable[[Work, Staff], int] | None = None


@dataclass(frozen=True)
class Banner:
    """A strip above a page. Its link and buttons are each a label and an address."""

    words: str
    link: tuple[str, str] | None = None
    buttons: Sequence[tuple[str, str]] = ()


@dataclass(frozen=True)
class Section:
    # Every route needs a session, one of `roles` and, unless it is a GET, the CSRF token.
    pages: APIRouter | None = None
    roles: frozenset[Role] = CONTROLS
    links: Sequence[Link] = ()
    # Boxes for Today that only the browser needs. It is given the region that Today is filtered to.
    today: Callable[[Work, Staff, str | None], Sequence[Panel]] | None = None
    # Given the path of any page that is being shown.
    banner: Callable[[Work, Staff, str], Banner | None] | None = None
    # Mounted under `/api`. Every route needs a token whose owner has one of `roles`.
    api: APIRouter | None = None
    # A ruleset's page for one player's sheet, which their page in the cast links to: `/sheets/{id}`.
    sheet_page: str = ""
    # A ruleset's part in each character's timeline, and in the search.
    history: Source | None = None
    # Whether the game has this as its settings now stand. If not, its pages and links are gone.
    exists: Callable[[Game], bool] = lambda _game: True
    # Whether having this section makes the game a rehearsal.
    rehearsal: bool = False


def sections_for(rules: str) -> Iterator[Section]:
    """Yield the gateway's own sections, and those of this game's ruleset, if it has any."""
    for name in ("mail", "cast", rules):
        if importlib.util.find_spec(f"api.web.{name}") is None:
            continue
        package = importlib.import_module(f"api.web.{name}")
        for found in pkgutil.iter_modules(package.__path__):
            module = importlib.import_module(f"{package.__name__}.{found.name}")
            yield from (each for each in vars(module).values() if isinstance(each, Section))


@dataclass(frozen=True)
class Site:
    game: Game
    sections: Sequence[Section]

    @property
    def is_rehearsal(self) -> bool:
        return any(section.rehearsal for section in self.sections)

    @property
    def name(self) -> str:
        """Every form carries this, since a game and its rehearsals share one address."""
        return f"{REHEARSAL if self.is_rehearsal else ''}{self.game.tag}"

    @property
    def histories(self) -> list[Source]:
        return [section.history for section in self.sections if section.history]

    def is_secure(self, request: Request) -> bool:
        # Believing the header is safe: all that a false one can do is make its own cookie stricter.
        scheme = request.headers.get("x-forwarded-proto", request.url.scheme)
        return scheme.startswith("https") or self.game.settings.admin_base.startswith("https:")

    def cookie(self, request: Request, name: str) -> str:
        return request.cookies.get(self._cookie_name(request, name), "")

    def set_cookie(self, request: Request, response: Response, name: str, value: str, seconds: int) -> None:
        response.set_cookie(
            self._cookie_name(request, name),
            value,
            max_age=seconds,
            httponly=True,
            samesite="lax",
            secure=self.is_secure(request),
        )

    def drop_cookie(self, request: Request, response: Response, name: str) -> None:
        self.set_cookie(request, response, name, "", 0)

    def tell(self, request: Request, response: Response, news: str, *, snag: bool) -> None:
        """Have the next page show this news."""
        short = news.encode()[:LONGEST_NEWS].decode(errors="ignore")
        tone = "snag" if snag else "done"
        self.set_cookie(request, response, "news", quote(f"{tone} {short}", safe=""), 60)

    def forget_draft(self, request: Request, response: Response, name: str) -> None:
        """Tell the browser to drop its copy of what was typed in a form. See static/drafts.js."""
        if name:
            self.set_cookie(request, response, "saved", quote(name[:LONGEST_NEWS], safe=""), 60)

    def holder(self, kind: KeyKind, secret: str) -> Staff | None:
        with self.game.reading() as work:
            return access.holder(work, kind, secret) if secret else None

    def sign_in(self, request: Request, response: Response, person_id: int) -> None:
        """Start a session for somebody who has already proved who they are."""
        with self.game.writing() as work:
            self.keep_session(request, response, access.start_session(work, person_id))

    def keep_session(self, request: Request, response: Response, secret: str) -> None:
        self.set_cookie(request, response, "session", secret, int(access.SESSION_LIFE.total_seconds()))

    def _cookie_name(self, request: Request, name: str) -> str:
        # Cookies ignore ports, so two games on one host need two names. RFC 6265bis §4.1.3.2 for the prefix.
        return f"{'__Host-' if self.is_secure(request) else ''}tempest-{self.game.tag}-{name}"


def site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site
