"""One request by a member of staff: who they are, their transactions, and the answers that they can get."""

from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from urllib.parse import quote, unquote, urlencode

from fastapi import HTTPException, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from api.web.forms import Form
from api.web.rendering import templates
from api.web.sections import Banner, Group, Link, Site
from gateway.game.cast.members import Member, Staff
from gateway.game.wording import in_own_words
from gateway.game.work import Game, Work


@dataclass(frozen=True)
class Refused:
    """A form that was turned down, to be shown again on its own page."""

    message: str
    action: str
    form: Form
    status: int = 422

    @property
    def typed(self) -> dict[str, list[str]]:
        return Form.of(self.form.pairs()).typed()


@dataclass(frozen=True)
class Visit:
    request: Request
    site: Site
    me: Staff
    csrf: str = ""
    form: Form = field(default_factory=Form)

    @property
    def game(self) -> Game:
        return self.site.game

    def reading(self) -> AbstractContextManager[Work]:
        return self.game.reading(self.me.person_id)

    def writing(self) -> AbstractContextManager[Work]:
        return self.game.writing(self.me.person_id)

    @property
    def refused(self) -> Refused | None:
        """The form that this page is being drawn again for."""
        return self.request.scope.get("refused")

    @property
    def here(self) -> str:
        """The page being shown, or the one that the form was sent from."""
        if self.request.method == "GET":
            return address_of(self.request)
        return local(self.form.text("_page"), "")

    @property
    def region(self) -> str | None:
        """The region to show. A Regional Control starts in their own, and an empty `region` asks for all."""
        return self.request.query_params.get("region", self.me.usual_region) or None

    def url(self, **changes: object) -> str:
        """Return this page's address with some of its query changed. None removes a parameter."""
        query = {**self.request.query_params, **changes}
        kept = {name: value for name, value in query.items() if value is not None}
        return quote(self.request.scope["path"]) + (f"?{urlencode(kept)}" if kept else "")

    def page(self, template: str, /, *, status_code: int = 200, **values: object) -> Response:
        """Draw a page. Its template also gets `visit`, `me`, `cast`, `game`, `now` and `say`."""
        refused = self.refused
        tone, _, news = unquote(self.site.cookie(self.request, "news")).partition(" ")
        saved = unquote(self.site.cookie(self.request, "saved"))
        if self.request.method == "POST" and status_code == 200:  # A preview carries on what was typed.
            saved = self.form.text("_draft")
        with self.reading() as work:
            frame = {"visit": self, "me": self.me, "cast": work.cast, "game": self.game, "now": work.now}
            frame |= {"navigation": self._navigation(work), "refused": refused}
            frame |= {"banners": self._banners(work), "saved": saved}
            frame |= {"news": news, "snag": tone == "snag", "say": work.sayer()}
        html = in_own_words(templates, self.game.ruleset.words).get_template(template).render(frame | values)
        response = HTMLResponse(html, refused.status if refused else status_code)
        for name, told in (("news", news), ("saved", saved)):
            if told:
                self.site.drop_cookie(self.request, response, name)
        return response

    def done(
        self, news: str = "", to: str | None = None, *, snag: bool = False, keep_draft: bool = False
    ) -> Response:
        """Tell of a change on the next page, which is the form's own unless `to` names another.

        A `snag` is shown as a warning, since nobody reads news that looks like success.
        `keep_draft` is for a form that holds typing which this change did not use.
        """
        response = RedirectResponse(to or self.here or "/", 303)
        if news:
            self.site.tell(self.request, response, news, snag=snag)
        if not keep_draft:
            self.site.forget_draft(self.request, response, self.form.text("_draft"))
        return response

    def _banners(self, work: Work) -> list[Banner]:
        mine = (each.banner for each in self.site.sections if each.banner and self.me.holds(each.roles))
        return [banner for make in mine if (banner := make(work, self.me, self.request.scope["path"]))]

    def _navigation(self, work: Work) -> dict[Group, list[tuple[Link, int, bool]]]:
        """Return each group's links, with their counts and whether they lead here."""
        links = [
            link
            for section in self.site.sections
            if section.exists(self.game)
            for link in section.links
            if self.me.holds(link.roles)
        ]
        path = f"{self.request.scope['path']}/"
        leading_here = [link.href for link in links if path.startswith(f"{link.href}/")]
        current = max(leading_here, key=len, default=None)
        groups: dict[Group, list[tuple[Link, int, bool]]] = {group: [] for group in Group}
        for link in sorted(links, key=lambda link: link.order):
            count = link.count(work, self.me) if link.count else 0
            groups[link.group].append((link, count, link.href == current))
        return groups


def address_of(request: Request) -> str:
    query = request.scope["query_string"].decode("latin-1")
    return quote(request.scope["path"]) + (f"?{query}" if query else "")


def local(address: str, otherwise: str = "/") -> str:
    """Return the address only if it is a page of ours, so that no link can make us redirect elsewhere."""
    ours = address.startswith("/") and not address.startswith("//") and "\\" not in address
    return address if ours and address.isascii() and address.isprintable() else otherwise


def download(filename: str, content: bytes) -> Response:
    """Answer with a file that the browser saves and never shows (RFC 6266 §4.3)."""
    name = "".join(c if c.isprintable() and c not in '"\\/%' else "_" for c in filename)[-150:] or "file"
    plain = name.encode("ascii", "replace").decode().replace("?", "_")
    disposition = f"attachment; filename=\"{plain}\"; filename*=UTF-8''{quote(name, safe='')}"
    return Response(
        content, media_type="application/octet-stream", headers={"Content-Disposition": disposition}
    )


def member_with(work: Work, character_id: int) -> Member:
    if character_id not in work.cast.members:
        raise HTTPException(404)
    return work.cast[character_id]


def player_with(work: Work, character_id: int) -> Member:
    member = work.cast.members.get(character_id)
    if member is None or not member.is_player:
        raise HTTPException(404, "There is no such player.")
    return member
