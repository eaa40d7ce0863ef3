"""The mail rules in order. A new policy is one module, named here."""

from collections.abc import Mapping
from dataclasses import replace

from policies import (
    absent,
    attachment,
    bcc,
    briefing,
    contact,
    forward,
    history,
    introduction,
    leak,
    orders,
    outside,
    passed_file,
    paste,
    real_address,
    screenshot,
    unread_picture,
)
from policies.letter import Letter
from policies.policy import Finding, Setting

POLICIES = (
    contact.POLICY,
    bcc.POLICY,
    forward.POLICY,
    history.POLICY,
    briefing.POLICY,
    paste.POLICY,
    passed_file.POLICY,
    screenshot.POLICY,
    unread_picture.POLICY,
    attachment.POLICY,
    real_address.POLICY,
    orders.POLICY,
    leak.POLICY,
    introduction.POLICY,
    absent.POLICY,
    outside.POLICY,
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
