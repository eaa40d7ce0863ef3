"""No forwards to players, unless they forward only shareable text. The mail app's own markers are enough."""

from collections.abc import Iterator
from dataclasses import replace

from policies.disclosure.words import Excerpt
from policies.letter import File, Form, Layer, Letter
from policies.policy import Evidence, Finding, Notice, Policy, Remedy, file_names, names, report

NAME = "forward"


def check(letter: Letter) -> Iterator[Finding]:
    emails = [file for file in letter.files if file.form is Form.EMAIL]
    if not letter.readers or not (letter.forward or emails):
        return
    summary = f"{'An attached email' if emails else 'A forward'} to {names(letter.readers)}."
    traced = [exposure for exposure in letter.exposures if exposure.layer is Layer.FORWARD]
    evidence = Evidence(summary, _first_forwarded(letter))
    if traced:
        found = report(NAME, traced, held=False).evidence
        evidence = replace(found, summary=f"{summary} {found.summary}")
    files = _unrecorded_files(letter)
    listed = file_names(files)
    if files:
        evidence = replace(evidence, summary=f"{evidence.summary} Trimming also drops {listed}.")
    remedy = Remedy(attachments=tuple(file.place for file in (*emails, *files)), history=True)
    notice = Notice(NAME, {"filename": listed})
    yield Finding(NAME, held=True, evidence=evidence, notice=notice, remedy=remedy)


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


POLICY = Policy(
    NAME,
    check,
    title="Forward",
    explanation="A forward or an attached email to a player, unless it forwards only shareable text.",
)
