"""`tempest init`: from its options, or from a few questions."""

import os
from collections.abc import Callable

import click

from api.cli.terminal import game_folder
from gateway.config.endpoints import SMTP_SCHEMES, parse_url
from gateway.config.providers import PROVIDERS, Provider, mailbox_address, mailbox_settings, provider_of
from gateway.config.settings import FILE_NAME, SECRETS_FILE, Settings, checked
from gateway.errors import Refusal
from gateway.game.cast.members import Addressing
from gateway.game.outbox.quota import size_of
from gateway.game.ruleset import Ruleset
from gateway.game.setup.folder import CAST_FILE, RULESETS, found_game, refuse_second_game, ruleset_class
from gateway.game.work import Work

OTHER = "other"
Values = dict[str, object]


@click.command()
@click.option("--domain", help="The game's own mail domain, as in alda@DOMAIN. Asks nothing.")
@click.option("--mailbox", metavar="ADDRESS", help="A spare mailbox, as in game+alda@. Asks nothing.")
@click.option(
    "--provider", type=click.Choice(list(PROVIDERS)), help="Who hosts it, if its address does not say."
)
@click.option("--rules", type=click.Choice(list(RULESETS)), help="The game's rules.  [default: tempest]")
@click.option("--name", help="The game's name, as players will see it.")
def init(
    domain: str | None, mailbox: str | None, provider: str | None, rules: str | None, name: str | None
) -> None:
    """Make a new game in the game folder. With neither --domain nor --mailbox, it asks a few questions."""
    home = game_folder()
    refuse_second_game(home)
    secrets: dict[str, str] = {}
    if domain and (mailbox or provider):
        raise Refusal("Give --domain for a domain of your own, or --mailbox for a mailbox, but not both.")
    if not (domain or mailbox):
        rules = rules or click.prompt("Rules", type=click.Choice(list(RULESETS), False), default="tempest")
        name = name or click.prompt("The game's name", default=str(rules).title())
    rules = rules or "tempest"
    ruleset = ruleset_class(rules)
    if domain:
        mail: Values = {"domain": _domain(domain)}
    elif mailbox:
        mail = _preset(ruleset, _address(mailbox), provider)
    else:
        mail = _ask_about_mail(ruleset, provider, secrets)
    settings = found_game(home, {"name": name or rules.title(), "rules": rules} | mail, secrets, os.environ)

    example = Addressing(settings.domain, settings.mailbox_name).address("alda")
    click.echo(f"Made “{settings.name}” in {home}. Its addresses look like {example}.\n\nNext:")
    for number, step in enumerate(_next_steps(settings), 1):
        click.echo(f"  {number}. {step}")


def _preset(ruleset: type[Ruleset[Work]], address: str, key: str | None) -> Values:
    key = key or provider_of(address)
    if key is None:
        raise Refusal("Say who hosts that mailbox with --provider, or run `tempest init` alone to be asked.")
    provider = PROVIDERS[key]
    size = size_of(provider, ruleset)
    click.echo(f"{provider.title} carries {size}. {provider.advice} {provider.drawback}".strip())
    values = mailbox_settings(address, provider)
    client_id = os.environ.get("TEMPEST_OAUTH_CLIENT_ID")
    if provider.token_url and not client_id:
        raise Refusal("Set TEMPEST_OAUTH_CLIENT_ID to the app's ID, or run `tempest init` alone to be asked.")
    return values | {"oauth_client_id": client_id} if provider.token_url else values


