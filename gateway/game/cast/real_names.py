"""The real names hidden in a person's letters: learnt from their From line, and corrected by Control.

An account may be called "Red Harbour", and that is a place in the story.
"""

import re
from collections.abc import Iterable

from gateway.errors import Refusal
from gateway.game.cast.members import Profile
from gateway.game.work import Work
from gateway.mail.message import Mailbox
from gateway.store.tables.cast import Person
from gateway.store.tables.letters import Letter

KEPT_NAMES = 8
LONGEST_NAME = 100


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
