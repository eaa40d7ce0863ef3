import pytest

from gateway.files.spreadsheets import read_table
from gateway.files.text import decode_text, read_toml
from gateway.mail.documents import read_document

WESTERN = ["Zoë Okë", "Søren Ångström", "Jürgen Weiß", "Thief’s Tools – “mine”", "Íñigo Muñoz"]


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        *((name, "cp1252") for name in WESTERN),
        *(("Zoë Мария 山田", encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-32")),
        ("Łukasz Żółć Wałęsa", "cp1250"),
        ("Jiří Dvořák", "cp1250"),
        ("Ayşe Yılmaz Çağrı", "cp1254"),
        ("Мария Иванова", "cp1251"),
        ("Νίκος Παππάς", "cp1253"),
        ("דוד כהן", "cp1255"),
        ("สมชาย ใจดี มีสุข", "cp874"),
        ("김민수", "cp949"),
        ("王小明", "gb18030"),
    ],
)
def test_a_cast_file_a_briefing_and_settings_read_the_same_bytes_alike(name, encoding, tmp_path):
    cast = f"name,role\r\n{name},player\r\n".encode(encoding)
    assert read_table("cast.csv", cast, ["name", "role"])[0].cells["name"] == name
    assert name in read_document("briefing.txt", f"You are {name}, a spy.".encode(encoding)).content.text
    (tmp_path / "game.toml").write_bytes(f'name = "{name}"\r\n'.encode(encoding))
    assert read_toml(tmp_path / "game.toml") == {"name": name}


@pytest.mark.parametrize("word", ["£5", "Chloë", "Peña"])
def test_one_accent_in_english_prose_is_read_as_western(word):
    text = f"You owe the guild a great deal, and nobody must learn of {word} before the storm has passed."
    assert decode_text(text.encode("cp1252")) == text


def test_an_accent_at_the_end_of_a_long_file_counts():
    assert decode_text(("word " * 100_000 + "Zoë").encode()).endswith("Zoë")


def test_one_broken_character_spoils_no_other():
    assert decode_text("Zoë’s café".encode()[:-1], "utf-8") == "Zoë’s caf\ufffd"
