"""Paths on the writer's own disk, which apps leave in links and pictures. A home folder bears their name."""

import re

ANONYMOUS = "Author"  # As Word itself puts it.
_SLASH = r"(?:[/\\]|%5C|%2F)"
_FOLDER = r"(?:(?!%5C|%2F)[^/\\<>\"\n]){1,64}"
_HOMES = rf"{_SLASH}(?:Users|home|Documents(?: |%20)and(?: |%20)Settings){_SLASH}{{1,2}}"
# A work account's OneDrive is named after the employer.
_HOME_FOLDER = re.compile(
    rf"(?P<homes>{_HOMES}){_FOLDER}(?:{_SLASH}{{1,2}}OneDrive(?: |%20)?-{_FOLDER})?(?={_SLASH})", re.I
)
# A `file:` link, a drive, or the start of an attribute. "work/home/sleep/" and web links are no paths.
_START_OF_A_PATH = re.compile(
    rf"""(?:\bfile:[^\s"<>]*|(?<![a-z])[a-z]:\\?|(?:^|=["'])(?:\.\.{_SLASH}?)*)\Z""", re.I
)
_REACH = 200
_SIGNS = ("Users", "users", "USERS", "home/", "home%", "Settings")


def without_home_folders(text: str) -> str:
    def anonymous(folder: re.Match[str]) -> str:
        is_path = _START_OF_A_PATH.search(text, max(0, folder.start() - _REACH), folder.start())
        return folder["homes"] + ANONYMOUS if is_path else folder[0]

    return _HOME_FOLDER.sub(anonymous, text) if any(sign in text for sign in _SIGNS) else text
