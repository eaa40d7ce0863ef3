"""A second reading, with what the game knows: which words of a reply are new."""

from gateway.game.letters.tap_out_phrases import hear_tap_out
from gateway.game.work import Work
from gateway.mail.html import html_lines
from gateway.mail.message import Mail, OverLimit, Section, Segment
from gateway.mail.parse import read_mail
from gateway.mail.quoting.additions import quotes, with_additions, with_ending_added
from gateway.mail.quoting.lines import as_text
from gateway.mail.quoting.openings import people_in
from gateway.store import messages
from gateway.store.tables.letters import Kind, Letter

OPENING_LINES = 4
ENDING_LINES, ENDING_CHARACTERS = 20, 3000  # Room for a reason and a signature.


def with_quote_compared(work: Work, mail: Mail, parent: Letter | None, person_id: int | None) -> Mail:
    """Whatever the quote has that its parent had not, this person has just typed."""
    quoted = [segment for segment in mail.segments if segment.section is Section.QUOTED]
    if not quoted:
        return mail
    # No Tap Out is relayed, so even with nothing to compare, one that ends a quote has just been typed.
    if (start := _closing_tap_out(quoted[-1])) is not None and not _is_own(mail, quoted[-1]):
        versions = _versions_of(work, parent, person_id) if parent else []
        if not any(quotes(mail, version) for version in versions):
            return with_ending_added(mail, quoted[-1], start)
    return _compared(work, mail, parent, person_id) if parent else mail


def _closing_tap_out(quote: Segment) -> int | None:
    """Return the offset of the line, near the end of a quote, at which a plain Tap Out begins."""
    lines = quote.text[-ENDING_CHARACTERS:].split("\n")[-ENDING_LINES:]
    for index, line in enumerate(lines):
        ending = "\n".join(lines[index:])
        heard = hear_tap_out(ending) if hear_tap_out(line) else None
        if heard and heard.plain and not heard.past:
            return len(quote.text) - len(ending)
    return None


def _is_own(mail: Mail, quote: Segment) -> bool:
    """Say whether this is the writer's own sent mail, which may hold an earlier Tap Out."""
    writer = people_in(quote.text.split("\n")[:OPENING_LINES])[0]
    return any(part and part in writer for box in mail.senders for part in (box.address, box.name))


def _compared(work: Work, mail: Mail, parent: Letter, person_id: int | None) -> Mail:
    if with_additions(mail, [parent.text]) is mail:
        return mail
    originals = _versions_of(work, parent, person_id)
    compared = with_additions(mail, originals)
    # The ruleset reads its own forms out of a quote, and has their writer confirm them.
    if parent.kind is Kind.RULING and not hear_tap_out(compared.new_text):
        return with_additions(mail, originals, inside=False)
    return compared


def _versions_of(work: Work, letter: Letter, person_id: int | None) -> list[str]:
    """Return a letter's text and HTML as sent, and for its own writer also as they wrote it."""
    stored = list(messages.bodies(work.session, [letter.id]).values())
    if letter.inbound_id and letter.person_id == person_id:
        stored += messages.raw_mail(work.session, [letter.inbound_id]).values()
    versions = [letter.text]
    for raw in stored:
        try:
            content = read_mail(raw).content
        except OverLimit:  # Encoding it again made it larger.
            continue
        versions += [content.text, as_text(html_lines(content.html or ""))]
    return list(dict.fromkeys(filter(None, versions)))
