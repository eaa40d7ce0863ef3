"""The fields of a posted form. A missing or faulty one is a Refusal, never a traceback."""

from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator
from enum import StrEnum
from typing import Self, TypeVar

from starlette.datastructures import FormData, UploadFile

from gateway.errors import Refusal

LARGEST_NUMBER = 2**31 - 1  # What an INTEGER column holds on PostgreSQL.
LONGEST_WORD = 20
_PIECE = 2**20
Choice = TypeVar("Choice", bound=StrEnum)


class Form:
    def __init__(self, data: FormData | None = None) -> None:
        self._data = data or FormData()

    @classmethod
    def of(cls, pairs: Iterable[tuple[str, str]]) -> Self:
        return cls(FormData([(name, value) for name, value in pairs]))

    def __contains__(self, name: str) -> bool:
        return name in self._data

    def texts(self, name: str) -> list[str]:
        values = self._data.getlist(name)
        return [storable(value) for value in values if isinstance(value, str)]

    def text(self, name: str) -> str:
        return next(reversed(self.texts(name)), "")

    def checked(self, name: str) -> bool:
        return bool(self.text(name))

    def numbers(self, name: str, besides: str | tuple[()] = ()) -> list[int]:
        """Values that start with `besides` are of another kind, and are passed over."""
        return [_number(name, text) for text in self.texts(name) if text and not text.startswith(besides)]

    def number(self, name: str) -> int:
        return _number(name, self.text(name))

    def optional_number(self, name: str) -> int | None:
        return self.number(name) if self.text(name) else None

    def choice(self, name: str, choices: Iterable[Choice]) -> Choice:
        for choice in choices:
            if choice.value == self.text(name):
                return choice
        raise Refusal(f"Choose one of the options for “{label_for(name)}”.")

    def upload(self, name: str) -> tuple[str, bytes] | None:
        """Return the file's name and content, if one was chosen."""
        return next(iter(self.uploads(name)), None)

    def file_to_import(self) -> tuple[str, bytes]:
        """Return the file that was chosen for a preview, or the one that the preview's page carried."""
        if file := self.upload("file") or next(iter(self.carried().items()), None):
            return file
        raise Refusal("Choose a CSV or Excel file.")

    def carried(self) -> dict[str, bytes]:
        """Return the files that a preview's page held in the fields made by `carrying`."""
        try:
            return {
                name: b64decode("".join(self.texts(f"_file{place}")))
                for place, name in enumerate(self.texts("_name"))
            }
        except ValueError:
            raise Refusal("What you chose did not arrive whole. Choose it again.") from None

    def uploads(self, name: str) -> list[tuple[str, bytes]]:
        chosen = []
        for file in self._data.getlist(name):
            if isinstance(file, UploadFile) and file.filename:
                file.file.seek(0)
                chosen.append((storable(file.filename), file.file.read()))
        return chosen

    def typed(self) -> dict[str, list[str]]:
        """Return every field but files and the admin's own hidden ones."""
        return {name: self.texts(name) for name in self._data if not name.startswith("_")}

    def pairs(self) -> list[tuple[str, str]]:
        """Return the fields that a page may hold to send the form again: all but files and passwords."""
        return [(name, text) for name in self._data if "password" not in name for text in self.texts(name)]

    def prose(self) -> list[str]:
        """Return the texts that would be a trouble to type again."""
        texts = (text for name, text in self.pairs() if not name.startswith("_"))
        return list(dict.fromkeys(text for text in texts if " " in text or len(text) > LONGEST_WORD))


def carrying(files: Iterable[tuple[str, bytes]]) -> Iterator[tuple[str, str]]:
    """Yield the files as hidden fields, each well within the limit on a field's size."""
    for place, (name, data) in enumerate(files):
        yield "_name", name
        encoded = b64encode(data).decode()
        for start in range(0, len(encoded), _PIECE):
            yield f"_file{place}", encoded[start : start + _PIECE]


def storable(text: str) -> str:
    """PostgreSQL cannot hold a NUL, which a paste from a PDF may bring."""
    return text.replace("\0", "").replace("\r\n", "\n").strip()


def _number(name: str, text: str) -> int:
    try:
        number = int(text)
    except ValueError:
        raise Refusal(f"“{label_for(name)}” needs a whole number.") from None
    if abs(number) > LARGEST_NUMBER:
        raise Refusal(f"The number for “{label_for(name)}” is too large.")
    return number


def label_for(name: str) -> str:
    return name.replace("_", " ").capitalize()
