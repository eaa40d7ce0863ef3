"""The words of one-line orders, and whether a line that starts like one is meant as one."""

import re

from rules.tempest.names import called
from rules.tempest.orders import Standpoint
from rules.tempest.parsing.instructions import Command, Verb
from rules.tempest.parsing.lines import LOOSELY, NUMBER, is_nothing, read_hex

MAX_LENGTH = 300

_TO = re.compile(r" (?:to|->|→) ", re.IGNORECASE)
_COURTESY = re.compile(r"(?:,? (?:please|thanks|(?:for )?this turn))?[.!]?$", LOOSELY)
CANCEL_ACTIONS = re.compile(
    rf"(?:my )?actions? ?#?{NUMBER}(?:(?:, ?| and | & )(?:action )?{NUMBER}){{0,2}}", LOOSELY
)
CANCEL_EXPLORE = re.compile(
    r"(?:my |the )?(?:free )?explor(?:e|ation|ing)(?: (?:of )?([a-z] ?[0-9]{1,2}))?", LOOSELY
)
CANCEL_HANDOVER = re.compile(r"(?:my |the )?(?:loan|lend|lending|gift|give|giving):? (?:of )?(.+)", LOOSELY)
CANCEL_TEACHING = re.compile(r"(?:my |the )?teach(?:ing)?:? (.+)", LOOSELY)


def object_of(command: Command) -> str:
    return _COURTESY.sub("", command.rest[:MAX_LENGTH], count=1)


def halves(words: str) -> list[tuple[str, str]]:
    """Return each way to read `A to B`, since a name may have a `to` of its own."""
    return [(words[: to.start()], words[to.end() :]) for to in _TO.finditer(words)][:4]


def is_shouted(command: Command) -> bool:
    return command.line.split()[0].isupper()


def is_blank(command: Command) -> bool:
    """Say whether this is the form's own `EXPLORE`, left empty."""
    return command.verb is Verb.EXPLORE and is_nothing(command.rest)


def makes_sense(command: Command, view: Standpoint) -> bool:
    """Say whether a command fits what its writer knows. `Give my regards to Bram` does not."""
    words = object_of(command)
    match command.verb:
        case Verb.EXPLORE:
            return read_hex(words) is not None
        case Verb.CANCEL:
            forms = (CANCEL_ACTIONS, CANCEL_EXPLORE, CANCEL_HANDOVER, CANCEL_TEACHING)
            return any(form.fullmatch(words) for form in forms)
        case Verb.LEND | Verb.GIVE:
            return any(called(item, view.items) for item, _ in halves(words))
        case Verb.INTRODUCE:
            return any(view.people_called(one) and view.people_called(other) for one, other in halves(words))
        case Verb.TEACH:
            return bool(view.people_called(words))


def is_unmistakable(command: Command) -> bool:
    """Say, with no sheet to go by, whether a command's capitals or words show that it is an order."""
    words = object_of(command)
    match command.verb:
        case Verb.EXPLORE:
            place = read_hex(words)
            return place is not None and (is_shouted(command) or not place[1])
        case Verb.CANCEL:
            return makes_sense(command, Standpoint()) and (is_shouted(command) or len(words.split()) < 3)
        case Verb.TEACH:
            return is_shouted(command) and 0 < len(words.split()) < 5
        case _:
            return is_shouted(command) and bool(halves(words))
