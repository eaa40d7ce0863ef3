import pytest

from gateway.errors import Refusal
from gateway.game.cast import contacts, enrolment
from gateway.game.cast.members import Addressing, handle_for
from gateway.game.casting import changes
from gateway.game.casting.cast_file import FaultyCast, read_cast_file, template
from gateway.game.casting.importing import import_cast
from gateway.store.tables.cast import Standing
from tests.story import letter, real

HEADER = "name,role,region,address,email,home,knows,secret,time zone,liaison\n"
EAST = (
    "The Witch,NPC,east,witch,boss@home.example,,,yes\n"
    "East Control,Regional Control,East,east.control,boss@home.example\n"
    'Finn Orr,player,EAST,finn,Finn <Finn@Home.example>,E3,"ada, Dov Ferré",,lisbon,safety\n'
    "Gala Noë,player,East,,gala@home.example; gala@work.example,E3\n"
)


def load(story, text, **options):
    rows = read_cast_file(story.game.ruleset, "cast.csv", (HEADER + text).encode())
    return story.do(import_cast, rows, **options)


def cast_of(story):
    return story.do(lambda work: work.cast)


def person(story, handle):
    return cast_of(story).people[story.member(handle).person_id]


def knows(story, one, other):
    return story.do(contacts.knows, story.member(one), story.member(other))


def test_a_file_adds_its_cast_and_mails_nobody(story):
    assert load(story, EAST).summary == "4 added, 0 changed, 0 unchanged"
    finn, witch = story.member("finn"), story.member("witch")
    assert finn.region == witch.region == story.member("east.control").region
    assert (witch.secret, witch.person_id) == (True, story.member("east.control").person_id)
    assert (person(story, "finn").emails, person(story, "finn").time_zone) == (
        ("finn@home.example",),
        "Europe/Lisbon",
    )
    assert person(story, "gala.noe").emails == ("gala@home.example", "gala@work.example")
    assert finn.liaison_id == story.member("safety").id
    assert (
        knows(story, "finn", "dov") and not knows(story, "dov", "finn") and not knows(story, "finn", "witch")
    )
    assert story.inbox("finn") == []
    assert load(story, EAST).summary == "0 added, 0 changed, 4 unchanged"


def test_a_preview_tells_the_same_and_changes_nothing(story):
    before = cast_of(story).members
    preview = load(story, EAST, preview=True)
    assert cast_of(story).members == before
    real_thing = load(story, EAST)
    assert [(c.member.name, c.details) for c in real_thing.changes] == [
        (c.member.name, c.details) for c in preview.changes
    ]


def test_a_faulty_file_changes_nothing_and_names_every_row(story):
    before = cast_of(story).members
    faulty = {
        "A,plyer,North,a,a@home.example": "not a role",
        "B,player,North,b,b@home": "not an email address",
        "C,player,North,orders,c@home.example": "the gateway's own",
        "D,player,North,d,ada@isles.example": "the game's own addresses",
        "E,player,North,e,e@home.example,Z9": "not on the map",
        f"F,player,North,f,{real('control')}": "would be the same person",
        f"G,player,North,g,{real('ada')}": "would be the same person",
        "H,player,,h,h@home.example": "needs a region",
        "I,player,North,h,i@home.example": "Row 9 has the game address",
        "J,player,North,j,": "email is missing",
        "K,player,North,k@home.example,k@home.example": "not a game address",
        "L,player,North,l,l@home.example,,,,EST": "not a time zone",
    }
    with pytest.raises(FaultyCast) as refusal:
        load(story, "\n".join([*faulty, "Fine,player,North,fine,fine@home.example,,a"]))
    assert [fault.row for fault in refusal.value.faults] == list(range(2, 2 + len(faulty)))
    assert all(
        cause in fault.cause for cause, fault in zip(faulty.values(), refusal.value.faults, strict=True)
    )
    assert cast_of(story).members == before


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (f"Imp,npc,North,imp,{real('ada')}", "is no Control's"),
        ("Finn,player,North,finn,f@home.example,,nobody", "nobody in the cast is called “nobody”"),
        ("Finn,player,North,finn,f@home.example,,,,,ada", "A liaison must be a Control"),
        (f"Ada Marsh,player,North,ben,{real('ben')}", "Two of the cast are called"),
        (
            "Finn,player,North,finn,f.inn@gmail.com\nGil,player,North,gil,finn@googlemail.com",
            "the same person",
        ),
    ],
)
def test_rows_that_clash_with_the_rest_of_the_cast_are_faults(story, row, cause):
    with pytest.raises(FaultyCast, match=cause):
        load(story, row)


def test_importing_an_old_file_undoes_no_play(story):
    load(story, EAST)
    story.do(changes.change_addresses, story.member("finn"), "moved@home.example")
    story.do(contacts.part, story.member("finn"), story.member("ada"))
    story.do(changes.retire, story.member("gala.noe"), Standing.DEAD, requested=True)
    story.do(
        changes.edit_character,
        story.member("witch"),
        name="Hag",
        region="East",
        secret=False,
        liaison_id=None,
    )
    report = load(story, EAST.replace("Dov Ferré", "eve"))
    assert [(change.member.handle, change.details) for change in report.changes] == [
        ("finn", ("knows Eve Quill",))
    ]
    assert person(story, "finn").emails == ("moved@home.example",)
    assert not knows(story, "finn", "ada") and knows(story, "finn", "dov")
    assert not story.member("gala.noe").active and not story.member("Hag").secret


