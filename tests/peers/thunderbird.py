"""Debian's Thunderbird with one account on a `MailHost`, driven through Marionette. It needs a display."""

import base64
import json
import socket
import subprocess
from contextlib import contextmanager

from tests.peers import free_port
from tests.peers.mail_host import MAILBOXES, PASSWORD, answers, program
from tests.served import eventually

# Every script runs after this, in the main window.
PRELUDE = """
const main = Services.wm.getMostRecentWindow("mail:3pane"), tabs = main.document.getElementById("tabmail");
const { MailServices } = ChromeUtils.importESModule("resource:///modules/MailServices.sys.mjs");
const server = MailServices.accounts.getIncomingServer("server1");
const until = async (found) => {
  for (;;) {
    const it = found();
    if (it) return it;
    await new Promise((go) => main.setTimeout(go, 100));
  }
};
"""
SIGN_IN = """
server.password = password;
const inbox = await until(() => server.rootFolder.getFolderWithFlags(Ci.nsMsgFolderFlags.Inbox));
main.moveTo(0, 0);
main.resizeTo(760, 1900);
"""
OPEN = """
const inbox = server.rootFolder.getFolderWithFlags(Ci.nsMsgFolderFlags.Inbox);
const header = await until(() => {
  inbox.updateFolder(null);
  return inbox.msgDatabase.getMsgHdrForMessageID(id);
});
tabs.closeOtherTabs(0);
const tab = tabs.openTab("mailMessageTab", { messageURI: inbox.getUriForMsg(header) });
await until(() => {
  const shown = tab.chromeBrowser.contentWindow;
  return shown?.msgLoaded && shown.getMessagePaneBrowser().contentDocument?.readyState == "complete";
});
await new Promise((go) => main.setTimeout(go, 400));
"""
ANSWER = """
await until(() => main.getEnabledControllerForCommand(command));
main.goDoCommand(command);
const draft = await until(() => {
  const found = Services.wm.getMostRecentWindow("msgcompose");
  return found?.composeEditorReady && found.GetCurrentEditor().document.body.textContent && found;
});
draft.GetCurrentEditor().insertText(text);
draft.goDoCommand("cmd_sendNow");
await until(() => draft.closed);
"""


def _preferences(user, host, port):
    server, identity, smtp = "mail.server.server1", "mail.identity.id1", "mail.smtpserver.smtp1"
    return {
        "marionette.port": port,
        "mail.accountmanager.accounts": "account1",
        "mail.accountmanager.defaultaccount": "account1",
        "mail.account.account1.server": "server1",
        "mail.account.account1.identities": "id1",
        f"{server}.type": "imap",
        f"{server}.hostname": "127.0.0.1",
        f"{server}.port": host.ports["imap"],
        f"{server}.userName": user,
        f"{server}.login_at_startup": False,
        f"{identity}.useremail": f"{user}@{MAILBOXES}",
        f"{identity}.smtpServer": "smtp1",
        f"{identity}.fcc": False,
        f"{identity}.reply_on_top": 1,  # As its account wizard sets it.
        "mail.smtpservers": "smtp1",
        f"{smtp}.hostname": "127.0.0.1",
        f"{smtp}.port": host.ports["smtp"],
        f"{smtp}.authMethod": 1,
        # It must send though the computer has no network but loopback.
        "offline.autoDetect": False,
        "network.manage-offline-status": False,
        "mail.shell.checkDefaultClient": False,
        "mail.rights.version": 1,
        "mail.biff.show_alert": False,
        "mail.inappnotifications.enabled": False,
        "mailnews.start_page.enabled": False,
        "datareporting.policy.dataSubmissionEnabled": False,
    }


@contextmanager
def thunderbird(profile, host, user):
    profile.mkdir()
    port = free_port()
    preferences = _preferences(user, host, port).items()
    (profile / "user.js").write_text("".join(f'user_pref("{k}", {json.dumps(v)});\n' for k, v in preferences))
    command = [program("thunderbird"), "--marionette", "--remote-allow-system-access", "--profile", profile]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            eventually(lambda: answers(port), "Thunderbird", 120)
            with socket.create_connection(("127.0.0.1", port), 120) as line, line.makefile("rwb") as stream:
                yield Thunderbird(stream)
        finally:
            process.kill()


class Thunderbird:
    def __init__(self, stream):
        self._stream = stream
        self._receive()
        self._ask("WebDriver:NewSession", timeouts={"script": 60_000})
        self._ask("Marionette:SetContext", value="chrome")
        self.run(SIGN_IN, password=PASSWORD)

    def open(self, mail):
        self.run(OPEN, id=mail["Message-ID"].strip("<>"))

    def answer(self, mail, text, command="cmd_reply"):
        self.open(mail)
        self.run(ANSWER, command=command, text=text)

    def use_theme(self, *, dark):
        self.run('Services.prefs.setIntPref("ui.systemUsesDarkTheme", dark);', dark=int(dark))

    def screenshot(self):
        return base64.b64decode(self._ask("WebDriver:TakeScreenshot", full=False)["value"])

    def run(self, script, **values):
        whole = f"return (async ({', '.join(values)}) => {{ {PRELUDE} {script} }})(...arguments);"
        return self._ask("WebDriver:ExecuteScript", script=whole, args=list(values.values()))["value"]

    def _ask(self, command, **parameters):
        packet = json.dumps([0, 1, command, parameters]).encode()
        self._stream.write(b"%d:%s" % (len(packet), packet))
        self._stream.flush()
        _, _, error, result = self._receive()
        assert not error, error
        return result

    def _receive(self):
        length = b"".join(iter(lambda: self._stream.read(1) or b":", b":"))
        return json.loads(self._stream.read(int(length)))
