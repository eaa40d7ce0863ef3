"""A game saved under any released format opens whole, and plays on."""

import sqlite3
from contextlib import closing, contextmanager
from datetime import timedelta
from urllib.parse import urlsplit

import lxml.html
import pytest
import sqlalchemy as sa

from gateway import progress
from gateway.game.handouts.sending import audience_named, was_handed_out
from gateway.game.letters import held
from gateway.game.setup.folder import open_game
from gateway.game.setup.restoring import restore
from gateway.game.upkeep.backups import zipfile
from gateway.mail.documents import read_document
from gateway.mail.markdown import render
from gateway.rulesets.tempest.resolution.release import release_turn
from gateway.rulesets.tempest.resolution.rolling import roll_turn
from gateway.store import messages
from gateway.store.database import DATABASE_FILE
from gateway.store.disclosure import sources_with
from gateway.store.schema import known_formats
from gateway.store.tables import all_tables
from gateway.store.tables.letters import Kind, Letter
from gateway.store.tables.outbox import Delivery
from gateway.store.tables.tempest_orders import Handling, OrderMail
from tests.browsing import Admin
from tests.formats.make import HERE, SECRET
from tests.ordering_by_mail import order, orders_of
from tests.party import LoadedDice
from tests.postgres import own_database
from tests.story import Story, letter, reply, reply_all


def saved(rules="*"):
    return pytest.mark.parametrize("backup", sorted(HERE.glob(f"*-{rules}.zip")), ids=lambda path: path.stem)


@pytest.fixture
def game(backup, tmp_path):
    environ = own_database()
    restore(backup, tmp_path / "game", environ)
    with closing(Story(tmp_path / "game", environ=environ)) as story:
        story.now += timedelta(minutes=1)
        yield story


def test_todays_format_has_been_saved():
    today = {path.stem for path in HERE.glob(f"{known_formats()[-1]}-*.zip")}
    assert len(today) == 2, "Run python -m tests.formats.make"


@saved()
def test_no_row_is_lost(backup, game, tmp_path):
    with zipfile.ZipFile(backup) as archive:
        file = archive.extract(DATABASE_FILE, tmp_path / "as saved")
    with closing(sqlite3.connect(file)) as old, game.game.reading() as work:
        if old.execute("SELECT version_num < '0015' FROM alembic_version").fetchone()[0]:
            # These are filed by the upgrade.
            old.execute("INSERT INTO fingerprints SELECT * FROM fresh_fingerprints")
            old.execute("DELETE FROM fresh_fingerprints")
        names = {name for (name,) in old.execute("SELECT name FROM sqlite_schema")}
        for table in all_tables().sorted_tables:
            if table.name in names:
                [(count,)] = old.execute(f"SELECT count(*) FROM {table.name}")
                assert work.session.scalar(sa.select(sa.func.count()).select_from(table)) == count, table.name


@contextmanager
def first_release_after(tmp_path, *statements):
    """A game of the first release, opened after these statements have each changed some of its rows."""
    with zipfile.ZipFile(HERE / "0002-tempest.zip") as saved_game:
        files = {name: saved_game.read(name) for name in saved_game.namelist()}
    with closing(sqlite3.connect(tmp_path / "old")) as old:
        (tmp_path / "old").write_bytes(files[DATABASE_FILE])
        assert all(old.execute(statement).rowcount for statement in statements)
        old.commit()
    with zipfile.ZipFile(tmp_path / "old.zip", "w") as changed:
        for name, content in (files | {DATABASE_FILE: (tmp_path / "old").read_bytes()}).items():
            changed.writestr(name, content)
    restore(tmp_path / "old.zip", tmp_path / "game", environ := own_database())
    with closing(Story(tmp_path / "game", environ=environ)) as story, story.game.reading() as work:
        yield work


BRIEFING = "---\ntitle: Ada\n---\n# Your aunt\n\n<!-- Too dark? -->\n\nShe did **not** drown.\n"


@pytest.mark.parametrize(
    "name, stored",
    [("ada.md", BRIEFING), ("ada.txt", BRIEFING), ("ada.md", render(BRIEFING, file=True))],
    ids=["with its marks", "as typed", "as the second release read it"],
)
def test_a_file_that_an_earlier_release_sent_is_known_again(tmp_path, name, stored):
    with first_release_after(
        tmp_path, f"UPDATE letters SET text = '{stored}' WHERE kind = 'BRIEFING'"
    ) as work:
        ada = audience_named(work, Kind.BRIEFING, "ada")
        assert was_handed_out(work, ada, read_document(name, BRIEFING.encode()).content)
        assert not was_handed_out(work, ada, read_document(name, f"{BRIEFING}Or did she?".encode()).content)


