"""The demo's mailbox pages. Only a demo or rehearsal mounts them, since they read and write as anybody."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Response
from fastapi.responses import HTMLResponse

from api.demo.mail_app import Account, Received, UnsentMail, Way
from api.demo.server import Stage, accounts
from api.web.guards import FRAMING_POLICY, MAIL_POLICY, Control, Id
from api.web.sections import Group, Link, Section
from api.web.visit import Visit
from gateway.game.cast.members import Staff
from gateway.game.ruleset import Panel, Row
from gateway.game.work import Work

DELIVERY_SECONDS = 5


class Mailboxes:
    def __init__(self, stage: Callable[[], Stage], title: str) -> None:
        """`stage` is a function, because these pages are made before the stage that serves them."""
        self._stage, self._title = stage, title

    def front(self, visit: Control) -> Response:
        return self._page(visit, "demo/hints.html", None)

    def inbox(self, visit: Control, who: str) -> Response:
        account = _account(visit, who)
        inbox = self._stage().mail.inbox(account)
        return self._page(visit, "demo/inbox.html", account, inbox=inbox, mail=next(iter(inbox), None))

    def read(self, visit: Control, who: str, number: Id) -> Response:
        account = _account(visit, who)
        inbox, mail = self._stage().mail.inbox(account), self._received(account, number)
        return self._page(visit, "demo/inbox.html", account, inbox=inbox, mail=mail, opened=True)

    def formatted(self, visit: Control, who: str, number: Id) -> Response:
        mail = self._received(_account(visit, who), number)
        return HTMLResponse(mail.html, headers={"Content-Security-Policy": MAIL_POLICY})

    def compose(
        self, visit: Control, who: str, answers: Annotated[int | None, Query()] = None, way: Way = Way.REPLY
    ) -> Response:
        account, draft = _account(visit, who), UnsentMail()
        if answers is not None:
            draft = self._stage().mail.answer(account, self._received(account, answers), way)
        return self._page(visit, "demo/compose.html", account, draft=draft, hint=None)

    def try_hint(self, visit: Control, number: Id) -> Response:
        stage = self._stage()
        if number >= len(stage.world.hints):
            raise HTTPException(404)
        hint = stage.world.hints[number]
        account, draft = _account(visit, hint.who), UnsentMail(hint.to, hint.subject, hint.text)
        if hint.answers and (mail := stage.mail.latest(account, hint.answers)):
            draft = stage.mail.answer(account, mail, Way.REPLY_ALL, hint.text)
        return self._page(visit, "demo/compose.html", account, draft=draft, hint=hint)

    def send(self, visit: Control, who: str) -> Response:
        stage, account, form = self._stage(), _account(visit, who), visit.form
        number = form.optional_number("answers")
        answers = None if number is None else self._received(account, number)
        everyone = _accounts(visit).values()
        before = {one: len(stage.mail.inbox(one)) for one in everyone}
        draft = UnsentMail(form.text("to"), form.text("subject"), form.text("text"), form.text("cc"), answers)
        stage.mail.send(account, draft)
        stage.settle(DELIVERY_SECONDS)
        reached = ", ".join(one.name for one in everyone if len(stage.mail.inbox(one)) > before[one])
        return visit.done(f"Sent. New mail for: {reached or 'nobody'}.", f"/mailbox/of/{who}")

    def today(self, work: Work, me: Staff, region: str | None) -> list[Panel]:
        hints = enumerate(self._stage().world.hints)
        names = {handle: account.name for handle, account in accounts(work.cast).items()}
        rows = [
            Row(hint.title, f"/mailbox/try/{number}", f"As {names[hint.who]}")
            for number, hint in hints
            if hint.who in names
        ]
        return [Panel("Things to try by mail", "/mailbox", rows, order=0)]

    def _received(self, account: Account, number: int) -> Received:
        for mail in self._stage().mail.inbox(account):
            if mail.number == number:
                return mail
        raise HTTPException(404)

    def _page(self, visit: Visit, template: str, account: Account | None, **values: Any) -> Response:
        people = _accounts(visit).values()
        page = visit.page(
            template, account=account, people=people, world=self._stage().world, heading=self._title, **values
        )
        page.headers["Content-Security-Policy"] = FRAMING_POLICY
        return page


def mailbox_pages(stage: Callable[[], Stage], title: str = "Demo mailboxes") -> Sequence[Section]:
    boxes, router = Mailboxes(stage, title), APIRouter(prefix="/mailbox")
    router.get("")(boxes.front)
    router.get("/try/{number}")(boxes.try_hint)
    router.get("/of/{who}")(boxes.inbox)
    router.get("/of/{who}/write")(boxes.compose)
    router.post("/of/{who}/write")(boxes.send)
    router.get("/of/{who}/{number}")(boxes.read)
    router.get("/of/{who}/{number}/formatted")(boxes.formatted)
    return [Section(pages=router, links=[Link(title, "/mailbox", Group.DESK, 99)], today=boxes.today)]


def _accounts(visit: Visit) -> dict[str, Account]:
    with visit.reading() as work:
        return accounts(work.cast)


def _account(visit: Visit, who: str) -> Account:
    if account := _accounts(visit).get(who):
        return account
    raise HTTPException(404)
