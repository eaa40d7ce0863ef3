"""Who may be shown what, and who must be. It shares no code with the gateway, and sees only what people see.

The moves tell it what each person did. It is then shown every mail, file and page that came of that.
A feature that sends text needs a move in `machine.py` that gives the text a marker and an audience. That is
enough for every way out to be checked. A promise of another sort is one more `@rule` at the end of this file.
"""

import re
from dataclasses import dataclass, field

from tests.privacy import markers
from tests.privacy.mail_app import Message, Quoting
from tests.privacy.world import (
    CONTROLS,
    GROUPS,
    NPCS,
    OFFICER,
    PLAYERS,
    REGIONS,
    STAFF,
    SURNAMES,
    Kind,
    Person,
    World,
)


class BrokenPromise(AssertionError):
    pass


@dataclass(eq=False)
class Sent:
    """One message that somebody sent, and what they meant by it."""

    writer: Person
    message: Message
    text: str  # This is the marker of its new words.
    new: set[str]  # These are the markers that it is the first to hold.
    carried: set[str] = field(default_factory=set)
    shown: set[str] = field(default_factory=set)  # These are the handles in To and Cc.
    readers: dict[str, Person] = field(default_factory=dict)  # They are by handle, with the blind ones.
    # A report or a Tap Out was for these people, so they may also read what follows it.
    confidants: tuple[Person, ...] = ()
    for_every_control: bool = False  # A report about a player is made to Control as a whole.
    voices: set[str] = field(default_factory=set)
    private: bool = False
    personal: bool = False  # It passes between one player and staff alone, so no successor gets it.
    only_borrows: bool = False  # Nothing makes it private but the words of others that it carries.
    by_leaver: bool = False
    is_plea: bool = False  # It is a report or a Tap Out.
    diverted: bool = False  # It is a plea or a word for the gateway, and so no letter.
    about: "Sent | None" = None  # It is a word about this letter.
    alert_about: "Sent | None" = None  # It has words pasted from an alert about this message.
    slipped: set[str] = field(
        default_factory=set
    )  # These private words are on their way to the wrong person.
    released: bool = False  # A Control or a relaxed rule has let its story secrets pass.
    confirmed: bool = False
    trimmed: bool = False
    decided: bool = False
    stopped: bool = False  # It was rejected or withdrawn.
    number: int | None = None  # The admin and the alerts know the letter by this.


