"""The mail form: what it shows at first, and the settings that its answers come to."""

from urllib.parse import quote

from api.web.forms import Form
from gateway.config.endpoints import IMAP_SCHEMES, SMTP_SCHEMES, Endpoint, Schemes, Security, parse_place
from gateway.config.providers import PROVIDERS, Provider, mailbox_address, mailbox_settings, provider_of
from gateway.config.settings import SECRET_SETTINGS, Settings
from gateway.errors import Refusal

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
