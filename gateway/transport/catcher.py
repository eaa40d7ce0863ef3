"""A loopback SMTP server that keeps whatever it is sent: the smarthost of the demo and the tests."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Self

from gateway.transport.smtp_in import ACCEPTED, Incoming, Listener, ListenerConfig
from gateway.transport.sockets import listen_on


@dataclass(frozen=True)
class Caught:
    """One SMTP transaction."""

    sender: str
    recipients: tuple[str, ...]
    raw: bytes


class Catcher:
    """A context manager. `url` is the `relay_url` that reaches it."""

    def __init__(self, port: int = 0) -> None:
        self.caught: list[Caught] = []
        self._arrived = threading.Condition()
        config = ListenerConfig("catcher.invalid", lambda _: True, self._keep, 1 << 27, 1000)
        self._listener = Listener(listen_on(f"127.0.0.1:{port}", "relay_url"), config)
        self.port = self._listener.port
        self.url = f"smtp://127.0.0.1:{self.port}"

    def __enter__(self) -> Self:
        self._listener.__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        self._listener.__exit__()

    def mail_for(self, address: str) -> list[Caught]:
        return [mail for mail in list(self.caught) if address.lower() in mail.recipients]

    def wait_for(self, wanted: Callable[[Caught], bool], seconds: float = 15) -> Caught:
        """Return the first such message, caught already or yet to come. Raises TimeoutError."""
        with self._arrived:
            found = self._arrived.wait_for(lambda: next(filter(wanted, self.caught), None), seconds)
        if found is None:
            raise TimeoutError(f"No such mail came within {seconds:g} seconds.")
        return found

    def _keep(self, incoming: Incoming) -> Future[str]:
        with self._arrived:
            recipients = tuple(address.lower() for address in incoming.recipients)
            self.caught.append(Caught(incoming.sender, recipients, incoming.read()))
            self._arrived.notify_all()
        reply: Future[str] = Future()
        reply.set_result(ACCEPTED)
        return reply
