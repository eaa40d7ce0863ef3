"""Presets for common mail providers. Hosts and limits are as read, not tried, and limits change."""

import re
from dataclasses import dataclass

from gateway.config.settings import Settings
from gateway.errors import Refusal

MICROSOFT_TOKENS = "https://login.microsoftonline.com/common/oauth2/v2.0/token"
MICROSOFT_SCOPE = (
    "https://outlook.office.com/IMAP.AccessAsUser.All https://outlook.office.com/SMTP.Send offline_access"
)


@dataclass(frozen=True)
class Provider:
    title: str
    imap_host: str
    smtp_host: str
    daily_limit: int  # Recipients.
    advice: str
    domains: tuple[str, ...] = ()
    # Port 587 with STARTTLS, since rented servers often block 465 and leave 587 open.
    starttls: bool = True
    # Set only where the provider is known to put its own header on top of every message.
    authserv_id: str | None = None
    token_url: str | None = None
    # Why it is not recommended, if it is not.
    drawback: str = ""


_GOOGLE = (
    "Turn on 2-Step Verification, then make an app password at https://myaccount.google.com/apppasswords."
)
_MICROSOFT = (
    "Microsoft takes no passwords. Turn on IMAP, and register an app in Microsoft Entra: see docs/hosting.md."
)

PROVIDERS = {
    "gmail": Provider(
        "Gmail",
        "imap.gmail.com",
        "smtp.gmail.com",
        500,
        _GOOGLE,
        ("gmail.com", "googlemail.com"),
        authserv_id="mx.google.com",
    ),
    "workspace": Provider(
        "Google Workspace", "imap.gmail.com", "smtp.gmail.com", 2000, _GOOGLE, authserv_id="mx.google.com"
    ),
    "fastmail": Provider(
        "Fastmail",
        "imap.fastmail.com",
        "smtp.fastmail.com",
        4000,
        "Make an app password under Settings, Privacy & Security. The Basic plan has no IMAP.",
        ("fastmail.com", "fastmail.fm"),
        authserv_id="messagingengine.com",
    ),
    "icloud": Provider(
        "iCloud",
        "imap.mail.me.com",
        "smtp.mail.me.com",
        1000,
        "Make an app-specific password at https://account.apple.com.",
        ("icloud.com", "me.com", "mac.com"),
        authserv_id="icloud.com",
    ),
    "outlook": Provider(
        "Outlook.com",
        "outlook.office365.com",
        "smtp-mail.outlook.com",
        300,
        _MICROSOFT,
        ("outlook.com", "hotmail.com", "live.com"),
        authserv_id="mx.microsoft.com",
        token_url=MICROSOFT_TOKENS,
        drawback=(
            "Outlook.com is not recommended: registering the app needs an Azure sign-up, and new accounts "
            "are reported to be unable to send by SMTP."
        ),
    ),
    "microsoft365": Provider(
        "Microsoft 365",
        "outlook.office365.com",
        "smtp.office365.com",
        10000,
        _MICROSOFT,
        authserv_id="mx.microsoft.com",
        token_url=MICROSOFT_TOKENS,
    ),
}


def provider_of(address: str) -> str | None:
    domain = address.rpartition("@")[2].lower()
    return next((key for key, provider in PROVIDERS.items() if domain in provider.domains), None)


def mailbox_authserv_id(settings: Settings) -> str | None:
    """Name the server that may vouch for mail in the mailbox: as set, or else a known provider's."""
    if "authserv_id" in settings.model_fields_set or not settings.imap:
        return settings.authserv_id
    for provider in PROVIDERS.values():
        if settings.imap.host.lower() == provider.imap_host or settings.domain in provider.domains:
            return provider.authserv_id
    return None


def port_authserv_id(settings: Settings) -> str | None:
    """Name the server that may vouch for mail on our own port. It is never the mailbox provider's.

    A container listens whatever the preset says, and there anybody could write that provider's header.
    """
    providers = {provider.authserv_id for provider in PROVIDERS.values()}
    return None if settings.imap and settings.authserv_id in providers else settings.authserv_id


def mailbox_address(text: str) -> str:
    if not re.fullmatch(r"[a-z0-9._-]+@[^@\s]+", address := text.strip().lower()):
        raise Refusal(f"“{text}” is not a plain address. Write one such as ourgame@gmail.com, with no +.")
    return address


def mailbox_settings(address: str, provider: Provider) -> dict[str, object]:
    """Return the settings for a game on the plus addresses of one mailbox."""
    name, _, domain = address.lower().rpartition("@")
    values: dict[str, object] = {
        "domain": domain,
        "mailbox_name": name,
        # Every provider lets an account send as itself, and few as anything else.
        "fixed_from": True,
        "smtp_listen": "",
        "imap_url": f"imaps://{address}@{provider.imap_host}",
        "relay_url": f"{'smtp+starttls' if provider.starttls else 'smtps'}://{address}@{provider.smtp_host}",
        "relay_daily_limit": provider.daily_limit,
    }
    if provider.authserv_id:
        values["authserv_id"] = provider.authserv_id
    if provider.token_url:
        values["oauth_token_url"] = provider.token_url
    return values
