"""Real `tempest serve` processes, with the benchmarks' cast: `p0` to `p11` are compatriots."""

import random
import smtplib
import time
import uuid
from contextlib import contextmanager

from benchmarks.rig.load import DOMAIN, message, prose, real_address
from benchmarks.rig.sink import Sink
from gateway.game.upkeep.status import status
from tests.served import eventually

_chance = random.Random(1)
SECONDS = 300


@contextmanager
def running_sink():
    with Sink() as sink:
        try:
            yield sink
        finally:
            sink.shutdown()


def write(folder, writer="p0", to="p1", *, size=600, text=None):
    """Returns the token in its subject, once it has had its 250."""
    token, to = uuid.uuid4().hex, [f"{to}@{DOMAIN}"]
    raw = message(writer, to, f"Letter {token}", text or prose(_chance, size), token)
    with smtplib.SMTP("127.0.0.1", folder.smtp_port, "client.example", timeout=SECONDS) as client:
        client.sendmail(real_address(writer), to, raw)
    return token


def copies(sink, words, reader="p1"):
    return [
        each for each in sink.caught if real_address(reader) in each.recipients and words.encode() in each.raw
    ]


def delivered(sink, words, reader="p1"):
    return eventually(lambda: copies(sink, words, reader), f"{words} to reach {reader}", SECONDS)


def settle(game, queues=("inbox", "outbox")):
    def is_idle():
        time.sleep(0.1)
        with game.reading() as work:
            now = status(work)
        return not any(getattr(now, queue).count for queue in queues)

    eventually(is_idle, "the queues to empty", SECONDS)
