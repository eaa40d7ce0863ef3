"""A Control whose commands are often killed half way, and who then runs them again."""

import random
import subprocess
import time

from sqlalchemy import select

from benchmarks.fault_run.ledger import Ledger, Plan
from benchmarks.rig.forked import ForkedFolder
from benchmarks.rig.processes import wait_until
from gateway.game.letters.open_flags import open_flags
from gateway.game.work import Game
from gateway.rulesets.tempest.orders.by_control import unread_mail
from gateway.rulesets.tempest.resolution.actions import OutcomeDraft
from gateway.rulesets.tempest.resolution.outcomes import save_draft
from gateway.rulesets.tempest.resolution.turn import TurnView
from gateway.rulesets.tempest.turns import require_turn
from gateway.store.tables.tempest_turns import Resolution
from rules.tempest.sheet import Does, Effect

KILLED = 0.6
PRIZES_A_TURN = 4


class Control:
    def __init__(self, folder: ForkedFolder, game: Game, ledger: Ledger, chance: random.Random) -> None:
        self._folder, self._game, self._ledger, self._chance = folder, game, ledger, chance
        self._usual_seconds: dict[tuple[str, ...], float] = {}
        self.killed = 0

    def release_a_letter(self) -> None:
        wanted = {f"Letter {each.token}": each for each in self._ledger.letters if each.plan is Plan.RELEASE}
        with self._game.reading() as work:
            flag = next((flag for flag in open_flags(work) if flag.subject in wanted), None)
        if flag:
            self._insist("flags", "release", str(flag.id), done_before="There is no open flag")
            wanted[flag.subject].let_go = True

    def resolve_turn(self) -> None:
        turn, self._ledger.open_turn = self._ledger.open_turn, None
        assert turn
        self._insist("turn", "close")
        wait_until(self._all_is_read, "the orders to be read")
        # Orders still come in, and a second roll must leave the first one's dice alone.
        self._insist("turn", "roll", "--anyway")
        self._insist("turn", "roll", "--anyway")
        self._award_prizes(turn)
        while not self._insist(
            "turn", "release", "--anyway", done_before="is still open", later="not rolled"
        ):
            self._insist("turn", "roll", "--anyway")
        self._ledger.released.append(turn)
        self._ledger.open_turn = turn + 1

    def look_at_dice(self) -> None:
        with self._game.reading() as work:
            rolled = work.session.scalars(select(Resolution).where(Resolution.rolled_at.is_not(None)))
            now = {
                (row.turn, work.cast[row.character_id].handle, row.number): [die["face"] for die in row.dice]
                for row in rolled
            }
        for action, faces in self._ledger.rolls.items():
            if now.get(action) != faces:
                self._ledger.faults.append(f"The roll of {action} was {faces}, and is {now.get(action)}.")
        self._ledger.rolls.update(now)

    def _all_is_read(self) -> bool:
        time.sleep(0.2)
        with self._game.reading() as work:
            return not any("yet to read" in warning for warning in unread_mail(work, require_turn(work)))

    def _award_prizes(self, turn: int) -> None:
        with self._game.writing() as work:
            rolled = [entry for entry in TurnView(work, require_turn(work)).entries if entry.rolled]
            for entry in self._chance.sample(rolled, min(len(rolled), PRIZES_A_TURN)):
                name = f"Prize {len(self._ledger.prizes)} of Gold"
                draft = OutcomeDraft(
                    outcome="It goes well.", effects=(Effect(Does.GAIN_ASSET, name),), done=True
                )
                save_draft(work, turn, entry.member.id, entry.number, draft, entry.stamp)
                self._ledger.prizes.append((turn, entry.member.handle, name))

    def _insist(self, *words: str, done_before: str | None = None, later: str | None = None) -> bool:
        """Run it until it ends by itself. False if it was refused with the words `later`."""
        was_killed = False
        while (done := self._try(words)).returncode < 0:
            was_killed = True
            self.killed += 1
        if later and later in done.stdout:
            return False
        if done.returncode and not (was_killed and done_before and done_before in done.stdout):
            raise RuntimeError(f"tempest {' '.join(words)}: {done.stdout}")
        return True

    def _try(self, words: tuple[str, ...]) -> subprocess.CompletedProcess[str]:
        usual, began = self._usual_seconds.get(words[:2], 0.3), time.monotonic()
        life = self._chance.uniform(0, usual) if self._chance.random() < KILLED else None
        done = self._folder.attempt(*words, kill_after=life)
        if done.returncode == 0:
            self._usual_seconds[words[:2]] = time.monotonic() - began
        self.look_at_dice()
        return done
