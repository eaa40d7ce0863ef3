"""A real address in a file that cannot be masked, such as a PDF or a screenshot.

Writers can mend their own. Of anybody else's they learn no more than of any file that Control must look at,
since to say more would confirm that the address is a player's.
"""

from collections.abc import Iterator

from policies.letter import Letter
from policies.policy import Evidence, Finding, Notice, Policy, Remedy, Topic, file_names

NAME = "real_address"


def check(letter: Letter) -> Iterator[Finding]:
    familiar = {file.place for file in letter.files if file.familiar}
    telling = [file for file in letter.telling_files if file.place not in familiar] if letter.readers else []
    for own, wording in ((True, NAME), (False, "attachment")):
        if files := [file for file in telling if file.own is own]:
            summary = " ".join(f"{file.name} holds {file.what}, which cannot be masked." for file in files)
            yield Finding(
                NAME,
                held=True,
                evidence=Evidence(summary),
                notice=Notice(wording, {"filename": file_names(files)}),
                remedy=Remedy(attachments=tuple(file.place for file in files)),
            )


POLICY = Policy(
    NAME,
    check,
    title="Real address in a file",
    explanation="A document or picture with a real address in it, which the gateway cannot replace.",
    topic=Topic.DELIVERY,
)
