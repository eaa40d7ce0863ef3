"""Bytes to text, for mail and for files however an editor saved them; and TOML files.

A fault never quotes a line, as it may be secret.
"""

import re
import tomllib
from contextlib import suppress
from itertools import islice
from pathlib import Path

import webencodings

from gateway.errors import Refusal

# What editors and spreadsheets save in. Among rarer encodings, one accent in a name fits too many.
_LIKELY = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp874", "koi8-r", "mac-roman"),
    *("cp932", "euc-jp", "iso-2022-jp", "cp949", "gb18030", "big5"),
)
# Digits and some signs count as letters, since East Asian encodings use them as a character's second byte.
_ACCENTED_WORD = re.compile(rb"(?<![0-9@-\xff])[0-9@-\x7f]*+[\x80-\xff][0-9@-\xff]*+")
_WORDS_JUDGED = 5000
# One accent fits several encodings, and chardet has no option to say that one is by far the commonest.
_HEAD_START = 0.02


def decode_text(data: bytes, charset: str | None = None) -> str:
    """Decode by the declared charset, or else by the detector's. It never raises, and leaves no NUL."""
    if declared := webencodings.lookup(charset or ""):
        text: str = webencodings.decode(data, declared)[0]
    elif b"\x00" in data or b"\x1b" in data:  # UTF-16, UTF-32 and ISO-2022 cannot be cut into words.
        text = data.decode(_detect(data), "replace")
    else:
        with suppress(UnicodeDecodeError):
            return data.decode("utf-8-sig")
        # English reads the same in every encoding, and would drown the few words that tell them apart.
        words = islice(_ACCENTED_WORD.finditer(data), _WORDS_JUDGED)
        # A file whose lines end in CR alone may be from an old Mac, so Windows gets no head start there.
        usual = "" if b"\r" in data and b"\n" not in data else "Windows-1252"
        text = data.decode(_detect(b" ".join(word[0] for word in words), usual), "replace")
    return text.replace("\x00", "")


def _detect(sample: bytes, usual: str = "") -> str:
    import chardet  # It is slow to import, and every command reads a settings file.

    guesses = chardet.detect_all(sample, ignore_threshold=True, include_encodings=_LIKELY)
    best = max(guesses, key=lambda each: each["confidence"] + _HEAD_START * (each["encoding"] == usual))
    return best["encoding"] or "utf-8"


def unix_lines(text: str) -> str:
    """Make every line ending a line feed. CR CR LF is one ending that was converted twice."""
    if "\r" not in text:
        return text
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def read_typed(path: Path) -> str:
    # What is copied from a web page, an app password included, may have no-break spaces for spaces.
    return unix_lines(decode_text(path.read_bytes())).replace("\xa0", " ")


# The start of each complaint by `tomllib`, and what a person should do about it.
_ADVICE = {
    "Cannot overwrite": "A setting is there twice. Remove one.",
    "Invalid hex value|Unescaped": "Put a value that has a backslash in 'single quotes'.",
    "": 'Write each setting as name = "value", with straight quotes. Numbers, true and false need none.',
}


def read_toml(path: Path) -> dict[str, object] | None:
    """Return the file's values, or None if there is no such file."""
    try:
        return tomllib.loads(read_typed(path) + "\n")  # So that a fault on the last line has its number.
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise Refusal(f"{path.name} cannot be read: {error.strerror}.") from None
    except ValueError as error:
        advice = next(words for fault, words in _ADVICE.items() if re.match(fault, str(error)))
        raise Refusal(f"{path.name} cannot be read: {error}. {advice}") from None
