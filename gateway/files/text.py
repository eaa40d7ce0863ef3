"""Bytes to text, for mail and for files however an editor saved them; and TOML files.

A fault never quotes a line, as it may be secret.
"""

import re
import tomllib
from pathlib import Path

import webencodings

from gateway.errors import Refusal

# What editors and spreadsheets save in. Among rarer encodings, one accent in a name fits too many.
_LIKELY = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp874", "koi8-r", "mac-roman"),
    *("cp932", "euc-jp", "iso-2022-jp", "cp949", "gb18030", "big5"),
)


def decode_text(data: bytes, charset: str | None = None) -> str:
    """Decode by the declared charset, or else by the detector's. It never raises, and leaves no NUL."""
    if declared := webencodings.lookup(charset or ""):
        text: str = webencodings.decode(data, declared)[0]
    else:
        text = data.decode(_encoding_of(data), "replace")
    return text.replace("\x00", "")


def _encoding_of(data: bytes) -> str:
    """The detector takes 38 MB and a tenth of a second to load, so it is not asked about plain UTF-8."""
    # UTF-16 and ISO-2022-JP can be valid UTF-8 too, but have NULs or escapes.
    if b"\0" not in data and b"\x1b" not in data and data.decode(errors="ignore").encode() == data:
        return "utf-8-sig"
    import chardet

    return chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_LIKELY)["encoding"] or "utf-8"


def unix_lines(text: str) -> str:
    """Every kind of line ending as a line feed. CR CR LF is one ending that was converted twice."""
    if "\r" not in text:
        return text
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def read_typed(path: Path) -> str:
    # What is copied from a web page, an app password included, may have no-break spaces for spaces.
    return unix_lines(decode_text(path.read_bytes())).replace("\xa0", " ")


# What `tomllib` says, to what a person should do.
_ADVICE = {
    "Cannot overwrite": "A setting is there twice. Remove one.",
    "Invalid hex value|Unescaped": "Put a value that has a backslash in 'single quotes'.",
    "": 'Write each setting as name = "value", with straight quotes. Numbers, true and false need none.',
}


def read_toml(path: Path) -> dict[str, object] | None:
    """None if there is no such file."""
    try:
        return tomllib.loads(read_typed(path) + "\n")  # So that a fault on the last line has its number.
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise Refusal(f"{path.name} cannot be read: {error.strerror}.") from None
    except ValueError as error:
        advice = next(words for fault, words in _ADVICE.items() if re.match(fault, str(error)))
        raise Refusal(f"{path.name} cannot be read: {error}. {advice}") from None
