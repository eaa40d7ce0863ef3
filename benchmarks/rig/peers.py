"""The relays to compare with, each started from a folder of its own. Each yields its port."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.rig.load import DOMAIN, RECIPIENTS
from benchmarks.rig.processes import listening, wait_until
from tests.peers import free_port

MAILMAN_LIST = f"table@{DOMAIN}"
MAILMAN_RELEASE = "mailman==3.3.10"

POSTFIX_MAIN = """\
compatibility_level = 3.6
queue_directory = {folder}/queue
data_directory = {folder}/data
maillog_file = {folder}/log
maillog_file_prefixes = {folder}
myhostname = postfix.example
mydestination =
alias_maps =
mynetworks = 127.0.0.0/8
inet_interfaces = 127.0.0.1
inet_protocols = ipv4
relayhost = [127.0.0.1]:{smarthost}
smtp_dns_support_level = disabled
smtpd_peername_lookup = no
in_flow_delay = 0
"""
POSTFIX_MASTER = """\
127.0.0.1:{port} inet n - n - - smtpd
cleanup unix n - n - 0 cleanup
qmgr unix n - n 300 1 qmgr
rewrite unix - - n - - trivial-rewrite
bounce unix - - n - 0 bounce
defer unix - - n - 0 bounce
trace unix - - n - 0 bounce
proxymap unix - - n - - proxymap
smtp unix - - n - - smtp
error unix - - n - - error
retry unix - - n - - error
anvil unix - - n - 1 anvil
scache unix - - n - 1 scache
postlog unix-dgram n - n - 1 postlogd
"""
MAILMAN_CONFIG = """\
[mailman]
layout: here
[paths.here]
var_dir: {folder}/var
[mta]
incoming: mailman.mta.null.NullMTA
lmtp_host: 127.0.0.1
lmtp_port: {port}
smtp_host: 127.0.0.1
smtp_port: {smarthost}
[webservice]
hostname: 127.0.0.1
port: {rest}
[dmarc]
org_domain_data_url: file://{folder}/suffixes.dat
"""
MAILMAN_SETUP = f"""\
from mailman.app.lifecycle import create_list
from mailman.config import config
from mailman.core.initialize import initialize
from mailman.interfaces.action import Action
from mailman.interfaces.archiver import ArchivePolicy
from mailman.interfaces.domain import IDomainManager
from mailman.interfaces.usermanager import IUserManager
from zope.component import getUtility

initialize()
getUtility(IDomainManager).add("{DOMAIN}")
table = create_list("{MAILMAN_LIST}")
table.default_nonmember_action = Action.accept
table.archive_policy = ArchivePolicy.never
table.send_welcome_message = table.digests_enabled = False
for number in range({RECIPIENTS}):
    table.subscribe(getUtility(IUserManager).create_address(f"reader{{number}}@home.example"))
config.db.commit()
"""


@contextmanager
def floor(folder: Path, smarthost: int) -> Iterator[int]:
    port = free_port()
    command = [
        sys.executable,
        "-m",
        "benchmarks.rig.floor",
        str(folder / "floor.db"),
        str(port),
        str(smarthost),
    ]
    with subprocess.Popen(command) as process:
        try:
            wait_until(lambda: listening(port), "the floor")
            yield port
        finally:
            process.kill()


@contextmanager
def postfix(folder: Path, smarthost: int) -> Iterator[int]:
    if os.geteuid() != 0 or not shutil.which("postfix"):
        sys.exit("Postfix must be installed, and only root can start it. Or pass --without postfix.")
    port = free_port()
    for name in ("config", "queue", "data"):
        (folder / name).mkdir()
    shutil.chown(folder / "data", "postfix")
    (folder / "config/main.cf").write_text(POSTFIX_MAIN.format(folder=folder, smarthost=smarthost))
    (folder / "config/master.cf").write_text(POSTFIX_MASTER.format(port=port))
    command = ["postfix", "-c", str(folder / "config")]
    subprocess.run([*command, "start"], check=True, capture_output=True)
    try:
        wait_until(lambda: listening(port), "Postfix")
        yield port
    finally:
        subprocess.run([*command, "stop"], check=True, capture_output=True)


@contextmanager
def mailman(folder: Path, smarthost: int, venv: Path) -> Iterator[int]:
    """Its LMTP port. Mailman is no dependency of ours, so it gets an environment of its own."""
    if not (venv / "bin/mailman").exists():
        subprocess.run([sys.executable, "-m", "venv", str(venv)], check=True)
        subprocess.run([str(venv / "bin/pip"), "install", "--quiet", MAILMAN_RELEASE], check=True)
    port = free_port()
    (folder / "suffixes.dat").write_text("example\n")
    settings = MAILMAN_CONFIG.format(folder=folder, port=port, smarthost=smarthost, rest=free_port())
    (folder / "mailman.cfg").write_text(settings)
    environ = {"PATH": os.environ["PATH"], "MAILMAN_CONFIG_FILE": str(folder / "mailman.cfg")}

    def run(program: str, *words: str) -> None:
        command = [str(venv.absolute() / "bin" / program), *words]
        subprocess.run(command, env=environ, cwd=folder, check=True, stdout=subprocess.DEVNULL)

    run("python", "-c", MAILMAN_SETUP)
    run("mailman", "--run-as-root", "start")
    try:
        wait_until(lambda: listening(port), "Mailman")
        yield port
    finally:
        run("mailman", "--run-as-root", "stop")
