"""One message's changes to a turn, as they are worked out. With any fault, none of them is made."""

from collections.abc import Collection
from dataclasses import dataclass, field

from rules.phrases import Sentence
from rules.tempest.names import plain
from rules.tempest.orders import Acquaintance, Orders, Standpoint
from rules.tempest.parsing import lines
from rules.tempest.parsing.instructions import Blank, Fault, remark

MAX_LISTED = 12


@dataclass
class Amendment:
    view: Standpoint
    orders: Orders
    # Parts of the turn, such as `action 2`, that a later message has already set.
    settled: Collection[str] = ()
    slots: list[str] = field(default_factory=list)
    overtaken: bool = False  # Whether it was kept from setting any.
    faults: list[Fault] = field(default_factory=list)
    notes: list[Sentence] = field(default_factory=list)

    def fault(self, problem: str, line: str, mended: str = "", /, **values: object) -> None:
        """Record a fault in that line. `problem` names its sentence, which the values fill in."""
        self.faults.append(Fault(line, remark(problem, **values), mended))

    def note(self, sentence: str, /, **values: object) -> None:
        self.notes.append(remark(sentence, **values))

    def claim(self, slot: str, name: str = "") -> bool:
        """Say whether this message gets to set that part of the turn, which the player knows by `name`."""
        if slot in self.settled:
            self.overtaken = True
            self.note("settled_later", part=slot.split()[0], name=name)
            return False
        self.slots.append(slot)
        return True

    def person(self, typed: str, line: str, form: str) -> Acquaintance | None:
        """Find one contact, or record a fault. `form` is the mended line, with a blank for the contact."""
        found = self.view.people_called(typed)
        if len(found) == 1:
            if "@" not in typed and plain(typed) not in f"{plain(found[0].name)} {plain(found[0].handle)}":
                self.note("read_as", typed=typed, name=found[0].name)
            return found[0]
        if found:
            mended = form.replace(Blank.CONTACT, found[0].name)
            self.fault("which_contact", line, mended, typed=typed, likely=found[:MAX_LISTED])
        else:
            # The same words whether there is no such character or one whom the writer has not met.
            self.fault("not_a_contact", line, form, typed=typed[:80])
        return None

    def place(self, typed: str, line: str, form: str, *, exploring: bool) -> str | None:
        """Find one hex, or record a fault. `form` is the mended line without its hex."""
        sheet, hexes = self.view.sheet, self.view.hexes
        in_range = sheet.in_range(hexes)
        example = f"{form} {(in_range or hexes.labels)[0]}"
        label, rest = lines.read_hex(typed) or (None, "")
        if label is None:
            self.fault("no_hex", line, example, in_range=in_range)
        elif lines.names_another_hex(rest):
            self.fault("several_hexes", line, f"{form} {label}" if label in in_range else example)
        elif label not in hexes:
            self.fault("off_the_map", line, example, hex=label, in_range=in_range)
        elif exploring and label not in in_range and label not in sheet.charted:
            visited = label in sheet.visited
            self.fault("out_of_range", line, example, hex=label, visited=visited, in_range=in_range)
        else:
            return label
        return None
