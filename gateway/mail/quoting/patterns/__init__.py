"""The tables in the TOML files here, compiled. A new language or mail app needs no code."""

import re
import tomllib
import unicodedata
from dataclasses import dataclass, fields
from importlib.resources import files
from typing import Any

INVISIBLE = re.compile("[\u200b-\u200f\u202a-\u202e\u2066-\u2069\ufeff]")


def _load(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__name__).joinpath(name).read_text(encoding="utf-8"))


@dataclass(frozen=True)
class Clients:
    quote_names: re.Pattern[str]
    unseen_quote_names: re.Pattern[str]
    signature_names: re.Pattern[str]
    devices: re.Pattern[str]
    never_signature: re.Pattern[str]
    daemons: re.Pattern[str]
    daemon_names: re.Pattern[str]
    bounce_subjects: re.Pattern[str]
    bounce_phrases: re.Pattern[str]
    away_phrases: re.Pattern[str]
    auto_reply_fields: re.Pattern[str]
    forward_stems: re.Pattern[str]


_clients = _load("clients.toml")
CLIENTS = Clients(*(re.compile("|".join(_clients[field.name]), re.I | re.M) for field in fields(Clients)))
LANGUAGES: dict[str, dict[str, list[str]]] = _load("languages.toml")
BOILERPLATE = _load("boilerplate.toml")


def fold(text: str) -> str:
    """Put text in the form in which phrases are compared: no case, single spaces, one apostrophe."""
    text = text if text.isascii() else INVISIBLE.sub("", text)
    return " ".join(text.casefold().replace("\u0307", "").replace("’", "'").split())


def unaccented(text: str) -> str:
    """Drop the accents, as older servers do in their subjects."""
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text))


def phrases(key: str) -> frozenset[str]:
    """Return one entry of the language table, folded, in every language."""
    return frozenset(fold(phrase) for language in LANGUAGES.values() for phrase in language.get(key, ()))


def any_of(key: str) -> str:
    """Return a regular expression for that entry's phrases in folded text, the longest first."""
    return "(?:" + "|".join(map(re.escape, sorted(phrases(key), key=lambda text: (-len(text), text)))) + ")"
