"""From an empty folder to the first mail: founding a game, the briefings that wait for it, and its start."""

import shutil
from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import lru_cache
from pathlib import Path

from gateway.config.editing import write_privately
from gateway.config.settings import NO_DOMAIN_YET
from gateway.errors import Refusal
from gateway.game.cast import enrolment, stage
from gateway.game.cast.members import Addressing, Member
from gateway.game.casting.importing import add_member
from gateway.game.commands.table import welcome_staff
from gateway.game.handouts import files as handout_files
from gateway.game.handouts import sending
from gateway.game.handouts.files import Pairing
from gateway.game.setup.folder import found_game
from gateway.game.work import Game, Work

BRIEFINGS = "waiting-briefings"  # The gateway's own folder: a file leaves it once it is sent.
# What set-up offers: the `rules`, and their title and description.
STARTING_POINTS = {
    "tempest": ("Tempest", "Secret letters between many players, with weekly orders, dice and a map."),
    "majors": ("Major and minor actions", "Two major and three minor actions a turn. No dice and no map."),
    "points": ("Action points", "Eight points a turn, to share between actions. No dice and no map."),
    "highest": (
        "The highest die",
        "Each action rolls ten-sided dice, and the best is read against your table. No map.",
    ),
    "pangolune": ("Pangolune", "One party and its MC, playing scenes by Reply All. No turns."),
    "letters": ("Letters alone", "Secret letters between many players, with NPCs and handouts. No turns."),
}
# Those that are Tempest's turn engine with other house settings.
_ANOTHER_WORLD = {"map_columns": [], "first_deadly_turn": 0}
HOUSES: dict[str, dict[str, object]] = {
    "majors": {"dice": "none", "kinds": {"major": 2, "minor": 3}, **_ANOTHER_WORLD},
    "points": {"dice": "none", "effort": 8, "actions": 8, "words": {"effort": "AP"}, **_ANOTHER_WORLD},
    "highest": {"dice": "highest", "die_sides": 10, **_ANOTHER_WORLD},
}


def found(home: Path, environ: Mapping[str, str], values: Mapping[str, str], organiser: str) -> None:
    """Make a game with no mail settings yet. The address is checked first, so that a refusal leaves none."""
    if values["rules"] not in STARTING_POINTS:
        raise Refusal("Choose the game’s rules.")
    if not values["name"]:
        raise Refusal("Give the game a name.")
    enrolment.checked_email(Addressing(environ.get("TEMPEST_DOMAIN", NO_DOMAIN_YET)), organiser)
    settings: dict[str, object] = {**values, "domain": NO_DOMAIN_YET, "smtp_listen": ""}
    if house := HOUSES.get(values["rules"]):
        settings |= {"rules": "tempest", "house": house}
    found_game(home, settings, {}, environ)
    stage.note(home, stage.FOUNDED)


def enrol_organiser(work: Work, email: str) -> None:
    """Add the organiser at Game Control's address in the cast template, so that its row finds them."""
    cells = {"name": "Game Control", "role": "game control", "address": "control", "email": email}
    add_member(work, cells)


def briefing_names(home: Path) -> list[str]:
    return sorted(path.name for path in (home / BRIEFINGS).glob("[!.~]*") if path.is_file())


def keep_briefings(home: Path, files: Mapping[str, bytes]) -> None:
    if not files:
        raise Refusal("Choose one or more files.")
    for name in files:
        if name.startswith((".", "~")) or any(mark in name for mark in "/\\:"):
            raise Refusal(f"A file cannot be kept under the name “{name}”. Rename it.")
    if len({*files, *briefing_names(home)}) > handout_files.MOST_FILES:
        raise Refusal(f"That is over the limit of {handout_files.MOST_FILES} files.")
    try:
        (home / BRIEFINGS).mkdir(mode=0o700, exist_ok=True)
        for name, data in files.items():
            write_privately(home / BRIEFINGS / name, data)
    except OSError as error:
        raise Refusal(f"The files could not all be kept: {error.strerror}.") from None


def drop_briefing(home: Path, name: str) -> None:
    if name in briefing_names(home):
        (home / BRIEFINGS / name).unlink(missing_ok=True)


def waiting_briefings(home: Path) -> list[Pairing]:
    """Reading Word and PDF files is slow, so do it while no writer is kept waiting."""
    stamps = {name: (home / BRIEFINGS / name).stat() for name in briefing_names(home)}
    return list(_read_briefings(home, tuple((name, s.st_mtime_ns, s.st_size) for name, s in stamps.items())))


@lru_cache(maxsize=1)
def _read_briefings(home: Path, stamps: tuple[tuple[str, int, int], ...]) -> Sequence[Pairing]:
    """Every page of set-up asks after them, so they are read again only when one has changed."""
    names = [name for name, _, _ in stamps]

    def read(name: str) -> bytes | None:
        name = Path(name).name
        return (home / BRIEFINGS / name).read_bytes() if name in names else None

    return handout_files.read_files(names, read) if names else []


def obstacles(work: Work, files: Sequence[Pairing]) -> list[str]:
    """List what keeps the game from starting."""
    causes = []
    if not work.game.settings.relay:
        causes.append("The game has no way to send mail yet.")
    if not work.cast.players:
        causes.append("The cast has no players yet.")
    return causes + briefing_faults(work, files)


def briefing_faults(work: Work, files: Sequence[Pairing]) -> list[str]:
    faulty = [each for each in handout_files.pair(work, files) if each.fault]
    return [f"The briefing {each.filename} cannot be sent. {each.fault}" for each in faulty]


def start_game(game: Game, actor: int | None, deadline: str = "") -> None:
    files = waiting_briefings(game.home)
    with game.writing(actor) as work:
        if stage.has_started(work):
            raise Refusal("The game has already started.")
        if causes := obstacles(work, files):
            raise Refusal("\n".join(causes))
        send_first_mail(work, files, deadline=deadline)
        work.audit("Started the game.")
    _drop_all(game.home)


def send_waiting_briefings(game: Game, actor: int | None) -> str:
    """Send the waiting briefings of a game that was started some other way, and say what was done."""
    if not (files := waiting_briefings(game.home)):
        raise Refusal("No briefings are waiting.")
    with game.writing(actor) as work:
        if faults := briefing_faults(work, files):
            raise Refusal("\n".join(faults))
        sent = handout_files.send(work, files)
    _drop_all(game.home)
    return handout_files.summary(sent)


def _drop_all(home: Path) -> None:
    """Delete the sent briefings. A crash before this repeats none, since a sent text is recognised."""
    shutil.rmtree(home / BRIEFINGS, ignore_errors=True)


def send_first_mail(
    work: Work, files: Sequence[Pairing], players: Sequence[Member] | None = None, deadline: str = ""
) -> None:
    """Send the welcomes (to `players`, or to all who lack one), the briefings and the first turn's email."""
    sending.welcome(work, players)
    welcome_staff(work)
    handout_files.send(work, files)
    if turns := work.game.ruleset.turns:
        turns.begin(work, deadline)


def first_deadline(work: Work) -> datetime | None:
    turns = work.game.ruleset.turns
    return turns.first_deadline(work) if turns else None
