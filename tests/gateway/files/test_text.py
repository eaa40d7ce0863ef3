import pytest

from gateway.files.spreadsheets import read_table
from gateway.files.text import decode_text, read_toml
from gateway.mail.documents import read_document

WESTERN = [
    *("Zoë Okë", "Naïma", "Ýrr", "£5 purse", "Thief’s Tools – “mine”", "Íñigo Muñoz", "Søren Ångström"),
    *("Jürgen Weiß", "Hélène", "Irène", "Inês", "Niccolò", "Éowyn", "Håkon", "½ share"),
]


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


@pytest.mark.parametrize(
    ("words", "encoding"),
    [
        *((word, "cp1252") for word in (*WESTERN, "£5", "Chloë", "Peña", "Anaïs, Agnès, João and Loïc")),
        ("Michał Wałęsa", "cp1250"),
        ("Jiří Dvořák", "cp1250"),
        ("Ayşe Yılmaz", "cp1254"),
        ("Мария Иванова", "cp1251"),
        ("あなたは女王の密偵です。表には出ないでください。", "cp932"),
        ("あなたは女王の密偵です。", "iso-2022-jp"),
        ("你是女王的密探，不要讓任何人知道這件事。", "big5"),
        ("Hélène’s café, and Jürgen’s “château”", "mac-roman"),
    ],
)
def test_a_few_foreign_words_in_english_prose_are_read_rightly(words, encoding):
    text = "You owe the guild a great deal. " * 1000 + f"Nobody must learn of {words} before the storm."
    assert decode_text(text.encode(encoding))[-100:] == text[-100:]


def test_an_accent_at_the_end_of_a_long_file_counts():
    assert decode_text(("word " * 100_000 + "Zoë").encode()).endswith("Zoë")


def test_one_broken_character_spoils_no_other():
    assert decode_text("Zoë’s café".encode()[:-1], "utf-8") == "Zoë’s caf\ufffd"
