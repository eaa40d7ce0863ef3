"""Taking mail by SMTP or LMTP: each connection's session, and the port that a thread of its own serves.

The commands are aiosmtpd's, but for DATA. Its own keeps several copies in memory, refuses long lines, never
renews its timeout and answers LMTP only once.
"""

import asyncio
import logging
import re
import socket
import ssl
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv6Address, ip_address
from tempfile import SpooledTemporaryFile
from typing import IO, Any, Self

from aiosmtpd.smtp import SMTP, Envelope, Session, syntax

from gateway.transport.sockets import BACKLOG, Certificate

ACCEPTED = "250 2.0.0 Accepted"
TRY_LATER = "451 4.3.0 The message could not be stored; try again later"
IN_MEMORY = 1 << 17
SILENCE_SECONDS = 300  # RFC 5321 §4.5.3.2.7
_PLAIN_PATH = re.compile(r"<([\w+-]+(?:\.[\w+-]+)*@[\w-]+(?:\.[\w-]+)*)>(?: +(\w.*))?", re.ASCII)


@dataclass(frozen=True)
class Incoming:
    sender: str  # Empty for the null sender.
    recipients: tuple[str, ...]
    # Both None over LMTP, where the peer is only our own front server.
    peer_ip: str | None
    helo: str | None
    size: int
    spool: IO[bytes]

    def read(self) -> bytes:
        self.spool.seek(0)
        return self.spool.read()


@dataclass(frozen=True)
class ListenerConfig:
    """What a listener takes, and who gets it."""

    hostname: str
    is_ours: Callable[[str], bool]
    # Must not block. The future gives the SMTP reply, and says 250 only once the message is safe.
    take: Callable[[Incoming], Future[str]]
    max_bytes: int
    max_recipients: int
    spool_folder: str | None = None


class SmtpHandler:
    """aiosmtpd finds these by name."""

    def __init__(self, config: ListenerConfig) -> None:
        self._config = config

    async def handle_EHLO(
        self, server: SMTP, session: Session, envelope: Envelope, hostname: str, lines: list[str]
    ) -> list[str]:
        session.host_name = hostname
        # Nobody logs in here. One write, as each line would otherwise be a packet.
        offered = [line for line in lines[:-1] if not line.startswith("250-AUTH")]
        return ["\r\n".join([*offered, "250 PIPELINING"])]

    async def handle_RCPT(
        self, server: SMTP, session: Session, envelope: Envelope, address: str, options: list[str]
    ) -> str:
        # Every address of ours gets the same reply, so that it says nothing of who exists.
        if not self._config.is_ours(address):
            return "550 5.7.1 Relaying denied"
        if len(envelope.rcpt_tos) >= self._config.max_recipients:
            return "452 4.5.3 Too many recipients"
        envelope.rcpt_tos.append(address)
        return "250 2.1.5 OK"

    async def handle_exception(self, error: Exception) -> str:
        # aiosmtpd's own reply is permanent, and quotes the error.
        return TRY_LATER


