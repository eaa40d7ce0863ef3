"""Changing the settings of an open game: checked first, in effect at once, and put back if they fail.

Whoever chooses the mail's route can read what travels on it, the Safety Officer's sign-in links included.
So the Officer is told of a new route by the old one, which the new one's owner cannot silence.
"""

import re
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from pydantic import BaseModel

from gateway.config.editing import SettingsFiles
from gateway.config.settings import BadSetting, Settings
from gateway.errors import Refusal
from gateway.game import notice_types
from gateway.game.cast import enrolment, stage
from gateway.game.cast.members import Addressing
from gateway.game.outbox import notices
from gateway.game.work import Game
from gateway.store import failures
from gateway.store.tables.cast import Role
from gateway.store.tables.letters import Privacy
from gateway.store.tables.outbox import Progress

# A change to any other setting could lead mail, a backup or a sign-in link to somebody new.
HARMLESS = frozenset(
    {
        "name",
        "http_listen",
        "relay_daily_limit",
        "imap_password",
        "relay_password",
        "oauth_refresh_token",
        "ping_url",
    }
)
NOTICE_SECONDS = 30.0
_one_at_a_time = threading.RLock()


def label_of(model: type[BaseModel], name: str) -> str:
    field = model.model_fields.get(name)
    return (field and field.title) or name.replace("_", " ").capitalize()


def proposed(game: Game, values: Mapping[str, object]) -> Settings:
    """Return the settings as they would be with these values. Nothing is saved."""
    with _in_plain_words(Settings):
        settings = SettingsFiles(game.home, game.environ).change(values)
    if values.get("backup_folder") and not (folder := game.home / str(settings.backup_folder)).is_dir():
        raise Refusal(f"There is no folder {folder} where the gateway runs. Make it, or connect its disk.")
    addressing = Addressing(settings.domain, settings.mailbox_name)
    if addressing != game.addressing:
        with game.reading() as work:
            for person in work.cast.people.values():
                for email in person.emails:
                    enrolment.checked_email(addressing, email)
    return settings


def change_settings(game: Game, actor: int | None, values: Mapping[str, object]) -> None:
    with _one_at_a_time:
        settings = proposed(game, values)
        changed = [name for name in values if getattr(settings, name) != getattr(game.settings, name)]
        if not HARMLESS.issuperset(changed):
            _tell_officers(game, actor, settings)
        # Read afresh, since a provider may have replaced the refresh token while we waited.
        files = SettingsFiles(game.home, game.environ)
        files.change(values)
        _put_into_effect(game, files)
        _record(game, actor, changed)


def change_house(game: Game, actor: int | None, values: Mapping[str, object]) -> None:
    with _one_at_a_time:
        before, files = game.ruleset.house, SettingsFiles(game.home, game.environ)
        with _in_plain_words(type(before)):
            house = files.change_house(type(before), values)
            with game.reading(actor) as work:
                if game.ruleset.turns:
                    game.ruleset.turns.check_house(work, house)
        _put_into_effect(game, files)
        _record(game, actor, [name for name in values if getattr(house, name) != getattr(before, name)])


@contextmanager
def _in_plain_words(model: type[BaseModel]) -> Iterator[None]:
    """Have refusals call each setting by its label in the form, and not by its name in the file."""

    def labelled(match: re.Match[str]) -> str:
        return f"“{label_of(model, match[1])}”" if match[1] in model.model_fields else match[0]

    try:
        yield
    except Refusal as refusal:
        words = (
            f"{label_of(model, refusal.name)}: {refusal.cause}."
            if isinstance(refusal, BadSetting)
            else str(refusal)
        )
        raise Refusal(re.sub(r"`(\w+)`", labelled, words)) from None


def _put_into_effect(game: Game, files: SettingsFiles) -> None:
    try:
        files.write()
        game.reload()
    except Refusal:
        files.put_back()
        game.reload()
        raise


def _record(game: Game, actor: int | None, names: list[str]) -> None:
    if names:
        with game.writing(actor) as work:
            work.audit(f"Changed the settings: {', '.join(names)}.")


def _tell_officers(game: Game, actor: int | None, settings: Settings) -> None:
    with game.writing(actor) as work:
        officers = [post for post in work.cast.with_role(Role.SAFETY) if post.person_id != actor]
        if not officers or stage.is_being_founded(work):
            return
        must_hear = stage.is_in_play(work)
        values = {
            "who": work.cast.post_of(actor),
            "before": game.settings,
            "after": settings,
        }
        letters = [
            notices.send(
                work, notice_types.MAIL_MOVED, values, [officer], privacy=Privacy.OUT_OF_CHARACTER
            ).message_id
            for officer in officers
        ]
    if not (game.settings.relay and _went(game, letters)) and must_hear:
        raise Refusal(
            "Nothing was changed. The Safety Officer must first be told by the present mail settings, and "
            "that mail has not gone. Mend the password and try again. If the old account is lost, whoever "
            "hosts the game can change `tempest.toml`."
        )


def _went(game: Game, message_ids: list[str]) -> bool:
    until = time.monotonic() + NOTICE_SECONDS
    while time.monotonic() < until:
        with game.reading() as work:
            letters = (failures.handed_over(work.session, [each]) for each in message_ids)
            if all(any(copy.progress is Progress.SENT for copy in copies) for copies in letters):
                return True
        time.sleep(0.05)
    return False
