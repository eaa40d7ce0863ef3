"""Holding the ledger against the database and the mailboxes. Each check yields its faults, in words."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from sqlalchemy import select

from benchmarks.fault_run.ledger import Ledger, Mailboxes, Plan
from gateway.game.letters.open_flags import open_flags
from gateway.game.work import Work
from gateway.store.messages import raw_mail
from gateway.store.tables.inbox import Fate, Inbound
from gateway.store.tables.outbox import Delivery, Progress
from gateway.store.tables.tempest_orders import ActionRow, Handling, OrderMail
from gateway.store.tables.tempest_sheets import ItemRow
from gateway.store.tempest_turns import all_turns

_SETTLED = (Fate.RELAYED, Fate.HELD, Fate.ENTERED, Fate.ANSWERED, Fate.IGNORED)
_DEED = re.compile(r"Deed (\w{16})")


def faults_in(work: Work, ledger: Ledger, mailboxes: Mailboxes) -> list[str]:
    checks = (_storage, _letters, _held_letters, _threads, _orders, _receipts, _releases)
    return [*ledger.faults, *(fault for check in checks for fault in check(work, ledger, mailboxes))]


def _storage(work: Work, ledger: Ledger, mailboxes: Mailboxes) -> Iterator[str]:
    stored = set(raw_mail(work.session, work.session.scalars(select(Inbound.id))).values())
    if lost := sum(raw not in stored for raw in ledger.accepted):
        yield f"{lost} messages had a 250 and are not stored."
    if torn := len(stored - set(ledger.accepted)):
        yield f"{torn} stored messages are not as they were sent."
    for inbound in work.session.scalars(select(Inbound).where(Inbound.fate.not_in(_SETTLED))):
        yield f"Message {inbound.id} ended as “{inbound.fate}”: {inbound.reason}"
    progress = Counter(work.session.scalars(select(Delivery.progress)))
    if progress != {Progress.SENT: len(mailboxes.copies)}:
        yield f"{len(mailboxes.copies)} copies arrived, and the outbox says {dict(progress)}."
    for copy in mailboxes.altered:
        yield f"{copy.message_id} came to {copy.reader} again, and was not the same."


def _letters(work: Work, ledger: Ledger, mailboxes: Mailboxes) -> Iterator[str]:
    for letter in ledger.letters:
        readers = sorted(copy.reader for copy in mailboxes.of_letter[letter.token])
        if readers != sorted(letter.readers):
            yield f"Letter {letter.token} ({letter.plan}) reached {readers}, not {sorted(letter.readers)}."


def _held_letters(work: Work, ledger: Ledger, mailboxes: Mailboxes) -> Iterator[str]:
    held = [letter for letter in ledger.letters if letter.plan is not Plan.RELAY]
    flagged = Counter(flag.subject for flag in open_flags(work))
    waiting = Counter(f"Letter {letter.token}" for letter in held if not letter.let_go)
    for subject in (flagged - waiting) + (waiting - flagged):
        yield f"{subject} has {flagged[subject]} open flags, not {waiting[subject]}."
    alerts = [copy for copy in mailboxes.copies if copy.subject.startswith("Held")]
    for letter in held:
        notices = [copy for copy in mailboxes.answering[letter.token] if copy.subject.startswith("Not sent")]
        if len(notices) != 1:
            yield f"The writer of held letter {letter.token} had {len(notices)} notices."
        alerted = sorted(alert.reader for alert in alerts if letter.token in alert.subject)
        if alerted != [letter.own_control]:
            yield f"Held letter {letter.token} was shown to {alerted}, not {letter.own_control}."


def _threads(work: Work, ledger: Ledger, mailboxes: Mailboxes) -> Iterator[str]:
    places = {letter.token: (letter.thread, place) for place, letter in enumerate(ledger.letters)}
    latest: dict[tuple[str, str], int] = {}
    for copy in mailboxes.copies:
        if copy.token in places:
            thread, place = places[copy.token]
            if place < latest.get((copy.reader, thread), 0):
                yield f"Letter {copy.token} reached {copy.reader} after a later one of its thread."
            latest[copy.reader, thread] = place


def _orders(work: Work, ledger: Ledger, mailboxes: Mailboxes) -> Iterator[str]:
    records = defaultdict(list)
    for record in work.session.scalars(select(OrderMail)):
        records[deed[1] if (deed := _DEED.search(record.text)) else None].append(record)
    expected = {}
    for order in ledger.orders:
        found = [(record.turn, record.handling) for record in records[order.token]]
        if len(found) != 1 or (order.turn and found != [(order.turn, Handling.ENTERED)]):
            yield f"Order {order.token} for turn {order.turn} is recorded as {found}."
        elif found[0][1] is Handling.ENTERED:
            expected[found[0][0], order.player, order.number] = f"Deed {order.token}"
        elif found[0][1] is not Handling.LATE:
            yield f"Order {order.token} was {found[0][1]}."
    standing = {
        (action.turn, work.cast[action.character_id].handle, action.number): action.title
        for action in work.session.scalars(select(ActionRow))
    }
    for action in expected.keys() | standing.keys():
        if expected.get(action) != standing.get(action):
            yield f"Action {action} stands as {standing.get(action)}, not {expected.get(action)}."
        if action[0] in ledger.released and action not in ledger.rolls:
            yield f"Action {action} was released without a roll."


def _receipts(work: Work, ledger: Ledger, mailboxes: Mailboxes) -> Iterator[str]:
    """A receipt shows the whole turn, so the one that a player gets last must be the newest."""
    arrival = {(copy.reader, copy.message_id): place for place, copy in enumerate(mailboxes.copies)}
    latest: dict[str, int] = {}
    for order in ledger.orders:
        receipts = mailboxes.answering[order.token]
        if [copy.reader for copy in receipts] != [order.player]:
            yield f"Order {order.token} had {len(receipts)} receipts."
            continue
        place = arrival[order.player, receipts[0].message_id]
        if place < latest.get(order.player, 0):
            yield f"The receipt for order {order.token} overtook an earlier one."
        latest[order.player] = place


def _releases(work: Work, ledger: Ledger, mailboxes: Mailboxes) -> Iterator[str]:
    released = [turn.number for turn in all_turns(work.session) if turn.released_at]
    if released != ledger.released:
        yield f"Control released turns {ledger.released}, and the game has released {released}."
    results, openings = defaultdict(list), Counter[tuple[int, str]]()
    for copy in mailboxes.copies:
        if found := re.search(r"results for turn (\d+)", copy.subject):
            results[int(found[1]), copy.reader].append(copy.text.partition("== Your sheet")[0])
        if not copy.in_reply_to and (found := re.search(r"Turn (\d+)", copy.subject)):
            openings[int(found[1]), copy.reader] += 1
    for player in work.cast.players:
        for turn in released:
            counts = len(results[turn, player.handle]), openings[turn + 1, player.handle]
            if counts != (1, 1):
                yield f"{player.handle} had {counts} results and turn emails on the release of turn {turn}."
    for (turn, handle, number), faces in ledger.rolls.items():
        told = re.search(rf"(?s)\(Action {number}\).*?The dice: (.*?)\.", "".join(results[turn, handle]))
        if not told or [int(die.split()[-1]) for die in told[1].split(";")] != faces:
            yield f"{handle} was not told the dice {faces} of Action {number} of turn {turn}."
    items = Counter(
        (work.cast[item.holder_id].handle, item.name) for item in work.session.scalars(select(ItemRow))
    )
    for turn, handle, name in ledger.prizes:
        counts = items[handle, name], "".join(results[turn, handle]).count(name)
        if counts != (1, 1):
            yield f"{handle} has, and was told of, {name} {counts} times."
