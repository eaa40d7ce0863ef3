"""Importing a cast file: all of it or none. Nothing is mailed but the warnings of `announce_changes`.

Only cells that differ from the last import are applied, so an old file undoes nothing that has happened
since: a new address, a recast, an NPC handed over, a contact locked. A preview is an import rolled back.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from gateway.errors import Refusal
from gateway.files.spreadsheets import Row
from gateway.game.cast import contacts, enrolment, groups
from gateway.game.cast.enrolment import within_authority
from gateway.game.cast.members import Cast, Member, canonical
from gateway.game.cast.people import new_person, set_addresses
from gateway.game.casting.cast_file import (
    Fault,
    FaultyCast,
    Line,
    columns,
    match_entries,
    read_entry,
    sheet_cells,
)
from gateway.game.casting.changes import announce_changes
from gateway.game.work import Work
from gateway.store.cast import rehearsal
from gateway.store.tables.cast import Meeting, Person, Role


def assign_people(work: Work, lines: Sequence[Line], faults: list[Fault]) -> None:
    people = _People(work, lines)
    for line in lines:
        if line.entry.role is not Role.NPC:
            try:
                people.assign(line)
            except Refusal as refusal:
                faults.append(line.fault(str(refusal)))
    # A faulty row may be the very Control who is looked for.
    npc_faults = [] if faults else faults
    cast = work.cast
    for line in lines:
        if line.entry.role is Role.NPC and ("email" in line.changed or not line.character.person_id):
            try:
                _assign_voice(cast, line)
            except Refusal as refusal:
                npc_faults.append(line.fault(str(refusal)))


class _People:
    def __init__(self, work: Work, lines: Sequence[Line]) -> None:
        self.work, self.before = work, work.cast
        self.emails = {profile.id: profile.emails for profile in self.before.people.values()}
        self.owners = {canonical(email): id_ for id_, emails in self.emails.items() for email in emails}
        self.lines = {line.character.id: line for line in lines if line.entry.role is not Role.NPC}
        self.in_file = {canonical(email) for line in self.lines.values() for email in line.entry.emails}

    def assign(self, line: Line) -> None:
        character, emails = line.character, line.entry.emails
        if not emails and not character.person_id:
            raise Refusal("The email is missing: their real address, where the game's mail is sent.")
        if emails and "email" in line.changed:
            was = self.before.people[character.person_id].emails if character.person_id else ()
            character.person_id = self._person_for(line)
            if line.new:
                # Their secrets are about to be mailed there.
                line.details.append(f"email {', '.join(self.emails[character.person_id])}")
            elif self.emails[character.person_id] != was:
                line.details.append(f"email {', '.join(emails)} (was {', '.join(was) or 'none'})")
        if "time zone" in line.changed and (zone := line.entry.time_zone):
            person = self.work.session.get_one(Person, character.person_id)
            if person.time_zone != zone:
                person.time_zone = zone
                line.details.append(f"time zone {zone}")
        if "opt-outs" in line.changed:
            self._set_opt_outs(line)

    def _set_opt_outs(self, line: Line) -> None:
        person, wanted = self.work.session.get_one(Person, line.character.person_id), line.entry.opt_outs
        if person.opt_outs != wanted:
            were = f" (were {person.opt_outs})" if person.opt_outs else ""
            line.details.append(" ".join(f"opt-outs {wanted or 'none'}{were}".split()))
            person.opt_outs = wanted

    def _person_for(self, line: Line) -> int:
        emails, current = line.entry.emails, line.character.person_id
        owners = {self.owners[key] for key in map(canonical, emails) if key in self.owners}
        if len(owners) > 1:
            raise Refusal("These addresses belong to different people.")
        if owners:
            person_id = owners.pop()
            if person_id != current or line.earlier is None:
                # Another row, or the admin, may have given them an address that this row leaves out.
                listed = {canonical(email) for email in emails}
                emails += tuple(email for email in self.emails[person_id] if canonical(email) not in listed)
        elif current and self._has_moved(current, line):
            person_id = current
        else:
            person_id = new_person(self.work, ())
        set_addresses(self.work, person_id, emails)
        for email in self.emails.get(person_id, ()):
            del self.owners[canonical(email)]
        self.owners |= {canonical(email): person_id for email in emails}
        self.emails[person_id] = emails
        return person_id

    def _has_moved(self, person_id: int, line: Line) -> bool:
        """Say whether the new address is the same person's, and not that of a successor to one post."""
        if any(canonical(email) in self.in_file for email in self.emails[person_id]):
            return False
        posts = [
            part for part in self.before.parts_of(person_id) if part.active and part.role is not Role.NPC
        ]
        return all(post.id in self.lines for post in posts)


def _assign_voice(cast: Cast, line: Line) -> None:
    rule, voice = "An NPC's email is that of the Control who voices them", None
    if emails := line.entry.emails:
        person = cast.person_with(emails[0])
        voice = cast.post_of(person.id if person else None)
        if voice is None or not voice.is_staff:
            raise Refusal(f"{rule}, and {emails[0]} is no Control's.")
    elif line.character.person_id is None and not (voice := cast.liaison_of(cast[line.character.id])):
        raise Refusal(f"{rule}, and it is missing.")
    if voice and voice.person_id != line.character.person_id:
        line.character.person_id = voice.person_id
        line.details.append(f"voiced by {voice.name}")


@dataclass(frozen=True)
class Change:
    member: Member
    new: bool
    details: tuple[str, ...]


@dataclass(frozen=True)
class Report:
    changes: list[Change]
    unchanged: int
    warnings: list[str] = field(default_factory=list)

    @property
    def summary(self) -> str:
        added = sum(change.new for change in self.changes)
        return f"{added} added, {len(self.changes) - added} changed, {self.unchanged} unchanged"


