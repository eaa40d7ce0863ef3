"""Telling a writer of the files and words that their letter went without."""

from gateway.game import notice_types
from gateway.game.letters.drafts import Draft
from gateway.game.outbox.copies import identity_of, masker_of
from gateway.game.outbox.notices import tell_writer
from gateway.game.work import Work
from gateway.mail.masking.attachments import is_winmail
from gateway.mail.masking.substitutions import meant
from gateway.mail.stubs import missed_files
from gateway.store.tables.letters import Letter


def tell_of_changes(work: Work, draft: Draft, letter: Letter) -> None:
    """One notice for a letter that has gone. Signatures and quoted headers are masked without one.

    So is somebody else's address: a notice would confirm that it is a player's.
    """
    if draft.copy_of:
        return
    files = missed_files(draft.mail)
    typed = _own_details_typed(work, draft) if letter.substitutions else set()
    if files or typed:
        values = {
            "files": list(dict.fromkeys(file.filename for file in files if not is_winmail(file))),
            "winmail": any(map(is_winmail, files)),
            "address": draft.voice.address if "address" in typed else "",
            "name": "name" in typed,
            "voice": draft.voice.name,
        }
        tell_writer(work, draft.submission, notice_types.CHANGED, letter.id, **values)


def _own_details_typed(work: Work, draft: Draft) -> set[str]:
    masker, writer = masker_of(work), identity_of(work, draft.voice, draft.submission.writer.person_id)
    typed = set()
    for text in (draft.mail.content.subject, draft.mail.new_text):
        for start, end, words in meant(text, masker.edits(text, writer), writer.name):
            if words == writer.name:
                typed.add("name")
            elif any(owner.emails == writer.emails for owner in masker.owners_in(text[start:end])):
                typed.add("address")
    return typed
