"""What the gateway cannot read is never waved through."""

from collections.abc import Iterator

from policies.letter import Letter
from policies.policy import Evidence, Finding, Notice, Policy, Remedy, Setting, file_names

NAME = "attachment"


def check(letter: Letter) -> Iterator[Finding]:
    unread = [file for file in letter.files if file.unreadable and not file.familiar]
    if unread and letter.readers and not letter.by_control:
        reasons = dict.fromkeys(f"{file.name} was not checked. {file.unreadable}" for file in unread)
        yield Finding(
            NAME,
            held=True,
            evidence=Evidence(" ".join(reasons)),
            notice=Notice(NAME, {"filename": file_names(unread)}),
            remedy=Remedy(attachments=tuple(file.place for file in unread)),
        )


POLICY = Policy(
    NAME,
    check,
    title="Unreadable attachment",
    explanation="A file to a player that the gateway could not look inside.",
    default=Setting.FLAG,
)
