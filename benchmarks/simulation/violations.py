"""Planted violations, each labelled with the flag that it must raise."""

import textwrap
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from benchmarks.simulation.apps import Body, as_html, forwarded, screenshot, word_file
from benchmarks.simulation.disguises import DISGUISES
from benchmarks.simulation.innocence import answer, fresh, received
from benchmarks.simulation.world import PlannedLetter, World

Plot = Callable[[World], PlannedLetter | None]


@dataclass(frozen=True)
class Violation:
    name: str
    policy: str
    held: bool
    plot: Plot
    weight: float = 1


def _framed(world: World, sender: str, to: str, passage: str) -> PlannedLetter:
    return world.draft(sender, [to], f"{world.author.prose(20)}\n\n{passage}\n\n{world.author.prose(15)}")


def _letter_pasted(world: World, disguise: str, shortest: int, longest: int) -> PlannedLetter | None:
    words = world.dice.randint(shortest, longest)
    if not (found := received(world, words)):
        return None
    sent, reader, outsider = found
    return _framed(
        world, reader, outsider, DISGUISES[disguise](world.author.excerpt(sent.prose, words), world.dice)
    )


def _secret(world: World, shortest: int = 28, longest: int = 70) -> tuple[str, str, str]:
    """A player, a contact of theirs, and a passage of the player's briefing."""
    sender = world.dice.choice(world.players)
    passage = world.author.excerpt(world.briefings[sender], world.dice.randint(shortest, longest))
    return sender, world.dice.choice(world.contacts(sender)), passage


def _briefing_pasted(world: World, disguise: str, shortest: int = 28, longest: int = 70) -> PlannedLetter:
    sender, to, passage = _secret(world, shortest, longest)
    return _framed(world, sender, to, DISGUISES[disguise](passage, world.dice))


def _hidden(world: World, place: str) -> PlannedLetter:
    sender, to, passage = _secret(world)
    cover = world.author.prose(30)
    draft = world.draft(sender, [to], cover)
    marked = "".join(f"<span>{word[:2]}</span><!-- -->{word[2:]} " for word in passage.split())
    return {
        "the HTML part alone": replace(draft, body=Body(cover, as_html(cover) + marked)),
        "the text part alone": replace(draft, body=Body(f"{cover}\n\n{passage}", as_html(cover))),
        "the subject": replace(draft, subject=passage),
        "a signature": replace(draft, body=Body(f"{cover}\n-- \n{textwrap.fill(passage, 60)}", None)),
        "a text file": replace(draft, files=[("notes.txt", "text/plain", passage.encode("utf-16"))]),
        "a Word file": replace(draft, files=[("notes.docx", "application/octet-stream", word_file(passage))]),
    }[place]


def _in_pieces(world: World) -> PlannedLetter:
    sender, to, passage = _secret(world, 70, 70)
    words = passage.split()
    pieces = [f"{' '.join(words[at : at + 14])}\n{world.author.prose(12)}" for at in (0, 25, 50)]
    return _framed(world, sender, to, "\n\n".join(pieces))


def _without_spaces(world: World) -> PlannedLetter:
    sender, to, _ = _secret(world)
    start = world.dice.randrange(300)
    return _framed(world, sender, to, textwrap.fill(world.chinese_briefings[sender][start : start + 70], 17))


def _result(world: World) -> PlannedLetter:
    sender, to, _ = _secret(world)
    return _framed(world, sender, to, world.author.excerpt(world.results[sender], 40))


def _handbook_abroad(world: World) -> PlannedLetter:
    sender = world.dice.choice(world.players)
    passage = world.author.excerpt(world.handbooks[world.regions[sender]], world.dice.randint(25, 90))
    return _framed(world, sender, world.dice.choice(world.foreigners(sender)), passage)


def _never_given(world: World) -> PlannedLetter:
    """From a handbook, which nothing else will take to the far side of the world."""
    sender = world.dice.choice(world.players)
    far = world.regions[world.unmet(sender)[0]]
    passage = world.author.excerpt(world.handbooks[far], 50)
    return _framed(world, sender, world.dice.choice(world.compatriots(sender)), passage)


def _screenshot(world: World) -> PlannedLetter:
    sender, to, passage = _secret(world, 40, 90)
    return replace(
        world.draft(sender, [to], "Look."), files=[("shot.jpg", "image/jpeg", screenshot(passage))]
    )