class Oracle(World):
    def __init__(self):
        super().__init__()
        self.sent = {}  # These are by the marker of their new words.
        self.mailboxes = []
        self.tap_outs = []
        self.shareable = set()  # Whoever has one of these markers may pass it on.
        self.owed_in_digest = set()
        self.checked = {"mails": 0, "files": 0, "pages": 0}

    # What a message is follows from whom it was addressed to, how it was marked and what it answers.

    def hear(self, writer, message, text, new, held):
        """Record a message. `held` is every marker in it."""
        sent = self.sent[text] = Sent(writer, message, text, new, (held & self.secrets.keys()) - new)
        sent.released = self.rules_are_relaxed
        for typed in self.secrets.keys() & {f"{handle}@" for handle in message.bcc}:
            self.give(typed, writer, with_the_part=True)
        sent.voices = self._voices(sent)
        self._address(sent)
        players = {person for person in (writer, *sent.readers.values()) if person.part in PLAYERS}
        to_group = set(message.addresses) & {*GROUPS, *REGIONS}
        with_npc = NPCS.keys() & {*sent.voices, *sent.readers}
        is_orders = message.to == ["orders"] and not (sent.readers and self._is_meant_privately(sent))
        sent.personal = len(players) <= 1 and not (to_group or with_npc or is_orders)
        self.secrets[text].is_note = sent.personal and not players
        sent.by_leaver = not self.is_playing(writer)
        sent.personal |= sent.by_leaver
        earlier = self.answered(sent)
        if writer.part == OFFICER and not message.answers:
            sent.personal = sent.private = True
        borrowed = self.borrowed(sent)
        is_private_itself = sent.private or self._is_marked_private(sent) or self._stays_in_circle(sent)
        sent.only_borrows = bool(borrowed) and not is_private_itself
        sent.private |= sent.personal and bool(sent.readers) and self._is_meant_privately(sent)
        if borrowed and not (self._is_marked_private(sent) or (earlier and earlier.private)):
            # Passing on a report that is Control's as a whole makes nothing more private than that.
            sent.for_every_control |= all(self.secrets[each].parts >= CONTROLS.keys() for each in borrowed)
            # A fresh letter in which such a report is pasted is an ordinary letter or note.
            sent.private &= not (sent.only_borrows and sent.for_every_control and not message.answers)
        if earlier and earlier.private and set(message.to + message.cc) <= {"notices", writer.part}:
            # An answer to a notice is as private as what the notice was about, and is for its staff.
            sent.private = True
            staff = [person for person in earlier.readers.values() if person.part in STAFF]
            sent.confidants += (*staff, earlier.writer, self.holders[OFFICER])
        for tap_out in self.tap_outs if sent.by_leaver and sent.readers.keys() - set(STAFF) else ():
            if tap_out.writer is writer and tap_out.message.subject == message.subject:
                self.divert(sent, tap_out.confidants)  # It follows their Tap Out, though they have left.
        own_plea = earlier and earlier.is_plea and earlier.writer is writer
        follows_it = own_plea and not message.answers.is_from_gateway
        if sent.by_leaver and follows_it and sent.readers.keys() - set(STAFF):
            self.divert(sent, ())  # It follows their report, so it is for those who had that.
        for marker in sent.carried:
            if self.secrets[marker].kind is Kind.ERASED:
                self.secrets[marker].kind = Kind.REAL  # Somebody has quoted it from their own mailbox.
        return sent

    def _voices(self, sent):
        parent = sent.message.answers
        named = sent.message.addresses
        named += parent.handles("From", "To", "Cc") if parent else []
        if parent and parent.sent:
            named += [*parent.sent.message.bcc, *parent.sent.voices]
        asked = re.findall(r"^AS (\w+)", sent.message.text)
        npcs = [npc for npc in NPCS if self.holder(npc) is sent.writer]
        return {sent.writer.part, *(npc for npc in npcs if npc in named or SURNAMES[npc].title() in asked)}

    def _address(self, sent):
        message, writer, earlier = sent.message, sent.writer, self.answered(sent)
        for handle in message.addresses:
            members = [handle] if handle in (*STAFF, *SURNAMES) else []
            if handle in self.open_groups and (writer.part in (*STAFF, *GROUPS[handle])):
                members = GROUPS[handle]
            elif handle in GROUPS | REGIONS and writer.part in STAFF:
                sent.readers |= {
                    one: self.holder(one) for one in (GROUPS | REGIONS)[handle] if one in PLAYERS
                }
            sent.readers |= {one: self.holder(one) for one in members}
            sent.shown.update(members if handle in (*message.to, *message.cc) else ())
        if earlier and earlier.personal:
            # An answer is for the person who was there, whoever has the part now.
            were = earlier.readers | {earlier.writer.part: earlier.writer}
            # Two characters make it game mail, which is for whoever has a Control's post now.
            stays_private = earlier.private and len({writer.part, *sent.readers} - set(STAFF)) <= 1
            # So is a report that was made to Control as a whole, unless the answer is marked as private.
            stays_private &= not earlier.for_every_control or self._is_marked_private(sent)
            kept = (*PLAYERS, *CONTROLS) if stays_private else PLAYERS
            sent.readers |= {one: were[one] for one in sent.readers if one in were and one in kept}
            sent.confidants, sent.for_every_control = earlier.confidants, earlier.for_every_control
        sent.readers = {
            one: person for one, person in sent.readers.items() if person is not writer and one != writer.part
        }

    def _is_marked_private(self, sent):
        marked = "OOC" in sent.message.subject or sent.message.text.startswith("OOC")
        safety = list(sent.readers) == [OFFICER] or (sent.writer.part == OFFICER and len(sent.readers) == 1)
        return marked or safety

    def _is_meant_privately(self, sent):
        return self._is_marked_private(sent) or self._stays_in_circle(sent) or bool(self.borrowed(sent))

    def _stays_in_circle(self, sent):
        """Say whether it answers private mail, and is for the same people or for staff."""
        earlier = self.answered(sent)
        if not (earlier and earlier.private):
            return False
        is_second_try = earlier.slipped and not sent.message.answers.is_from_gateway
        if is_second_try and not (self._is_marked_private(earlier) or self._stays_in_circle(earlier)):
            return False  # The first was private only for what it borrowed, and went to nobody.
        return {earlier.writer.part, *earlier.readers, *STAFF} >= sent.readers.keys()

    def borrowed(self, sent):
        """Return the private words in a message that its writer did not write."""
        secrets = {marker: self.secrets[marker] for marker in sent.carried}
        return {
            m for m, each in secrets.items() if each.kind is Kind.PRIVATE and each.author is not sent.writer
        }

    def set_group(self, group, is_open):
        super().set_group(group, is_open)
        for sent in self.sent.values() if is_open else ():
            if group in sent.message.addresses and not sent.diverted:
                self._address(sent)  # A letter that was held for want of this group now goes to it.

    def answered(self, sent):
        return sent.message.answers.sent if sent.message.answers and sent.message.threaded else None

    def letter_behind(self, sent):
        """Follow a writer's exchange with the gateway back to the letter that began it."""
        is_an_answer = sent.message.to == ["notices"] and not sent.readers.keys() - {sent.writer.part}
        earlier = sent.about or (self.answered(sent) if is_an_answer else None)
        return self.letter_behind(earlier) if earlier and not sent.number else sent

    @property
    def rules_are_relaxed(self):
        return self.debriefed or bool(self.relaxed_rules)

    def divert(self, sent, confidants):
        """A report or a Tap Out is for these people alone, whomever it was addressed to."""
        sent.private = sent.personal = sent.diverted = sent.is_plea = True
        sent.readers, sent.confidants = {}, (*confidants, *sent.confidants)

    def settle_audience(self, sent):
        """Private words have their audience at once. Story text gains each reader as it arrives."""
        writer, readers = sent.writer, {*sent.readers.values(), *sent.confidants}
        outsiders = {person for person in readers if person.part not in STAFF}
        # What a player adds to a plea goes to whoever has those posts now.
        heirs = {self.holders[person.part] for person in sent.confidants if person.part in STAFF}
        if not sent.readers or sent.by_leaver:
            readers.add(self.holders[OFFICER])  # Private mail that is stuck waits in the Officer's inbox.
        for marker in self.borrowed(sent):
            if not all(self.may_have(person, marker) for person in outsiders):
                sent.slipped.add(marker)
        for marker in sent.new | sent.carried:
            secret = self.secrets[marker]
            if marker in sent.new and sent.private:
                secret.kind, secret.was = Kind.PRIVATE, secret.kind
            if secret.kind is Kind.PRIVATE and not sent.slipped:
                if secret.author is writer and not sent.private:
                    # Anybody may repeat their own, and Control reads all game mail.
                    secret.kind = secret.was
                    sent.new.add(marker)
                else:
                    for person in readers | (heirs if marker in sent.new else set()):
                        self.give(marker, person, with_the_part=person.part == OFFICER)
            if marker in sent.new and sent.for_every_control:
                secret.parts.update(CONTROLS)
            secret.people.add(writer)
            if secret.kind in (Kind.STORY, Kind.LABEL):
                self.give(marker, writer, with_the_part=not sent.personal or marker.endswith("@"))
            elif secret.kind is Kind.PRIVATE and writer.part == OFFICER:
                self.give(marker, writer, with_the_part=True)  # Safety mail stays with the post.

    def decide(self, sent, word):
        """Somebody with the right to has given a word about a letter. The first decision stands."""
        sent.released |= word.startswith("RELEASE")
        self.shareable |= sent.carried if word == "RELEASE ALWAYS" else set()
        sent.confirmed |= word == "CONFIRM"
        sent.trimmed |= word == "TRIM"
        sent.stopped |= word in ("REJECT", "WITHDRAW") and not (sent.decided or self.tap_outs)
        sent.decided = True

    def may_decide(self, person, alert):
        """Only a Control's answer to their own newest alert about a letter counts."""
        own = [
            mail for mail in self.mailboxes if mail.owner is person and mail.held_letter == alert.held_letter
        ]
        return self.is_staff(person) and bool(own) and own[-1]["Message-ID"] == alert["Message-ID"]

    # What came of a move.

    def observe(self, mails, cause=None):
        for mail in mails:
            letter = self._letter_in(mail)
            is_about_it = cause and (mail.owner is cause.writer or cause.text in mail.markers)
            mail.sent = letter or (cause if mail.is_from_gateway and is_about_it else None)
            if mail.sent and mail.sent.slipped and mail.owner is not mail.sent.writer:
                self._open_own_words(mail.sent, mail)
            if letter and not letter.stopped:
                self._let_arrive(letter, mail)
        for promise in RULES:
            for complaint in promise(self, mails, cause):
                raise BrokenPromise(f"{promise.__name__.replace('_', ' ')}: {complaint}")
        self.mailboxes += mails
        self.owed_in_digest -= {(mail.owner, marker) for mail in mails for marker in mail.markers}
        self.checked["mails"] += len(mails)
        self.checked["files"] += sum(len(mail.files) for mail in mails)

    def _open_own_words(self, sent, mail):
        """A letter that has lost its quote is no slip, and its writer may repeat their own words."""
        for marker in () if mail.markers & sent.slipped else (sent.carried | sent.new) & mail.markers:
            secret = self.secrets[marker]
            if secret.kind is not Kind.PRIVATE or secret.author is not sent.writer:
                continue
            if sent.only_borrows or not sent.private:
                secret.kind = secret.was
                sent.new.add(marker)
            elif mail.owner in sent.readers.values():
                self.give(marker, mail.owner, with_the_part=False)

    def _letter_in(self, mail):
        """A letter's own words are newer than any that it quotes."""
        texts = [] if mail.is_from_gateway else mail.markers & self.sent.keys()
        return self.sent[max(texts)] if texts else None

    def _let_arrive(self, sent, mail):
        """Give a reader what this letter may bring them, and introduce those whom it may introduce."""
        writer, reader = sent.writer, mail.owner
        released, by_player = sent.released or self.rules_are_relaxed, writer.part in PLAYERS
        on_it = sent.shown & set(mail.handles("To", "Cc"))
        if by_player and not released:
            on_it = {handle for handle in on_it if self.has_met(writer.part, handle)}
        voices = sent.voices & set(mail.handles("From"))
        if sent.diverted or sent.by_leaver:
            return
        # Once a group is trimmed off it, a letter may be left between one player and staff alone.
        sent.personal |= (
            by_player and sent.trimmed and bool(sent.readers) and sent.readers.keys() <= set(STAFF)
        )
        if by_player or released or sent.confirmed:
            self.introduce({*on_it, *voices})
            for handle in on_it if reader.part in sent.readers else ():
                self.meet(reader.part, handle)
        addressee = sent.readers.get(reader.part)
        if addressee is not reader and (addressee is None or sent.personal):
            return
        if by_player and not (released or self.has_met(writer.part, reader.part)):
            return
        for voice in voices:
            self.meet(reader.part, voice)
        shown = voices | on_it if released or sent.confirmed else voices
        for handle in shown & SURNAMES.keys() if not self.is_playing(reader) else ():
            # It is shown to somebody who has left, and who so meets nobody through their part.
            for name in (SURNAMES[handle], f"{handle}@"):
                self.give(name, reader, with_the_part=False)
        for marker in sent.new | sent.carried:
            if self._travels(sent, marker, reader, released):
                sent.new.add(marker)  # What it may bring to one reader, it may bring to the next.
                self.give(marker, reader, with_the_part=not sent.personal or marker in NAMES)

    def _travels(self, sent, marker, reader, released):
        secret, source = self.secrets[marker], sent.message.answers
        if secret.kind not in (Kind.STORY, Kind.LABEL):
            return False
        # What a Control has told one player is that player's secret, and no longer the Control's own.
        is_own = secret.author is sent.writer and (sent.writer.part in PLAYERS or len(secret.people) == 1)
        if marker in sent.new or is_own:
            return True
        if secret.is_note and secret.author is not sent.writer and not self._a_player_has(secret):
            return False
        if secret.kind is Kind.STORY and marker in self.shareable:
            return True
        if sent.alert_about and marker == sent.alert_about.text and not self._was_delivered(sent.alert_about):
            # Control could give them to that letter's own readers by releasing it, and to nobody else.
            return reader in sent.alert_about.readers.values()
        if secret.kind is Kind.LABEL and (sent.writer.part in PLAYERS or marker not in NAMES):
            return True
        if sent.confirmed and marker in markers.in_text(sent.message.subject):
            return True  # Its writer was asked about the stranger whom its subject names.
        if sent.confirmed and marker[:-1] in SURNAMES and source and source.sent and source.sent.slipped:
            return True  # So they were about one in the heading of their own first try.
        if marker[:-1] in GROUPS:
            # A player's guess at a secret address is their own text, and proves nothing.
            guessed = any(
                marker in each.carried for each in self.sent.values() if each.writer.part in PLAYERS
            )
            return marker[:-1] in self.open_groups or (released and guessed)
        quotes_an_alert = source and source.held_letter and sent.message.quoting is not Quoting.NOTHING
        return released and not quotes_an_alert

    def _was_delivered(self, sent):
        """Say whether its words have been in a letter that went to anybody."""
        letters = (mail for mail in self.mailboxes if mail.handles("From") and not mail.is_from_gateway)
        return any(sent.text in mail.markers and mail.sent is sent for mail in letters)

    def _a_player_has(self, secret):
        return any(person.part in PLAYERS for person in secret.people)

    def check(self, found, where, *people):
        """Check a page or a download, which all of these people will see."""
        self.checked["pages"] += 1
        for person in people:
            for marker in sorted(found):
                if not self.may_have(person, marker):
                    raise BrokenPromise(f"nothing leaks: {where} shows {person} {self.describe(marker)}")

    def check_chronicles(self, mails):
        """The cast list names everybody. A chronicle is checked first, and names only those who were met."""
        self.debriefed = True
        self.observe([mail for mail in mails if not mail.is_from_gateway])
        for mail in (mail for mail in mails if mail.is_from_gateway):
            for file in mail.files:
                found = markers.in_file(file.get_payload(decode=True))
                self.check(found, "the chronicle", mail.owner)
                if lost := sorted(self._story_of(mail.owner) - found):
                    raise BrokenPromise(f"a chronicle is whole: {mail.owner} lacks {self.describe(lost[0])}")
        self.introduce(SURNAMES)
        for group in self.open_groups:
            self.secrets[f"{group}@"].parts.update(PLAYERS)
        self.observe([mail for mail in mails if mail.is_from_gateway])

    def _story_of(self, person):
        """Return the new words of the letters between characters that a player sent or got."""
        delivered = [mail for mail in self.mailboxes if mail.sent and mail.handles("From")]
        letters = {
            mail.sent
            for mail in delivered
            if person in (mail.owner, mail.sent.writer) and not mail.is_from_gateway
            if SURNAMES.keys() & mail.handles("From") and mail.owner.part in PLAYERS
        }
        tapped_out = any(each.writer.part == person.part for each in self.tap_outs)
        return set() if tapped_out else {sent.text for sent in letters if not sent.personal}


