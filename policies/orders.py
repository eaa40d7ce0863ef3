"""Orders are for Control. On their way to another player, they are most likely a slip of Reply All."""

from collections.abc import Iterator

from policies.disclosure.words import Excerpt, opening, shortened
from policies.letter import Letter
from policies.policy import Evidence, Finding, Notice, Policy, Remedy, Topic, names

NAME = "orders"


def check(letter: Letter) -> Iterator[Finding]:
    blocks = letter.order_blocks
    if not blocks or not letter.readers or letter.by_control:
        return
    text, file = blocks[0]
    yield Finding(
        NAME,
        held=True,
        evidence=Evidence(
            f"Orders addressed to {names(letter.readers)}{f', in {file.name}' if file else ''}.",
            Excerpt("", shortened(text), ""),
        ),
        notice=Notice(NAME, {"filename": file.name} if file else {"opening": opening(text)}),
        remedy=Remedy(
            passages=tuple(block.text for block in blocks if not block.file),
            attachments=tuple(block.file.place for block in blocks if block.file),
        ),
    )


POLICY = Policy(
    NAME,
    check,
    title="Orders to a player",
    explanation="An Action in the order form, on its way to another player.",
    topic=Topic.ORDERS,
)
