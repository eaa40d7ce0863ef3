"""How the mail rules are set in this game, what they say against a letter, and the flags that record it."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict, dataclass, replace

from gateway.errors import Refusal
from gateway.game.cast import contacts
from gateway.game.cast.members import Member
from gateway.game.disclosure.facts import Addressee, Examination, examine
from gateway.game.letters.attachments import telling_files
from gateway.game.letters.drafts import OutgoingLetter
from gateway.game.letters.privacy import is_under_story_rules
from gateway.game.letters.recipients import addressed_in, members_among
from gateway.game.letters.voice import voices_of
from gateway.game.work import Work
from gateway.mail.subjects import Prefix, outer_prefix
from gateway.store import letters
from gateway.store.tables.cast import GameState
from gateway.store.tables.letters import Flag, Letter, Privacy, Seat, Verdict
from policies.letter import Letter as LetterFacts
from policies.letter import Recipient
from policies.policy import Evidence, Finding, Notice, Policy, Setting, Topic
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
        addressees = _addressees(work, draft)
        examination = examine(
            work, draft.mail, draft.extracted or (), draft.voice, writer, addressees, parent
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
    findings = [finding for finding in findings if finding.policy not in waived]
    return Review(draft, findings, examination if draft.privacy is Privacy.GAME else None)


def _addressees(work: Work, draft: OutgoingLetter) -> list[Addressee]:
    pairs = ((draft.voice, member) for member in members_among(work, draft.seats))
    strangers = {other for _, other in contacts.unmet(work, pairs)}
    addressees = []
    for handle, seat in draft.seats.items():
        member = work.cast.find(handle)
        addressees.append(
            Addressee(handle, member, bool(member) and member not in strangers, seat is Seat.BCC)
        )
    return addressees


def _voice(work: Work, draft: OutgoingLetter) -> list[Finding]:
    """A question for the writer and no policy: Control can neither settle it nor turn it off."""
    if not draft.voice_in_doubt:
        return []
    npcs = [part.name for part in voices_of(work, draft.submission.writer) if not part.is_staff]
    evidence = Evidence("It is not clear whose voice this is in. Its writer has been asked by mail.")
    return [Finding(VOICE, True, evidence, Notice(VOICE, {"npcs": npcs}))]


def _unknown(work: Work, draft: OutgoingLetter) -> list[Recipient]:
    return [
        Recipient.unmet(handle, work.game.addressing.address(handle), blind=seat is Seat.BCC)
        for handle, seat in draft.seats.items()
        if work.cast.find(handle) is None
    ]


def _strangers(work: Work, draft: OutgoingLetter) -> list[str]:
    if draft.voice.is_player:
        return []
    visible = members_among(work, (handle for handle, seat in draft.seats.items() if seat is not Seat.BCC))
    # A blind copy, or one for a region or a secret group, shows its reader everybody in To and Cc.
    readers = [one for one in members_among(work, draft.seats) if one.is_player or one in visible]
    pairs = contacts.unmet(work, ((reader, shown) for reader in readers for shown in visible))
    pairs += contacts.unmet(work, _shown_by_old_subject(work, draft, readers))
    pairs += contacts.unmet(work, _shown_by_unsent_mail(work, draft, readers))
    return sorted({member.name for pair in pairs for member in pair})


def _shown_by_unsent_mail(
    work: Work, draft: OutgoingLetter, readers: Sequence[Member]
) -> list[tuple[Member, Member]]:
    """A second try may quote the To and Cc of a first, which was stopped and so introduced nobody."""
    mail, parent = draft.submission.mail, draft.submission.parent
    if not mail.in_reply_to or (parent and parent.is_named_by(mail.in_reply_to)):
        return []
    typed = f"{draft.mail.new_text}\n{parent.text if parent else ''}"
    known = {one.id for one in addressed_in(work, typed)}
    known |= {party.character_id for party in letters.parties(work.session, parent.id)} if parent else set()
    quoted = [one for one in addressed_in(work, draft.mail.content.text) if one.id not in known]
    return [(one, other) for one in readers if one.is_player for other in quoted if other != draft.voice]


def _shown_by_old_subject(
    work: Work, draft: OutgoingLetter, readers: Sequence[Member]
) -> list[tuple[Member, Member]]:
    """Pair each new reader with those named in a subject that was not typed, such as "Your briefing, Ada"."""
    subject, parent = draft.mail.content.subject, draft.submission.parent
    if outer_prefix(draft.submission.mail.content.subject) is Prefix.NONE:
        return []
    others = (one for one in work.cast.members.values() if one.id != draft.voice.id and one.name in subject)
    named = [one for one in others if re.search(rf"(?<!\w){re.escape(one.name)}(?!\w)", subject)]
    had_it = (
        {one.character_id for one in letters.parties(work.session, parent.id)} if named and parent else ()
    )
    return [(one, other) for one in readers if one.is_player and one.id not in had_it for other in named]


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