def import_cast(work: Work, rows: Sequence[Row], *, preview: bool = False, whole: bool = True) -> Report:
    """Import rows, or raise FaultyCast naming every faulty one. `whole` is false for rows from a form."""
    with rehearsal(work.session, keep=not preview), within_authority(work):
        report = _import(work, rows, whole)
    if report.changes and not preview:
        names = ", ".join(change.member.name for change in report.changes)
        work.audit(f"Imported the cast: {report.summary}." if whole else f"Added {names} to the cast.")
    return report


def add_member(work: Work, cells: Mapping[str, str]) -> Member:
    """Add a member from the cells of one row of a cast file. Nobody is mailed."""
    try:
        return import_cast(work, [Row(1, cells)], whole=False).changes[0].member
    except FaultyCast as faulty:
        raise Refusal("\n".join(fault.cause for fault in faulty.faults)) from None


def _import(work: Work, rows: Sequence[Row], whole: bool) -> Report:
    before = work.cast
    faults: list[Fault] = []
    entries = [entry for row in rows if (entry := read_entry(work.game, row, faults))]
    all_read = not faults
    matched = match_entries(work, entries, faults, may_update=whole)
    lines = [line for line in matched if not line.is_over]
    assign_people(work, lines, faults)
    # A row that is left out makes others look wrong that are not, such as those who know its character.
    complete = all_read and len(matched) == len(entries)
    pairs = _link(work, lines, faults if complete else [])
    faults += _broken_rules(work, lines, complete)
    if faults:
        raise FaultyCast(faults)

    groups.after_change(work, before)
    announce_changes(work, before)
    by_id = {line.character.id: line for line in lines}
    for one, other in contacts.unlock(work, pairs, Meeting.CONTROL):
        by_id[one.id].details.append(f"knows {other.name}")
    cast, ruleset = work.cast, work.game.ruleset
    for line in lines:
        if cells := sheet_cells(ruleset, {column: line.entry.cells[column] for column in line.changed}):
            line.details += ruleset.sheets.apply(work, cast[line.character.id], cells)
        if whole:
            line.remember(work)
    work.session.flush()
    changes = [Change(cast[n.character.id], n.new, tuple(n.details)) for n in lines if n.new or n.details]
    return Report(changes, len(matched) - len(changes), _warnings(work, rows, matched) if whole else [])


def _link(work: Work, lines: list[Line], faults: list[Fault]) -> list[tuple[Member, Member]]:
    """Apply the cells that name others of the cast, and return the contacts to unlock."""
    cast = work.cast
    everyone = cast.members.values()
    called = {name: member for member in everyone for name in (member.name.casefold(), member.address)}
    called |= {member.handle: member for member in everyone}
    pairs = []
    for line in lines:
        member = cast[line.character.id]
        try:
            if "liaison" in line.changed:
                _set_liaison(line, _named(called, line.entry.cells["liaison"], "liaison"))
            if "knows" in line.changed:
                others = _named(called, line.entry.cells["knows"], "knows")
                pairs += [(member, other) for other in others if other.id not in line.knew]
                line.knew = [other.id for other in others]
        except Refusal as refusal:
            faults.append(line.fault(str(refusal)))
    return pairs


def _set_liaison(line: Line, named: list[Member]) -> None:
    if len(named) > 1:
        raise Refusal("Name one liaison.")
    liaison_id = named[0].id if named else None
    if liaison_id != line.character.liaison_id:
        line.character.liaison_id = liaison_id
        line.details.append(f"liaison {named[0].name}" if named else "the usual liaison")


def _named(called: dict[str, Member], cell: str, column: str) -> list[Member]:
    """A name may itself hold a comma, so commas divide only what is not a name as it stands."""
    pieces = [" ".join(piece.split()) for piece in re.split(r"[;\n]", cell)]
    names = [
        n.strip() for piece in pieces for n in ([piece] if piece.casefold() in called else piece.split(","))
    ]
    if unknown := [f"“{name[:80]}”" for name in names if name and name.casefold() not in called]:
        raise Refusal(f"Under “{column}”, nobody in the cast is called {' or '.join(unknown[:10])}.")
    return list(dict.fromkeys(called[name.casefold()] for name in names if name))


def _broken_rules(work: Work, lines: list[Line], complete: bool) -> list[Fault]:
    by_id = {line.character.id: line for line in lines}
    faults = []
    for member, other, cause in enrolment.faults_in(work):
        if member.role is Role.NPC and not other and not complete:
            continue
        line = by_id.get(member.id) or by_id.get(other.id if other else 0)
        if line is None:
            raise Refusal(f"Nothing was changed. {cause}")
        faults.append(line.fault(cause))
    return faults


def _warnings(work: Work, rows: Sequence[Row], lines: list[Line]) -> list[str]:
    expected = columns(work.game.ruleset)
    warnings = [f"The column “{name}” was not read." for name in rows[0].cells if name not in expected]
    warnings += [
        f"{line.character.name} is {'now an NPC' if line.character.played_by else line.character.standing}, "
        f"so row {line.entry.number} was not applied."
        for line in lines
        if line.is_over
    ]
    listed = {line.character.id for line in lines}
    absent = [
        member.name for member in work.cast.members.values() if member.active and member.id not in listed
    ]
    if absent:
        more = f" and {len(absent) - 5} more" if len(absent) > 5 else ""
        warnings.append(f"Not in the file, and left as they are: {', '.join(absent[:5])}{more}.")
    return warnings + enrolment.gaps_in(work)
