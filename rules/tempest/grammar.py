"""Reading orders from the new text of a message. It never raises, and every line ends up somewhere.

A line is an order, a part of an Action's description, an aside or a fault. END may be missing, so inside an
Action a line that could be a sentence stays one unless it is in capitals or names the writer's own things.
"""

import re

from rules.phrases import Sentence
from rules.tempest.orders import Standpoint
from rules.tempest.parsing import commands, lines
from rules.tempest.parsing.instructions import (
    Blank,
    Command,
    Fault,
    Field,
    FieldValue,
    Reading,
    TypedAction,
    Verb,
    remark,
)
from rules.tempest.parsing.layout import (
    Line,
    gather_bullets,
    gather_dice,
    lay_out,
    mentions_effort,
    read_next,
    split_clauses,
)
from rules.tempest.parsing.using import read_using
from rules.tempest.parsing.vocabulary import may_have_heading, translate
from rules.tempest.turn_rules import TEMPEST, TurnRules

MAX_CHARACTERS = 50_000
MAX_ORDERS = 40
MAX_LISTS = 30  # Lines that are split into names, which is the only slow step.

_UNLABELLED = re.compile(r"(using|with|visit|learning from|red lines?) (.+)", lines.LOOSELY)
_MAYBE_COMMAND = re.compile(
    r"^[^a-z>\n]{0,8}(?:p\.?s[.,:]? )?(?:free|explor|cancel|lend|loan|give|gift|introduce|teach).{0,300}",
    lines.LOOSELY | re.MULTILINE,
)
_ANOTHER_ACTION = re.compile(
    r"(?:for |as )?(?:my )?(?:(?:second|third|next|last|other) action|action (?:2|3|two|three))\b",
    lines.LOOSELY,
)
_DESCRIPTION_WORDS = 4  # Fewer are a farewell.
_LISTS = (Field.USING, Field.WITH, Field.RED_LINES)


def read_orders(text: str, view: Standpoint) -> Reading:
    if len(text) > MAX_CHARACTERS:
        return _too_much(remark("too_long", most=MAX_CHARACTERS))
    return _Reader(text, view).read()


def has_order_block(text: str, rules: TurnRules = TEMPEST) -> bool:
    """Say whether there is an ACTION heading with an Effort value, in a text of any length.

    Where Actions cost nothing, it takes a numbered heading that is in capitals or has its END.
    """
    if not may_have_heading(text, rules):
        return False
    headings = [(line, line.heading) for line in lay_out(text, rules) if line.heading]
    if rules.effort:
        return any(line.effort_follows for line, _ in headings)
    return any(
        heading.number and heading.rest and (line.enclosed or line.text.startswith("ACTION"))
        for line, heading in headings
    )


def has_order_lines(text: str, rules: TurnRules = TEMPEST) -> bool:
    """Say whether a letter holds what can only be an order, whoever wrote it."""
    if has_order_block(text, rules):
        return True
    tidied = (lines.tidy(lines.visible(line[0])) for line in _MAYBE_COMMAND.finditer(text))
    found = (_command_in(translate(line, rules)[0], rules) for line in tidied)
    return any(command and commands.is_unmistakable(command) for command in found)


def _command_in(text: str, rules: TurnRules) -> Command | None:
    command = lines.as_command(text)
    return None if command and command.verb is Verb.EXPLORE and not rules.has_map else command


def _too_much(problem: Sentence) -> Reading:
    return Reading(faults=[Fault("", problem)])


