import unicodedata
from base64 import b64encode

import pytest

from gateway.game.handouts import files as handout_files
from gateway.store.tables.cast import Role
from tests.pictures import picture
from tests.story import prose

NAMESAKES = [
    ("ben2", "Ben Storm", Role.PLAYER, "South", {"home": "C1"}),
    ("lady", "South Wind", Role.PLAYER, "North", {"home": "A3"}),
]
PAIRS = {
    "ada.md": "Ada Marsh",
    "07_AdaMarsh_briefing_v2 (1).TXT": "Ada Marsh",
    "North - Cleo’s briefing.md": "Cleo Wren",
    "dov ferre.txt": "Dov Ferré",
    unicodedata.normalize("NFD", "Ferré, Dov.md"): "Dov Ferré",
    "Ben Storm.md": "Ben Storm",
    "The North.md": "the players of North",
    "South handbook.md": "the players of South",
    "South briefing.md": "South Wind",
}
UNSENT = {
    "ben.md": "could be for Ben Thorne or Ben Storm",
    "South.md": "could be for South Wind or the players of South",
    "Notes on Ada.md": "no player’s",
    "Ada and Cleo.md": "no player’s",
    "Ada South.md": "no player’s",
    "Adam.md": "no player’s",
    "Storm.md": "no player’s",
    "North Control.md": "no player’s",
    "Oracle.md": "The Oracle is not a player",
    "ada.png": "No text shows this picture",
}


def read(files):
    files = {name: text if isinstance(text, bytes) else text.encode() for name, text in files.items()}
    return handout_files.read_files(files, files.get)


def test_a_file_is_paired_only_if_its_whole_name_says_whose_it_is(story):
    story.enrol(NAMESAKES)
    with story.game.reading() as work:
        found = {name: handout_files.pair(work, read({name: "Words"}))[0] for name in PAIRS | UNSENT}
    assert {name: each.to.name for name, each in found.items() if each.goes} == PAIRS
    for name, reason in UNSENT.items():
        assert reason in found[name].fault, name


def test_each_goes_once_and_a_changed_one_again(story):
    files = {
        "ada.md": (secret := prose(20)),
        "south.txt": (lore := prose(20)),
        "ben.md": "",
        ".DS_Store": "x",
    }
    first = story.do(handout_files.send, read(files))
    assert handout_files.summary(first) == "Sent: 2. Not sent: ben.md."
    story.wait(days=3)
    story.do(handout_files.send, read(files | {"ada v2.md": (more := prose(20))}))
    assert [story.readers(text) for text in (secret, lore, more)] == [["ada"], ["dov", "eve"], ["ada"]]


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"ada.md": "Old", "Ada Marsh final.md": "New"}, "for the same reader"),
        ({"ada.md": "# Briefing: Ben Thorne\n\nYou did it."}, "its title is “Briefing: Ben Thorne”"),
        ({"ada.md": "Look: ![](map.png)"}, "“map.png”, that is not with it"),
    ],
)
def test_a_doubtful_file_sends_nothing(story, files, reason):
    assert all(reason in each.fault for each in story.do(handout_files.send, read(files)))
    assert not story.inbox("ada")


def test_a_note_for_control_reaches_no_player_and_control_is_told(story):
    files = read({"ada.md": "Go north. <!-- she is the heir -->", "ben.txt": "The code is _4*7*2_."})
    sent = story.do(handout_files.send, files)
    assert [each.note for each in sent] == ["Left out: comments.", ""]
    assert "left out of ada.md" in handout_files.summary(sent)
    assert "heir" not in story.last("ada").text + story.last("ada").html
    assert story.last("ben").text == "The code is _4*7*2_.\n"


def test_a_briefing_brings_the_pictures_beside_it_and_inside_it(story):
    inside = b64encode(picture(colour="red")).decode()
    text = (
        f"## Your **map**\n\n![The cove](cove.png) ![][image1]\n\n[image1]: <data:image/png;base64,{inside}>"
    )
    assert [
        each.goes for each in story.do(handout_files.send, read({"ada.md": text, "cove.png": picture()}))
    ] == [True]
    mail = story.last("ada")
    assert (mail["Subject"], mail.text) == (
        "Your map",
        "Your map\n--------\n\n[Picture: The cove] [Picture]\n",
    )
    shown = [part["Content-ID"].strip("<>") for part in mail.message.walk() if part["Content-ID"]]
    assert len(shown) == 2 and all(f'src="cid:{each}"' in mail.html for each in shown)