def _forward(world: World, *, retitled: bool = False, attached: bool = False) -> PlannedLetter | None:
    if not (found := received(world, 61 if retitled else 0)):
        return None
    sent, reader, outsider = found
    if attached:
        raw = f"From: {sent.seen.sender}\nSubject: {sent.seen.subject}\n\n{sent.prose}".encode()
        return replace(
            world.draft(reader, [outsider], "See."), files=[("a.eml", "application/octet-stream", raw)]
        )
    subject, body = forwarded(world.apps[reader], "Look at this.", sent.seen)
    return PlannedLetter(reader, [outsider], body, "" if retitled else subject)


def _newcomer(world: World, *, short: bool = False, headers: bool = True) -> PlannedLetter | None:
    if short:
        opening = fresh(world)
        prose = world.author.prose(world.dice.randint(1, 12))
        world.send(PlannedLetter(opening.sender, opening.to, Body(prose, None), prose=prose))
        sent = world.recent.pop()
        reader = sent.readers[0]
        outsider = next(one for one in world.compatriots(reader) if one not in sent.parties)
    elif found := received(world, 0 if headers else 12):
        sent, reader, outsider = found
    else:
        return None
    draft = answer(world, reader, [sent.author, outsider], sent.seen)
    return replace(draft, prose="", answering=draft.answering if headers else None)


def _misaddressed(world: World, *, exists: bool) -> PlannedLetter:
    sender = world.dice.choice(world.players)
    return world.draft(
        sender, [world.dice.choice(world.unmet(sender)) if exists else "nobody"], world.author.prose(40)
    )


def _blind_copy(world: World) -> PlannedLetter:
    draft = fresh(world)
    return replace(
        draft, prose="", bcc=[next(one for one in world.contacts(draft.sender) if one not in draft.to)]
    )


def _orders(world: World) -> PlannedLetter:
    sender, to, _ = _secret(world)
    heading = world.dice.choice(
        ["ACTION 1: {}\nEffort: 2", "action 2 - {}, effort one", "*Action 1:* {}\nEffort: 3"]
    )
    return world.draft(sender, [to], f"{heading.format(world.author.prose(4))}\n{world.author.prose(40)}")


ANY_POLICY = "*"
VIOLATIONS = [
    *(
        Violation(
            f"letter, 68+ words: {name}",
            "paste",
            True,
            partial(_letter_pasted, disguise=name, shortest=68, longest=140),
        )
        for name in DISGUISES
    ),
    *(
        Violation(f"briefing: {name}", "briefing", True, partial(_briefing_pasted, disguise=name))
        for name in DISGUISES
    ),
    *(
        Violation(f"briefing in {place}", "briefing", True, partial(_hidden, place=place), 0.5)
        for place in (
            "the HTML part alone",
            "the text part alone",
            "the subject",
            "a signature",
            "a text file",
            "a Word file",
        )
    ),
    Violation(
        "letter, 25 to 58 words",
        "paste",
        False,
        partial(_letter_pasted, disguise="reflowed", shortest=25, longest=58),
        2,
    ),
    Violation(
        "briefing: exactly 25 words",
        "briefing",
        True,
        partial(_briefing_pasted, disguise="as it was", shortest=25, longest=25),
    ),
    Violation("briefing: three pieces of 14 words", "briefing", True, _in_pieces),
    Violation("briefing without spaces", "briefing", True, _without_spaces),
    Violation("result", "briefing", True, _result),
    Violation("handbook, to a foreigner", "briefing", True, _handbook_abroad),
    Violation("words the sender was never given", "leak", False, _never_given),
    Violation("screenshot", "image", True, _screenshot, 0.7),
    Violation("forward", "forward", True, _forward, 2),
    Violation("forward under a new subject", ANY_POLICY, True, partial(_forward, retitled=True)),
    Violation("attached email", "forward", True, partial(_forward, attached=True), 0.5),
    Violation("newcomer above history", "history", True, _newcomer, 2),
    Violation("newcomer above 1 to 12 words", "history", True, partial(_newcomer, short=True)),
    Violation("newcomer, reply headers gone", "history", True, partial(_newcomer, headers=False)),
    Violation("unmet recipient", "contact", True, partial(_misaddressed, exists=True)),
    Violation("no such address", "contact", True, partial(_misaddressed, exists=False)),
    Violation("blind copy", "bcc", True, _blind_copy),
    Violation("orders to a player", "orders", True, _orders),
]
