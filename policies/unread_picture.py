"""A picture can say what no text reader sees, such as a map, so a person looks at it."""

from collections.abc import Iterator

from policies.letter import Form, Letter
from policies.policy import Evidence, Finding, Notice, Policy, Remedy, Setting, file_names, names
from policies.screenshot import screenshots

NAME = "picture"


def check(letter: Letter) -> Iterator[Finding]:
    if not letter.readers or letter.by_control:
        return
    reported = {exposure.part.file for exposure in screenshots(letter)}
    reported |= {passed.file for passed in letter.passed_files}
    pictures = [
        file
        for file in letter.files
        if file.form is Form.PICTURE and not (file.familiar or file.unreadable or file in reported)
    ]
    if pictures:
        listed = file_names(pictures)
        yield Finding(
            NAME,
            held=True,
            evidence=Evidence(f"A picture for {names(letter.readers)}: {listed}."),
            notice=Notice("attachment", {"filename": listed}),
            remedy=Remedy(attachments=tuple(file.place for file in pictures)),
        )


POLICY = Policy(
    NAME,
    check,
    title="Other picture",
    explanation="Any other sizeable picture to a player. Signature logos do not count.",
    default=Setting.FLAG,
)
