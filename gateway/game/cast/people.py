"""A person's real details: their addresses, their time zone, and the real names hidden in their letters.

Names are learnt from their From line, and Control can correct them, since an account may be called
"Red Harbour" and that may be a place in the story.
"""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from zoneinfo import available_timezones

from gateway.errors import Refusal
from gateway.game.cast.members import Profile
from gateway.game.work import Work
from gateway.mail.message import Mailbox
from gateway.store.cast import addresses_of
from gateway.store.handouts import has_written_from
from gateway.store.tables.cast import Address, Person
from gateway.store.tables.letters import Letter

KEPT_NAMES = 8
LONGEST_NAME = 100


def new_person(work: Work, emails: Sequence[str]) -> int:
    person = Person()
    work.session.add(person)
    work.session.flush()
    set_addresses(work, person.id, emails)
    return person.id


def set_addresses(work: Work, person_id: int, emails: Sequence[str]) -> None:
    """Replace a person's addresses, the main one first. The caller has checked that they are free."""
    rows = {row.email: row for row in addresses_of(work.session, person_id)}
    was = next((row.email for row in rows.values() if row.main), None)
    # What went to an address that they never wrote from may have reached nobody, so it is due again.
    if was and emails and was != emails[0] and not has_written_from(work.session, person_id, was):
        work.session.get_one(Person, person_id).readdressed_at = work.now
    for place, email in enumerate(emails):
        row = rows.pop(email, None) or Address(person_id=person_id, email=email)
        row.main = place == 0
        work.session.add(row)
    for row in rows.values():
        work.session.delete(row)
    if rows:
        person = work.session.get_one(Person, person_id)
        person.former_emails = sorted({*person.former_emails, *rows})
    work.session.flush()


@cache
def time_zones() -> tuple[str, ...]:
    """Return the zones that people know by name, such as `Europe/London`."""
    places = (name for name in available_timezones() if "/" in name and not name.startswith("Etc/"))
    return ("UTC", *sorted(places))


def checked_time_zone(words: str) -> str | None:
    """Read a time zone from `Europe/London`, or from just `London`."""
    key = words.strip().casefold().replace(" ", "_")
    if not key:
        return None
    if key not in _zones():
        raise Refusal(f"“{words.strip()[:60]}” is not a time zone. Name a city, as in Europe/London.")
    return _zones()[key]


@cache
def _zones() -> dict[str, str]:
    cities = {zone.rpartition("/")[2].casefold(): zone for zone in time_zones() if not zone.startswith("US/")}
    return cities | {zone.casefold(): zone for zone in time_zones()}


def learn_name(work: Work, profile: Profile, sender: Mailbox) -> None:
    name = " ".join(sender.name.split())
    if not name or name in profile.real_names or "@" in name or len(name) > LONGEST_NAME:
        return
    # Some players give their mail account their character's name.
    if any(name.casefold() == part.name.casefold() for part in work.cast.parts_of(profile.id)):
        return
    person = work.session.get_one(Person, profile.id)
    if name not in person.shown_names:
        person.real_names = [*profile.real_names, name][-KEPT_NAMES:]


def names_replaced_in(work: Work, letter: Letter) -> dict[str, bool]:
    """Return the writer's real names that this letter had replaced, and whether each is still masked."""
    if not (letter.substitutions and letter.person_id):
        return {}
    person = work.session.get_one(Person, letter.person_id)
    written = [words for each in letter.substitutions if (words := _words(each["written"]))]

    def replaced(names: Iterable[str]) -> list[str]:
        return [
            name for name in names if any(words <= _words(name) or _words(name) <= words for words in written)
        ]

    return dict.fromkeys(replaced(person.real_names), True) | dict.fromkeys(
        replaced(person.shown_names), False
    )


def set_hidden(work: Work, letter: Letter, name: str, hidden: bool) -> None:
    """Mask this name, or stop masking it, in its writer's letters from now on."""
    if name not in names_replaced_in(work, letter):
        raise Refusal("That name was not replaced in this letter.")
    person = work.session.get_one(Person, letter.person_id)
    real, shown = (
        [each for each in names if each != name] for names in (person.real_names, person.shown_names)
    )
    (real if hidden else shown).append(name)
    person.real_names, person.shown_names = real, shown
    # Not the name itself, which may be a real one after all.
    work.audit(
        f"{'Hid again' if hidden else 'Stopped hiding'} a name that was replaced in letter {letter.id}."
    )


def _words(name: str) -> set[str]:
    return set(re.findall(r"\w+", name.casefold()))
