"""What a letter says of other people and of limits: partners, teachers, pupils, loans and red lines."""

from itertools import takewhile

from rules.tempest.guessing.letter import Letter
from rules.tempest.guessing.mentions import names_in
from rules.tempest.guessing.reader import Reader
from rules.tempest.guessing.signs import is_idle, meant
from rules.tempest.guessing.sketch import Topic
from rules.tempest.guessing.things import ITEM, NAME
from rules.tempest.names import plain
from rules.tempest.parsing.instructions import Command, Field, Verb


def read_people(reader: Reader) -> None:
    letter = reader.letter
    for cue, name in (("teacher", Field.TEACHER), ("partner", Field.WITH)):
        for span, people in _meant(reader, cue):
            plan = reader.owner(span)
            if plan and (reader.is_new(plan) or letter.has("joining_in", letter.sentence(span.start))):
                had = plan.entries(name) if name is Field.WITH else []
                others = [each for each in had + people if each != plan.fields.get(Field.TEACHER)]
                plan.fields |= {name: "; ".join(dict.fromkeys(others))} if others else {}
                reader.heard(span)
    for span, people in _meant(reader, "pupil"):
        _order(reader, span, Verb.TEACH, people[0])
    _read_loans(reader)
    if reader.is_follow_up and letter.is_terse:
        _take_back(reader)


def _take_back(reader: Reader) -> None:
    """Take a partner off an Action, or a loan out of the draft."""
    sketch = reader.sketch
    for span, people in _meant(reader, "no_partner"):
        for plan in [owner] if (owner := reader.subject(span)) else sketch.plans:
            if plan.remove(Field.WITH, people):
                reader.heard(span)
    loans = [each for each in sketch.commands if each.verb in (Verb.LEND, Verb.GIVE)]
    for span in meant(reader.letter, "no_loan"):
        names = tuple(names_in(reader.letter, reader.letter.sentence(span.start)))
        if len(named := [each for each in loans if not names or each.rest.startswith(names)]) == 1:
            sketch.commands = [each for each in sketch.commands if each not in named]
            reader.heard(span)


def _meant(reader: Reader, cue: str) -> list[tuple[range, list[str]]]:
    """Return each place where the cue is meant, with the contacts that it names."""
    letter, found = reader.letter, []
    for span in letter.find(cue):
        ids = [word.number for word in letter.words[span.start : span.stop] if word.text.startswith(NAME)]
        is_denied = letter.precedes("denied", span) or letter.precedes("not_together", span)
        is_denied |= letter.has("not", span) and not letter.has("no_partner", span)
        if ids and all(ids) and not is_denied and not is_idle(letter, span[:1]):
            found.append((span, [letter.view.name_of(each) for each in ids]))
    return found


def _order(reader: Reader, span: range, verb: Verb, subject: str, to: str = "") -> None:
    """Add an order of one line, in place of any that the draft has about the same thing."""
    sketch, order = reader.sketch, Command("", verb, f"{subject} TO {to}" if to else subject)
    others = [each for each in sketch.commands if plain(each.rest.partition(" TO ")[0]) != plain(subject)]
    is_typed = any(plain(subject).split()[0] in plain(each.rest) and each.verb is verb for each in others)
    sketch.commands = others if is_typed else [*others, order]
    reader.heard(span)


def _read_loans(reader: Reader) -> None:
    """A gift is for good, so it takes words that say so. Any other handing over is a loan."""
    letter = reader.letter
    for span, people in _meant(reader, "loan"):
        sentence, line = letter.sentence(span.start), letter.line(span.start).words
        is_gift = letter.has("for_good", sentence) and not letter.has("not_for_good", line)
        for place in letter.places(ITEM, span):
            item = letter.words[place].items[0]
            if item.lendable and item in letter.view.sheet.items:
                _order(reader, span, Verb.GIVE if is_gift else Verb.LEND, item.name, people[0])
                reader.sketch.give(None, item.name)
            elif not reader.sketch.holders(item.name) or not reader.new:
                reader.sketch.ask(Topic.NO_LOAN, item.name)
                reader.heard(span)


def read_red_lines(reader: Reader) -> None:
    """A red line that is not plainly one Action's binds them all."""
    letter = reader.letter
    for span in letter.find("red_line"):
        sentence = letter.sentence(span.start)
        is_a_question = letter.asks(span.start) and not letter.has("request", sentence)
        if not reader.sketch.plans or is_a_question or letter.has("no_red_line", sentence):
            continue
        if letter.has("lifting", letter.clause(span)):
            if reader.is_follow_up and not _lift(reader, span):
                reader.choices.append((0, reader.what_changes(span)))
            continue
        spans = _limits(letter, span)
        words = "; ".join(" ".join(letter.quote(each).split()).strip(" -•*.?") for each in spans)
        owner = None if letter.has("every_action", sentence) else reader.owner(span)
        for plan in [owner] if owner else reader.sketch.plans:
            if words not in (had := plan.fields.get(Field.RED_LINES, "")):
                plan.fields[Field.RED_LINES] = f"{had}; {words}" if had else words
        for each in (span, *spans):
            reader.heard(each)


def _lift(reader: Reader, span: range) -> bool:
    """Remove the red lines that are named, and say whether it was plain which. They protect their writer."""
    letter, clause = reader.letter, reader.letter.clause(span)
    if is_idle(letter, span) or letter.has("but_not", letter.sentence(span.start)):
        return False
    named = [plan for plan in reader.sketch.plans if not reader.naming(plan).isdisjoint(clause)]
    plans = named or reader.sketch.plans
    # Words of story must all be in the red line, as in `the red line about fire`, unless they name an Action.
    places = set(range(clause.start, letter.rest(span).stop)).difference(*map(reader.naming, named))
    words = (range(at, at + 1) for at in places)
    story = {stem for word in words if not letter.has("lifting_word", word) for stem in letter.topic(word)}
    limits = {each for plan in plans for each in plan.entries(Field.RED_LINES)}
    lifted = {each for each in limits if story <= Letter(each, letter.view).whole_topic}
    is_every = letter.say(span).endswith("s ") and not story
    if not lifted or (len(lifted) > 1 and not is_every):
        return False
    for plan in plans:
        plan.remove(Field.RED_LINES, lifted)
    reader.heard(span)
    return True


def _limits(letter: Letter, span: range) -> list[range]:
    """Return the words of a red line: those after a colon, the list below, or else its whole sentence."""
    sentence = letter.sentence(span.start)
    _, stated = letter.split(letter.rest(span), "introducing")
    if letter.topic(stated):
        return [stated[1:]]
    if letter.opens("refers_back", sentence) and sentence.start > letter.line(span.start).words.start:
        return [letter.sentence(sentence.start - 1)]
    if (stated or not letter.topic(sentence)) and sentence.stop < len(letter.words):
        below = (line for line in letter.lines if line.words.start >= sentence.stop)
        entries = [line.words for line in takewhile(lambda line: line.is_entry, below)]
        return entries or [letter.sentence(sentence.stop)]
    return [sentence]
