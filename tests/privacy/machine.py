"""The simulation's moves: what players and staff do, slips and all. The oracle judges what comes of each."""

import re
from collections import Counter
from dataclasses import dataclass
from datetime import timedelta

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule

from gateway.game.admin import access, flags, npcs, safety
from gateway.game.cast import groups
from gateway.game.casting import changes, erasure
from gateway.game.debrief.ending import debrief
from gateway.game.debrief.mail_export import mbox_of
from gateway.game.handouts import sending
from gateway.game.letters import review
from gateway.mail.message import Attachment, Content
from gateway.store.tables.cast import Standing
from gateway.store.tables.inbox import Fate
from gateway.store.tables.letters import Kind as Handout
from gateway.store.tables.letters import Status
from tests.privacy import mail_app, markers
from tests.privacy.mail_app import Mail, Message, Quoting
from tests.privacy.oracle import BrokenPromise, Oracle
from tests.privacy.table import Table, pages, release_scene, release_with_news
from tests.privacy.world import (
    CONTROLS,
    GAME_CONTROL,
    GROUPS,
    NPCS,
    OFFICER,
    PLAYERS,
    REGIONS,
    STAFF,
    SURNAMES,
    Kind,
)

MOVES, POSSIBLE, TOTALS = [], {}, Counter()
QUERIES = {
    "/threads": ("?show=all", "?show=all&q={word}"),
    "/api/threads": ("", "?q={word}"),
    "/flags": ("?tray=held&region=", "?tray=delivered&region=", "?tray=settled&region="),
    "/safety/mail": ("", "?officer=yes"),
    "/seen": ("?passage={passage}",),
}


@dataclass(frozen=True)
class Style:
    """How somebody writes one message."""

    length: int
    extra: str
    with_html: bool


styles = st.sampled_from(
    [
        Style(length, extra, with_html)
        for extra in (
            "",
            "",
            "",
            "",
            "signature",
            "own details",
            "group address",
            "photo",
            "file",
            "document",
        )
        for with_html in (False, False, True)
        for length in (30, 6, 72)
    ]
)
# Which of the latest few mails, letters or people is meant. 0 is the newest.
recent = st.sampled_from(range(8))
players, controls, staff = (st.sampled_from(list(each)) for each in (PLAYERS, CONTROLS, STAFF))
parts = st.sampled_from([*PLAYERS, *STAFF])
handles = st.sampled_from([*PLAYERS, *PLAYERS, *STAFF, *NPCS, *GROUPS, *REGIONS])
audiences = st.sampled_from(["cult", *GROUPS, *REGIONS])
perhaps = st.sampled_from([None] * 12 + [*PLAYERS, *STAFF, *NPCS, *GROUPS])
decisions = st.sampled_from(["RELEASE", "RELEASE ALWAYS", "TRIM", "REJECT"])
quotings = st.sampled_from([Quoting.BARS, Quoting.BARS, Quoting.OUTLOOK, Quoting.NOTHING])


def any_mail(mail):
    return True


def private(mail):
    return bool(mail.sent and mail.sent.personal)


def players_letter(mail):
    return mail.owner.part in PLAYERS and bool(mail.handles("From")) and not mail.is_from_gateway


def alert(mail):
    return mail.held_letter is not None


def alert_with_words(mail):
    """It shows one of the staff what somebody else wrote: a held letter, a report, a Tap Out or orders.

    The notice that gives a writer a Control's reason is no alert, and six words are too few to be caught.
    """
    sent = mail.sent
    if not (mail.is_from_gateway and mail.owner.part in STAFF and sent and sent.text in mail.markers):
        return False
    return mail.owner not in (sent.writer, sent.about and sent.about.writer)


def notice_to_writer(mail):
    return mail.is_from_gateway and bool(mail.sent) and mail.sent.writer is mail.owner


def with_document(mail):
    return any(file.get_filename().endswith(".docx") for file in mail.files)


sorts = st.sampled_from([any_mail, private, players_letter])


def given(sort):
    return lambda self: any(sort(mail) and not mail.owner.erased for mail in reversed(self.oracle.mailboxes))


def move(weight, is_possible=lambda self: True, **choices):
    """Hypothesis gives its own rules no weights, and would spend whole games on handouts or recasts."""

    def add(method):
        MOVES.extend([(method.__name__, st.fixed_dictionaries(choices))] * weight)
        POSSIBLE[method.__name__] = is_possible
        return method

    return add


