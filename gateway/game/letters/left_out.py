"""Telling a writer of the files and words that their letter went without."""

from collections.abc import Sequence

from gateway.game import notice_types
from gateway.game.letters.drafts import Draft
from gateway.game.notice_types import SIGNATURE_LEFT_OUT
from gateway.game.outbox.copies import identity_of, masker_of
from gateway.game.outbox.notices import tell_writer
from gateway.game.work import Work
from gateway.mail.masking.attachments import is_winmail
from gateway.mail.masking.substitutions import SIGNATURE, meant
from gateway.mail.stubs import missed_files
from gateway.store import letters
from gateway.store.tables.letters import Letter


def tell_of_changes(work: Work, draft: Draft, letter: Letter) -> None:
    """Send one notice for a letter that has gone. Quoted headers are masked without one.

    So is somebody else's address: a notice would confirm that it is a player's.
    """
    if draft.copy_of:
        return
    signatures = [each["written"] for each in letter.substitutions or () if each["place"] == SIGNATURE]
    # A signature comes with every letter, so its writer hears of it only once.
    if signatures and letter.person_id not in letters.people_alerted(
        work.session, SIGNATURE_LEFT_OUT.wording
    ):
        tell_writer(work, draft.submission, SIGNATURE_LEFT_OUT, letter.id)
    files = [file for file in missed_files(draft.mail) if file.filename not in letter.attachment_names]
    typed = _own_details_typed(work, draft, signatures) if letter.substitutions else set()
    if files or typed:
        values = {
            "files": list(dict.fromkeys(file.filename for file in files if not is_winmail(file))),
            "winmail": any(map(is_winmail, files)),
            "address": draft.voice.address if "address" in typed else "",
            "name": "name" in typed,
            "voice": draft.voice.name,
        }
        tell_writer(work, draft.submission, notice_types.CHANGED, letter.id, **values)


def _own_details_typed(work: Work, draft: Draft, signatures: Sequence[str]) -> set[str]:
    masker, writer = masker_of(work), identity_of(work, draft.voice, draft.submission.writer.person_id)
    typed = set()
    lines = draft.mail.new_text.split("\n")
    unsigned = (line for line in lines if not any(" ".join(line.split()) in each for each in signatures))
    for text in (draft.mail.content.subject, "\n".join(unsigned) if signatures else draft.mail.new_text):
        for start, end, words in meant(text, masker.edits(text, writer), writer.name):
            if words == writer.name:
                typed.add("name")
            elif any(owner.emails == writer.emails for owner in masker.owners_in(text[start:end])):
                typed.add("address")
    return typed
