"""The mail rules in order. A new policy is declared beside others of its subject, and named here."""

from collections.abc import Mapping
from dataclasses import replace

from policies import files, passages, readers
from policies.letter import Letter
from policies.policy import Finding, Setting

POLICIES = (
    readers.CONTACT,
    readers.BCC,
    passages.FORWARD,
    passages.HISTORY,
    passages.BRIEFING,
    passages.PASTE,
    files.PASSED_FILE,
    files.SCREENSHOT,
    files.UNREAD_PICTURE,
    files.ATTACHMENT,
    files.REAL_ADDRESS,
    passages.ORDERS,
    passages.LEAK,
    readers.INTRODUCTION,
    readers.ABSENT,
    readers.OUTSIDE,
)


def judge(letter: Letter, settings: Mapping[str, Setting]) -> list[Finding]:
    """Return every finding, in the table's order. A policy set to `flag` holds nothing."""
    findings: list[Finding] = []
    for policy in POLICIES:
        setting = settings.get(policy.name, policy.default)
        if letter.private and not policy.in_private_mail:
            setting = Setting.OFF
        if setting is Setting.HOLD:
            findings += policy.check(letter)
            continue
        if policy.minimum:
            findings += policy.minimum(letter)
        if setting is Setting.FLAG:
            findings += (replace(finding, held=False, notice=None) for finding in policy.check(letter))
    return findings
