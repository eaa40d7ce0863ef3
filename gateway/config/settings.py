"""Settings, as read from `tempest.toml`. Each is overridden by `TEMPEST_<NAME>` in the environment.

Passwords stand apart in `secrets.toml`, which only its owner may read. An empty value means "not set".
"""

import difflib
import re
from collections.abc import Container, Mapping
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from typing import Annotated, Self, TypeVar
from urllib.parse import urlsplit

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeInt,
    SecretStr,
    ValidationError,
    field_validator,
    model_validator,
)

from gateway.config.endpoints import IMAP_SCHEMES, SMTP_SCHEMES, Endpoint, is_loopback, parse_place, parse_url
from gateway.errors import Refusal
from gateway.files.text import read_toml

FILE_NAME = "tempest.toml"
SECRETS_FILE = "secrets.toml"
SECRET_SETTINGS = ("imap_password", "relay_password", "oauth_client_secret", "oauth_refresh_token")
NO_DOMAIN_YET = "game.invalid"  # Until set-up reaches the mail (RFC 2606 §2).
Model = TypeVar("Model", bound=BaseModel)
# A URL may hold a password.
HiddenUrl = Annotated[str | None, Field(repr=False)]
_LABEL = r"[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?"
# For pydantic's faults, by their type.
_CAUSES = {
    "missing": "it is missing",
    "string_type": "put its value in quotes",
    "string_too_short": "it cannot be empty",
    "int_parsing": "“{input}” is not a whole number",
    "greater_than_equal": "it must be at least {ge}",
    "less_than_equal": "it must be at most {le}",
}


class BadSetting(Refusal):
    def __init__(self, where: str, name: str, cause: str) -> None:
        super().__init__(f"Bad setting {where}: {cause}.")
        self.name, self.cause = name, cause