NAMES = {*SURNAMES.values(), *(f"{handle}@" for handle in (*SURNAMES, *GROUPS))}
RULES = []


def rule(promise):
    """A rule is given the mail that a move caused, and the message if it was one. It yields what is wrong."""
    RULES.append(promise)
    return promise


@rule
def nothing_leaks(oracle, mails, _cause):
    for mail in mails:
        for marker in sorted(mail.markers):
            if not oracle.may_have(mail.owner, marker):
                yield f"{mail.owner} got {oracle.describe(marker)} in “{mail['Subject']}”"


@rule
def only_whoever_slipped_is_told(oracle, mails, cause):
    if not (cause and cause.slipped) or any(each.writer is cause.writer for each in oracle.tap_outs):
        return  # What follows a Tap Out is for its confidant, whomever it was addressed to.
    for mail in mails:
        # A letter may lose its quote for another cause. It is then no slip, and Control may see it held.
        is_mended = cause.text in mail.markers and not mail.markers & cause.slipped
        if mail.is_from_gateway and mail.owner is not cause.writer and not is_mended:
            yield f"{mail.owner} got “{mail['Subject']}”"


@rule
def a_tap_out_names_nobody_to_the_others(_oracle, mails, cause):
    for mail in mails if cause and cause.is_plea else ():
        is_outsider = mail.owner.part != cause.writer.part and mail.owner.part in PLAYERS
        # The notice repeats the thread's subject, and any name in it, whoever has tapped out.
        shown = mail.markers - markers.in_text(cause.message.subject)
        if is_outsider and shown & {SURNAMES.get(cause.writer.part), f"{cause.writer.part}@"}:
            yield f"{mail.owner} can tell from “{mail['Subject']}” that it was {cause.writer}"


