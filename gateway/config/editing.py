"""Writing a game's settings files, and changing them with Control's own comments and order kept."""

import os
from collections.abc import Mapping
from pathlib import Path

import tomlkit

from gateway.config.settings import (
    FILE_NAME,
    SECRET_SETTINGS,
    SECRETS_FILE,
    Model,
    Settings,
    checked,
    variable_for,
)
from gateway.errors import Refusal
from gateway.files.text import read_toml, read_typed


class SettingsFiles:
    """Both files as they stand now. Changes stay in memory until `write`."""

    def __init__(self, home: Path, environ: Mapping[str, str]) -> None:
        self._home, self._environ = home, environ
        self._before = {name: _text_of(home / name) for name in (SECRETS_FILE, FILE_NAME)}
        self._open = tomlkit.parse(self._before[FILE_NAME])
        self._secret = tomlkit.parse(self._before[SECRETS_FILE])

    def change(self, values: Mapping[str, object]) -> Settings:
        """Apply these values, and return the settings as they would then be. None restores a default."""
        for name, value in values.items():
            # The secrets file wins, so a setting must never be left in both.
            secret = name in SECRET_SETTINGS
            its_file, other = (self._secret, self._open) if secret else (self._open, self._secret)
            other.pop(name, None)
            if value is None:
                its_file.pop(name, None)
            else:
                its_file[name] = value
        written = self._open.unwrap() | self._secret.unwrap()
        written.pop("house", None)
        return self._checked(Settings, written, values)

    def change_house(self, model: type[Model], values: Mapping[str, object]) -> Model:
        table = self._open.setdefault("house", tomlkit.table())
        house = self._checked(model, table.unwrap() | dict(values), values)
        # As the model holds them, so that a typed "3, 4, 5" is written as a list.
        for name, value in house.model_dump(mode="json", include=set(values)).items():
            if value is None:
                table.pop(name, None)
            elif variable_for(name) not in self._environ:
                table[name] = value
        return house

    def write(self) -> None:
        self._replace({SECRETS_FILE: self._secret.as_string(), FILE_NAME: self._open.as_string()})

    def put_back(self) -> None:
        self._replace(self._before)

    def _checked(
        self, model: type[Model], written: Mapping[str, object], changed: Mapping[str, object]
    ) -> Model:
        """A change that the environment would override is refused, or it would only seem to be saved."""
        found = checked(model, written, self._environ)
        names = [name for name, value in changed.items() if value not in (None, "")]
        for name in names:
            if (variable := variable_for(name)) in self._environ:
                others = {key: value for key, value in self._environ.items() if key != variable}
                if getattr(checked(model, written, others), name) != getattr(found, name):
                    raise Refusal(f"{variable} is set where the gateway runs, so change or remove it there.")
        return found

    def _replace(self, texts: Mapping[str, str]) -> None:
        try:
            for name, text in texts.items():
                if text != _text_of(self._home / name):
                    write_privately(self._home / name, text.encode())
        except OSError as error:
            raise Refusal(f"The settings cannot be written in {self._home}: {error.strerror}.") from None


def _text_of(path: Path) -> str:
    """Return the file's text. A faulty file is refused in the usual words."""
    return "" if read_toml(path) is None else read_typed(path)


_HEADING = """\
# This game's settings. A variable such as TEMPEST_RELAY_URL overrides the setting of the same name.
# Passwords go in secrets.toml. After a change, run `tempest doctor` and restart `tempest serve`.

"""


def write_settings(home: Path, values: Mapping[str, object]) -> None:
    (home / FILE_NAME).write_text(_HEADING + tomlkit.dumps(values), encoding="utf-8")


def save_secrets(home: Path, values: Mapping[str, str]) -> None:
    path = home / SECRETS_FILE
    document = tomlkit.parse(_text_of(path) or "# Keep this file to yourself.\n")
    document.update(values)
    write_privately(path, tomlkit.dumps(document).encode())


def write_privately(path: Path, data: bytes) -> None:
    """Write a file whole or not at all, so that only its owner can read it from its first byte."""
    draft = path.with_name(f"{path.name}.new")
    draft.unlink(missing_ok=True)
    with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)
