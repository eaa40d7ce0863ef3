"""The week's news: drafted with a turn, for everybody or a region, and announced at its release.

It is kept as announcements, though mailed with the results, so it may be quoted, and reaches late joiners.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from gateway.errors import Refusal
from gateway.game.audience.check import refuse_in_draft
from gateway.game.handouts import sending
from gateway.game.outbox import formatting
from gateway.game.work import Work
from gateway.mail.markdown import Prose
from gateway.store.tables.tempest_turns import News, Turn
from gateway.store.tempest_turns import load_news

EVERYBODY = ""
LONGEST_NEWS = 50_000


@dataclass(frozen=True)
class Announced:
    letter_id: int
    region: str | None
    prose: Prose


def drafts(work: Work, turn: Turn) -> dict[str, str]:
    """Return the drafted news by region, with a blank for each region that has none."""
    written = {region: text for region, text in load_news(work.session, turn.number).items() if text}
    return dict.fromkeys([EVERYBODY, *work.cast.regions], "") | written


def save(work: Work, turn: Turn, texts: Mapping[str, str]) -> None:
    if turn.released_at:
        raise Refusal(
            f"Turn {turn.number} has been released with its news. Send this under Handouts instead."
        )
    saved = drafts(work, turn)
    for region, text in texts.items():
        if len(text) > LONGEST_NEWS:
            raise Refusal(f"Keep the news for {region or 'everybody'} to {LONGEST_NEWS:,} characters.")
        refuse_in_draft(work, text, saved.get(region, ""))
        work.session.merge(News(turn=turn.number, region=region, text=text))
        work.audit(f"Wrote turn {turn.number}’s news for {region or 'everybody'}.")


def warnings(work: Work, turn: Turn) -> Iterator[str]:
    for region, text in drafts(work, turn).items():
        if not _has_readers(work, region):
            yield f"There is news for {region}, which is no longer a region, so it would not be sent."
        texts = formatting.Texts(work)
        texts.add(text)
        for fault in texts.faults:
            yield f"The news for {region or 'everybody'}: {fault}"


def announce(work: Work, turn: Turn) -> list[Announced]:
    announced = []
    for region, text in drafts(work, turn).items():
        written = formatting.rendered(work, text)
        if written and _has_readers(work, region):
            game = work.game.settings.name
            subject = work.sentence("turns/news_subject", game=game, turn=turn.number, region=region)
            letter = sending.announce(work, written.as_mail(subject), region or None)
            announced.append(Announced(letter.id, region or None, written))
    return announced


def _has_readers(work: Work, region: str) -> bool:
    return region in (EVERYBODY, *work.cast.regions)
