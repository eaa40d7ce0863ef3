"""Mailing Game Control when trouble with the mail has lasted, and again when it has passed.

If it is sending that has stopped, the alarm waits at the head of the queue, and goes as soon as anything can.
"""

from datetime import datetime, timedelta

from gateway.game import notice_types
from gateway.game.notice_types import Notice
from gateway.game.outbox.notices import send
from gateway.game.upkeep.status import Connection, connections
from gateway.game.work import Game, Work
from gateway.store import failures
from gateway.store.tables.cast import Role
from gateway.store.tables.outbox import Alarm

# A longer gap between two looks means that the computer slept, and its mail has had no chance to move.
ASLEEP_AFTER = timedelta(minutes=1)
# Trouble that comes back this soon must last a while, so that a flickering server causes no flood.
RELAPSE, RELAPSE_PATIENCE = timedelta(hours=1), timedelta(minutes=2)


class Alarms:
    def __init__(self, game: Game) -> None:
        self._game = game
        self._noticed: dict[str, datetime] = {}
        self._looked_at: datetime | None = None

    def look(self) -> None:
        with self._game.reading() as work:
            troubles = {each.name: each for each in connections(work) if each.alarm_after is not None}
            if self._looked_at is None or abs(work.now - self._looked_at) > ASLEEP_AFTER:
                self._noticed = {}
            self._noticed = {topic: self._noticed.get(topic, work.now) for topic in troubles}
            self._looked_at = work.now
            if not (self._due(work, troubles) or _passed(work, troubles)):
                return
        # Asked again by the one writer, since another gateway may have got there first.
        with self._game.writing() as work:
            for trouble in self._due(work, troubles):
                since = trouble.since or self._noticed[trouble.name]
                work.session.merge(Alarm(topic=trouble.name, since=since, cleared_at=None))
                _tell_control(work, notice_types.MAIL_STOPPED, trouble.name, since, words=trouble.words)
            for alarm in _passed(work, troubles):
                alarm.cleared_at = work.now
                _tell_control(
                    work, notice_types.MAIL_MOVING, alarm.topic, alarm.since, others=sorted(troubles)
                )

    def _due(self, work: Work, troubles: dict[str, Connection]) -> list[Connection]:
        if not troubles or not work.cast.game_control:
            return []
        alarms, due = failures.alarms(work.session), []
        for topic, trouble in troubles.items():
            patience = timedelta(seconds=trouble.alarm_after or 0)
            if alarm := alarms.get(topic):
                if alarm.cleared_at is None:
                    continue
                if work.now - alarm.cleared_at < RELAPSE:
                    patience = max(patience, RELAPSE_PATIENCE)
            if work.now - self._noticed[topic] >= patience:
                due.append(trouble)
        return due


def _passed(work: Work, troubles: dict[str, Connection]) -> list[Alarm]:
    alarms = failures.alarms(work.session).values()
    return [alarm for alarm in alarms if alarm.cleared_at is None and alarm.topic not in troubles]


def _tell_control(work: Work, notice: Notice, topic: str, since: datetime, **values: object) -> None:
    values |= {"topic": topic, "since": local_time(work, since), "now": local_time(work, work.now)}
    if controls := work.cast.with_role(Role.GAME_CONTROL):
        send(work, notice, values, controls)


def local_time(work: Work, at: datetime) -> str:
    return f"{at.astimezone(work.game.ruleset.zone):%A %d %B, %H:%M %Z}"
