import pytest

from api.web.mail import threads
from gateway.game.admin import history
from gateway.game.casting.changes import retire
from gateway.game.casting.erasure import erase
from gateway.rulesets.tempest import hex_map
from gateway.rulesets.tempest.resolution.corrections import send_correction
from gateway.store.tables.cast import Standing
from rules.tempest.sheet import Does, Effect
from tests.counting import statements
from tests.story import letter
from tests.turning import Table


@pytest.fixture
def table(story):
    story.brief("ada", "You are the lost heiress.")
    table = Table(story)
    table.orders("ada", {"title": "Rob the abbey", "description": "By the crypt, at dusk."})
    table.orders("dov", {"title": "Guard the gate", "description": "From dusk to dawn."})
    bell = Effect(Does.GAIN_ASSET, "Silver Bell")
    table.resolve("ada", "E6", bell, outcome="The **sacristan** sleeps.", notes="Brother Ödön saw her.")
    table.resolve("dov", "E1")
    table.release(anyway=True)
    story.do(send_correction, 1, table.id("ada"), "It was noon.", seen=0)
    table.orders("ada", {"title": "Sell the bell"})
    return table


def in_order(text, *pieces):
    places = [text.index(piece) for piece in pieces]
    return places == sorted(places)


def test_a_characters_past_is_beside_their_action_and_on_their_page(table, admin_as):
    admin, ada = admin_as(), table.id("ada")
    past = [
        "Rob the abbey",
        "1 success",
        "By the crypt",
        "The sacristan sleeps",
        "Silver Bell",
        "Ödön",
        "noon",
    ]
    (beside,) = admin.page(f"/turns/2/actions/{ada}/1").find_class("timeline")
    assert in_order(beside.text_content(), *past, "lost heiress")
    assert "Sell the bell" not in beside.text_content() and "Guard" not in beside.text_content()
    assert in_order(admin.read(f"/cast/{ada}"), "lost heiress", *past, "Sell the bell", "not released")


def found(admin, query):
    return admin.page(f"/threads?q={query}").xpath("//ul[@class='listings']//a/@href")


def test_search_finds_orders_outcomes_handouts_and_notes_for_controls_alone(story, table, admin_as):
    admin, officer, ada, dov = admin_as(), admin_as("safety"), table.id("ada"), table.id("dov")
    ferryman, robbery = story.member("ferryman").id, f"/turns/1/actions/{ada}/1"
    story.do(hex_map.save_hex, hex_map.MapRow("B2", notes="A kraken nests."))
    admin.submit(f"/cast/{ada}/notes", notes="Owes the bishop.")
    admin.submit(f"/npcs/{ferryman}/opinions", player=ada, opinion=-1, note="Never pays.")
    pages = {
        "crypt dusk": [robbery],
        "sacrist": [robbery],
        '"odon saw"': [robbery],
        '"saw odon"': [],
        "dusk": [robbery, f"/turns/1/actions/{dov}/1"],
        "dusk&region=North": [robbery],
        f"dusk&character={ada}&show=notes": [robbery],
        "dusk&turn=2": [],
        "dusk&show=letters": [],
        "noon": [f"/turns/1/results/{ada}"],
        "kraken": ["/map?hex=B2#hex"],
        "bishop": [f"/cast/{ada}"],
        "pays": [f"/npcs/{ferryman}"],
    }
    assert {query: found(admin, query) for query in pages} == pages
    assert len(found(admin, "heiress")) == 1
    assert not any(found(officer, query) for query in ("heiress", "dusk", "bishop", "kraken&show=notes"))


def test_private_mail_stays_out_of_the_search_and_the_timeline(story, table, admin_as):
    story.send(letter("ada", "safety", "I feel unwelcome."))
    admin = admin_as()
    assert found(admin, "unwelcome") == [] and "unwelcome" not in admin.read(f"/cast/{table.id('ada')}")


def test_a_search_makes_snippets_only_of_what_it_shows(table, admin_as, monkeypatch):
    made = []
    monkeypatch.setattr(threads, "NOTES_ABOVE_MAIL", 1)
    monkeypatch.setattr(history, "snippet", lambda text, _: made.append(text) or [])
    assert "See all 2" in admin_as().read("/threads?q=dusk")
    assert len(made) == 1


def test_a_search_of_one_character_reads_nobody_elses_actions(table, admin_as):
    admin, path = admin_as(), f"/threads?q=dusk&character={table.id('ada')}"
    assert "Rob the abbey" in admin.read(path)
    with statements(table.story.game) as run:
        assert "Guard the gate" not in admin.read(path)
    actions = [each for each in run if "FROM actions" in each]
    assert actions and all("actions.character_id IN" in each for each in actions)


def test_a_released_turn_is_read_again_only_when_it_has_changed(story, table, admin_as):
    admin, ada = admin_as(), table.id("ada")

    def turns_read(query):
        with statements(story.game) as run:
            assert found(admin, f"{query}&show=notes")
        return sum("FROM actions" in each for each in run)

    assert turns_read("dusk") > turns_read("dusk")
    story.do(send_correction, 1, ada, "It was midnight.", seen=1)
    assert found(admin, "midnight") == [f"/turns/1/results/{ada}"]
    admin.submit(f"/cast/{ada}", name="Ada Vane")
    assert "Ada Marsh" not in admin.page("/threads?q=crypt").find_class("listings")[0].text_content()


def test_an_erased_name_is_no_longer_found_in_a_released_turn(story, table, admin_as):
    admin = admin_as()
    story.do(retire, story.member("dov"), Standing.DEPARTED)
    assert found(admin, "Ödön")
    erase(story.game, story.member("dov").person_id, typed=["Ödön"])
    assert not found(admin, "Ödön")
