"""The cast file: its columns, what one row says, and which character that row is about."""

import csv
import hmac
import io
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from gateway.errors import Refusal
from gateway.files.spreadsheets import Row, read_table
from gateway.game.cast import enrolment
from gateway.game.cast.members import handle_for
from gateway.game.cast.people import checked_time_zone
from gateway.game.ruleset import Ruleset
from gateway.game.work import Game, Work
from gateway.store import cast as stored
from gateway.store.tables.cast import Character, ImportedRow, Role, Standing

MAX_CAST = 2000
REQUIRED = ("name", "role", "email")
OTHER_HEADINGS = {
    "character": "name",
    "character name": "name",
    "nation": "region",
    "game address": "address",
    "handle": "address",
    "email address": "email",
    "real address": "email",
    "real email": "email",
    "contacts": "knows",
    "zone": "time zone",
    "pronoun": "pronouns",
    "group": "groups",
    "opt-out": "opt-outs",
    "content opt-outs": "opt-outs",
    "home port": "home",
    "trait": "traits",
    "asset": "assets",
}
ROLES = {role.value: role for role in Role} | {
    "pc": Role.PLAYER,
    "regional control": Role.CONTROL,
    "gm": Role.GAME_CONTROL,
    "mc": Role.GAME_CONTROL,
    "master of ceremonies": Role.GAME_CONTROL,
    "safety officer": Role.SAFETY,
}
_YES = {"yes", "y", "true", "1", "x", "secret", "✓", "✔", "wahr", "vrai", "ja", "oui"}
_NO = {"", "no", "n", "false", "0", "falsch", "faux", "nein", "non"}
_NOTHING = {"-", "–", "—", "n/a", "#n/a", "null"}
Value = TypeVar("Value")


@dataclass(frozen=True)
class CastRow:
    """One row, with nothing wrong in it taken alone."""

    number: int
    name: str
    role: Role
    region: str | None
    handle: str  # Empty if the file leaves it to us.
    emails: tuple[str, ...]
    time_zone: str | None
    secret: bool
    pronouns: str
    about: str
    groups: list[str]
    opt_outs: str
    cells: Mapping[str, str]


@dataclass(frozen=True, order=True)
class Fault:
    row: int
    name: str
    cause: str

    def __str__(self) -> str:
        return f"Row {self.row} ({self.name}): {self.cause}" if self.name else f"Row {self.row}: {self.cause}"


class FaultyCast(Refusal):
    def __init__(self, faults: Sequence[Fault]) -> None:
        self.faults = sorted(dict.fromkeys(faults), key=lambda fault: fault.row)
        super().__init__("\n".join(["Nothing was changed. Mend these rows:", *map(str, self.faults)]))


def columns(ruleset: Ruleset[Work]) -> list[str]:
    every = ["name", "role", "region", "address", "email", *ruleset.sheets.columns]
    return [*every, "knows", "secret", "time zone", "liaison", "pronouns", "about", "groups", "opt-outs"]


