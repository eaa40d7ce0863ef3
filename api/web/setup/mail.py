"""The mail settings: their page, what its form shows at first, and the settings that its answers come to.

They are tried before they are saved, and no page ever holds a password.
"""

from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import quote

from fastapi import APIRouter, Response

from api.web.edits import Field, Record, merge
from api.web.forms import Form
from api.web.guards import GameControl
from api.web.setup.steps import step_page
from api.web.visit import Visit
from gateway.config.endpoints import IMAP_SCHEMES, SMTP_SCHEMES, Endpoint, Schemes, Security, parse_place
from gateway.config.providers import PROVIDERS, Provider, mailbox_address, mailbox_settings, provider_of
from gateway.config.settings import SECRET_SETTINGS, Settings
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
        shown=shown_at_first(settings) | typed,
        retrying=form is not None,
        has_password=bool(form and form.text("password")),
        providers=PROVIDERS,
        sizes=sizes,
        securities=list(SECURITIES.items()),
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
    return _begin(visit, form, lambda: route_from(form, settings))


@router.post("/password")
def try_password(visit: GameControl) -> Response:
    if not (values := new_passwords(visit.form, visit.game.settings)):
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


OTHER, DOMAIN = "other", "domain"
SECURITIES = {
    Security.TLS.name: "SSL/TLS",
    Security.STARTTLS.name: "STARTTLS",
    Security.NONE.name: "None (local)",
}
# A new route starts from nothing, so that no old password or token is ever offered to a new server.
_FORGOTTEN = (
    *SECRET_SETTINGS,
    *("mailbox_name", "fixed_from", "imap_url", "relay_url", "relay_daily_limit"),
    *("oauth_token_url", "oauth_client_id"),
)


def shown_at_first(settings: Settings) -> dict[str, str]:
    imap, relay = settings.imap, settings.relay
    address = f"{settings.mailbox_name}@{settings.domain}" if settings.mailbox_name else ""
    return {
        "provider": _provider_of(settings, address),
        "address": address,
        "domain": settings.domain if settings.has_domain and not address else "",
        "client_id": settings.oauth_client_id or "",
        "listen": settings.smtp_listen or Settings.model_fields["smtp_listen"].default,
        **_shown("imap", imap, address, Security.TLS),
        # Rented servers often block port 465, and leave 587 open.
        **_shown("smtp", relay, address, Security.STARTTLS),
    }


def _shown(prefix: str, server: Endpoint | None, address: str, usual: Security) -> dict[str, str]:
    return {
        f"{prefix}_server": str(server or ""),
        f"{prefix}_security": (server.security if server else usual).name,
        f"{prefix}_user": (server.user or "") if server and server.user != address else "",
    }


def _provider_of(settings: Settings, address: str) -> str:
    if not address:
        return DOMAIN if settings.has_domain else next(iter(PROVIDERS))
    alike = [
        key
        for key, provider in PROVIDERS.items()
        if mailbox_settings(address, provider)["relay_url"] == settings.relay_url
        and (not provider.domains or settings.domain in provider.domains)
    ]
    return next(iter(alike), OTHER)


def route_from(form: Form, now: Settings) -> dict[str, object]:
    """Return all the settings for receiving and sending mail that the form asks for."""
    key = form.text("provider")
    values: dict[str, object] = dict.fromkeys(_FORGOTTEN)
    if now.imap or key != DOMAIN:
        values["authserv_id"] = None  # It named the old provider's server.
    if key == DOMAIN:
        return values | _own_domain(form)
    if key != OTHER and key not in PROVIDERS:
        raise Refusal("Choose who carries the game’s mail.")
    address = mailbox_address(_needed(form, "address", "the mailbox’s address"))
    if key == OTHER:
        return values | _other_mailbox(form, address)
    provider = _carrier(address, PROVIDERS[key])
    values |= mailbox_settings(address, provider)
    if provider.token_url:
        return values | {"oauth_client_id": _needed(form, "client_id", "the app’s client ID")}
    return values | _passwords(form)


def _carrier(address: str, chosen: Provider) -> Provider:
    """A slip of the choice must not hand one provider's password to another, or claim a paid plan's limit."""
    own = PROVIDERS.get(provider_of(address) or "", chosen)
    if own.imap_host != chosen.imap_host:
        raise Refusal(f"{address} belongs to {own.title}, not to {chosen.title}. Choose {own.title}.")
    return own


def _other_mailbox(form: Form, address: str) -> dict[str, object]:
    name, _, domain = address.rpartition("@")
    return {
        "domain": domain,
        "mailbox_name": name,
        "fixed_from": True,
        "smtp_listen": "",
        "imap_url": _url(form, "imap", IMAP_SCHEMES, address),
        "relay_url": _url(form, "smtp", SMTP_SCHEMES, address),
        **_passwords(form),
    }


def _own_domain(form: Form) -> dict[str, object]:
    values: dict[str, object] = {
        "domain": _needed(form, "domain", "the game’s domain"),
        "relay_url": _url(form, "smtp", SMTP_SCHEMES, ""),
    }
    if form.text("imap_server"):
        user = _needed(form, "imap_user", "the IMAP login name, or leave the IMAP server empty")
        values |= {"imap_url": _url(form, "imap", IMAP_SCHEMES, user), "smtp_listen": ""}
        return values | _passwords(form)
    values["smtp_listen"] = _needed(form, "listen", "where the gateway listens")
    if form.text("smtp_user"):
        values["relay_password"] = _passwords(form)["relay_password"]
    return values


def _passwords(form: Form) -> dict[str, object]:
    """Return both passwords, so that one in the environment cannot stand in for one that was left out."""
    password = form.text("password") or form.text("relay_password")
    if not password:
        raise Refusal("Give the password. One that is already stored is never used for new settings.")
    return {"imap_password": password, "relay_password": form.text("relay_password") or password}


def _url(form: Form, prefix: str, schemes: Schemes, usual_user: str) -> str:
    what, security = f"{prefix.upper()} server", form.text(f"{prefix}_security")
    scheme = next((name for name, (kind, _) in schemes.items() if kind.name == security), None)
    if scheme is None:
        raise Refusal(f"Choose how the {what} is encrypted.")
    user = form.text(f"{prefix}_user") or usual_user
    try:
        place = parse_place(_needed(form, f"{prefix}_server", f"the {what}"), schemes[scheme][1])
    except ValueError:
        raise Refusal(
            f"Write the {what} as a name, or a name and a port: {prefix}.example.org:1234."
        ) from None
    return f"{scheme}://{quote(user, safe='@') + '@' if user else ''}{place}"


def _needed(form: Form, name: str, what: str) -> str:
    if not form.text(name):
        raise Refusal(f"Give {what}.")
    return form.text(name)


def new_passwords(form: Form, now: Settings) -> dict[str, object]:
    """Return new passwords for the present servers. A second account keeps its own unless that is given."""
    imap, relay = now.imap, now.relay
    values: dict[str, object] = {}
    if password := form.text("password"):
        if imap:
            values["imap_password"] = password
        if relay and relay.user and (not imap or imap.user == relay.user):
            values["relay_password"] = password
    if password := form.text("relay_password"):
        values["relay_password"] = password
    return values
