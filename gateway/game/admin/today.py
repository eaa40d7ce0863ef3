"""Today: what needs one member of staff. The admin's first page and the answer to STATUS both show it."""

from collections.abc import Iterable
from datetime import timedelta
from urllib.parse import urlencode

from gateway.game.admin import flags, inbox, npcs, safety
from gateway.game.admin.archive import silent_players
from gateway.game.admin.flags import count_flagged
from gateway.game.cast.members import Staff
from gateway.game.handouts import sending
from gateway.game.outbox import undelivered
from gateway.game.outbox.summaries import in_brief
from gateway.game.ruleset import Panel, Row
from gateway.game.upkeep.status import connections
from gateway.game.work import Work
from gateway.store.admin import Tray
from gateway.store.tables.inbox import STRANDED

FRESH = timedelta(days=3)  # How long a Tap Out stays on Today.
DUE_PAGE = "/handouts?kind=welcome"


def panels_for(work: Work, me: Staff, region: str | None) -> list[Panel]:
    """Return this person's boxes for one region, or with None for the whole game."""
    sources = [_stuck_mail, _safety_matters, _mail_trouble, _unused_wording]
    if me.is_control:
        sources += [_flagged_letters, _replies_owed, _quiet_players, _handouts_due, work.game.ruleset.today]
    return most_pressing_first(panel for source in sources for panel in source(work, me, region))


def most_pressing_first(panels: Iterable[Panel]) -> list[Panel]:
    return sorted((panel for panel in panels if panel.rows), key=lambda one: (not one.urgent, one.order))


def _flagged_letters(work: Work, _me: Staff, region: str | None) -> list[Panel]:
    found = []
    for tray, title, order in (
        (Tray.HELD, "Held letters", 10),
        (Tray.DELIVERED, "Delivered, but flagged", 60),
    ):
        href = f"/flags?{urlencode({'tray': tray, 'region': region or ''})}"
        rows = [
            Row(
                work.sentence("desk/letter_row", sender=entry.sender_name, to=entry.addressees),
                f"{href}#letter-{entry.letter.id}",
                ", ".join(dict.fromkeys(flags.label_of(flag.policy) for flag in entry.flags))
                + f" · {entry.subject}",
                entry.letter.written_at,
            )
            for entry in flags.flagged(work, tray, region, size=5).items
        ]
        found.append(Panel(title, href, rows, count_flagged(work, tray, region), tray is Tray.HELD, order))
    return found


def _stuck_mail(work: Work, _me: Staff, region: str | None) -> list[Panel]:
    """Mail with no known writer is in every region's Today."""
    players = work.cast.players if region else []
    elsewhere = [each.person_id for each in players if each.person_id and each.region != region]
    rows = [
        Row(
            f"{each.sender_name}: {each.subject}",
            f"/inbox/{each.inbound.id}",
            each.inbound.reason,
            each.inbound.received_at,
        )
        for each in inbox.messages(work, STRANDED, except_from=elsewhere).items
    ]
    total = inbox.count_waiting(work, elsewhere)
    return [Panel("Mail that is stuck", "/inbox", rows, total, urgent=True, order=20)]


def _replies_owed(work: Work, me: Staff, region: str | None) -> list[Panel]:
    debts = npcs.replies_owed(work, npcs.npcs_in_view(work, me, region))
    debts.sort(key=lambda debt: debt[0].person_id != me.person_id)
    owed = [
        Row(
            work.sentence("desk/owes", npc=npc.name, player=entry.sender_name),
            f"/letters/{entry.letter.id}?voice={npc.id}",
            entry.subject,
            entry.letter.written_at,
        )
        for npc, entry in npcs.with_letters(work, debts[:5])
    ]
    return [
        Panel("NPC replies owed", f"/npcs?{urlencode({'region': region or ''})}", owed, len(debts), order=30)
    ]


def _quiet_players(work: Work, _me: Staff, region: str | None) -> list[Panel]:
    rows = [
        Row(player.name, f"/threads?character={player.id}", player.region or "", at)
        for player, at in silent_players(work, region)
    ]
    return [Panel("Players gone quiet", f"/quiet?{urlencode({'region': region or ''})}", rows, order=70)]


def _safety_matters(work: Work, me: Staff, _region: str | None) -> list[Panel]:
    fresh = [
        Row(
            work.sentence("desk/tapped_out", player=each.player.name),
            "/safety",
            each.thread.subject if each.thread else "",
            each.at,
        )
        for each in safety.my_tap_outs(work)
        if work.now - each.at < FRESH and not each.settled
    ]
    unsettled = [
        Row(work.sentence("desk/plea", player=each.player.name), "/safety", each.words, each.at)
        for each in safety.my_pleas(work)
    ]
    unanswered = [
        Row(entry.sender_name, f"/letters/{entry.letter.id}", entry.subject, entry.letter.written_at)
        for entry in safety.mail_to_answer(work, me)
    ]
    return [
        Panel("Pleas to settle", "/safety", unsettled, urgent=True, order=0),
        Panel("Tap Outs", "/safety", fresh, urgent=True, order=0),
        Panel("Safety mail to answer", "/safety/mail?officer=yes", unanswered, urgent=True, order=1),
    ]


def _mail_trouble(work: Work, _me: Staff, region: str | None) -> list[Panel]:
    troubles = [Row(each.name, "/mail", each.words, each.since) for each in connections(work) if not each.ok]
    lost = [
        Row(
            work.sentence("desk/lost", count=each.copies, to=each.member.name),
            "/mail",
            each.error,
            each.since,
        )
        for each in undelivered.unreached(work)
        if each.member and (each.private or region is None or each.member.region in (None, region))
    ]
    return [
        Panel("Trouble with the mail", "/mail", troubles, urgent=True, order=5, quotes_settings=True),
        Panel("Undeliverable mail", "/mail", lost, urgent=True, order=25),
    ]


def _handouts_due(work: Work, _me: Staff, region: str | None) -> list[Panel]:
    lacking = sending.due_to(
        work, [player for player in work.cast.players if region in (None, player.region)]
    )
    rows = [Row(each.player.name, DUE_PAGE, in_brief(each.titles)) for each in lacking]
    return [Panel("Due to players", DUE_PAGE, rows, order=60)]


def _unused_wording(work: Work, me: Staff, _region: str | None) -> list[Panel]:
    """List faulty overrides. The built-in wording goes out instead, so Game Control might never notice."""
    faults = work.game.wording.faults() if me.is_game_control else ()
    return [Panel("Your own wording", "/", [Row(fault, "/") for fault in faults], order=90)]
