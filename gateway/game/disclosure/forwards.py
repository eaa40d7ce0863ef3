"""Telling a forward of shareable text, which may go, from every other forward."""

from collections.abc import Sequence

from gateway.game.audience.confidences import own_text
from gateway.game.disclosure.untraced import messages_in
from gateway.game.work import Work
from gateway.store import disclosure as index
from policies.disclosure.exposure import Sender, is_shareable, repeated
from policies.disclosure.indexing import Traced
from policies.letter import Exposure, Layer, Zone

MARK = "letters/shareable.txt"


def forwards_only_shareable(
    work: Work, traced: Sequence[Traced], exposures: Sequence[Exposure], sender: Sender
) -> bool:
    """Headings and signatures aside, every word must be shareable, so a private note above a treaty holds it.

    A Control's forward never goes, since the heading of their copy may name its blind readers.
    """
    bodies = [one for one in traced if not one.part.file and any(map(_is_forward, one.part.zones))]
    if sender.control or not bodies or any(_is_forward(one) and one.provenance.given_as for one in exposures):
        return False
    notes = [own_text(letter) for letter in index.shareable_notes(work.session)]
    return all(_is_all_shareable(one, notes, _bylines(work), sender) for one in bodies)


def _is_all_shareable(traced: Traced, notes: Sequence[str], bylines: Sequence[str], sender: Sender) -> bool:
    free = repeated(traced.part, notes)
    for start, end, carriages in traced.stretches:
        if is_shareable([carriage.carrier for carriage in carriages], sender):
            free.update(range(start, end))
    ours = repeated(traced.part, bylines)
    said: set[int] = set()
    for zone in filter(_is_forward, traced.part.zones):
        # Quoting has taken the space off each signature's dashes (RFC 3676 §4.3).
        messages = list(messages_in(zone._replace(text=zone.text.replace("\n--\n", "\n-- \n"))))
        said.update(range(zone.start, messages[0].start if messages else zone.end))
        for message in messages:
            said.update(set(message.said) - ours or range(message.body, message.end))
    return bool(said & free) and said <= free | ours


def _bylines(work: Work) -> list[str]:
    """Return each line that the gateway may have put above a letter."""
    page = work.game.wording.page
    writers = work.cast.members.values() if work.game.settings.fixed_from else ()
    return [page(MARK, {}), *(page("letters/byline.txt", {"name": writer.name}) for writer in writers)]


def _is_forward(words: Zone | Exposure) -> bool:
    return words.layer is Layer.FORWARD
