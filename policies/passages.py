"""Rules about words that are not for a letter's readers: other people's, or its writer's own orders."""

from collections.abc import Iterator

from policies.disclosure.circulation import Origin
from policies.disclosure.words import PASSAGE_WORDS, Excerpt, count_words, opening, shortened
from policies.letter import File, Form, Layer, Letter
from policies.policy import (
    Evidence,
    Finding,
    Notice,
    Policy,
    Remedy,
    Setting,
    Topic,
    beyond_quotation,
    file_names,
    names,
    report,
    total_words,
)


def _forward(letter: Letter) -> Iterator[Finding]:
    """Hold a forward to a player, unless all it forwards is shareable. The mail app's markers are enough."""
    emails = [file for file in letter.files if file.form is Form.EMAIL]
    if not letter.readers or not (letter.forward or emails):
        return
    traced = [exposure for exposure in letter.exposures if exposure.layer is Layer.FORWARD]
    found = report(FORWARD.name, traced, held=False) if traced else None
    files = _unrecorded_files(letter)
    yield Finding(
        FORWARD.name,
        held=True,
        details={
            "readers": names(letter.readers),
            "is_attached": bool(emails),
            "traced": found and found.details,
            "dropped": file_names(files),
        },
        evidence=found.evidence if found else Evidence(excerpt=_first_forwarded(letter)),
        notice=Notice(FORWARD.name, {"filename": file_names(files)}),
        remedy=Remedy(attachments=[file.place for file in (*emails, *files)], history=True),
    )


def _unrecorded_files(letter: Letter) -> list[File]:
    """Files sent to staff alone are not recorded, so any file on their forward may have come with it."""
    is_inline = any(
        zone.layer is Layer.FORWARD for part in letter.parts if not part.file for zone in part.zones
    )
    return [file for file in letter.files if not file.familiar] if letter.by_control and is_inline else []


def _first_forwarded(letter: Letter) -> Excerpt | None:
    for part in letter.parts:
        for zone in part.zones:
            if zone.layer is Layer.FORWARD and zone.start < zone.end:
                return part.page.excerpt(zone.start, zone.end)
    return None


FORWARD = Policy(
    "forward",
    _forward,
    title="Forward",
    explanation="A forward or an attached email to a player, unless it forwards only shareable text.",
)


def _history(letter: Letter) -> Iterator[Finding]:
    """Other people's quoted history, however short, is not for someone who was not there."""
    shown = [one for one in letter.exposures if one.layer is Layer.HISTORY and one.provenance.given_as]
    if shown:
        yield report(HISTORY.name, shown, held=True)


HISTORY = Policy(
    "history",
    _history,
    title="History shown to a newcomer",
    explanation="Somebody is added to a conversation above other people's quoted letters.",
)


SECRET = (Origin.BRIEFING, Origin.RESULT, Origin.HANDBOOK)


def _briefing(letter: Letter) -> Iterator[Finding]:
    """Briefings and results are not for pasting, and a handbook stays in its region."""
    taken = beyond_quotation(
        one for one in letter.exposures if one.provenance.given_as in SECRET and not one.in_picture
    )
    if taken:
        yield report(BRIEFING.name, taken, held=True)


BRIEFING = Policy(
    "briefing",
    _briefing,
    title="Pasted briefing",
    explanation="25 words or more of the sender's briefing or results, or of a handbook to a foreigner.",
)


MOST_WORDS_DELIVERED = 60


def _paste(letter: Letter) -> Iterator[Finding]:
    """Someone else's letter, pasted: a quotation is free, a passage is flagged and a long one is held."""
    taken = beyond_quotation(
        one
        for one in letter.exposures
        if one.provenance.given_as is Origin.LETTER
        and one.layer not in (Layer.HISTORY, Layer.FORWARD)
        and not one.in_picture
    )
    if taken:
        yield report(PASTE.name, taken, held=total_words(taken) > MOST_WORDS_DELIVERED)


PASTE = Policy(
    "paste",
    _paste,
    title="Pasted letter",
    explanation="Someone else's words, to a player who never had them. From 25 to 60 words are only flagged.",
)


def _orders(letter: Letter) -> Iterator[Finding]:
    """Orders are for Control. On their way to another player, they are most likely a slip of Reply All."""
    blocks = letter.order_blocks
    if not blocks or not letter.readers or letter.by_control:
        return
    text, file = blocks[0]
    yield Finding(
        ORDERS.name,
        held=True,
        details={"readers": names(letter.readers), "filename": file.name if file else ""},
        evidence=Evidence(excerpt=Excerpt("", shortened(text), "")),
        notice=Notice(ORDERS.name, {"filename": file.name} if file else {"opening": opening(text)}),
        remedy=Remedy(
            passages=tuple(block.text for block in blocks if not block.file),
            attachments=tuple(block.file.place for block in blocks if block.file),
        ),
    )


ORDERS = Policy(
    "orders",
    _orders,
    title="Orders to a player",
    explanation="An Action in the order form, on its way to another player.",
    topic=Topic.ORDERS,
)


def _leak(letter: Letter) -> Iterator[Finding]:
    """Flag private words that the gateway never gave the sender, who may have had them outside the game.

    This never holds and the sender is never told: either would confirm that the words are somebody's secret.
    Short pieces do not add up here, since among all the game's texts chance would supply them.
    """
    never_given = (one for one in letter.exposures if one.provenance.given_as is None)
    taken = [one for one in never_given if count_words(one.words) >= PASSAGE_WORDS]
    if taken:
        yield report(LEAK.name, taken, held=False)


LEAK = Policy(
    "leak",
    _leak,
    title="Words from elsewhere",
    explanation="25 words or more of a private text that the sender was never given. Only Control is told.",
    default=Setting.FLAG,
    can_hold=False,
)
