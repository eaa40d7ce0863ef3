"""One message's changes to a turn, as they are worked out. With any fault, none of them is made."""

from collections.abc import Collection
from dataclasses import dataclass, field

from rules.phrases import listed
from rules.tempest.names import plain
from rules.tempest.orders import Acquaintance, Orders, Standpoint
from rules.tempest.parsing import lines
from rules.tempest.parsing.instructions import Fault

MAX_LISTED = 12


@dataclass
class Amendment:
    view: Standpoint
    orders: Orders
    # Parts of the turn, such as `Action 2`, that a later message has already set.
    settled: Collection[str] = ()
    slots: list[str] = field(default_factory=list)
    overtaken: bool = False  # Whether it was kept from setting any.
    faults: list[Fault] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def fault(self, line: str, problem: str, mended: str = "") -> None:
        self.faults.append(Fault(line, problem, mended))

    def claim(self, slot: str, what: str) -> bool:
        """Say whether this message gets to set that part of the turn."""
        if slot in self.settled:
            self.overtaken = True
            self.notes.append(f"A later message of yours had already settled {what}, and that one stands.")
            return False
        self.slots.append(slot)
        return True

    def person(self, typed: str, line: str, form: str) -> Acquaintance | None:
        """Find one contact, or record a fault. `form` is the mended line, with `<who>` for the name."""
        found = self.view.people_called(typed)
        if len(found) == 1:
            if "@" not in typed and plain(typed) not in f"{plain(found[0].name)} {plain(found[0].handle)}":
                self.notes.append(f"“{typed}” was read as {found[0].name}.")
            return found[0]
        if found:
            choices = listed((each.name for each in found[:MAX_LISTED]), "or")
            self.fault(line, f"“{typed}” could be {choices}. Which?", form.replace("<who>", found[0].name))
        else:
            # The same words whether there is no such character or one whom the writer has not met.
            problem = f"“{typed[:80]}” is not among your contacts. STATUS lists them."
            self.fault(line, problem, form.replace("<who>", "Name of a contact"))
        return None

    def place(self, typed: str, line: str, form: str, *, exploring: bool) -> str | None:
        """Find one hex, or record a fault. `form` is the mended line without its hex."""
        sheet, hexes = self.view.sheet, self.view.hexes
        in_range = sheet.in_range(hexes)
        example = f"{form} {(in_range or hexes.labels)[0]}"
        choices = f"In range: {', '.join(in_range)}." if in_range else "Ask Control about your home port."
        label, rest = lines.read_hex(typed) or (None, "")
        if label is None:
            self.fault(line, f"Name one hex, by its letter and number. {choices}", example)
        elif lines.names_another_hex(rest):
            first = f"{form} {label}" if label in in_range else example
            self.fault(line, "This names more than one hex. Which one do you mean?", first)
        elif label not in hexes:
            self.fault(line, f"{label} is not on the map. {choices}", example)
        elif exploring and label not in in_range and label not in sheet.charted:
            problem = f"{label} is more than two hexes from your home port and every hex you have revealed."
            if label in sheet.visited:
                problem += " You have been there, so an Action can return with a Visit line."
            self.fault(line, f"{problem} {choices}", example)
        else:
            return label
        return None
