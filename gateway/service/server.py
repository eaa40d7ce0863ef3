"""The whole gateway, in threads: listeners, workers and the admin's HTTP server; and its log."""

import logging
import re
import socket
import threading
import time
from collections.abc import Awaitable, Callable
from contextlib import ExitStack, closing, suppress
from functools import partial
from typing import Self

import uvicorn

from gateway.errors import Refusal
from gateway.game.inbox.processing import process_waiting
from gateway.game.setup.restoring import announce_restore
from gateway.game.timed_jobs import keep_house, run_timers
from gateway.game.upkeep.alarms import Alarms
from gateway.game.work import Game
from gateway.service.accounts import Accounts, accounts_for
from gateway.service.intake import Intake
from gateway.service.mailbox_reader import CheckIns, MailboxReader
from gateway.service.sender import Sender
from gateway.service.sender_checks import SenderChecker
from gateway.service.workers import AttachmentReaders, ConnectionMonitor, Worker
from gateway.store import inbox
from gateway.store.database import DATABASE_ERRORS, JobLock, lock_folder
from gateway.store.inbox import note_link
from gateway.store.tables.inbox import Link
from gateway.transport.dkim import load_signer
from gateway.transport.smtp_in import Listener
from gateway.transport.sockets import NEARBY, Certificate, Resolver, listen_on, system_resolver

App = Callable[..., Awaitable[None]]


class AdminServer:
    def __init__(self, port: socket.socket, app: App) -> None:
        config = uvicorn.Config(
            app,
            log_config=None,
            log_level="warning",
            # URLs hold sign-in tokens and the words searched for.
            access_log=False,
            server_header=False,
            lifespan="off",
            ws="none",
            # A nearby HTTPS proxy is believed about the scheme and the client.
            forwarded_allow_ips=[str(network) for network in NEARBY],
            timeout_graceful_shutdown=5,
        )
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run, args=([port],), name="admin", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        while not self._server.started:
            self._thread.join(0.005)
            if not self._thread.is_alive():
                raise Refusal("The admin's web server could not start.")
        return self

    def __exit__(self, *_: object) -> None:
        self._server.should_exit = True
        self._thread.join()


TIMER_SECONDS = 2
ALARM_SECONDS = 4
GATHERING_SECONDS = 0.1


class Gateway:
    """A context manager. Entering raises Refusal, with nothing left running, if it cannot start.

    A port that is not in use is 0. The admin starts last, so once it answers, mail is being accepted.
    """

    def __init__(self, game: Game, app: App | None = None, resolver: Resolver | None = None) -> None:
        self.game, self._app = game, app
        self._resolver = resolver or system_resolver(game.settings.dns_server)
        self.smtp_port = self.lmtp_port = self.http_port = 0

    def __enter__(self) -> Self:
        game, settings = self.game, self.game.settings
        _ = game.ruleset  # A bad house setting is refused now, and not at the first letter.
        with ExitStack() as parts:
            if game.database.is_sqlite:
                parts.enter_context(closing(lock_folder(game.home)))
            # Whatever can be refused comes before any mail moves.
            smtp, self.smtp_port = _bind(parts, settings.smtp_listen, "smtp_listen")
            lmtp, self.lmtp_port = _bind(parts, settings.lmtp_listen, "lmtp_listen")
            http, self.http_port = _bind(parts, settings.http_listen if self._app else None, "http_listen")
            chain, key = settings.tls_certificate, settings.tls_key
            certificate = Certificate(game.home / chain, key and game.home / key) if chain else None
            checker = SenderChecker(game, self._resolver)
            reader = Worker("mail reader", partial(_read_mail, game))
            intake = Intake(game, reader.wake, checker.worker.wake)
            workers = self._workers(accounts_for(game.home, settings), checker, reader)
            self._start(parts, [*workers, intake.worker])

            if smtp:
                parts.enter_context(Listener(smtp, intake.config, certificate=certificate))
            if lmtp:
                parts.enter_context(Listener(lmtp, intake.config, certificate=certificate, lmtp=True))
            if http and self._app:
                parts.enter_context(AdminServer(http, self._app))
            self._parts = parts.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._parts.close()

    def _workers(self, accounts: Accounts, checker: SenderChecker, reader: Worker) -> list[Worker]:
        game = self.game
        only_one = partial(JobLock, game.database)
        heartbeat = ConnectionMonitor(game, Link.GATEWAY)
        announce_restore(game)
        heartbeat.worked()

        def keep_time() -> None:
            heartbeat.worked()
            run_timers(game)

        followers = [reader, AttachmentReaders(game).worker]
        signer = load_signer(game.home, game.settings.domain)
        if accounts.relay:
            sender = Sender(game, accounts.relay, signer)
            followers.append(Worker("sender", sender.step, lock=only_one("sending"), finish=sender.close))
        self._wakers = [worker.wake for worker in followers]
        others = [
            checker.worker,
            Worker("timer", keep_time, poll=TIMER_SECONDS),
            Worker("alarm", Alarms(game).look, poll=ALARM_SECONDS),
            Worker("housekeeper", partial(keep_house, game), poll=TIMER_SECONDS),
        ]
        if accounts.mailbox:
            imap = MailboxReader(game, accounts.mailbox, checker.worker.wake)
            others.append(Worker("mailbox reader", imap.step, lock=only_one("mailbox"), finish=imap.close))
        if accounts.mailbox and accounts.relay:
            check_ins = CheckIns(game, accounts.relay, signer)
            others.append(Worker("check-in", check_ins.step, poll=TIMER_SECONDS, lock=only_one("check-in")))
        return followers + others

    def _start(self, parts: ExitStack, workers: list[Worker]) -> None:
        parts.callback(self._note_stop)
        for wake in self._wakers:
            self.game.on_commit.append(wake)
            parts.callback(self.game.on_commit.remove, wake)
        for worker in workers:
            parts.enter_context(worker)
        # All are told before any is waited for.
        for worker in workers:
            parts.callback(worker.stop)

    def _note_stop(self) -> None:
        # On PostgreSQL another may still be running, and silence will tell.
        if self.game.database.is_sqlite:
            with suppress(*DATABASE_ERRORS), self.game.database.writing() as session:
                note_link(session, Link.GATEWAY, self.game.clock(), "Stopped.")


def _read_mail(game: Game) -> int:
    count = process_waiting(game)
    if 1 < count < inbox.BATCH:
        # More of the burst is on its way, and a full batch shares the cost of one commit.
        time.sleep(GATHERING_SECONDS)
    return count


def _bind(parts: ExitStack, place: str | None, setting: str) -> tuple[socket.socket | None, int]:
    if place is None:
        return None, 0
    port = parts.enter_context(listen_on(place, setting))
    return port, port.getsockname()[1]


_ADDRESS = re.compile(r"[\w.+'%-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,8}")


class AddressHidingFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return _ADDRESS.sub("[address]", super().format(record))


def log_to_terminal() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(AddressHidingFormatter("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    for package in ("api", "gateway"):
        logging.getLogger(package).setLevel(logging.INFO)
