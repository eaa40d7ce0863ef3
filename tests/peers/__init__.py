"""The servers that the gateway talks to, on loopback."""

import itertools
import socket
import threading

# The system lends ports above these to outgoing connections, which could take one before its server listens.
BLOCKS = range(20_000, 32_000, 200)


def free_port():
    """A port that stays free until the caller listens on it, whatever other test processes do."""
    return next(_own_ports)


def _ports_of_this_process():
    """Claim a block by holding its first port open, and then go round the rest."""
    for first in BLOCKS:
        if claim := _listen(first):
            with claim:
                for port in itertools.cycle(range(first + 1, first + BLOCKS.step)):
                    if probe := _listen(port):
                        probe.close()
                        yield port


def _listen(port):
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError:
        return None


_own_ports = _ports_of_this_process()


class InBackground:
    """Makes a `socketserver` server a context manager that serves from a thread."""

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