def test_a_new_address_in_the_file_is_the_same_person_and_keeps_their_npcs(story):
    load(story, EAST)
    before = story.member("east.control").person_id
    load(story, EAST.replace("east.control,boss@", "east.control,chief@"))
    assert story.member("east.control").person_id == story.member("witch").person_id == before
    assert person(story, "witch").emails == ("chief@home.example",)


def test_two_addresses_put_on_the_wrong_rows_can_be_swapped(story):
    load(story, f"Ada Marsh,player,North,ada,{real('ben')}\nBen Thorne,player,North,ben,{real('ada')}")
    assert (person(story, "ada").emails, person(story, "ben").emails) == ((real("ben"),), (real("ada"),))


def test_a_game_address_can_be_mended_only_until_mail_has_gone_to_it(story):
    load(story, f"Ada Marsh,player,North,adah,{real('ada')}")
    story.write("ben", "adah")
    with pytest.raises(FaultyCast, match="Mail has gone to the game address “adah”"):
        load(story, f"Ada Marsh,player,North,ada,{real('ada')}")


def test_the_template_needs_only_its_addresses_filled_in(story):
    blank = template(story.game.ruleset).replace("Control,", "Chair,").replace("Officer", "Post")
    rows = read_cast_file(story.game.ruleset, "cast.csv", blank.replace("The Ferryman", "Charon").encode())
    with pytest.raises(FaultyCast, match="email is missing"):
        story.do(import_cast, rows)
    for row in rows[:-1]:
        row.cells["email"] = real(row.cells["address"])
    assert story.do(import_cast, rows).summary == "2 added, 4 changed, 0 unchanged"


@pytest.mark.parametrize("email", ["our.game@gmail.com", "ourgame+ada@googlemail.com"])
def test_the_games_own_mailbox_is_nobodys_real_address(email):
    mailbox = Addressing("gmail.com", "our.game")
    assert enrolment.checked_email(mailbox, "ada@gmail.com") == "ada@gmail.com"
    with pytest.raises(Refusal, match="the game's own"):
        enrolment.checked_email(mailbox, email)


def test_a_row_with_no_game_address_still_finds_a_character_renamed_in_the_admin(story):
    load(story, EAST)
    gala = story.member("gala.noe")
    story.do(changes.edit_character, gala, name="Queen Gala", region="East", secret=False, liaison_id=None)
    assert load(story, EAST).changes == []


def test_an_address_made_from_a_name_drops_no_letter():
    assert handle_for("Søren Łukasz O’Straße") == "soren.lukasz.ostrasse"


def test_items_with_only_a_comma_between_them_are_said_to_be_one(story):
    file = b'name,role,region,email,home,traits\nZed,player,North,z@home.example,A3,"Pilot, Fencer"'
    (change,) = story.do(import_cast, read_cast_file(story.game.ruleset, "cast.csv", file)).changes
    assert "gains Pilot, Fencer (as one item: a semicolon makes two)" in change.details


def describe(story, cells):
    text = f"name,role,email,Pronouns,About,Groups,Opt outs\nAda Marsh,player,{real('ada')},{cells}\n"
    return story.do(import_cast, read_cast_file(story.game.ruleset, "cast.csv", text.encode()))


def test_pronouns_about_groups_and_opt_outs_are_read_and_contacts_see_only_the_first_two(story):
    [change] = describe(story, 'she/her,A harbour pilot,"Dreamers; Salt Council, dreamers",Spiders').changes
    assert "groups Dreamers, Salt Council (was none)" in change.details
    assert story.do(lambda work: work.cast.opt_outs_of(work.cast.named("ada"))) == "Spiders"
    assert list(story.do(lambda work: work.cast.groups)) == ["dreamers", "salt.council"]
    story.send(letter("ben", "orders", "STATUS"))
    status = story.last("ben")
    assert "Ada Marsh (she/her · A harbour pilot): ada@isles.example" in status
    assert "Spiders" not in status and "Dreamers" not in status


def test_a_new_blank_column_wipes_nothing_that_was_typed_in_the_admin(story):
    story.do(changes.edit_person, story.member("ada"), time_zone="", opt_outs="Drowning")
    assert describe(story, ",,,").changes == []
    assert story.do(lambda work: work.cast.opt_outs_of(work.cast.named("ada"))) == "Drowning"


def test_a_long_about_line_is_refused_as_it_may_be_a_briefing(story):
    with pytest.raises(FaultyCast, match=r"Row 2 .* Keep “about” to 160 letters"):
        describe(story, f",{'secret ' * 30},,")


@pytest.mark.parametrize(
    ("typed", "region"), [("North.", "North"), ("Ｎｏｒｔｈ", "North"), ("North 2", "North 2")]
)
def test_a_region_is_known_however_it_is_typed(story, typed, region):
    load(story, f"Finn Orr,player,{typed},finn,finn@home.example\n")
    assert story.member("finn").region == region
