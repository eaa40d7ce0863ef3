"""A picture or file that the gateway delivered is a secret like the words that came with it."""

from collections.abc import Iterator

from policies.disclosure.circulation import Origin
from policies.letter import Form, Layer, Letter, PassedFile
from policies.policy import Evidence, Finding, Notice, Policy, Remedy, file_names, names

NAME = "file"


def check(letter: Letter) -> Iterator[Finding]:
    passed = [one for one in letter.passed_files if not (_may_be_a_logo(one) and one.layer is Layer.ASIDE)]
    if not passed:
        return
    held = not all(map(_may_be_a_logo, passed))
    listed = file_names(one.file for one in passed)
    readers = names(reader for one in passed for reader in one.readers)
    source = passed[0].provenance
    yield Finding(
        NAME,
        held,
        Evidence(
            f"Shows {readers} {listed}, from {source.title}.",
            source_name=source.title,
            source_text_id=source.text_id,
        ),
        Notice(NAME, {"filename": listed}) if held else None,
        Remedy(attachments=tuple(one.file.place for one in passed)),
    )


def _may_be_a_logo(passed: PassedFile) -> bool:
    """Two colleagues sign with the same small picture, and one of them is the first to send it."""
    in_own_text = passed.layer is not None and passed.layer.is_own
    return passed.file.form is Form.LOGO and in_own_text and passed.provenance.given_as is Origin.LETTER


POLICY = Policy(
    NAME,
    check,
    title="File passed on",
    explanation="A picture or file that the sender was sent, to a player who never had it.",
)