class _Reader:
    def __init__(self, text: str, view: Standpoint) -> None:
        self.view = view
        self.rules = view.rules
        self.waiting = lay_out(text, view.rules)[::-1]
        self.reading = Reading()
        self.action: TypedAction | None = None
        self.pointed_out: TypedAction | None = None
        self.lists = 0

    def read(self) -> Reading:
        while self.waiting:
            self._take(self.waiting.pop())
            if len(self.reading.instructions) + len(self.reading.faults) > MAX_ORDERS:
                return _too_much(remark("too_many_orders", most=MAX_ORDERS))
            if self.lists > MAX_LISTS:
                return _too_much(remark("too_many_lists", most=MAX_LISTS))
        self._close()
        return self.reading

    def _take(self, line: Line) -> None:
        if line.escaped:
            self._keep(line.raw)
        elif lines.is_end(line.text) or (lines.is_signature(line.text) and not line.enclosed):
            self._close()
        elif not (self._heading(line) or self._command(line) or self._field(line) or self._request(line)):
            self._prose(line)

    def _close(self) -> None:
        action, self.action = self.action, None
        if action is None:
            return
        is_unused = lines.is_nothing(action.title) and lines.is_nothing(action.description)
        if is_unused and action.value(Field.EFFORT) == "0" and len(action.fields) == 1:
            action.fields.clear()
        if action.title.lower().strip(".") in ("cancel", "cancelled") and action.number and not action.fields:
            self.reading.instructions.append(Command(action.line, Verb.CANCEL, f"ACTION {action.number}"))
            self.reading.asides += filter(None, action.plan)
        elif action.fields or not is_unused:
            self.reading.instructions.append(action)

    @property
    def _needs_its_effort(self) -> bool:
        return self.action is not None and not self.action.is_free and Field.EFFORT not in self.action.fields

    def _keep(self, words: str) -> None:
        if self.action is None:
            self.reading.asides += [words] if words.strip() else []
        elif words or (self.action.plan and self.action.plan[-1]):
            self.action.plan.append(words)

    def _prose(self, line: Line) -> None:
        action = self.action
        if action and self._needs_its_effort and line.text:
            if not line.effort_line_follows and mentions_effort(line.text):
                words, *clauses = split_clauses(line.text)
                if words and clauses:
                    read_next(self.waiting, line, [words, *clauses])
                    return
            elif line.effort_line_follows and not action.title and not action.plan:
                action.title = line.text
                return
        elif action and not line.enclosed:
            if _ANOTHER_ACTION.match(line.text) or mentions_effort(line.text):
                self._doubt(line)
        elif action is None and len(line.text.split()) >= _DESCRIPTION_WORDS:
            self._point_out_if_below_end(line)
        self._keep(line.raw)

    def _point_out_if_below_end(self, line: Line) -> None:
        """A sentence under an Action that has no description was most likely meant as one."""
        last = self.reading.instructions[-1] if self.reading.instructions else None
        if isinstance(last, TypedAction) and not last.description and last is not self.pointed_out:
            self.pointed_out = last
            self.reading.notes.append(remark("below_end", typed=line.text[:80]))

    def _heading(self, line: Line) -> bool:
        heading = line.heading
        if heading is None:
            return False
        if self.rules.effort:
            is_likely = line.effort_follows and not self._needs_its_effort
        else:
            is_likely = heading.number is not None and not (self.action and line.enclosed)
        if not (heading.certain or is_likely):
            if self.action and heading.number not in (None, self.action.number) and not line.enclosed:
                self._doubt(line)
            return False
        self._close()
        self.action = TypedAction(
            line.whole, heading.number, heading.rest, kind=heading.kind, is_free=not self.rules.effort
        )
        if self.rules.effort and mentions_effort(heading.rest) and not line.effort_line_follows:
            title, *clauses = split_clauses(heading.rest)
            self.action.title = title.strip(" .(")
            read_next(self.waiting, line, clauses)
        return True

    def _command(self, line: Line) -> bool:
        command = _command_in(line.text, self.rules)
        if command is None or self._is_paid_exploration(line, command):
            return False
        if commands.is_blank(command):
            return self.action is None or line.text.isupper()
        shouted, sensible = commands.is_shouted(command), commands.makes_sense(command, self.view)
        if self.action is None:
            meant = shouted or sensible or bool(line.field)
        elif line.enclosed:
            meant = shouted and sensible
        else:
            place = lines.read_hex(command.rest) if command.verb is Verb.EXPLORE else None
            runs_on = place and len(place[1].split()) > 1 and not lines.names_another_hex(place[1])
            meant = (sensible and not runs_on) or (shouted and (sensible or not self._is_all_capitals(line)))
        if meant:
            if not (line.enclosed or line.is_part):
                self._close()
            self.reading.instructions.append(Command(line.whole, command.verb, command.rest))
        elif sensible or (command.verb is Verb.LEND and self.action and not line.enclosed):
            self._doubt(line)
        return bool(meant)

    def _is_all_capitals(self, line: Line) -> bool:
        """Somebody who writes a whole description in capitals means nothing by them."""
        return line.text.isupper() and self.action is not None and self.action.description.isupper()

    def _is_paid_exploration(self, line: Line, command: Command) -> bool:
        """Tell `Explore: C3` among an Action's fields from the free `EXPLORE C3` after it."""
        if command.verb is not Verb.EXPLORE or self.action is None or "free" in line.text.lower()[:20]:
            return False
        if Field.EXPLORE in self.action.fields:
            return False
        shouted = commands.is_shouted(command)
        if line.field:
            effort = self.action.fields.get(Field.EFFORT)
            stands_out = shouted and (line.after_gap or not (effort and "EFFORT" in effort.line))
            return line.enclosed or not (self.action.description or stands_out)
        place = lines.read_hex(command.rest)
        alone = place is not None and not place[1].strip(" .")
        return alone and line.enclosed and not (shouted or line.is_part or self.action.description)

    def _doubt(self, line: Line) -> None:
        note = remark("in_description", typed=line.text[:80])
        if note not in self.reading.notes[-1:]:
            self.reading.notes.append(note)

    def _request(self, line: Line) -> bool:
        request = self.view.request_on(line.text)
        if not request or (self.action and (line.enclosed or not line.text.isupper())):
            return False
        if request not in self.reading.requests:
            self.reading.requests.append(request)
        return True

    def _field(self, line: Line) -> bool:
        found = line.field or self._unlabelled(line)
        if found is None:
            return False
        name, value = found
        if self._game_lacks(name):
            return False
        if self.action is None:
            return self._stray(line, name, value)
        if name is Field.EFFORT:
            return self._effort(self.action, line, value)
        if name is Field.USING:
            self.lists += 1
            value = gather_dice(line, value, self.waiting, self.view)
        if name is Field.RED_LINES and not value:
            value = gather_bullets(self.waiting)
        if name is Field.PLAN:
            # From the raw line, which still has the writer's own stars and spacing.
            self._keep(line.raw.partition(":")[2].lstrip("*_ \t") if ":" in line.raw else value)
        elif name is Field.TITLE:
            self.action.title = ": ".join(filter(None, (self.action.title, value)))
        elif name is not Field.ODDS and not lines.is_nothing(value):
            self._set(self.action, name, FieldValue(value, line.whole))
        return True

    def _game_lacks(self, name: Field) -> bool:
        """Say whether this game has no such field, so that its line is only more of the description."""
        if name is Field.EFFORT:
            return not self.rules.effort
        return name in (Field.EXPLORE, Field.VISIT) and not self.rules.has_map

    def _unlabelled(self, line: Line) -> tuple[Field, str] | None:
        """`Using Sea Legs` is a field; `Using the fog, I slip away` is a sentence."""
        if self.action is None:
            return None
        if (command := lines.as_command(line.text)) and self._is_paid_exploration(line, command):
            return Field.EXPLORE, command.rest
        found = _UNLABELLED.fullmatch(line.text)
        name = lines.field_called(found[1]) if found else None
        if found is None or name is None or name in self.action.fields:
            return None
        value = found[2]
        if name is Field.USING:
            self.lists += 1
            mentions = read_using(value, self.view)
            short = all(each.die or len(each.typed.split()) < 3 for each in mentions)
            fits = line.is_part or (short and any(each.die for each in mentions))
        elif name is Field.VISIT:
            fits = (place := lines.read_hex(value)) is not None and not place[1].strip(" .")
        else:
            fits = line.is_part if name is Field.RED_LINES else bool(self.view.people_called(value))
        return (name, value) if fits else None

    def _stray(self, line: Line, name: Field, value: str) -> bool:
        if lines.is_nothing(value):
            return True
        if name in (Field.PLAN, Field.TITLE, Field.ODDS):
            return False
        mended = f"ACTION 1: {Blank.PLAN}\n"
        mended += "Effort: 1\n" if self.rules.effort and name is not Field.EFFORT else ""
        mended = f"{self.rules.say(mended + name)}: {value}\nEND"
        self.reading.faults.append(Fault(line.whole, remark("stray_field"), mended))
        return True

    def _effort(self, action: TypedAction, line: Line, value: str) -> bool:
        if effort := lines.read_effort(value):
            value, rest = str(effort[0]), effort[1].lstrip(" .,;:)–—-")
            words, *clauses = split_clauses(rest)
            if words and line.is_part and not action.title:
                action.title, words = words, ""
            read_next(self.waiting, line, [words, *clauses])
        if not lines.is_nothing(value):
            self._set(action, Field.EFFORT, FieldValue(value, line.whole))
        return True

    def _set(self, action: TypedAction, name: Field, entry: FieldValue) -> None:
        earlier = action.fields.get(name)
        if earlier is None:
            action.fields[name] = entry
        elif name in _LISTS:
            action.fields[name] = FieldValue(
                f"{earlier.value}; {entry.value}", f"{earlier.line}\n{entry.line}"
            )
        elif earlier.value != entry.value or name is Field.EFFORT:
            problem = remark("field_twice", earlier=earlier.line[:80])
            following = min((action.number or 1) + 1, self.rules.actions)
            heading = f"{self.rules.heading(following)}: {Blank.PLAN}"
            mended = f"END\n\n{heading}\n{self.rules.say(name)}: {entry.value}"
            self.reading.faults.append(Fault(entry.line, problem, mended))
