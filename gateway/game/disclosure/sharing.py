"""Words and files that are meant to go round: a writer's SHARE, a shareable handout, and RELEASE ALWAYS.

Each adds a text of `Origin.SHARED`, which carries just the freed words and files. The secrecy policies
read it. It opens no contact lock, and no private mail but a note between staff.
"""

import re
from collections.abc import Collection, Iterator, Sequence

from gateway.game.audience.confidences import own_text
from gateway.game.disclosure.facts import Examination
from gateway.game.disclosure.forwards import MARK
from gateway.game.disclosure.index import digests_of, holder, trace
from gateway.game.work import Work
from gateway.mail.compose import with_byline
from gateway.mail.message import Content, Mail
from gateway.mail.quoting.trimming import without_label
from gateway.mail.typed import first_line
from gateway.store import disclosure as index
from gateway.store.tables.letters import Letter
from policies.disclosure.circulation import Origin, Text
from policies.disclosure.indexing import Traced, words_behind
from policies.disclosure.tracing import Stretch
from policies.disclosure.words import PASSAGE_WORDS
from policies.letter import Exposure, Layer, Part
from policies.policy import Finding

_SHARE = re.compile(r"(?i:share):?$|SHARE[*_]*:")


def without_share(mail: Mail) -> tuple[Mail, bool]:
    """Take SHARE off the first line, and say whether it was there. With nothing after it, it is story."""
    if not _SHARE.match(first_line(mail, after_greeting=True)):
        return mail, False
    rest = without_label(mail)
    return (rest, True) if rest.new_text.strip() or rest.content.attachments else (mail, False)


def marked_shareable(work: Work, content: Content) -> Content:
    """Tell the readers. The line is not stored as the letter's text, so it is nobody's words."""
    return with_byline(content, work.game.wording.page(MARK, {}).strip())


def share_own_words(work: Work, examination: Examination, letter: Letter) -> None:
    """Free a letter's new words and files, except any that somebody else sent first.

    The letter has just been recorded, so tracing it again finds its own words as well as the borrowed ones.
    """
    voice = holder(examination.voice)
    passages = [
        passage
        for traced in trace(work, [one.part for one in examination.traced])
        for zone in traced.part.zones
        if zone.layer is Layer.NEW
        for passage in _between(traced, zone.start, zone.end)
        if passage.carriages[0].carrier.is_by(voice)
    ]
    title = f"Made shareable by {examination.voice.name}"
    _free(work, title, letter, passages, examination.files.own)
    if len(own_text(letter).split()) < PASSAGE_WORDS:
        # A note such as "I sign" leaves no fingerprint, so a forward is compared with the letter itself.
        index.add_text(work.session, Text(0, Origin.SHARED, title, voice.id), "", letter.id)


def share_handout(work: Work, letter: Letter, content: Content) -> None:
    [traced] = trace(work, [Part.of([(Layer.NEW, letter.text)])])
    _free(work, "Handed out as shareable", letter, traced.stretches, digests_of(content.attachments))


def held_passages(
    examination: Examination | None, holds: Sequence[Finding]
) -> tuple[list[Stretch], set[str]]:
    """Return the passages, and the digests of the files, that these findings hold a letter for."""
    if examination is None:
        return [], set()
    traced = {one.part: one for one in examination.traced}
    passages = [
        passage
        for one in examination.letter.exposures
        if one.provenance.given_as and any(_is_held_for(finding, one) for finding in holds)
        for passage in _between(traced[one.part], one.start, one.end)
    ]
    places = {place for finding in holds for place in finding.remedy.attachments}
    passed = {one.file.place for one in examination.files.passed}
    return passages, {examination.files.digests[place] for place in places & passed}


def share_held_passages(
    work: Work, examination: Examination | None, holds: Sequence[Finding], letter: Letter
) -> bool:
    """Free just the passages and files that hold the letter. Return False if there are none."""
    return _free(work, "Made shareable on release", letter, *held_passages(examination, holds))


def _is_held_for(finding: Finding, exposure: Exposure) -> bool:
    remedy, file = finding.remedy, exposure.part.file
    if file:
        return file.place in remedy.attachments
    return exposure.passage in remedy.passages or (remedy.history and exposure.layer is Layer.FORWARD)


def _between(traced: Traced, start: int, end: int) -> Iterator[Stretch]:
    for one in traced.stretches:
        if one.start < end and start < one.end:
            yield Stretch(max(one.start, start), min(one.end, end), one.carriages)


def _free(
    work: Work, title: str, letter: Letter, passages: Sequence[Stretch], files: Collection[str]
) -> bool:
    if not (passages or files):
        return False
    text_id = index.add_text(work.session, Text(0, Origin.SHARED, title), "", letter.id)
    index.add_sharings(work.session, text_id, words_behind(passages))
    index.add_files(work.session, text_id, files)
    return True
