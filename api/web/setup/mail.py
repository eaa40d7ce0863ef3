"""The mail settings. They are tried before they are saved, and no page ever holds a password."""

from collections.abc import Callable
from dataclasses import dataclass

from fastapi import APIRouter, Response

from api.web.edits import Field, Record, merge
from api.web.forms import Form
from api.web.guards import GameControl
from api.web.setup import mail_form
from api.web.setup.steps import step_page
from api.web.visit import Visit
from gateway.config.providers import PROVIDERS
from gateway.errors import Refusal
from gateway.game.cast import stage
from gateway.game.outbox import quota
from gateway.game.setup import reconfiguring
from gateway.service.doctor.own_domain import records_to_publish
from gateway.service.mail_trial import Trial, Values, check_admin_address

HERE = "/settings/mail"
QUICK_SECONDS = 3  # A trial that ends as soon as this needs no page to wait on.
PASSWORDS = ("password", "relay_password")
router = APIRouter(prefix=HERE)


@dataclass(frozen=True)
class Attempt:
    """The latest trial. Its passwords are kept in memory only, so that a slip elsewhere costs none."""

    trial: Trial
    person_id: int
    form: Form | None

    def unsaved_form(self, visit: Visit) -> Form | None:
        return self.form if self.person_id == visit.me.person_id and not self.trial.saved else None


def _latest(visit: Visit) -> Attempt | None:
    return getattr(visit.request.app.state, "mail_attempt", None)


@router.get("")
def show(visit: GameControl) -> Response:
    settings, attempt = visit.game.settings, _latest(visit)
    form = attempt.unsaved_form(visit) if attempt else None
    typed = stage.recall(visit.game.home, "mail_form") or {}
    with visit.reading() as work:
        sizes = {
            key: quota.size_of(provider, type(work.game.ruleset), work) for key, provider in PROVIDERS.items()
        }
    return step_page(
        visit,
        "setup/mail.html",
        trial=attempt and attempt.trial,
        shown=mail_form.shown_at_first(settings) | typed,
        retrying=form is not None,
        has_password=bool(form and form.text("password")),
        providers=PROVIDERS,
        sizes=sizes,
        securities=list(mail_form.SECURITIES.items()),
        records="" if settings.mailbox_name else records_to_publish(visit.game.home, settings.domain),
        record=_record(visit),
    )


@router.post("")
def try_route(visit: GameControl) -> Response:
    form, attempt = visit.form, _latest(visit)
    if attempt and not form.text("password") and (earlier := attempt.unsaved_form(visit)):
        passwords = [(name, form.text(name) or earlier.text(name)) for name in PASSWORDS]
        form = Form.of([*form.pairs(), *passwords])
    settings = visit.game.settings
    return _begin(visit, form, lambda: mail_form.route_from(form, settings))


@router.post("/password")
def try_password(visit: GameControl) -> Response:
    if not (values := mail_form.new_passwords(visit.form, visit.game.settings)):
        raise Refusal("Give the new password.")
    return _begin(visit, None, lambda: values)


@router.post("/check")
def check_again(visit: GameControl) -> Response:
    if not visit.game.settings.relay:
        raise Refusal("There are no mail settings to check yet.")
    with visit.reading() as work:
        mine = work.cast.people[visit.me.person_id].emails[0]
    return _begin(visit, None, None, mine if visit.form.checked("outside") else None)


@router.post("/stop")
def stop(visit: GameControl) -> Response:
    if attempt := _latest(visit):
        attempt.trial.give_up()
    return visit.done(to=HERE)


@router.post("/reach")
def save_reach(visit: GameControl) -> Response:
    secret = visit.site.cookie(visit.request, "session")
    record = _record(visit)
    edit = merge(visit, None, record)
    values = {name: edit[name] or None for name in edit.edited}
    if values.get("admin_url"):
        check_admin_address(reconfiguring.proposed(visit.game, values), visit.game.home)
    reconfiguring.change_settings(visit.game, visit.me.person_id, values)
    with visit.writing() as work:
        record.keep_replaced(work, edit.values)
    response = edit.done("Saved, and in effect.", HERE)
    # The cookie's name and strictness follow the admin's address.
    visit.site.keep_session(visit.request, response, secret)
    return response


def _record(visit: Visit) -> Record:
    settings = visit.game.settings
    return Record(
        "settings/mail",
        admin_url=Field(settings.admin_url or "", "The admin’s address"),
        relay_daily_limit=Field(str(settings.relay_daily_limit), "Copies a day"),
    )


def _begin(
    visit: Visit, form: Form | None, values: Callable[[], Values] | None, outside: str | None = None
) -> Response:
    if (attempt := _latest(visit)) and attempt.trial.running:
        raise Refusal("The mail is being checked already. Wait for that, or stop it.")
    if form:  # Its passwords are left out.
        stage.remember(
            visit.game.home, mail_form={name: form.text(name) for name, _ in form.pairs() if name[0] != "_"}
        )
    trial = Trial(visit.game, visit.me.person_id, values, outside)
    visit.request.app.state.mail_attempt = Attempt(trial, visit.me.person_id, form)
    trial.wait(QUICK_SECONDS)
    return visit.done(to=HERE)