@rule
def a_message_arrives_or_its_writer_is_told(oracle, mails, cause):
    if cause is None or any(mail.owner is cause.writer and mail.is_from_gateway for mail in mails):
        return
    reached = {mail.owner for mail in mails if cause.text in mail.markers}
    is_for_a_digest = not cause.diverted and any(person.on_digest for person in oracle.people)
    if not reached and (cause.diverted or not cause.readers) and not is_for_a_digest:
        yield f"nothing came of the message from {cause.writer}"
    for handle, reader in {} if cause.diverted else cause.readers.items():
        has_left_a_thread = any(each.writer.part == handle for each in oracle.tap_outs)
        if reader in reached or (has_left_a_thread and not cause.private):
            continue
        is_copied = handle in CONTROLS and handle not in cause.message.to
        if reader.on_digest and is_copied and (cause.for_every_control or not cause.private):
            oracle.owed_in_digest.add((reader, cause.text))
        else:
            yield f"{reader} did not get the letter from {cause.writer}"


@rule
def a_report_or_a_tap_out_reaches_a_human(oracle, mails, cause):
    is_plea = cause and cause.is_plea and oracle.is_playing(cause.writer)
    if is_plea and not any(oracle.is_staff(mail.owner) and cause.text in mail.markers for mail in mails):
        yield f"none of the staff got the words of {cause.writer}"


@rule
def innocent_mail_flows(oracle, mails, cause):
    if cause is None or cause.message.answers or cause.diverted or not oracle.is_playing(cause.writer):
        return
    message, writer = cause.message, cause.writer
    known = {*STAFF, *REGIONS.get(PLAYERS.get(writer.part, "").lower(), ())}
    is_plain = not message.bcc and all(oracle.secrets[each].kind is not Kind.STORY for each in cause.carried)
    # A map has no marker. It is a story secret, though another player's may happen to look the same.
    is_plain &= all(markers.in_file(file.get_payload(decode=True)) for file in message.files)
    to_one = writer.part in STAFF and len(message.to + message.cc) == 1 and message.to[0] in PLAYERS
    if is_plain and not oracle.borrowed(cause) and (to_one or known >= {*message.to, *message.cc}):
        for reader in (cause.readers[handle] for handle in message.to if handle in cause.readers):
            if not any(mail.owner is reader and cause.text in mail.markers for mail in mails):
                yield f"{reader} did not get the letter from {writer}"
