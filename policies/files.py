"""Rules about a letter's pictures and other attachments."""

from collections.abc import Iterator, Sequence

from policies.disclosure.circulation import Origin
from policies.letter import Exposure, File, Form, Layer, Letter, PassedFile, TellingFile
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
)


def _hold(
    policy: Policy, files: Sequence[File | TellingFile], wording: str = "attachment", **details: object
) -> Finding:
    notice = Notice(wording, {"filename": file_names(files)})
    remedy = Remedy(attachments=[file.place for file in files])
    return Finding(policy.name, True, {"files": files, **details}, notice=notice, remedy=remedy)


def _passed_file(letter: Letter) -> Iterator[Finding]:
    """A picture or file that the gateway delivered is a secret like the words that came with it."""
    passed = [one for one in letter.passed_files if not (_may_be_a_logo(one) and one.layer is Layer.ASIDE)]
    if not passed:
        return
    held = not all(map(_may_be_a_logo, passed))
    listed = file_names(one.file for one in passed)
    readers = names(reader for one in passed for reader in one.readers)
    source = passed[0].provenance
    yield Finding(
        PASSED_FILE.name,
        held,
        {"readers": readers, "filename": listed, "title": source.title},
        Evidence(source_name=source.title, source_text_id=source.text_id),
        Notice(PASSED_FILE.name, {"filename": listed}) if held else None,
        Remedy(attachments=tuple(one.file.place for one in passed)),
    )


def _may_be_a_logo(passed: PassedFile) -> bool:
    """Two colleagues sign with the same small picture, and one of them is the first to send it."""
    in_own_text = passed.layer is not None and passed.layer.is_own
    return passed.file.form is Form.LOGO and in_own_text and passed.provenance.given_as is Origin.LETTER


PASSED_FILE = Policy(
    "file",
    _passed_file,
    title="File passed on",
    explanation="A picture or file that the sender was sent, to a player who never had it.",
)


def _screenshot(letter: Letter) -> Iterator[Finding]:
    """A screenshot of private text is held, whichever kind of text it shows."""
    if shown := _screenshots(letter):
        yield report(SCREENSHOT.name, shown, held=True)


def _screenshots(letter: Letter) -> list[Exposure]:
    return beyond_quotation(one for one in letter.exposures if one.in_picture and one.provenance.given_as)


SCREENSHOT = Policy(
    "image",
    _screenshot,
    title="Screenshot",
    explanation="A picture of 25 words or more of a briefing, handbook, result or someone else's letter.",
)


def _unread_picture(letter: Letter) -> Iterator[Finding]:
    """A picture can say what no text reader sees, such as a map, so a person looks at it."""
    if not letter.readers or letter.by_control:
        return
    reported = {exposure.part.file for exposure in _screenshots(letter)}
    reported |= {passed.file for passed in letter.passed_files}
    pictures = [
        file
        for file in letter.files
        if file.form is Form.PICTURE and not (file.familiar or file.unreadable or file in reported)
    ]
    if pictures:
        yield _hold(UNREAD_PICTURE, pictures, readers=names(letter.readers))


UNREAD_PICTURE = Policy(
    "picture",
    _unread_picture,
    title="Other picture",
    explanation="Any other sizeable picture to a player. Signature logos do not count.",
    default=Setting.FLAG,
)


def _attachment(letter: Letter) -> Iterator[Finding]:
    """What the gateway cannot read is never waved through."""
    unread = [file for file in letter.files if file.unreadable and not file.familiar]
    if unread and letter.readers and not letter.by_control:
        yield _hold(ATTACHMENT, unread)


ATTACHMENT = Policy(
    "attachment",
    _attachment,
    title="Unreadable attachment",
    explanation="A file to a player that the gateway could not look inside.",
    default=Setting.FLAG,
)


def _real_address(letter: Letter) -> Iterator[Finding]:
    """Find a real address in a file that cannot be masked, such as a PDF or a screenshot.

    Writers can mend their own. Of anybody else's they learn no more than of any file that Control must look
    at, since to say more would confirm that the address is a player's.
    """
    familiar = {file.place for file in letter.files if file.familiar}
    telling = [file for file in letter.telling_files if file.place not in familiar] if letter.readers else []
    for own, wording in ((True, REAL_ADDRESS.name), (False, "attachment")):
        if files := [file for file in telling if file.own is own]:
            yield _hold(REAL_ADDRESS, files, wording)


REAL_ADDRESS = Policy(
    "real_address",
    _real_address,
    title="Real address in a file",
    explanation="A document or picture with a real address in it, which the gateway cannot replace.",
    topic=Topic.DELIVERY,
)