def test_refused_orders_and_the_old_name_of_a_draft_are_brought_up_to_date(tmp_path):
    with first_release_after(
        tmp_path,
        "UPDATE order_mail SET handling = 'REFUSED'",
        "UPDATE letters SET purpose = 'tempest/draft' WHERE kind = 'RULING'",
    ) as work:
        assert set(work.session.scalars(sa.select(OrderMail.handling))) == {Handling.DISMISSED}
        purposes = set(work.session.scalars(sa.select(Letter.purpose)))
    assert "tempest/to_confirm" in purposes and "tempest/draft" not in purposes


@pytest.mark.parametrize("backup", sorted(HERE.glob("0002-*.zip")), ids=lambda path: path.stem)
def test_mail_that_was_stored_unpacked_reads_back_byte_for_byte(backup, game, tmp_path):
    with zipfile.ZipFile(backup) as archive:
        file = archive.extract(DATABASE_FILE, tmp_path / "as saved")
    with closing(sqlite3.connect(file)) as old, game.game.reading() as work:
        session = work.session
        raws, bodies = dict(old.execute("SELECT * FROM raw_mail")), dict(old.execute("SELECT * FROM bodies"))
        assert messages.raw_mail(session, raws) == raws
        assert messages.bodies(session, bodies) == bodies
        heads = session.execute(sa.select(Delivery.id, Delivery.head)).all()
        assert dict(heads) == dict(old.execute("SELECT id, head FROM deliveries"))
        texts = session.execute(sa.select(Letter.id, Letter.text)).all()
        assert dict(texts) == dict(old.execute("SELECT id, text FROM letters"))
        given = dict(old.execute("SELECT id, body FROM texts"))
        assert {key: source.body for key, source in sources_with(session, given).items()} == given


def test_an_upgrade_shows_its_progress_and_gives_back_the_space(tmp_path):
    stages = {}

    @contextmanager
    def display(name, size):
        steps = []
        yield steps.append
        stages[name] = sum(steps) / size

    restore(HERE / "0002-tempest.zip", tmp_path / "game", {})
    with closing(sqlite3.connect(tmp_path / "game" / DATABASE_FILE)) as database:
        with progress.shown_by(display):
            open_game(tmp_path / "game", {}).close()
        assert database.execute("PRAGMA freelist_count").fetchall() == [(0,)]
    assert stages["Writing the backup"] == stages["Packing the mail"] == 1


@saved()
def test_every_page_of_the_admin_opens(game):
    admin, seen, waiting = Admin(game.game), {"/"}, ["/"]
    while waiting:
        response = admin.get(path := waiting.pop())
        assert response.status_code == 200, path
        if "html" in response.headers["content-type"]:
            links = {urlsplit(href).path for href in lxml.html.fromstring(response.text).xpath("//a/@href")}
            fresh = {link for link in links - seen if link.startswith("/")}
            seen |= fresh
            waiting += fresh
    assert any(path.startswith("/letters/") for path in seen)


@saved("tempest")
def test_letters_keep_their_threads_holds_and_secrets(game):
    game.catch_up()
    assert game.inbox("eve", "The gateway stopped before it read this.")

    tonight = game.last("ben", "when the tide turns")
    game.send(reply_all("ben", tonight, "I will be there."))
    # She knows her letter by her own mail app's ID.
    assert game.last("ada", "I will be there.")["In-Reply-To"].endswith("@home.example>")

    [flag] = game.flags()
    game.do(held.release, flag.letter_id)
    assert game.inbox("eve", "you mend boats")

    game.send(letter("ada", "ben", SECRET))
    assert [flag.policy for flag in game.flags()] == ["briefing"]

    game.send(letter("ben", "cleo", "More spiders.", "Re: The hold"))
    assert not game.inbox("cleo", "spiders")
    assert "Tonight" in Admin(game.game).read("/threads?q=chandler")


@saved("tempest")
def test_the_turn_goes_on_with_its_orders_dice_and_sheets(game):
    assert [action.title for action in orders_of(game).actions] == ["Forge a manifest"]
    status = order(game, "STATUS")
    assert all(name in status for name in ("Customs Seal", "Iron Key", "Sprained Wrist"))

    game.do(roll_turn, anyway=True)
    game.do(release_turn, anyway=True)
    result = game.last("ben", "First blood is yours.")
    assert "Effort 6; Effort 2; Fencer 4" in result


@saved("pangolune")
def test_an_open_check_and_a_combat_go_on(game):
    game.game.dice = LoadedDice(9)
    game.send(reply("ben", game.last("ben"), "ROLL"))
    assert "Success: 9 beats 5" in game.last("ada")

    game.send(reply_all("mc", game.last("mc", "9 beats 5"), "PASS"))
    assert all(words in game.last("ada") for words in ("It is Ben Thorne's move", "dazed", "I cut the cord"))
