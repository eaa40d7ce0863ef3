"""The gateway under test, with its real queue and admin. Only sockets and child processes are left out."""

import os
import re
import shutil
import tempfile
from contextlib import ExitStack, closing, suppress
from functools import cache
from itertools import chain
from pathlib import Path
from unittest.mock import patch

from fastapi.routing import iter_route_contexts

from api.web.app import create_app
from gateway.errors import Refusal
from gateway.game.admin import access
from gateway.game.casting import changes
from gateway.game.commands.table import welcome_staff
from gateway.game.inbox.intake import Arrival, accept
from gateway.mail.attachments.extracted import Collector
from gateway.mail.attachments.file_types import read_file
from gateway.rulesets.tempest import news
from gateway.rulesets.tempest.resolution import scenes
from gateway.rulesets.tempest.resolution.actions import UNROLLED, OutcomeDraft
from gateway.rulesets.tempest.resolution.outcomes import save_draft
from gateway.rulesets.tempest.resolution.release import release_turn
from gateway.rulesets.tempest.resolution.rolling import roll_turn
from gateway.rulesets.tempest.resolution.turn import TurnView
from gateway.rulesets.tempest.schedule import close_turn, open_first_turn
from gateway.service.send_queue import FLOOD, next_batch
from gateway.store import messages, outbox
from gateway.store.outbox import Result
from gateway.store.tables.cast import Role
from gateway.store.tables.letters import Letter
from gateway.store.tables.outbox import Progress
from tests.browsing import Admin
from tests.privacy import world
from tests.story import Story, address

ROLES = {world.GAME_CONTROL: Role.GAME_CONTROL, world.OFFICER: Role.SAFETY}
# These show no mail, or are the business of another move.
NOT_BROWSED = re.compile(
    r"/(setup|settings|login|docs|map|healthz|readyz|writing|cast/template)|.*(openapi|d}/mail$)"
)


class Table:
    def __init__(self):
        self._stack = ExitStack()
        self._admins = {}
        # A process plays every game in one folder, since the gateway keeps megabytes for each that it sees.
        home = Path(_blank_game().name) / str(os.getpid())
        shutil.copytree(home.with_name("game"), home)
        self._stack.callback(shutil.rmtree, home)
        self.story = self._stack.enter_context(closing(Story(home)))
        self._stack.enter_context(patch("gateway.mail.attachments.extraction.ask_child", _read_here))

    def close(self):
        self._stack.close()

    def send(self, raw, sender, handles):
        arrival = Arrival(raw, envelope_from=sender, envelope_to=list(map(address, handles)), trusted=True)
        return self.story.inbound(self.story.do(accept, arrival))

    def do(self, use_case, *args, by=world.GAME_CONTROL, **options):
        """Return None if the gateway refuses."""
        with suppress(Refusal):
            return self.story.do(use_case, *args, actor=by, **options)
        return None

    def collect(self):
        """Return each address that has been mailed since the last call, with its mail."""
        return _send_all(self.story.game)

    def thread_of(self, letter_id):
        with self.story.game.reading() as work:
            letter = work.session.get(Letter, letter_id)
            return letter.thread_id if letter else 1

    def fetch(self, person, path):
        if person not in self._admins:
            admin = self._admins[person] = self._stack.enter_context(Admin(self.story.game, person.part))
            token = self.story.do(access.make_token, self.story.member(person.part), person.label)
            admin.headers["Authorization"] = f"Bearer {token}"
        return self._admins[person].get(path).content


def release_scene(work, text, outcomes, seen):
    """Close the turn, and release it with one scene. `outcomes` are by handle."""
    turn, players = close_turn(work), [work.cast.named(handle) for handle in outcomes]
    scene_id = scenes.gather(work, turn.number, [(player.id, UNROLLED) for player in players])
    unseen = [player.id for player in players if player.handle not in seen]
    scenes.write(work, turn.number, scene_id, text=text, unseen_ids=unseen)
    return _release(work, turn, outcomes)


def release_with_news(work, outcomes, texts):
    news.save(work, turn := close_turn(work), texts)
    return _release(work, turn, outcomes)


def _release(work, turn, outcomes):
    for player in map(work.cast.named, outcomes):
        entry = TurnView(work, turn).entry(player.id, UNROLLED)
        save_draft(work, turn.number, *entry.key, OutcomeDraft(outcome=outcomes[player.handle]), entry.stamp)
    roll_turn(work, anyway=True)
    return release_turn(work, anyway=True)


@cache
def pages():
    """Return the admin's routes as the app lists them, so that a new page is browsed without being named."""
    with closing(Story(Path(_blank_game().name) / "game")) as story:
        routes = iter_route_contexts(create_app(story.game).routes)
        paths = {route.path for route in routes if "GET" in (getattr(route, "methods", None) or ())}
    return sorted(path for path in paths if not NOT_BROWSED.match(path))


@cache
def _blank_game():
    """Return the folder of a game whose first turn is open, and whose people are those of a new `World`."""
    folder, people = tempfile.TemporaryDirectory(), world.World().holders
    names = {handle: f"{handle.title()} {surname.title()}" for handle, surname in world.SURNAMES.items()}
    cast = [
        (one, one.title(), ROLES.get(one, Role.CONTROL), world.CONTROLS.get(one), {}) for one in world.STAFF
    ]
    cast += [(one, names[one], Role.PLAYER, region, {"home": "A3"}) for one, region in world.PLAYERS.items()]
    cast += [
        (one, world.SURNAMES[one].title(), Role.NPC, "North", voice) for one, voice in world.NPCS.items()
    ]
    with closing(Story(Path(folder.name) / "game", cast=cast)) as story:
        for handle, person in people.items():
            story.do(changes.change_addresses, story.member(handle), person.address)
        for group, members in world.GROUPS.items():
            for handle in members:
                story.do(changes.describe, story.member(handle), pronouns="", about="", in_groups=group)
        npc = story.member(world.SECRET_NPC)
        story.do(changes.edit_character, npc, name=npc.name, region=npc.region, secret=True, liaison_id=None)
        story.do(welcome_staff)
        story.do(open_first_turn)
        _send_all(story.game)
    return folder


def _send_all(game):
    """Do the sender's work without its threads, as if the smarthost took every copy."""
    outgoing = []
    with game.writing() as work:
        while (batch := next_batch(work)).threads:
            transactions = list(chain.from_iterable(batch.threads))
            copies = sorted(copy for each in transactions for copy in each.deliveries)
            bodies = messages.bodies(work.session, {copy.letter_id for copy in copies})
            for copy in copies:
                outgoing.append(
                    (copy.address or batch.addresses[copy.person_id], copy.head + bodies[copy.letter_id])
                )
            outbox.settle(work.session, [Result(copy.id, Progress.SENT, 1, work.now) for copy in copies])
            if len(copies) < FLOOD:
                break
    return outgoing


def _read_here(_job, files, **_limits):
    """Read attachments as the child process does, without the half second that it takes to start."""
    answers = []
    for file in files:
        kind = read_file(file, collector := Collector(None))
        answers.append([kind, collector.text, collector.unreadable, sorted(collector.addresses)])
    return answers, False