def template(ruleset: Ruleset[Work]) -> str:
    """Return a file to fill in. Its `email` cells are empty, so that it cannot be imported by mistake."""
    filled = ("name", "role", "region", "address", "pronouns", "about")
    examples = (
        ("Game Control" if ruleset.contact_locks else "MC", "game control", "", "control"),
        ("North Control", "control", "North", "north.control"),
        ("Safety Officer", "safety", "", "safety"),
        ("Ione Marsh", "player", "North", "ione", "she/her", "A harbour pilot"),
        ("Tobin Reed", "player", "North", "tobin"),
        ("The Ferryman", "npc", "North", "ferryman"),
    )
    rows = [dict(zip(filled, cells, strict=False)) for cells in examples]
    headings = columns(ruleset)
    if not ruleset.contact_locks:
        rows = [row for row in rows if row["role"] != Role.CONTROL]
        headings = [name for name in headings if name not in ("region", "knows", "secret")]
    out = io.StringIO()
    writer = csv.DictWriter(out, headings, extrasaction="ignore", lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return out.getvalue()


def read_cast_file(ruleset: Ruleset[Work], filename: str, data: bytes) -> list[Row]:
    rows = read_table(filename, data, columns(ruleset), OTHER_HEADINGS)
    if not rows:
        raise Refusal(f"{filename} has a header and nobody under it.")
    if len(rows) > MAX_CAST:
        raise Refusal(f"{filename} has more than {MAX_CAST:,} rows.")
    if missing := [f"“{name}”" for name in REQUIRED if name not in rows[0].cells]:
        raise Refusal(f"{filename} has no column {' or '.join(missing)}.")
    return rows


def read_entry(game: Game, row: Row, faults: list[Fault]) -> CastRow | None:
    """Read one row. If it has faults, add them all to the list and return None."""
    cells = {name: "" if cell.casefold() in _NOTHING else cell for name, cell in row.cells.items()}
    causes: dict[str, str] = {}

    def read(column: str, check: Callable[[str], Value], blank: Value) -> Value:
        cell = cells.get(column, "").strip()
        try:
            return check(cell) if cell or column in ("name", "role") else blank
        except Refusal as refusal:
            causes[column] = str(refusal)
            return blank

    entry = CastRow(
        number=row.number,
        name=read("name", enrolment.checked_name, ""),
        role=read("role", _role, Role.PLAYER),
        region=read("region", lambda cell: enrolment.checked_name(cell, "region"), None),
        handle=read("address", lambda cell: enrolment.checked_handle(game.addressing, cell), ""),
        emails=read("email", lambda cell: enrolment.checked_emails(game.addressing, cell), ()),
        time_zone=read("time zone", checked_time_zone, None),
        secret=read("secret", _yes_or_no, False),
        pronouns=read("pronouns", enrolment.checked_pronouns, ""),
        about=read("about", enrolment.checked_about, ""),
        groups=read("groups", enrolment.checked_groups, []),
        opt_outs=read("opt-outs", str, ""),
        cells=cells,
    )
    found = [*causes.values(), *(() if "role" in causes else _unfit_for_its_role(game.ruleset, entry))]
    faults += [Fault(row.number, entry.name, cause) for cause in found]
    return None if found else entry


def _unfit_for_its_role(ruleset: Ruleset[Work], entry: CastRow) -> Iterator[str]:
    if entry.opt_outs and entry.role is Role.NPC:
        yield "Opt-outs are a person's, so an NPC has none."
    if entry.secret and entry.role is not Role.NPC:
        yield "Only an NPC can be secret."
    for fault in ruleset.sheets.faults(entry.role, sheet_cells(ruleset, entry.cells)):
        yield f"{fault[:1].upper()}{fault[1:].removesuffix('.')}."


def sheet_cells(ruleset: Ruleset[Work], cells: Mapping[str, str]) -> dict[str, str]:
    return {column: cells[column] for column in ruleset.sheets.columns if column in cells}


def _role(cell: str) -> Role:
    role = ROLES.get(" ".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", cell).casefold())))
    if role is None:
        problem = f"“{cell[:40]}” is not a role" if cell else "The role is missing"
        raise Refusal(f"{problem}. Choose from: {', '.join(Role)}.")
    return role


def _yes_or_no(cell: str) -> bool:
    if cell.casefold() not in _YES | _NO:
        raise Refusal(f"Under “secret” write yes or no, not “{cell[:40]}”.")
    return cell.casefold() in _YES


_STAFF = {Role.CONTROL, Role.GAME_CONTROL, Role.SAFETY}
_KNEW = "knew"
_TYPED_TOO = ("pronouns", "about", "groups", "opt-outs")


@dataclass
class Line:
    """A row and its character."""

    entry: CastRow
    character: Character
    new: bool
    digests: dict[str, str]
    earlier: ImportedRow | None
    # What was done, in Control's words.
    details: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        before = self.earlier.cells if self.earlier else {}
        self.changed = {column for column, digest in self.digests.items() if before.get(column) != digest}
        # A column that is new to the file and blank must not wipe what was typed in the admin.
        self.changed -= {name for name in _TYPED_TOO if name not in before and not self.entry.cells.get(name)}
        self.knew: list[int] = before.get(_KNEW, [])

    @property
    def is_over(self) -> bool:
        has_become_an_npc = bool(self.character.played_by) and self.entry.role is Role.PLAYER
        return self.character.standing is not Standing.ACTIVE or has_become_an_npc

    def fault(self, cause: str) -> Fault:
        return Fault(self.entry.number, self.entry.name, cause)

    def remember(self, work: Work) -> None:
        row = self.earlier or ImportedRow(character_id=self.character.id, cells={})
        row.cells = row.cells | self.digests | {_KNEW: self.knew}
        work.session.add(row)


def match_entries(
    work: Work, entries: Sequence[CastRow], faults: list[Fault], *, may_update: bool
) -> list[Line]:
    """Add or update each row's character, all but who plays them and whom they know."""
    existing = stored.characters(work.session)
    by_handle = {character.handle: character for character in existing}
    # A row with a new game address and an old name mends the address, unless another row claims the old one.
    claimed = {entry.handle for entry in entries}
    by_name = {c.name.casefold(): c for c in existing if c.handle not in claimed}
    earlier, with_mail = stored.imported_rows(work.session), stored.characters_with_mail(work.session)
    # The file may still have the name from before a change in the admin.
    by_old_name = {earlier[c.id].cells.get("name"): c for c in by_name.values() if c.id in earlier}
    regions = {_region_key(region): region for region in work.cast.regions}
    key, expected = work.cast.secret.encode(), columns(work.game.ruleset)
    lines: dict[str, Line] = {}
    for entry in entries:
        try:
            found = by_handle.get(entry.handle) or by_name.pop(entry.name.casefold(), None)
            if not found and not entry.handle:
                found = by_old_name.get(_digest(key, entry.cells["name"]))
            handle = entry.handle or (found.handle if found else _made_up_handle(work, entry))
            if handle in lines:
                raise Refusal(f"Row {lines[handle].entry.number} has the game address “{handle}” too.")
            if (taken := found or by_handle.get(handle)) and not (found and may_update):
                raise Refusal(f"{taken.name} is in the cast already, at the game address “{taken.handle}”.")
            character = found or Character(
                handle=handle, role=entry.role, standing=Standing.ACTIVE, secret=False
            )
            digests = {name: _digest(key, entry.cells[name]) for name in expected if name in entry.cells}
            line = Line(entry, character, not found, digests, earlier.get(found.id) if found else None)
            if not line.is_over:
                _update(line, handle, regions, has_mail=character.id in with_mail)
            work.session.add(character)
            lines[handle] = line
        except Refusal as refusal:
            faults.append(Fault(entry.number, entry.name, str(refusal)))
    work.session.flush()
    return list(lines.values())


def _made_up_handle(work: Work, entry: CastRow) -> str:
    if not (handle := handle_for(entry.name)):
        raise Refusal("The game address is missing, and cannot be made from this name.")
    return enrolment.checked_handle(work.game.addressing, handle)


def _region_key(region: str) -> str:
    """A stray full stop must not found a region, whose one player would know nobody."""
    return unicodedata.normalize("NFKC", region).casefold().strip(" .,;:")


def _digest(key: bytes, cell: str) -> str:
    return hmac.digest(key, cell.encode("utf-8", "replace"), "sha256")[:8].hex()


def _update(line: Line, handle: str, regions: dict[str, str], *, has_mail: bool) -> None:
    entry, character = line.entry, line.character
    if has_mail and handle != character.handle:
        raise Refusal(f"Mail has gone to the game address “{character.handle}”, so it cannot change.")
    if has_mail and entry.role is not character.role and not {entry.role, character.role} <= _STAFF:
        raise Refusal(f"They have had mail with the role “{character.role}”, so it cannot change.")
    wanted = {
        "name": entry.name,
        "region": entry.region and regions.setdefault(_region_key(entry.region), entry.region),
        "secret": entry.secret,
        "pronouns": entry.pronouns,
        "about": entry.about,
        "groups": entry.groups,
    }
    wanted = {column: value for column, value in wanted.items() if column in line.changed}
    for attribute, value in (wanted | {"handle": handle, "role": entry.role}).items():
        old = getattr(character, attribute)
        if old != value and not line.new:
            line.details.append(_described(attribute, old, value))
        setattr(character, attribute, value)
    if line.new and entry.secret:
        line.details.append("secret")
    if line.new:
        line.details += [f"{name} {_shown(wanted[name])}" for name in _TYPED_TOO if wanted.get(name)]


def _described(attribute: str, old: object, new: object) -> str:
    if attribute == "secret":
        return "secret" if new else "no longer secret"
    return f"{'game address' if attribute == 'handle' else attribute} {_shown(new)} (was {_shown(old)})"


def _shown(value: object) -> str:
    return (", ".join(value) if isinstance(value, list) else str(value)) if value else "none"