class SmtpSession(SMTP):
    # How much is read at a time. It limits commands only; a line of a message may be any length.
    line_length_limit = 1 << 15

    def __init__(
        self, config: ListenerConfig, tls: ssl.SSLContext | None, on_end: Callable[["SmtpSession"], None]
    ) -> None:
        super().__init__(
            SmtpHandler(config),
            data_size_limit=config.max_bytes,
            enable_SMTPUTF8=True,
            hostname=config.hostname,
            ident="ESMTP",
            tls_context=tls,
            timeout=SILENCE_SECONDS + 1,
            loop=asyncio.get_running_loop(),
        )
        self._config, self._on_end = config, on_end
        # When it last did anything of worth. NOOPs and dribbled bytes do not count.
        self.useful_at = time.monotonic()
        self.storing = False
        self.peer_ip: str | None = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        if peer := transport.get_extra_info("peername"):
            address = ip_address(peer[0])
            self.peer_ip = str((isinstance(address, IPv6Address) and address.ipv4_mapped) or address)
        super().connection_made(transport)

    def connection_lost(self, error: Exception | None) -> None:
        self._on_end(self)
        super().connection_lost(error)

    def hang_up(self) -> None:
        self._on_end(self)
        # Beneath TLS, if there is any: its handshake or its farewell may be what is stuck.
        wire = self._original_transport or self.transport
        if isinstance(wire, asyncio.WriteTransport) and not wire.is_closing():
            if wire is self.transport:
                wire.write(b"421 4.3.2 Closing; try again later\r\n")
            wire.abort()

    def _reset_timeout(self, duration: float | None = None) -> None:
        """aiosmtpd would make a new timer for every command. With a second to spare, one a second will do."""
        if not self._timeout_handle or self._timeout_handle.when() < self.loop.time() + SILENCE_SECONDS:
            super()._reset_timeout(duration)

    def _getaddr(self, arg: str) -> tuple[str | None, str | None]:
        """aiosmtpd's parser takes longer than the rest of the session, so it gets only odd addresses."""
        if plain := _PLAIN_PATH.fullmatch(arg):
            return plain[1], plain[2] or ""
        return super()._getaddr(arg)

    @syntax("DATA")
    async def smtp_DATA(self, arg: str) -> None:
        assert self.envelope
        if not self.envelope.rcpt_tos:
            await self.push("503 5.5.1 Need RCPT first")
            return
        await self.push("354 End data with <CR><LF>.<CR><LF>")
        spool = SpooledTemporaryFile(IN_MEMORY, dir=self._config.spool_folder)  # noqa: SIM115
        try:
            reply = await self._receive(spool) or await self._store(spool)
            replies = self._replies(reply)
            self._set_post_data_state()  # type: ignore[no-untyped-call]
            await self.push("\r\n".join(replies))
        finally:
            self.storing = False
            # Closing flushes, which fails on a full disk.
            with suppress(OSError):
                spool.close()

    async def _receive(self, spool: IO[bytes]) -> str | None:
        """Spool the message. A reply is returned only if it cannot be taken, and only once it has ended."""
        refusal, size, tail, ended = None, 0, b"\r\n", False
        while not ended:
            try:
                piece = await self._reader.readuntil(b".\r\n")
            except asyncio.LimitOverrunError as overrun:
                piece = await self._reader.readexactly(overrun.consumed)
            seen = tail + piece
            # Only CRLF.CRLF ends it: a bare LF would let one message smuggle in another (RFC 5321 §4.1.1.4).
            ended = seen.endswith(b"\r\n.\r\n")
            text = (seen[:-3] if ended else seen).replace(b"\r\n.", b"\r\n")[2:]
            if not refusal and (size + len(text)) // self.line_length_limit > size // self.line_length_limit:
                self.useful_at = time.monotonic()
                self._reset_timeout()
            tail, size = seen[-2:], size + len(text)
            if size > self._config.max_bytes:
                refusal = f"552 5.3.4 The message is larger than {self._config.max_bytes} bytes"
            try:
                if not refusal:
                    spool.write(text)
            except OSError:
                refusal = TRY_LATER
        return refusal

    async def _store(self, spool: IO[bytes]) -> str:
        assert self.envelope
        sender = self.envelope.mail_from or ""
        peer_ip, helo = self._origin()
        recipients = tuple(self.envelope.rcpt_tos)
        incoming = Incoming("" if sender == "<>" else sender, recipients, peer_ip, helo, spool.tell(), spool)
        self.storing = True
        reply = await asyncio.wrap_future(self._config.take(incoming))
        self.useful_at = time.monotonic()
        return reply

    def _origin(self) -> tuple[str | None, str | None]:
        assert self.session
        return self.peer_ip, self.session.host_name

    def _replies(self, reply: str) -> list[str]:
        return [reply]


class LmtpSession(SmtpSession):
    """LMTP (RFC 2033)."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.__ident__ = "LMTP"
        self._smtp_methods["LHLO"] = self._smtp_methods.pop("EHLO")
        del self._smtp_methods["HELO"]

    def _origin(self) -> tuple[None, None]:
        return None, None

    def _replies(self, reply: str) -> list[str]:
        assert self.envelope
        return [reply] * len(self.envelope.rcpt_tos)  # §4.2


MAX_CONNECTIONS = 200
PARTING_SECONDS = 5

# aiosmtpd logs real addresses, and whatever strangers type.
logging.getLogger("mail.log").disabled = True


class Listener:
    """A port that takes mail, as a context manager.

    When it is full, a newcomer displaces the least useful connection of the peer that has most. So idle or
    crawling connections, however many, never lock out real mail.
    """

    def __init__(
        self,
        port: socket.socket,
        config: ListenerConfig,
        *,
        certificate: Certificate | None = None,
        lmtp: bool = False,
        max_connections: int = MAX_CONNECTIONS,
    ) -> None:
        self.port: int = port.getsockname()[1]
        self._socket, self._config, self._certificate = port, config, certificate
        self._kind = LmtpSession if lmtp else SmtpSession
        self._max_connections = max_connections
        self._open: set[SmtpSession] = set()
        self._stopping: asyncio.Event = asyncio.Event()
        self._runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        self._thread = threading.Thread(target=self._run, name="listener", daemon=True)

    def __enter__(self) -> Self:
        self._loop = self._runner.get_loop()
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._loop.call_soon_threadsafe(self._stopping.set)
        self._thread.join()

    def _run(self) -> None:
        with self._runner:
            self._runner.run(self._serve())

    async def _serve(self) -> None:
        # asyncio accepts a whole backlog at a go. A short one keeps a flood within the limit on open files.
        server = await self._loop.create_server(self._welcome, sock=self._socket, backlog=16)
        self._socket.listen(BACKLOG)
        await self._stopping.wait()
        server.close()
        # Whoever has handed over a message should hear the answer, or they will send it again.
        until = self._loop.time() + PARTING_SECONDS
        while self._open and self._loop.time() < until:
            for session in list(self._open):
                if not session.storing:
                    session.hang_up()
            await asyncio.sleep(0.005)

    def _welcome(self) -> SmtpSession:
        if len(self._open) >= self._max_connections:
            self._make_room()
        tls = self._certificate.context() if self._certificate else None
        session = self._kind(self._config, tls, self._open.discard)
        self._open.add(session)
        return session

    def _make_room(self) -> None:
        idle = [each for each in self._open if each.transport and not each.storing]
        crowd = Counter(each.peer_ip for each in idle)
        if idle:
            min(idle, key=lambda each: (-crowd[each.peer_ip], each.useful_at)).hang_up()
