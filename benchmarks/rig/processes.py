"""Starting servers on loopback, and weighing them."""

import os
import socket
import time
from collections.abc import Callable
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path


def wait_until(ready: Callable[[], object], what: str, seconds: float = 600) -> None:
    end = time.monotonic() + seconds
    while not ready():
        if time.monotonic() > end:
            raise TimeoutError(f"gave up waiting for {what}")
        time.sleep(0.02)


def listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def healthy(http_port: int) -> bool:
    """A gateway's ports are open a little before it is at work."""
    with closing(HTTPConnection("127.0.0.1", http_port, timeout=30)) as admin:
        try:
            admin.request("GET", "/healthz")
            return admin.getresponse().status == 200
        except OSError:
            return False


def processor_seconds(pid: int) -> float:
    """Of all its threads, in the program and in the kernel."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def memory_mib(pid: int, field: str = "VmRSS") -> float:
    """Resident now, or with `VmHWM` at its highest."""
    for line in Path(f"/proc/{pid}/status").read_text().splitlines():
        if line.startswith(field):
            return int(line.split()[1]) / 1024
    raise LookupError(field)


def wait_for_quiet() -> None:
    """Let a relay finish its housekeeping, for up to ten seconds, before the next is timed."""
    for _ in range(20):
        before = _idle_and_total()
        time.sleep(0.5)
        idle, total = (now - then for now, then in zip(_idle_and_total(), before, strict=True))
        if idle > 0.8 * total:
            return


def _idle_and_total() -> tuple[int, int]:
    ticks = [int(word) for word in Path("/proc/stat").read_text().partition("\n")[0].split()[1:]]
    return ticks[3], sum(ticks)
