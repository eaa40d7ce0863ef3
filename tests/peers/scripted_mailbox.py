"""Just enough IMAP, with messages that cannot be had."""

import imaplib
import socketserver

from tests.peers import InBackground
from tests.story import START

REFUSE, HANG_UP, GIVE_NOTHING, REFUSE_TO_DESCRIBE = "refuse", "hang up", "give nothing", "refuse to describe"


class ScriptedMailbox(InBackground, socketserver.ThreadingTCPServer):
    """One folder. `faults` maps a UID to what is done instead of handing it over."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Session)
        self.mail, self.faults, self.login, self.last_uid = {}, {}, "OK welcome", 0
        # The UIDs that its search has yet to index, and a reply to give to every FETCH.
        self.unindexed, self.fetch_reply = set(), None
        self.folder = "INBOX"  # Where the mail is. Any other folder is empty.
        self.url = f"imap://game:sesame@127.0.0.1:{self.server_address[1]}"

    def put(self, raw, at=START):
        self.last_uid += 1
        self.mail[self.last_uid] = raw, at
        return self.last_uid

    def handle_error(self, request, client_address):
        """Clients that hang up are what is being tested."""


class _Session(socketserver.StreamRequestHandler):
    disable_nagle_algorithm = True

    def handle(self):
        self.say("* OK scripted")
        for line in self.rfile:
            tag, *words = line.decode().replace("UID ", "", 1).split()
            result = getattr(self, words[0].lower())(*words[1:]) or "OK done"
            if result == HANG_UP:
                return
            self.say(f"{tag} {result}")

    def say(self, line):
        self.wfile.write(f"{line}\r\n".encode())

    def capability(self):
        self.say("* CAPABILITY IMAP4rev1")

    def login(self, *_):
        return self.server.login

    def list(self, *_):
        for name in {"INBOX", self.server.folder}:
            self.say(f'* LIST () "/" {name}')

    def examine(self, name):
        self.mail = self.server.mail if name.strip('"') == self.server.folder else {}
        self.say(f"* {len(self.mail)} EXISTS\r\n* OK [UIDVALIDITY 1] ok")
        self.say(f"* OK [UIDNEXT {self.server.last_uid + 1}] ok")

    def search(self, *_):
        self.say(" ".join(["* SEARCH", *map(str, self.mail.keys() - self.server.unindexed)]))

    def fetch(self, uids, first_item, *_):
        if self.server.fetch_reply:
            return self.server.fetch_reply
        for uid in filter(self.mail.get, map(int, uids.split(","))):
            (raw, at), fault = self.mail[uid], self.server.faults.get(uid)
            if fault == REFUSE_TO_DESCRIBE or (fault == REFUSE and "BODY" in first_item):
                return "NO [SERVERBUG] Internal error"
            if "BODY" not in first_item:
                date = imaplib.Time2Internaldate(at)
                self.say(f"* {uid} FETCH (UID {uid} RFC822.SIZE {len(raw)} INTERNALDATE {date})")
            elif fault == HANG_UP:
                return HANG_UP
            elif fault != GIVE_NOTHING:
                self.wfile.write(b"* %d FETCH (UID %d BODY[] {%d}\r\n%s)\r\n" % (uid, uid, len(raw), raw))
        return None