class Settings(BaseModel):
    """What every game needs. A ruleset's own numbers stand in the file's `[house]` table."""

    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    name: str = Field(default="Tempest", min_length=1)
    domain: str
    rules: str = "tempest"
    database_url: HiddenUrl = None
    admin_url: str | None = Field(default=None, title="The admin’s address")
    http_listen: str = "127.0.0.1:8025"
    # With a mailbox name, game addresses are its plus addresses: `game+alda@`.
    mailbox_name: str | None = None
    fixed_from: bool = False

    # Mail in.
    smtp_listen: str | None = Field(default="127.0.0.1:2525", title="Where the gateway listens")
    lmtp_listen: str | None = None
    tls_certificate: Path | None = None
    tls_key: Path | None = None
    imap_url: HiddenUrl = None
    trusted_peers: tuple[IPv4Network | IPv6Network, ...] = ()
    authserv_id: str | None = None
    dns_server: str | None = None
    sender_hourly_limit: NonNegativeInt = 60

    # Mail out.
    relay_url: HiddenUrl = None
    relay_daily_limit: NonNegativeInt = 0

    # Looking after itself.
    backup_folder: Path | None = Field(
        default=None,
        title="Folder for backups",
        description="Best on another disk. They hold private mail, so the Safety Officer is told.",
        json_schema_extra={"fold": "Backups and monitoring"},
    )
    ping_url: HiddenUrl = Field(
        default=None,
        title="Address of a monitor",
        description="The gateway calls it while mail moves, and the monitor tells you if that stops.",
        json_schema_extra={"fold": "Backups and monitoring"},
    )

    # Logging in to the mailbox and the smarthost.
    tls_ca_file: Path | None = None
    imap_password: SecretStr | None = None
    relay_password: SecretStr | None = None
    oauth_token_url: str | None = None
    oauth_client_id: str | None = None
    oauth_client_secret: SecretStr | None = None
    oauth_refresh_token: SecretStr | None = None

    @property
    def admin_base(self) -> str:
        """Return where links in Control's mail point, with no closing slash."""
        listen = re.sub(r"^(0\.0\.0\.0|\[::\]):", "127.0.0.1:", self.http_listen)
        return (self.admin_url or f"http://{listen}").rstrip("/")

    @property
    def admin_is_local(self) -> bool:
        """Say whether links to the admin open only on the computer that runs it."""
        return is_loopback(urlsplit(self.admin_base).hostname or "")

    @property
    def has_domain(self) -> bool:
        return self.domain != NO_DOMAIN_YET

    @property
    def relay(self) -> Endpoint | None:
        return parse_url(self.relay_url, SMTP_SCHEMES) if self.relay_url else None

    @property
    def imap(self) -> Endpoint | None:
        return parse_url(self.imap_url, IMAP_SCHEMES) if self.imap_url else None

    @property
    def passwords(self) -> list[str]:
        """List every password and token, including those that stand in a server's URL."""
        own = [value.get_secret_value() for _, value in self if isinstance(value, SecretStr)]
        return own + [server.password for server in (self.imap, self.relay) if server and server.password]

    @model_validator(mode="before")
    @classmethod
    def _empty_is_unset(cls, given: dict[str, object]) -> dict[str, object]:
        optional = {name for name, field in cls.model_fields.items() if field.default is None}
        unset = {name for name in optional | {"smtp_listen"} if given.get(name) == ""}
        return given | dict.fromkeys(unset)

    @field_validator("*", mode="before")
    @classmethod
    def _one_line(cls, value: object) -> object:
        """A password from a file ends in a line break, and a Windows path in double quotes can grow one."""
        if not isinstance(value, str):
            return value
        line = value.rstrip("\r\n").replace("\xa0", " ")
        if re.search(r"[\x00-\x1f]", line):
            raise ValueError("it must be one line, in 'single quotes' if it has a backslash")
        return line

    @field_validator("domain")
    @classmethod
    def _domain(cls, domain: str) -> str:
        fault = ValueError("write the part of an address after the @, such as game.example")
        try:
            domain = domain.strip().rstrip(".").lower().encode("idna").decode()
        except UnicodeError:
            raise fault from None
        if not all(re.fullmatch(_LABEL, label) for label in domain.split(".")):
            raise fault
        return domain

    @field_validator("mailbox_name")
    @classmethod
    def _mailbox_name(cls, name: str | None) -> str | None:
        if name and not re.fullmatch(r"[A-Za-z0-9._-]+", name):
            raise ValueError("write only the part of the mailbox's address before the @, with no +")
        return name and name.lower()

    @field_validator("smtp_listen", "lmtp_listen", "http_listen")
    @classmethod
    def _listen(cls, place: str | None) -> str | None:
        return None if place is None else str(parse_place(place))

    @field_validator("dns_server")
    @classmethod
    def _dns_server(cls, place: str | None) -> str | None:
        if place:
            ip_network(parse_place(place, 53).host)
        return place

    @field_validator("relay_url")
    @classmethod
    def _relay_url(cls, url: str | None) -> str | None:
        if url:
            parse_url(url, SMTP_SCHEMES)
        return url

    @field_validator("imap_url")
    @classmethod
    def _imap_url(cls, url: str | None) -> str | None:
        if url and not parse_url(url, IMAP_SCHEMES).user:
            raise ValueError("name the account, as in imaps://game@example.org@imap.example.org")
        return url

    @field_validator("admin_url")
    @classmethod
    def _admin_url(cls, url: str | None) -> str | None:
        parts = urlsplit(url or "")
        more = parts.path.strip("/") or parts.query or parts.fragment
        if url and (parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0 or more):
            raise ValueError("write a scheme and a host with no path, such as https://admin.game.example")
        return url

    @field_validator("oauth_token_url")
    @classmethod
    def _token_url(cls, url: str | None) -> str | None:
        parts = urlsplit(url or "")
        local = parts.scheme == "http" and is_loopback(parts.hostname or "")
        if url and not ((parts.scheme == "https" or local) and parts.hostname and parts.port != 0):
            raise ValueError("it must start with https:// and a host")
        return url

    @field_validator("ping_url")
    @classmethod
    def _ping_url(cls, url: str | None) -> str | None:
        parts = urlsplit(url or "")
        plain = re.fullmatch(r"https?://[!-~]+", url or "") and not parts.username
        if url and not (plain and parts.hostname and parts.port != 0):
            raise ValueError("paste the monitor's address, from https:// on, with no spaces or user name")
        return url

    @field_validator("backup_folder")
    @classmethod
    def _backup_folder(cls, folder: Path | None) -> Path | None:
        try:
            return folder and folder.expanduser()
        except RuntimeError:
            raise ValueError("write the folder in full, with no ~") from None

    @field_validator("trusted_peers", mode="before")
    @classmethod
    def _trusted_peers(cls, peers: object) -> list[IPv4Network | IPv6Network]:
        listed = peers if isinstance(peers, list | tuple) else str(peers).replace(",", " ").split()
        return [ip_network(str(peer), strict=False) for peer in listed]

    @model_validator(mode="after")
    def _together(self) -> Self:
        needs = {
            "fixed_from": "mailbox_name",
            "tls_key": "tls_certificate",
            "oauth_token_url": "oauth_client_id",
        }
        for name, needed in needs.items():
            if getattr(self, name) and not getattr(self, needed):
                raise ValueError(f"`{name}` needs `{needed}` too")
        if self.trusted_peers and self.authserv_id:
            raise ValueError(
                "`trusted_peers` cannot be set with `authserv_id`: "
                "behind a mail server, every forger comes from that server's address"
            )
        return self


