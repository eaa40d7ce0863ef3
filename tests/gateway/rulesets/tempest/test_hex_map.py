import pytest

from gateway.errors import Refusal
from gateway.rulesets.tempest.hex_map import atlas, export_map, import_map

MAP = 'Hex,Name,Description,NPCs\nb 4,Gull Rock,"Birds,\nand a café.",Ferryman; oracle\n'


@pytest.mark.parametrize("data", [MAP.encode(), MAP.encode("cp1252"), f"My map\n\n{MAP}".encode("utf-16")])
def test_hexes_are_imported_once(story, data):
    (entry,) = story.do(import_map, "map.csv", data)
    assert (entry.label, entry.name, entry.description) == ("B4", "Gull Rock", "Birds,\nand a café.")
    assert entry.npc_ids == (story.member("ferryman").id, story.member("oracle").id)
    assert story.do(atlas)["B4"] == entry and story.do(import_map, "map.csv", data) == []


def test_a_missing_column_is_left_alone_and_an_export_reads_back(story):
    story.do(import_map, "map.csv", MAP.encode())
    (entry,) = story.do(import_map, "map.csv", b"hex,notes\nB4,=Smugglers\n")
    assert (entry.name, entry.notes, len(entry.npc_ids)) == ("Gull Rock", "=Smugglers", 2)
    assert story.do(import_map, "map.xlsx", story.do(export_map, "map.xlsx")) == []


def test_a_faulty_file_changes_nothing_and_names_each_row(story):
    with pytest.raises(Refusal, match=r"(?s)Row 3.*Z9.*Row 4.*not an NPC.*Row 5.*Kraken.*Row 6.*already"):
        story.do(import_map, "map.csv", b"hex,name,npcs\nA1,Reef,\nZ9,Far,\nA2,,ada\nA3,,Kraken\nA1,Again,\n")
    assert story.do(atlas)["A1"].name == ""


def test_headings_in_controls_own_words(story):
    data = b"Hex ID;Place name;Player description;Control notes\nB4;Reef;Coral.;A wreck.\n"
    (entry,) = story.do(import_map, "map.csv", data)
    assert (entry.name, entry.description, entry.notes) == ("Reef", "Coral.", "A wreck.")


def test_a_blank_cell_changes_nothing_and_clearing_is_explicit(story):
    story.do(import_map, "map.csv", MAP.encode())
    (entry,) = story.do(import_map, "map.csv", b"hex,name,description,npcs\nB4,Tern Rock,,\n")
    assert (entry.name, entry.description, len(entry.npc_ids)) == ("Tern Rock", "Birds,\nand a café.", 2)
    (entry,) = story.do(import_map, "map.csv", b"hex,name,description,npcs\nB4,,CLEAR,CLEAR\n")
    assert (entry.name, entry.description, entry.npc_ids) == ("Tern Rock", "", ())
