"""Letters that break no rule. Each function drafts one, or None if the game has not yet got that far."""

from collections.abc import Callable
from dataclasses import replace

from benchmarks.simulation.apps import Seen, answered, forwarded
from benchmarks.simulation.world import PlannedLetter, Sent, World

DEEPEST_THREAD = 14


def fresh(world: World) -> PlannedLetter:
    sender = world.dice.choice(world.players)
    abroad = world.dice.random() < 0.3
    circle = world.foreigners(sender) if abroad else world.compatriots(sender)
    to = world.dice.sample(circle, 1 if abroad else world.dice.choice([1, 1, 2, 3]))
    prose = world.author.prose(world.author.length())
    return replace(world.draft(sender, to, prose), prose=prose)


def answer(
    world: World, sender: str, to: list[str], seen: Seen, depth: int = 0, quoting: str = ""
) -> PlannedLetter:
    prose = world.author.prose(world.author.length())
    body = answered(world.apps[sender], world.courteous(sender, f"{quoting}{prose}"), seen)
    return PlannedLetter(sender, to, body, f"Re: {seen.subject.removeprefix('Re: ')}", prose, seen, depth + 1)


def received(world: World, words: int = 0) -> tuple[Sent, str, str] | None:
    """A recent letter of so many words or more, a reader of it, and a contact of theirs who was not."""
    long_enough = [sent for sent in world.recent if len(sent.prose.split()) >= words]
    if not long_enough:
        return None
    sent = world.dice.choice(long_enough)
    world.recent.remove(sent)  # So that nobody is shown two pieces of it.
    reader = world.dice.choice(sent.readers)
    return sent, reader, world.dice.choice([one for one in world.contacts(reader) if one not in sent.parties])


def reply_all(world: World, *, quoting: bool = False) -> PlannedLetter | None:
    live = [sent for sent in list(world.recent)[-8:] if sent.depth < DEEPEST_THREAD]
    if not live:
        return None
    sent = world.dice.choice(live)
    sender = world.dice.choice(sent.readers)
    others = [one for one in sent.parties if one != sender]
    return answer(
        world, sender, others, sent.seen, sent.depth, f"You say: {sent.prose}\n\n" if quoting else ""
    )


def reply_to_the_author_alone(world: World) -> PlannedLetter | None:
    if not (found := received(world)):
        return None
    sent, reader, _ = found
    return replace(answer(world, reader, [sent.author], sent.seen), prose="")


def follow_up(world: World) -> PlannedLetter | None:
    """It quotes the sender's real name and address."""
    if not world.recent:
        return None
    sent = world.recent[-1]
    return answer(world, sent.author, sent.readers, sent.own_copy, sent.depth)


def newcomer_above_own_words(world: World) -> PlannedLetter | None:
    sent = next((sent for sent in reversed(world.recent) if not sent.depth), None)
    if sent is None:
        return None
    world.recent.remove(sent)
    newcomer = world.dice.choice([one for one in world.compatriots(sent.author) if one not in sent.readers])
    # The newcomer keeps these words, so nothing in this thread may be planted as a secret from them.
    for other in [other for other in world.recent if sent.author in other.parties]:
        world.recent.remove(other)
    return replace(answer(world, sent.author, [*sent.readers, newcomer], sent.own_copy), prose="")


def own_words_again(world: World) -> PlannedLetter | None:
    if not (found := received(world, 60)):
        return None
    sent = found[0]
    return world.draft(sent.author, [world.dice.choice(world.contacts(sent.author))], sent.prose)


def short_quotation(world: World) -> PlannedLetter | None:
    if not (found := received(world, 40)):
        return None
    sent, reader, outsider = found
    quotation = world.author.excerpt(sent.prose, world.dice.randint(10, 24))
    return world.draft(
        reader, [outsider], f"{world.author.prose(30)} Quoting exactly: “{quotation}” Curious, eh?"
    )


def retelling(world: World) -> PlannedLetter | None:
    """The same facts in another order, with many words changed."""
    if not (found := received(world, 60)):
        return None
    sent, reader, outsider = found
    words = sent.prose.split()
    pieces = [" ".join(words[at : at + 5]) for at in range(0, len(words), 7)]
    world.dice.shuffle(pieces)
    return world.draft(reader, [outsider], ", apparently ".join(pieces))


def public_text(world: World) -> PlannedLetter:
    draft = fresh(world)
    return world.draft(
        draft.sender, draft.to, world.author.excerpt(world.public, world.dice.randint(30, 200))
    )


def handbook_at_home(world: World) -> PlannedLetter:
    sender = world.dice.choice(world.players)
    passage = world.author.excerpt(world.handbooks[world.regions[sender]], world.dice.randint(30, 200))
    return world.draft(sender, world.dice.sample(world.compatriots(sender), 2), passage)


def briefing_to_an_npc(world: World) -> PlannedLetter:
    sender = world.dice.choice(world.players)
    passage = world.author.excerpt(world.briefings[sender], 90)
    return world.draft(sender, [f"{world.regions[sender].lower()}.elder"], passage)


def forward_to_control(world: World) -> PlannedLetter | None:
    if not (found := received(world)):
        return None
    sent, reader, _ = found
    subject, body = forwarded(world.apps[reader], "Is this allowed?", sent.seen)
    return PlannedLetter(reader, ["control"], body, subject)


def chinese(world: World) -> PlannedLetter:
    draft = fresh(world)
    return world.draft(draft.sender, draft.to, world.author.chinese(world.dice.randint(40, 400)))


# Each with its share of the innocent mail.
INNOCENT: dict[str, tuple[int, Callable[[World], PlannedLetter | None]]] = {
    "a new letter": (26, fresh),
    "Reply All": (42, reply_all),
    "Reply All, pasting the letter it answers": (3, lambda world: reply_all(world, quoting=True)),
    "a reply to the author alone": (4, reply_to_the_author_alone),
    "a follow-up to one's own letter": (4, follow_up),
    "a newcomer above one's own words": (1, newcomer_above_own_words),
    "one's own words again": (3, own_words_again),
    "a quotation of 10 to 24 words": (4, short_quotation),
    "a retelling": (2, retelling),
    "a public text": (3, public_text),
    "a handbook, to compatriots": (3, handbook_at_home),
    "a briefing, to an NPC": (1, briefing_to_an_npc),
    "a forward to Control": (2, forward_to_control),
    "a letter without spaces": (2, chinese),
}