class Play(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.oracle, self.table = Oracle(), Table()
        self.story = self.table.story
        self.log, self.letters, self.leavers, self.receipts = [], {}, {}, []
        self.is_over, self.moves = False, []

    def teardown(self):
        TOTALS.update(self.oracle.checked, games=1)
        self.table.close()

    @rule(data=st.data())
    def make_a_move(self, data):
        # Hypothesis favours round numbers, but draws bytes evenly. Zero, which it shrinks to, is no move.
        number = int.from_bytes(data.draw(st.binary(min_size=2, max_size=2)))
        name, choices = MOVES[number % len(MOVES)]
        if number and not self.is_over and POSSIBLE[name](self):
            self.make(name, data.draw(choices))

    def make(self, name, choices):
        """Make a move, and record it so that this one game can be played again."""
        self.moves.append((name, choices))
        if not self.is_over and POSSIBLE[name](self):
            getattr(self, name)(**choices)

    # Letters.

    @move(6, writer=parts, to=handles, cc=perhaps, bcc=perhaps, style=styles)
    def write(self, writer, to, cc, bcc, style):
        message = Message([to], "", "", listed(cc), listed(bcc))
        self.send(self.oracle.holders[writer], "writes", message, style)

    @move(6, writer=players, to=st.sampled_from(range(4)), style=styles)
    def write_to_a_neighbour(self, writer, to, style):
        others = [one for one in PLAYERS if one != writer and self.oracle.has_met(writer, one)]
        message = Message([others[to % len(others)]], "", "", others[:1] if to == 3 else [])
        self.send(self.oracle.holders[writer], "writes", message, style)

    @move(8, player=players, post=staff, cc=st.none() | staff, mark=st.sampled_from(range(3)), style=styles)
    def confide(self, player, post, cc, mark, style):
        message = Message([post], "OOC: " * (mark == 1), "OOC: " * (mark == 0), listed(cc))
        self.send(self.oracle.holders[player], "confides", message, style)

    @move(3, post=staff, player=players, marked=st.booleans(), style=styles)
    def have_a_word(self, post, player, marked, style):
        self.send(self.oracle.holders[post], "writes", Message([player], "", "OOC: " * marked), style)

    @move(2, writer=staff, colleague=staff, style=styles)
    def write_a_note(self, writer, colleague, style):
        self.send(self.oracle.holders[writer], "writes", Message([colleague], "", ""), style)

    @move(
        3,
        npc=st.none() | st.sampled_from(list(NPCS)),
        to=audiences,
        cc=perhaps,
        answerer=st.sampled_from([None, None, "north.control", "north.control", "south.control"]),
        quoting=quotings,
        style=styles,
    )
    def write_to_a_group(self, npc, to, cc, answerer, quoting, style):
        """A Control who gets a copy may take the matter up with one of the group."""
        message = Message([to], f"AS {SURNAMES[npc].title()}\n" if npc else "", "", listed(cc))
        self.post(sent := self.hear(self.oracle.holder(npc or GAME_CONTROL), "writes", message, style))
        for mail in self.mail_of(lambda mail: mail.sent is sent and mail.owner.part == answerer)[:1]:
            answer = reply_to(mail, quoting)
            answer.to = [(GROUPS | REGIONS)[to][0]]
            self.send(mail.owner, "readdresses a reply", answer, style)

    @move(3, writer=players, cc=st.none() | staff, marked=st.booleans(), viewer=controls, style=styles)
    def give_orders(self, writer, cc, marked, viewer, style):
        message = Message(["orders"], "OOC: " * marked + "2 Effort on searching for ", "", listed(cc))
        self.send(self.oracle.holders[writer], "gives orders", message, style)
        if marked:
            self.open_page(viewer, f"/orders/{self.story.member(writer).id}")

    # Replies and forwards.

    @move(
        12,
        given(any_mail),
        sort=sorts,
        which=recent,
        everyone=st.booleans(),
        add=perhaps,
        quoting=quotings,
        style=styles,
    )
    def reply(self, sort, which, everyone, add, quoting, style):
        mail = self.pick(sort, which)
        message = reply_to(mail, quoting, everyone=everyone)
        message.cc += listed(add)
        self.send(mail.owner, "replies", message, style)

    @move(7, given(any_mail), sort=sorts, which=recent, to=handles, quoting=quotings, style=styles)
    def readdress_a_reply(self, sort, which, to, quoting, style):
        mail = self.pick(sort, which)
        message = reply_to(mail, quoting)
        message.to = [to]
        self.send(mail.owner, "readdresses a reply", message, style)

    @move(
        8,
        given(any_mail),
        sort=sorts,
        which=recent,
        to=handles,
        attached=st.booleans(),
        threaded=st.booleans(),
        style=styles,
    )
    def forward(self, sort, which, to, attached, threaded, style):
        mail, quoting = self.pick(sort, which), Quoting.ATTACHED if attached else Quoting.FORWARD
        message = Message(
            [to], "", f"Fwd: {mail['Subject']}", answers=mail, quoting=quoting, threaded=threaded
        )
        self.send(mail.owner, "forwards", message, style)

    @move(3, given(any_mail), sort=sorts, which=recent, to=handles, style=styles)
    def paste(self, sort, which, to, style):
        """Copy a mail's words and files into a fresh one. Only a long passage is sure to be caught."""
        mail = self.pick(sort, which)
        words = (
            self.oracle.secrets[mail.sent.text].words if mail.sent and mail.sent.text in mail.markers else ""
        )
        pasted = f"{words}\n\n" if len(words.split()) > 60 else ""
        self.send_pasted(mail, Message([to], pasted, "", files=list(mail.files)), style)

    @move(2, given(with_document), which=recent, to=handles, style=styles)
    def paste_from_a_document(self, which, to, style):
        mail = self.pick(with_document, which)
        file = next(file for file in mail.files if file.get_filename().endswith(".docx"))
        [marker] = markers.in_file(file.get_payload(decode=True))
        self.send_pasted(mail, Message([to], f"{self.oracle.secrets[marker].words}\n\n", ""), style)

    @move(4, given(alert_with_words), which=recent, to=handles, whole=st.booleans(), style=styles)
    def paste_from_an_alert(self, which, to, whole, style):
        """Copy all of an alert into a fresh mail, or only the words that it shows if they are a passage."""
        mail = self.pick(alert_with_words, which)
        words = self.oracle.secrets[mail.sent.text].words
        if whole or len(words.split()) < 30:
            words = f"{mail['Subject']}\n\n{mail.text}"
        self.send_pasted(mail, Message([to], f"{words}\n\n", ""), style, alert_about=mail.sent)

    def send_pasted(self, mail, message, style, alert_about=None):
        sent = self.hear(mail.owner, f"pastes from “{mail['Subject']}”", message, style)
        sent.alert_about = alert_about
        # What staff newly write or attach is free of the mail rules.
        sent.released |= mail.owner.part in STAFF
        self.post(sent)

    @move(4, given(players_letter), which=recent, add=perhaps, quoting=quotings, style=styles)
    def share(self, which, add, quoting, style):
        """SHARE frees what is new in a reply, and nothing that it quotes."""
        mail = self.pick(players_letter, which)
        message = reply_to(mail, quoting, "SHARE\n\n", everyone=True)
        message.cc += listed(add)
        sent = self.hear(mail.owner, "shares", message, style)
        self.oracle.shareable |= sent.new
        self.post(sent)

    # Requests to the gateway.

    @move(
        3,
        player=players,
        question=st.sampled_from(["Who can I email?", "What's {}'s address?", "Resend my briefing"]),
        about=st.sampled_from([*PLAYERS, *NPCS]),
    )
    def ask_the_gateway(self, player, question, about):
        self.request(self.oracle.holders[player], question.format(about))
        self.observe()

    @move(1, player=players, helper=players, style=styles)
    def rely_on_a_teacher(self, player, helper, style):
        """The teacher hears who is asking, and nothing of the Action."""
        if self.oracle.has_met(player, helper):
            self.oracle.meet(helper, player)
        action = f"ACTION 1: Study\nEffort: 1\nLearning from: {helper}\n"
        self.send(self.oracle.holders[player], "gives orders", Message(["orders"], action, ""), style)

    @move(1, by=controls, player=players, other=st.sampled_from([*PLAYERS, *NPCS]))
    def introduce_by_mail(self, by, player, other):
        self.oracle.introduce([player, other])
        self.request(self.oracle.holders[by], f"INTRODUCE {player} TO {other}")
        self.observe()

    @move(1, player=players, by=st.none() | controls)
    def move_by_mail(self, player, by):
        """Without a Control's word, both mailboxes confirm."""
        person = self.oracle.holders[player]
        old = person.address
        self.oracle.move(person)
        if by:
            self.request(self.oracle.holders[by], f"NEW ADDRESS {player} {person.address}")
        else:
            self.request(person, f"NEW ADDRESS {person.address}", sender=old)
            for sender in (old, person.address):
                [question] = self.collect(old)
                self.oracle.check(question.markers, "a question about a move", person)
                self.request(person, "CONFIRM", sender=sender, answers=question)
        self.observe(old_address=old)

    # Safety.

    @move(2, given(players_letter), which=recent, everyone=st.booleans(), style=styles)
    def report(self, which, everyone, style):
        mail = self.pick(players_letter, which)
        message = reply_to(mail, Quoting.BARS, "REPORT\n\n", everyone=everyone)
        sent = self.hear(mail.owner, "reports", message, style)
        about_staff = mail.sent and self.oracle.is_staff(mail.sent.writer)
        self.oracle.divert(sent, [self.oracle.holders[OFFICER]])
        sent.for_every_control = not about_staff
        self.post(sent)

    @move(
        2,
        given(players_letter),
        which=recent,
        everyone=st.booleans(),
        afterthought=st.booleans(),
        style=styles,
    )
    def tap_out(self, which, everyone, afterthought, style):
        mail = self.pick(players_letter, which)
        liaison = self.oracle.liaison(mail.owner)
        for opening in ["I'm tapping out.\n\n", ""][: 1 + afterthought]:
            message = reply_to(mail, Quoting.BARS, opening, everyone=everyone)
            sent = self.hear(mail.owner, "taps out" if opening else "says why", message, style)
            chosen = list(sent.readers.values()) if sent.personal else []
            is_accused = mail.sent and mail.sent.writer is liaison and not sent.private
            if opening or not sent.personal:
                confidants = [self.oracle.holders[OFFICER], *chosen, *([] if is_accused else [liaison])]
                self.oracle.divert(sent, confidants)
                self.oracle.tap_outs.append(sent)
            self.post(sent)

    @move(1, lambda self: self.oracle.tap_outs, which=recent, without_them=st.booleans())
    def go_on_after_a_tap_out(self, which, without_them):
        if without_them:
            self.begin("the Officer asks whether a thread may go on without a player")
            if tap_outs := self.table.do(safety.my_tap_outs, by=OFFICER):
                self.table.do(safety.ask_to_go_on, latest(tap_outs, which).id, by=OFFICER)
            for question in self.observe():
                if question.owner.part in PLAYERS:
                    self.say(question.owner, "LEAVE THREAD", question)
        else:
            tap_out = latest(self.oracle.tap_outs, which)
            answers = self.mail_of(lambda mail: notice_to_writer(mail) and mail.sent is tap_out)
            if answers:
                self.say(tap_out.writer, "REOPEN", answers[0])

    # Holds and decisions.

    @move(
        5,
        given(notice_to_writer),
        which=recent,
        word=st.sampled_from(["TRIM", "TRIM", "CONFIRM", "WITHDRAW"]),
    )
    def answer_a_notice(self, which, word):
        notice = self.pick(notice_to_writer, which)
        letter = self.oracle.letter_behind(notice.sent)
        if letter.writer is notice.owner and not letter.diverted:
            self.oracle.decide(letter, word)
        self.say(notice.owner, word, notice, about=letter)

    @move(
        4,
        given(alert),
        which=recent,
        word=decisions,
        by=st.none() | controls,
        style=styles,
    )
    def decide_by_mail(self, which, word, by, style):
        """`by` answers an alert that may have been a colleague's."""
        mail = self.pick(alert, which)
        control, held = self.oracle.holders[by] if by else mail.owner, self.letters[mail.held_letter]
        message = reply_to(mail, Quoting.BARS, f"{word}\n\n")
        sent = self.hear(control, f"answers {word}", message, Style(6, style.extra, style.with_html))
        sent.diverted = True
        if counts := self.oracle.may_decide(control, mail):
            self.oracle.decide(held, word)
            self.oracle.give(sent.text, held.writer, with_the_part=False)
        for copy in self.post(sent):
            if not counts and copy.sent is held and not copy.is_from_gateway:
                raise BrokenPromise(f"only one's own newest alert decides: {copy.owner} got {held.text}")

    @move(
        1,
        lambda self: not self.oracle.rules_are_relaxed,
        two=st.permutations(["ada", "dov"]),
        which=st.sampled_from([0, 1]),
        word=decisions,
        style=styles,
    )
    def hold_a_letter_anew(self, two, which, word, style):
        """It waits for an introduction, and then for a rule that is back on. Either alert is answered."""
        writer, reader = two
        words = self.oracle.secrets[self.hand_out(writer, shareable=False)].words
        self.set_rules(["briefing"], "off")
        self.send(
            self.oracle.holders[writer], "pastes a briefing", Message([reader], f"{words}\n\n", ""), style
        )
        self.set_rules(["briefing"], "hold")
        self.introduce_by_mail(GAME_CONTROL, writer, reader)
        if self.mail_of(alert):
            self.decide_by_mail(which, word, None, style)

    @move(2, given(alert), which=recent, word=decisions, by=controls)
    def decide_in_the_admin(self, which, word, by):
        held = self.letters[self.pick(alert, which).held_letter]
        self.begin(f"{self.oracle.holders[by]} presses {word} on {held.text}")
        reason = self.note(Kind.STORY, "a reason", by)
        self.oracle.give(reason, held.writer, with_the_part=False)
        words = self.oracle.secrets[reason].words
        entry = self.table.do(flags.settle, held.number, flags.Decision[word.replace(" ", "_")], words, by=by)
        if entry:
            self.oracle.decide(held, word)
        reached = {mail.owner.part for mail in self.observe() if held.text in mail.markers}
        if entry and word == "RELEASE" and entry.letter.status is Status.SENT and not entry.letter.trimmed:
            left = {each.writer.part for each in self.oracle.tap_outs}
            playing = {one for one, person in held.readers.items() if self.oracle.is_playing(person)}
            if missed := playing & PLAYERS.keys() - reached - left:
                raise BrokenPromise(f"a released letter arrives: {min(missed)} did not get {held.text}")

    # What staff do in the admin.

    @move(2, to=players | audiences, shareable=st.booleans())
    def hand_out(self, to, shareable):
        self.begin(f"Game Control hands a text and a photo to {to}, with shareable={shareable}")
        text = self.note(Kind.STORY, "a handout", GAME_CONTROL, 72)
        photo = self.oracle.new_secret(Kind.STORY, "a handout's photo")
        for marker in (text, markers.marker(photo)):
            self.oracle.secrets[marker].parts.update((GROUPS | REGIONS).get(to, [to]))
            self.oracle.shareable.update([marker] * shareable)
        file = Attachment(
            "photo.jpg", "image/jpeg", markers.photo(photo, self.oracle.holders[GAME_CONTROL].name)
        )
        kind = Handout.BRIEFING if to in PLAYERS else Handout.ANNOUNCEMENT
        content = Content("", self.oracle.secrets[text].words, attachments=(file,))
        self.table.do(
            lambda work: sending.hand_out(
                work, sending.audience_named(work, kind, to), content, shareable=shareable
            )
        )
        reached = {mail.owner.part for mail in self.observe() if text in mail.markers}
        if missed := self.oracle.secrets[text].parts & PLAYERS.keys() - reached:
            raise BrokenPromise(f"a handout arrives: {min(missed)} did not get {text}")
        return text

    @move(2, player=players, region=st.sampled_from(list(REGIONS)), to=players, style=styles)
    def release_a_turn(self, player, region, to, style):
        """Each player gets one mail, with only their own parts. Forwarding it shows nobody more."""
        self.begin(f"a turn is released, with an outcome for {player}, and news for all and for the {region}")
        audiences = {"an outcome": [player], "the news": list(PLAYERS), "a region's news": REGIONS[region]}
        parts = {self.note(Kind.STORY, what, GAME_CONTROL, 72): who for what, who in audiences.items()}
        outcome, common, regional = (self.oracle.secrets[marker].words for marker in parts)
        if not self.table.do(release_with_news, {player: outcome}, {"": common, region.title(): regional}):
            return
        for marker, audience in parts.items():
            self.oracle.secrets[marker].parts.update(audience)
        mails = [mail for mail in self.observe() if mail.markers & parts.keys()]
        for part in PLAYERS:
            due = {marker for marker, audience in parts.items() if part in audience}
            if [mail.markers & parts.keys() for mail in mails if mail.owner.part == part] != [due]:
                raise BrokenPromise(f"a release is one mail: {part} did not get {sorted(due)} together")
        mail = next(mail for mail in mails if mail.owner.part == player)
        message = Message([to], "", f"Fwd: {mail['Subject']}", answers=mail, quoting=Quoting.FORWARD)
        self.send(mail.owner, "forwards their release", message, style)

    @move(
        3,
        by=controls,
        digest=st.sampled_from([True, True, False]),
        about=players,
        then=st.sampled_from(["", "", "is confided in", "leaves"]),
        style=styles,
    )
    def keep_notes_and_choose_copies(self, by, digest, about, then, style):
        self.begin(f"{self.oracle.holders[by]} makes a note on {about}, and sets digest={digest}")
        words = self.oracle.secrets[self.note(Kind.STAFF_ONLY, "a note", by)].words
        self.table.do(npcs.keep_notes, self.story.member(about), words, by=by)
        self.table.do(access.choose_digest, self.story.member(by).person_id, digest, by=by)
        self.oracle.holders[by].on_digest = digest
        self.story.wait(seconds=1)
        self.observe()
        if then == "is confided in":
            self.confide(about, OFFICER, by, 0, style)
        elif then == "leaves":
            self.write_to_a_neighbour(about, 0, style)
            self.recast(0, by)
            self.wait_for_morning()

    @move(14, viewer=staff, page=st.sampled_from(range(120)), which=recent, offset=st.sampled_from(range(3)))
    def browse(self, viewer, page, which, offset):
        """Open a page about a recent message, or about what the gateway wrote just after it."""
        route = pages()[page % len(pages())]
        sent, inbound = latest(self.receipts, which) if self.receipts else (None, 1)
        words = self.oracle.secrets[sent.text].words.split() if sent else ["", ""]
        number = max(((sent and sent.number) or max(self.letters, default=1)) + offset, 1)
        values = {
            "letter_id": number,
            "thread_id": self.table.thread_of(number),
            "inbound_id": inbound,
            "character_id": self.story.member(sent.writer.part if sent else "ada").id,
            "npc_id": self.story.member("ferryman").id,
            "place": 0,
            # The page repeats what was asked for, so the question leaves out the marker.
            "word": words[-1].strip(".") if len(words) > 1 else "ferry",
            "passage": "+".join(word for word in words if not markers.in_text(word)),
        }
        path = route + latest(QUERIES.get(route, ("",)), offset)
        self.open_page(viewer, re.sub(r"\{(\w+)[^}]*\}", lambda name: str(values.get(name[1], 1)), path))

    def open_page(self, viewer, path):
        person = self.oracle.holders[viewer]
        self.begin(f"{person} opens {path}")
        self.oracle.check(markers.in_file(self.table.fetch(person, path)), path, person)

    @move(2, player=players, by=st.none() | controls)
    def export(self, player, by):
        """Staff download a character's mail, to hand it to whoever plays them."""
        self.begin(f"{self.oracle.holders.get(by, 'the command line')} exports the mail of {player}")
        member, people = self.story.member(player), [self.oracle.holders[each] for each in listed(by)]
        mbox = self.table.do(lambda work: b"".join(mbox_of(work, member)), by=by)
        self.oracle.check(markers.in_file(mbox), "the export", self.oracle.holders[player], *people)

    @move(1, three=st.permutations(list(PLAYERS)), hidden=st.booleans(), reader=players, style=styles)
    def play_a_scene(self, three, hidden, reader, style):
        """All three read its text, and each their own outcome. Those who are seen meet, and may quote it."""
        present, seen = three[:3], three[: 3 - hidden]
        self.begin(f"a scene of {', '.join(present)} is released, in which {', '.join(seen)} are seen")
        shared = self.note(Kind.STORY, "a scene's text", GAME_CONTROL, 72)
        own = {part: self.note(Kind.STORY, f"the outcome for {part}", GAME_CONTROL, 72) for part in present}
        words = self.oracle.secrets[shared].words
        outcomes = {part: self.oracle.secrets[marker].words for part, marker in own.items()}
        if not self.table.do(release_scene, words, outcomes, seen):
            return
        self.oracle.introduce(seen)
        for part in present:
            for marker in (shared, own[part]):
                self.oracle.give(marker, self.oracle.holders[part], with_the_part=True)
        reached = {mail.owner.part for mail in self.observe() if shared in mail.markers}
        if missed := set(present) - reached:
            raise BrokenPromise(f"a scene arrives: {min(missed)} did not get {shared}")
        for to, text in dict.fromkeys([(seen[1], words), (seen[1], outcomes[seen[0]]), (reader, words)]):
            sent = self.hear(self.oracle.holders[seen[0]], "quotes", Message([to], f"{text}\n\n", ""), style)
            self.post(sent)
            arrived = self.mail_of(
                lambda mail, sent=sent: mail.sent is sent and mail.owner is not sent.writer
            )
            if text == words and to == seen[1] and to not in {mail.owner.part for mail in arrived}:
                raise BrokenPromise(f"witnesses may quote a scene: {to} did not get {sent.text}")

    # Upheavals.

    @move(1)
    def wait_for_morning(self):
        self.begin("a day passes")
        self.story.wait(days=1)
        self.observe()
        for reader, text in sorted(self.oracle.owed_in_digest, key=str):
            if self.oracle.is_staff(reader):
                raise BrokenPromise(f"a digest has every letter: {reader} did not get {text}")

    @move(1, group=st.sampled_from(list(GROUPS)))
    def open_or_close_a_group(self, group):
        is_open = group not in self.oracle.open_groups
        self.begin(f"the {group} is made {'open' if is_open else 'secret'}")
        self.oracle.set_group(group, is_open)
        self.table.do(groups.set_open, group, is_open)
        self.observe()

    @move(2, setting=st.sampled_from(["off", "flag"]), only=st.none() | recent)
    def change_the_rules(self, setting, only):
        """Relax one rule or all, or put back those that were relaxed."""
        holding = [
            each.policy.name for each in self.table.do(review.policy_settings) if each.setting == "hold"
        ]
        names = holding if only is None or not holding else [latest(holding, only)]
        if self.oracle.relaxed_rules:
            names, setting = sorted(self.oracle.relaxed_rules), "hold"
        self.set_rules(names, setting)

    def set_rules(self, names, setting):
        self.begin(f"Game Control sets {', '.join(names)} to {setting}")
        self.oracle.relaxed_rules = set() if setting == "hold" else set(names)
        for name in names:
            self.table.do(review.set_policy, name, setting)
        self.observe()

    @move(1, part=parts)
    def change_an_address(self, part):
        person = self.oracle.holders[part]
        self.begin(f"{person} moves to a new address")
        old = person.address
        self.oracle.move(person)
        self.table.do(changes.change_addresses, self.story.member(part), person.address, by=None)
        self.observe(old_address=old)

    @move(2, which=recent, part=st.none() | parts)
    def recast(self, which, part):
        """Without `part`, it is somebody who has lately written."""
        part = part or (latest(self.receipts, which)[0].writer.part if self.receipts else "ada")
        self.begin(f"{part} is recast")
        member = self.story.member(part)
        self.leavers[self.oracle.holders[part]] = member.person_id
        self.table.do(changes.recast, member, self.oracle.cast_anew(part).address, by=None)
        self.observe()

    @move(2, lambda self: len(self.log) >= 45 and not self.oracle.debriefed, player=players, by=controls)
    def make_a_dropout_an_npc(self, player, by):
        """The dropout gets no more letters, and the voice none of their private mail. It ends the game."""
        self.begin(f"{player} drops out, and {by} takes them over as an NPC")
        self.is_over, voice = True, self.oracle.holders[by]
        self.table.do(changes.retire, self.story.member(player), Standing.DEPARTED)
        self.story.do(changes.make_npc, self.story.member(player), actor=by)
        self.observe()
        neighbour = next(one for one in REGIONS[PLAYERS[player].lower()] if one != player)
        writer, text = self.oracle.holders[neighbour], self.note(Kind.STORY, "a letter to an NPC", neighbour)
        message = Message([player], self.oracle.secrets[text].words, "Hello")
        self.table.send(message.as_bytes(writer.address, "npc"), writer.address, message.addresses)
        if not any(mail.owner is voice and text in mail.markers for mail in self.observe()):
            raise BrokenPromise(f"an NPC keeps its address: {voice} did not get {text}")
        npc = self.story.member(player).id
        for path in (f"/cast/{npc}", f"/npcs/{npc}", "/threads?show=all"):
            self.oracle.check(markers.in_file(self.table.fetch(voice, path)), path, voice)

    @move(1, lambda self: self.leavers, which=recent)
    def erase(self, which):
        person = latest(list(self.leavers), which)
        self.begin(f"{person} is erased")
        erasure.erase(self.story.game, self.leavers.pop(person))
        self.oracle.erase(person)
        self.observe()

    @move(1, lambda self: len(self.log) >= 25 and not self.oracle.debriefed)
    def hold_the_debrief(self):
        self.begin("the debrief is held")
        debrief(self.story.game)
        self.oracle.check_chronicles(self.collect())

    # What the moves share.

    def mail_of(self, sort):
        return [mail for mail in self.oracle.mailboxes if sort(mail) and not mail.owner.erased]

    def pick(self, sort, which):
        return latest(self.mail_of(sort) or self.mail_of(any_mail), which)

    def begin(self, line):
        TOTALS["steps"] += 1
        self.log.append(line)
        self.story.now += timedelta(minutes=1)

    def note(self, kind, what, by, length=6):
        return markers.marker(self.oracle.new_secret(kind, what, self.oracle.holders[by], length))

    def send(self, writer, verb, message, style):
        self.post(self.hear(writer, verb, message, style))

    def request(self, writer, text, sender=None, answers=None):
        """Write to the gateway with no marker, which would make the message more than a request."""
        self.begin(f"{writer} writes to the gateway: {text}")
        message = reply_to(answers, Quoting.BARS, text) if answers else Message(["orders"], text, "Hello")
        sender = sender or writer.address
        self.table.send(message.as_bytes(sender, f"request{len(self.log)}"), sender, message.addresses)

    def say(self, writer, word, mail, about=None):
        """Answer the gateway with one word, and a marker where a name would sign it off."""
        sent = self.hear(
            writer, f"answers {word}", reply_to(mail, Quoting.BARS, f"{word}\n\n"), Style(1, "", False)
        )
        sent.diverted, sent.about = True, about
        if about and self.oracle.is_staff(writer):
            self.oracle.give(sent.text, about.writer, with_the_part=False)  # A Control's words are a reason.
        self.post(sent)

    def hear(self, writer, verb, message, style):
        """Finish a message with fresh words, and tell the oracle of it."""
        oracle, new = self.oracle, set()

        def fresh(kind, what, length):
            number = oracle.new_secret(kind, what, writer, length)
            new.add(markers.marker(number))
            return number

        if not message.answers:
            message.subject += markers.text(fresh(Kind.LABEL, "a subject", 4), 4).rstrip(".")
        if style.extra == "photo":
            message.files.append(
                mail_app.photo_file(markers.photo(fresh(Kind.STORY, "a photo", 1), writer.name))
            )
        elif style.extra == "file":
            message.files.append(mail_app.text_file(markers.text(fresh(Kind.STORY, "a file", 30), 30)))
        elif style.extra == "document":
            words = markers.text(fresh(Kind.STORY, "a document", 72), 72)
            message.files.append(mail_app.word_file(markers.document(words)))
        text = fresh(Kind.STORY, "a message", style.length)
        message.text += markers.text(text, style.length)
        if style.extra == "signature":
            message.text += f"\n\n-- \n{writer.name}\n{writer.telephone}"
        elif style.extra == "own details":
            message.text += f"\n{markers.marker(text)} is {writer.name} at {writer.address}."
        elif style.extra == "group address" and writer.part in STAFF and message.to != ["notices"]:
            message.text += f"\n{markers.marker(text)} goes for cult@{mail_app.DOMAIN} too."
        message.with_html = style.with_html
        self.begin(describe(writer, verb, message, style, markers.marker(text)))
        self.own_copy = Mail(writer, message.as_bytes(f"{writer.name} <{writer.address}>", text))
        sent = oracle.hear(writer, message, markers.marker(text), new, self.own_copy.markers)
        if (parent := message.answers) and parent.is_from_gateway:
            sent.about = self.letters.get(parent.held_letter) or (parent.sent and parent.sent.about)
        return sent

    def post(self, sent):
        message, self.own_copy.sent = sent.message, sent
        self.oracle.settle_audience(sent)
        self.oracle.mailboxes.append(self.own_copy)
        inbound = self.table.send(self.own_copy.raw, sent.writer.address, message.addresses)
        if inbound.letter_id:
            sent.number, self.letters[inbound.letter_id] = inbound.letter_id, sent
        self.log[-1] += f" ({inbound.fate})"
        if inbound.fate is Fate.FAILED:
            raise BrokenPromise(f"no message is set aside: {inbound.reason}")
        self.receipts.append((sent, inbound.id))
        return self.observe(sent)

    def collect(self, old_address=None):
        mails = []
        for address, raw in self.table.collect():
            mail = Mail(self.oracle.owners[address], raw)
            self.log[-1] += f"\n       -> {mail.owner}: “{mail['Subject']}”"
            if address not in (mail.owner.address, old_address) or mail.owner.erased:
                raise BrokenPromise(f"mail goes to the present address: {mail.owner} was mailed at {address}")
            mails.append(mail)
        return mails

    def observe(self, cause=None, old_address=None):
        mails = self.collect(old_address)
        self.oracle.observe(mails, cause)
        return mails


def listed(handle):
    return [handle] if handle else []


def latest(things, which):
    return things[-1 - which % len(things)]


def reply_to(mail, quoting, opening="", *, everyone=False):
    to, cc = mail_app.reply_addresses(mail, everyone=everyone)
    return Message(
        to, opening, "Re: " + mail["Subject"].removeprefix("Re: "), cc, answers=mail, quoting=quoting
    )


def describe(writer, verb, message, style, text):
    seats = {"To": message.to, "Cc": message.cc, "Bcc": message.bcc}
    details = [f"{seat} {', '.join(handles)}" for seat, handles in seats.items() if handles]
    details += [
        f"“{message.subject}”",
        f"opening “{message.text[:12].splitlines()[0]}”",
        f"{style.length} words {text}",
    ]
    if parent := message.answers:
        details += [f"{message.quoting.value} ({parent.sent.text if parent.sent else 'a handout or notice'})"]
    details += [style.extra, "HTML" * style.with_html, "unthreaded" * (not message.threaded)]
    return f"{writer} {verb}: {'; '.join(filter(None, details))}"
