"""How the mail rules are set in this game, what they say against a letter, and the flags that record it."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict, dataclass, replace

from gateway.errors import Refusal
from gateway.game.cast import contacts
from gateway.game.cast.members import Member
from gateway.game.disclosure.facts import Examination, examine
from gateway.game.letters.attachments import telling_files
from gateway.game.letters.drafts import OutgoingLetter
from gateway.game.letters.privacy import is_under_story_rules
from gateway.game.letters.recipients import addressed_in, members_among
from gateway.game.letters.voice import voices_of
from gateway.game.work import Work
from gateway.mail.message import Section
from gateway.mail.subjects import Prefix, outer_prefix
from gateway.store import letters
from gateway.store.tables.cast import GameState
from gateway.store.tables.letters import Flag, Letter, Privacy, Seat, Verdict
from policies.letter import Letter as LetterFacts
from policies.letter import Recipient
from policies.policy import Finding, Notice, Policy, Setting, Topic
from policies.table import POLICIES, judge

VOICE = "voice"


@dataclass(frozen=True)
class Review:
    draft: OutgoingLetter
    findings: Sequence[Finding]
    examination: Examination | None

    @property
    def holds(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.held]


def review(work: Work, draft: OutgoingLetter, waived: Collection[str] = ()) -> Review:
    writer, parent = draft.submission.writer, draft.submission.parent
    examination, facts = None, LetterFacts((), private=True)
    if is_under_story_rules(work, draft.privacy, draft.seats):
        examination = examine(
            work, draft.mail, draft.extracted or (), draft.voice, writer, draft.seats, parent
        )
        facts = examination.letter
    facts = replace(
        facts,
        unknown=_unknown(work, draft),
        strangers=_strangers(work, draft),
        absent=_absent(work, draft),
        outsiders=_outsiders(work, draft),
        telling_files=list(telling_files(work, draft.mail.content, draft.extracted or (), writer.person_id)),
    )
    findings = [*_voice(work, draft), *judge(facts, settings_in_force(work))]
    findings = [worded(work, finding) for finding in findings if finding.policy not in waived]
    return Review(draft, findings, examination if draft.privacy is Privacy.GAME else None)


def worded(work: Work, finding: Finding) -> Finding:
    summary = work.sentence(f"desk/{finding.policy}", **finding.details)
    return replace(finding, evidence=replace(finding.evidence, summary=summary))


def _voice(work: Work, draft: OutgoingLetter) -> list[Finding]:
    """Ask the writer whose voice it is. This is no policy: Control can neither settle it nor turn it off."""
    if not draft.voice_in_doubt:
        return []
    npcs = [part.name for part in voices_of(work, draft.submission.writer) if not part.is_staff]
    return [Finding(VOICE, True, {}, notice=Notice(VOICE, {"npcs": npcs}))]


def _unknown(work: Work, draft: OutgoingLetter) -> list[Recipient]:
    return [
        Recipient.unmet(handle, work.game.addressing.address(handle), blind=seat is Seat.BCC)
        for handle, seat in draft.seats.items()
        if work.cast.find(handle) is None
    ]


def _strangers(work: Work, draft: OutgoingLetter) -> list[str]:
    """Name each reader of a staff letter who would be shown somebody unmet, and whom they would be shown."""
    if draft.voice.is_player:
        return []
    # A blind copy, or one for a region or a secret group, shows its reader everybody in To and Cc.
    visible = members_among(work, (handle for handle, seat in draft.seats.items() if seat is not Seat.BCC))
    readers = [one for one in members_among(work, draft.seats) if one.is_player or one in visible]
    pairs = [(reader, shown) for reader in readers for shown in visible]
    pairs += _carried_along(work, draft, [reader for reader in readers if reader.is_player])
    return sorted({member.name for pair in contacts.unmet(work, pairs) for member in pair})


def _carried_along(
    work: Work, draft: OutgoingLetter, readers: Sequence[Member]
) -> list[tuple[Member, Member]]:
    """Pair the readers with each character who is shown by words that the writer did not type this time.

    Those are a name in an old subject, such as "Your briefing, Ada", and an address in a quotation. A reader
    of the letter that is answered has already seen what that showed.
    """
    mail, parent = draft.mail, draft.submission.parent
    is_old = outer_prefix(draft.submission.mail.content.subject) is not Prefix.NONE
    in_subject = _named_in(work, mail.content.subject) if is_old else set()
    quoted = {*addressed_in(work, mail.text_of(Section.QUOTED, Section.FORWARDED))}
    quoted -= {*addressed_in(work, mail.new_text)}
    shown = {one for one in in_subject | quoted if one.id != draft.voice.id}
    had_it, seen = set(), set()
    if shown and parent:
        had_it = {work.cast[party.character_id] for party in letters.parties(work.session, parent.id)}
        seen = {*had_it, *in_subject, *addressed_in(work, parent.text)}
    return [(one, other) for one in readers for other in shown if not (one in had_it and other in seen)]


def _named_in(work: Work, text: str) -> set[Member]:
    likely = (one for one in work.cast.members.values() if one.name in text)
    return {one for one in likely if re.search(rf"(?<!\w){re.escape(one.name)}(?!\w)", text)}


def _absent(work: Work, draft: OutgoingLetter) -> list[str]:
    readers = members_among(work, draft.seats)
    gone = [member for member in readers if not (work.cast.takes_letters(member) and member.person_id)]
    if draft.privacy is not Privacy.GAME:
        gone = [member for member in gone if not member.is_player]  # Private mail still reaches them.
    if gone and (parent := draft.submission.parent):
        # Reply All carries them along, letter after letter.
        parties = letters.parties(work.session, parent.id)
        carried = {party.character_id for party in parties if party.seat is not Seat.FROM}
        gone = [member for member in gone if member.id not in carried]
    return [member.name for member in gone]


def _outsiders(work: Work, draft: OutgoingLetter) -> list[str]:
    people = [work.cast.person_with(address) for address in draft.outside]
    members = [work.cast.post_of(person.id) if person else None for person in people]
    return [member.name if member else "" for member in members]


def raise_flags(work: Work, letter: Letter, findings: Iterable[Finding]) -> None:
    work.session.add_all(
        Flag(
            letter_id=letter.id,
            policy=finding.policy,
            held=finding.held,
            raised_at=work.now,
            evidence=asdict(finding.evidence),
            remedy=asdict(finding.remedy) if finding.held else None,
        )
        for finding in findings
    )


def close_flags(work: Work, flags: Iterable[Flag], verdict: Verdict, reason: str = "") -> None:
    for flag in flags:
        if flag.verdict is Verdict.OPEN:
            flag.verdict, flag.reason = verdict, reason
            flag.settled_at, flag.settled_by = work.now, work.actor


LIFTED_BY_DEBRIEF = frozenset(policy.name for policy in POLICIES if policy.topic is not Topic.DELIVERY)


@dataclass(frozen=True)
class PolicySetting:
    policy: Policy
    setting: Setting
    default: Setting  # For this game's rules.


def settings_in_force(work: Work) -> dict[str, Setting]:
    chosen = dict(work.cast.policies)
    if work.cast.debriefed:
        chosen |= dict.fromkeys(LIFTED_BY_DEBRIEF, Setting.OFF)
    return {policy.name: Setting(chosen.get(policy.name) or _default(work, policy)) for policy in POLICIES}


def policy_settings(work: Work) -> list[PolicySetting]:
    """Return the policies that make a difference under this game's rules, in the table's order."""
    ruleset, in_force = work.game.ruleset, settings_in_force(work)
    applies = {Topic.CONTACTS: ruleset.contact_locks, Topic.ORDERS: bool(ruleset.turns)}
    return [
        PolicySetting(policy, in_force[policy.name], _default(work, policy))
        for policy in POLICIES
        if applies.get(policy.topic, True)
        if not (work.cast.debriefed and policy.name in LIFTED_BY_DEBRIEF)
    ]


def set_policy(work: Work, name: str, setting: str) -> None:
    current = next((one for one in policy_settings(work) if one.policy.name == name), None)
    if current is None:
        raise Refusal(f"There is no mail rule called “{name}”.")
    if setting not in current.policy.choices:
        raise Refusal(f"“{current.policy.title}” can be set to {' or '.join(current.policy.choices)}.")
    if setting == current.setting:
        return
    state = work.session.get_one(GameState, 1)
    others = {other: value for other, value in state.policies.items() if other != name}
    state.policies = others if setting == current.default else {**others, name: str(setting)}
    work.audit(f"Set the mail rule “{current.policy.title}” to {setting}")


def _default(work: Work, policy: Policy) -> Setting:
    guards_a_secret = policy.topic in (Topic.SECRECY, Topic.ORDERS)
    return Setting.OFF if guards_a_secret and not work.game.ruleset.keeps_secrets else policy.default
