"""One reusable connection to the server that carries our mail, with a result for each recipient.

`ServerFault` is raised when the fault is the connection's or the account's. Then nothing was delivered.

`smtplib` connects and reads replies. Its `sendmail` is not used, as it cannot pipeline: to five recipients it
waits for the server eight times where this waits twice, and takes 1.7 times the CPU.
"""

import base64
import re
import smtplib
import socket
from collections.abc import Sequence
from contextlib import suppress

from gateway.config.endpoints import Security
from gateway.transport.account import Account, Cause, ServerFault, network_fault
from gateway.transport.smtp_replies import Reply, ReplyKind, account_fault, opening_fault

TIMEOUT = 60
# Giving up on the last reply risks a duplicate, so it gets longer (RFC 5321 §4.5.3.2.6).
FINAL_PATIENCE = 10
_BLOCK = 1 << 18
# Each opens with the character that it looks for, which makes it quicker even than `bytes.replace`.
_BARE_CR = re.compile(rb"\r(?!\n)")
_BARE_LF = re.compile(rb"\n(?<!\r\n)")
_LEADING_DOT = re.compile(rb"\n\.")


class Smarthost:
    """For one thread at a time."""

    def __init__(self, account: Account, our_name: str, timeout: float = TIMEOUT) -> None:
        self._account, self._our_name, self._timeout = account, our_name, timeout
        self._smtp: smtplib.SMTP | None = None

    @property
    def connected(self) -> bool:
        return self._smtp is not None

    def connect(self) -> smtplib.SMTP:
        if self._smtp:
            return self._smtp
        server = self._account.server
        try:
            if server.security is Security.TLS:
                smtp: smtplib.SMTP = smtplib.SMTP_SSL(
                    server.host,
                    server.port,
                    self._our_name,
                    timeout=self._timeout,
                    context=self._account.tls(),
                )
            else:
                smtp = smtplib.SMTP(server.host, server.port, self._our_name, self._timeout)
            self._smtp = smtp
            self._introduce(smtp)
        except (OSError, UnicodeError, ServerFault) as error:
            self._drop()
            raise self._as_fault(error) from None
        return smtp

    def send(self, sender: str, recipients: Sequence[str], *parts: bytes) -> list[Reply]:
        """Send the message made of `parts`, each of whole lines. One reply for each recipient."""
        reused = self.connected
        smtp = self.connect()
        try:
            replies = self._envelope(smtp, sender, recipients, sum(map(len, parts)))
        except (OSError, ServerFault) as error:
            self._drop()
            fault = self._as_fault(error)
            # Servers hang up on a connection that has idled or carried many messages.
            if reused and fault.cause is Cause.NETWORK:
                return self.send(sender, recipients, *parts)
            raise fault from None
        if all(reply.kind is not ReplyKind.ACCEPTED for reply in replies):
            self._drop()
            return replies
        final = self._content(smtp, parts)
        if final.kind is not ReplyKind.ACCEPTED:
            self._drop()
            self._check_account(final)
        return [final if reply.kind is ReplyKind.ACCEPTED else reply for reply in replies]

    def close(self) -> None:
        if self._smtp and self._smtp.sock:
            with suppress(OSError):
                self._smtp.sock.settimeout(1)
                self._smtp.quit()
        self._drop()

    def _drop(self) -> None:
        if self._smtp:
            self._smtp.close()
        self._smtp = None

    def _introduce(self, smtp: smtplib.SMTP) -> None:
        server = self._account.server
        assert smtp.sock
        smtp.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        smtp.ehlo_or_helo_if_needed()
        if server.security is Security.STARTTLS:
            if not smtp.has_extn("starttls"):
                raise ServerFault(
                    Cause.SETUP, f"{server} offers no STARTTLS, so nothing is sent. Check `relay_url`."
                )
            smtp.starttls(context=self._account.tls())
            smtp.ehlo()
        if not server.user:
            return
        if not smtp.has_extn("auth"):
            raise ServerFault(
                Cause.SETUP, f"{server} offers no login. Check the scheme and port in `relay_url`."
            )
        for secret in self._account.secrets():
            reply = self._log_in(smtp, server.user, secret)
            if reply.kind is ReplyKind.ACCEPTED:
                return
            if 400 <= reply.code < 500:  # RFC 4954 §6: the client should not ask for a new password.
                raise self._account.login_put_off(str(reply))
        raise self._account.login_refused(str(reply))

    def _log_in(self, smtp: smtplib.SMTP, user: str, secret: str) -> Reply:
        """Log in by hand, as `smtplib` takes only ASCII, and repeats a wrong password for each mechanism."""
        if self._account.tokens:
            # A refusal comes as a challenge, which must be answered with an empty line.
            command, answers = "AUTH XOAUTH2 " + _base64(f"user={user}\1auth=Bearer {secret}\1\1"), [""]
        elif "PLAIN" in smtp.esmtp_features["auth"].upper().split():
            command, answers = "AUTH PLAIN " + _base64(f"\0{user}\0{secret}"), []
        else:
            command, answers = "AUTH LOGIN", [_base64(user), _base64(secret)]
        reply = _ask(smtp, command)
        while reply.code == 334 and answers:
            reply = _ask(smtp, answers.pop(0))
        return reply

    def _envelope(self, smtp: smtplib.SMTP, sender: str, recipients: Sequence[str], size: int) -> list[Reply]:
        """If any recipient is taken, the server is left waiting for the content."""
        options = f" SIZE={size}" if smtp.has_extn("size") else ""
        if not all(map(str.isascii, recipients)) and smtp.has_extn("smtputf8"):
            options += " SMTPUTF8"
        commands = [f"MAIL FROM:<{sender}>{options}", *(f"RCPT TO:<{to}>" for to in recipients), "DATA"]
        pipelined = smtp.has_extn("pipelining")  # RFC 2920
        if pipelined:
            smtp.send("".join(f"{command}\r\n" for command in commands).encode())
        answers = (_read(smtp) if pipelined else _ask(smtp, command) for command in commands)

        opening = next(answers)
        if opening.too_large or (opening.code == 552 and opening.unexplained):  # RFC 1870 §6.1
            return [opening] * len(recipients)
        if opening.kind is not ReplyKind.ACCEPTED:
            self._check_account(opening)
            raise opening_fault(self._account.server, opening)
        replies = [next(answers) for _ in recipients]
        if all(reply.kind is not ReplyKind.ACCEPTED for reply in replies):
            self._check_account(*replies)
            return replies
        ready = next(answers)
        if ready.code == 354:
            return replies
        self._check_account(ready)
        ready = ready if ready.code >= 400 else Reply(0, str(ready))
        return [ready if reply.kind is ReplyKind.ACCEPTED else reply for reply in replies]

    def _content(self, smtp: smtplib.SMTP, parts: Sequence[bytes]) -> Reply:
        assert smtp.sock
        data = memoryview(b"".join([*map(_transparent, parts), b".\r\n"]))
        try:
            # In blocks, so that the timeout measures silence and not a slow line.
            for start in range(0, len(data), _BLOCK):
                smtp.sock.sendall(data[start : start + _BLOCK])
            smtp.sock.settimeout(self._timeout * FINAL_PATIENCE)
            final = _read(smtp)
            smtp.sock.settimeout(self._timeout)
        except OSError:
            # Put down to the message, so that one which always does this cannot block the queue.
            return Reply(0, f"{self._account.server} hung up before it had taken the message.")
        return final

    def _check_account(self, *refusals: Reply) -> None:
        for reply in refusals:
            if fault := account_fault(self._account.server, reply):
                raise fault

    def _as_fault(self, error: Exception) -> ServerFault:
        if isinstance(error, smtplib.SMTPResponseException):
            return opening_fault(self._account.server, _reply(error.smtp_code, error.smtp_error))
        return error if isinstance(error, ServerFault) else network_fault(self._account.server, error)


def _transparent(lines: bytes) -> bytes:
    """Use CRLF throughout, so that no server sees an early end; double leading dots (RFC 5321 §4.5.2)."""
    lines = _BARE_LF.sub(b"\r\n", _BARE_CR.sub(b"\r\n", lines))
    if lines and not lines.endswith(b"\n"):
        lines += b"\r\n"
    lines = _LEADING_DOT.sub(b"\n..", lines)
    return b"." + lines if lines.startswith(b".") else lines


def _ask(smtp: smtplib.SMTP, command: str) -> Reply:
    smtp.send(f"{command}\r\n".encode())
    return _read(smtp)


def _read(smtp: smtplib.SMTP) -> Reply:
    return _reply(*smtp.getreply())


def _reply(code: int, words: bytes | str) -> Reply:
    text = words.decode(errors="replace") if isinstance(words, bytes) else words
    return Reply(code, " ".join(text.split())[:500])


def _base64(text: str) -> str:
    return base64.b64encode(text.encode()).decode()