def read_settings(home: Path, environ: Mapping[str, str]) -> Settings:
    written = _read_settings_file(home)
    written.pop("house", None)
    secrets = read_secrets(home)
    return checked(Settings, written | secrets, environ, secrets)


def read_house(model: type[Model], home: Path, environ: Mapping[str, str]) -> Model:
    """Read the ruleset's own settings."""
    written = _read_settings_file(home).get("house", {})
    if not isinstance(written, dict):
        raise Refusal(f"In {FILE_NAME}, `house` must be a table that starts with the line [house].")
    return checked(model, written, environ)


def variable_for(name: str) -> str:
    return f"TEMPEST_{name.upper()}"


def checked(
    model: type[Model],
    written: Mapping[str, object],
    environ: Mapping[str, str],
    secrets: Container[str] = (),
) -> Model:
    variables = {name: variable_for(name) for name in model.model_fields}
    overrides = {name: environ[variable] for name, variable in variables.items() if variable in environ}
    try:
        return model.model_validate({**written, **overrides})
    except ValidationError as error:
        first = error.errors()[0]
    plain = _CAUSES.get(first["type"], "").format(input=first["input"], **first.get("ctx", {}))
    cause = plain or first["msg"].removeprefix("Value error, ")
    if not first["loc"]:
        raise Refusal(f"Bad settings: {cause}.")
    name = str(first["loc"][0])
    if first["type"] == "extra_forbidden" and name in Settings.model_fields:
        cause = "it must stand above the line [house]"
    elif first["type"] == "extra_forbidden":
        near = difflib.get_close_matches(name.lower(), variables, n=1)
        cause = "there is no such setting" + (f"; the nearest is `{near[0]}`" if near else "")
    file = SECRETS_FILE if name in secrets else FILE_NAME
    where = variables[name] if name in overrides else f"`{name}` in {file}"
    raise BadSetting(where, name, cause)


def _read_settings_file(home: Path) -> dict[str, object]:
    written = read_toml(home / FILE_NAME)
    if written is None:
        raise Refusal(
            f"There is no game in {home}. Run `tempest setup` or `tempest init` there, or set TEMPEST_HOME."
        )
    return written


def read_secrets(home: Path) -> dict[str, object]:
    return read_toml(home / SECRETS_FILE) or {}
