"""The real gateway on a throwaway game in a sample world, and what a story needs to act in it."""

import secrets
import tempfile
import time
import tomllib
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from fastapi import FastAPI
from fastapi.responses import RedirectResponse

from api.demo.mail_app import Account, MailApp, Received, UnsentMail, Way
from api.web.app import create_app
from api.web.sections import Section
from gateway.config.editing import write_settings
from gateway.errors import Refusal
from gateway.game.admin.access import link_for_game_control
from gateway.game.cast.members import Cast
from gateway.game.casting.cast_file import read_cast_file
from gateway.game.casting.importing import import_cast
from gateway.game.setup.folder import create_game, open_game
from gateway.game.upkeep.status import status
from gateway.game.work import Game
from gateway.service.server import Gateway
from gateway.store.letters import due_a_recheck
from gateway.transport.catcher import Catcher

WORLDS = Path(__file__).with_name("worlds")
PATIENCE_SECONDS = 30
POLL_SECONDS = 0.02


@dataclass(frozen=True)
class Hint:
    """Something to try: a draft, ready to send."""

    title: str
    expect: str
    who: str
    text: str
    to: str = ""
    subject: str = ""
    answers: str = ""  # Or a reply to their latest mail with these words in it.


@dataclass(frozen=True)
class World:
    rules: str
    name: str
    domain: str
    cast: str  # A cast file.
    texts: dict[str, str]
    hints: tuple[Hint, ...]
    left_to_do: str


def read_world(rules: str) -> World:
    written = tomllib.loads((WORLDS / f"{rules}.toml").read_text(encoding="utf-8"))
    hints = tuple(Hint(**hint) for hint in written.pop("hints"))
    return World(rules=rules, hints=hints, **written)


class WentWrong(Refusal):
    def __init__(self, expected: str) -> None:
        super().__init__(f"The demo went wrong. It expected that {' '.join(expected.split())}.")


def accounts(cast: Cast) -> dict[str, Account]:
    """Return an account for each person, under the handle that they write as."""
    posts = ((cast.post_of(person.id), person.emails) for person in cast.people.values())
    return {
        post.handle: Account(post.handle, post.name, emails[0]) for post, emails in posts if post and emails
    }


@dataclass(frozen=True)
class Stage:
    world: World
    game: Game
    mail: MailApp
    app: FastAPI
    link: str  # Signs in to the admin, as often as it is opened.

    def account(self, handle: str) -> Account:
        with self.game.reading() as work:
            return accounts(work.cast)[handle]

    def settle(self, seconds: float = PATIENCE_SECONDS) -> bool:
        """Wait until all mail is read and delivered. Only then does an empty inbox prove anything."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            with self.game.reading() as work:
                # A held letter whose contact has just been unlocked is in neither queue.
                queues, unlocked = status(work), due_a_recheck(work.session)
            if not (queues.inbox.count or queues.outbox.count or unlocked):
                return True
            time.sleep(POLL_SECONDS)
        return False

    def send(self, who: str, draft: UnsentMail) -> None:
        self.mail.send(self.account(who), draft)
        self.expect(self.settle(), f"the gateway would deal with {who}'s letter")

    def write(self, who: str, to: str, subject: str, text: str) -> None:
        self.send(who, UnsentMail(to, subject, text))

    def answer(self, who: str, mail: Received, text: str, way: Way = Way.REPLY_ALL) -> None:
        self.send(who, self.mail.answer(self.account(who), mail, way, text))

    def got(self, who: str, words: str) -> Received:
        """Return their latest mail with these words in it. If there is none, the demo has gone wrong."""
        self.settle()
        found = self.mail.latest(self.account(who), words)
        if found is None:
            raise WentWrong(f"{who} would get mail saying “{words[:60]}”")
        return found

    def never_got(self, who: str, words: str) -> None:
        self.expect(not self.mail.latest(self.account(who), words), f"{who} would not get “{words[:60]}”")

    def expect(self, holds: object, expected: str) -> None:
        if not holds:
            raise WentWrong(expected)


Pages = Callable[[Callable[[], Stage]], Sequence[Section]]


def stage_settings(world: World, catcher: Catcher) -> dict[str, object]:
    return {
        "name": world.name,
        "domain": world.domain,
        "rules": world.rules,
        "smtp_listen": "127.0.0.1:0",
        "http_listen": "127.0.0.1:0",
        "relay_url": catcher.url,
        "trusted_peers": "127.0.0.1/32",
        "sender_hourly_limit": 0,
    }


@contextmanager
def on_stage(
    world: World, game: Game, catcher: Catcher, pages: Pages, admin_url: str | None = None
) -> Iterator[Stage]:
    app = create_app(game, pages(lambda: stage))
    door = f"/demo/{secrets.token_hex(16)}"  # It leads to a fresh sign-in link every time.
    app.get(door, include_in_schema=False)(lambda: RedirectResponse(link_for_game_control(game), 303))
    with Gateway(game, app) as gateway:
        # Only now is the port known that links must name.
        address = admin_url or f"http://127.0.0.1:{gateway.http_port}"
        game.settings = game.settings.model_copy(update={"admin_url": address})
        stage = Stage(world, game, MailApp(catcher, gateway.smtp_port, world.domain), app, address + door)
        yield stage


@contextmanager
def staged(world: World, pages: Pages) -> Iterator[Stage]:
    """Run a sample game. It reads nothing of the environment or current folder, and leaves nothing."""
    with tempfile.TemporaryDirectory(prefix="tempest-demo-") as folder, Catcher() as catcher:
        home = Path(folder)
        write_settings(home, stage_settings(world, catcher))
        create_game(home, {})
        with closing(open_game(home, {})) as game:
            with game.writing() as work:
                import_cast(work, read_cast_file(game.ruleset, "cast.csv", world.cast.encode()))
            with on_stage(world, game, catcher, pages) as stage:
                yield stage