def _ask_about_mail(ruleset: type[Ruleset[Work]], key: str | None, secrets: dict[str, str]) -> Values:
    click.echo("\nThe game's mail can go through")
    click.echo("  mailbox  a spare mailbox, used for nothing else (the easy way)")
    click.echo("  server   a domain of your own, on a machine that is always on")
    ways = click.Choice(["mailbox", "server"], case_sensitive=False)
    if not key and click.prompt("Which", type=ways, default="mailbox") == "server":
        domain = click.prompt("The domain", value_proc=_asked_again(_domain))
        relay = click.prompt(
            "The server that sends its mail", "smtp://127.0.0.1:25", value_proc=_asked_again(_relay)
        )
        if parse_url(relay, SMTP_SCHEMES).user:
            _ask_password("relay_password", secrets)
        return {"domain": domain, "relay_url": relay}

    address = click.prompt("The mailbox's address", value_proc=_asked_again(_address))
    provider = _ask_provider(ruleset, address, key)
    click.echo(f"{provider.advice} {provider.drawback}".strip())
    values = mailbox_settings(address, provider)
    if provider.token_url:
        return values | {"oauth_client_id": click.prompt("The app's client ID").strip()}
    _ask_password("imap_password", secrets)
    return values


def _ask_provider(ruleset: type[Ruleset[Work]], address: str, key: str | None) -> Provider:
    if not key:
        click.echo()
        for each, provider in PROVIDERS.items():
            click.echo(f"  {each:<13} {size_of(provider, ruleset)}")
        click.echo(f"  {OTHER:<13} any host that delivers name+anything@ to name@")
        choices = click.Choice([*PROVIDERS, OTHER], False)
        key = click.prompt("Who hosts it", provider_of(address) or OTHER, type=choices, show_choices=False)
    if key in PROVIDERS:
        return PROVIDERS[key]
    domain = address.rpartition("@")[2]
    return Provider(
        domain,
        click.prompt("Its IMAP server", f"imap.{domain}").strip(),
        click.prompt("Its SMTP server", f"smtp.{domain}").strip(),
        click.prompt("Recipients it allows in a day (0 for no limit)", 0, type=click.IntRange(0)),
        "Use an app password if the host offers them.",
        starttls=click.prompt("Its SMTP port", "587", type=click.Choice(["587", "465"])) == "587",
    )


def _ask_password(setting: str, secrets: dict[str, str]) -> None:
    question = f"The password (kept in {SECRETS_FILE}; press Enter to add it later)"
    if password := click.prompt(question, "", hide_input=True, show_default=False).strip():
        secrets[setting] = password


def _next_steps(settings: Settings) -> list[str]:
    steps = [f"Fill in {CAST_FILE}, and run `tempest cast import {CAST_FILE}`."]
    if settings.oauth_token_url:
        steps.append("Run `tempest doctor --sign-in` to let the gateway use the mailbox.")
    elif settings.imap and not (settings.imap_password or settings.imap.password):
        steps.append(f'Put the line imap_password = "…" in {SECRETS_FILE}, or set TEMPEST_IMAP_PASSWORD.')
    if not settings.relay_url:
        steps.append(f"Set `relay_url` in {FILE_NAME} to the server that will send the game's mail.")
    if not settings.imap_url:
        if place := settings.smtp_listen:
            steps.append(f"Have your mail server pass the domain's mail to {place}, or change `smtp_listen`.")
        steps.append("Run `tempest dkim`, and publish the DNS records that it prints.")
    return [*steps, "Run `tempest doctor` to check the mail, then `tempest serve`."]


def _domain(text: str) -> str:
    try:
        return checked(Settings, {"domain": text}, {}).domain
    except Refusal:
        raise Refusal(
            f"“{text}” is not a domain. Write the part after the @, such as game.example."
        ) from None


def _address(text: str) -> str:
    address = mailbox_address(text)
    _domain(address.partition("@")[2])
    return address


def _relay(text: str) -> str:
    checked(Settings, {"domain": "game.example", "relay_url": text}, {})
    return text.strip()


def _asked_again(check: Callable[[str], str]) -> Callable[[str], str]:
    def process(text: str) -> str:
        try:
            return check(text)
        except Refusal as refusal:
            raise click.UsageError(str(refusal)) from None

    return process
