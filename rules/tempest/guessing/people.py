"""What a letter says of other people and of limits: partners, teachers, pupils, loans and red lines."""

from rules.tempest.guessing import cues
from rules.tempest.guessing.evidence import is_idle
from rules.tempest.guessing.reader import Reader
from rules.tempest.guessing.sketch import Topic
from rules.tempest.guessing.things import ITEM, NAME
from rules.tempest.parsing.instructions import Command, Field, Verb


def read_people(reader: Reader) -> None:
    for cue, name in (("teacher", Field.TEACHER), ("partner", Field.WITH)):
        for span, people in _meant(reader, cue):
            plan = reader.owner(span)
            if plan and (
                reader.is_new(plan) or reader.letter.has("change_verb", reader.letter.sentence(span.start))
            ):
                known = plan.fields.get(name, "").split("; ") if name is Field.WITH else []
                people = [
                    each for each in (*known, *people) if each not in ("", plan.fields.get(Field.TEACHER))
                ]
                if people:
                    plan.fields[name] = "; ".join(dict.fromkeys(people))
                reader.heard(span, plan)
    for span, people in _meant(reader, "pupil"):
        _order(reader, span, Verb.TEACH, people[0])
    _read_loans(reader)


def _meant(reader: Reader, cue: str) -> list[tuple[range, list[str]]]:
    """Return each place where the cue is meant, with the contacts that it names."""
    letter, found = reader.letter, []
    for span in letter.find(cue):
        ids = [word.number for word in letter.words[span.start : span.stop] if word.text.startswith(NAME)]
        is_denied = letter.precedes("denied", span) or letter.precedes("not_together", span)
        if ids and all(ids) and not is_denied and not is_idle(letter, span[:1]):
            found.append((span, [letter.view.name_of(each) for each in ids]))
    return found


def _order(reader: Reader, span: range, verb: Verb, rest: str) -> None:
    commands = reader.sketch.commands
    if not any(each.verb is verb and rest.split()[0].lower() in each.rest.lower() for each in commands):
        commands.append(Command("", verb, rest))
    reader.heard(span)


def _read_loans(reader: Reader) -> None:
    """A gift is for good, so it takes words that say so. Any other handing over is a loan."""
    letter = reader.letter
    for span, people in _meant(reader, "loan"):
        is_gift = letter.has("for_good", letter.sentence(span.start)) and not letter.has(
            "not_for_good", letter.line(span.start).words
        )
        for place in letter.places(ITEM, span):
            item = letter.words[place].items[0]
            if item.lendable and item in letter.view.sheet.items:
                _order(reader, span, Verb.GIVE if is_gift else Verb.LEND, f"{item.name} TO {people[0]}")
                for plan in reader.sketch.holders(item.name):
                    plan.dice = [name for name in plan.dice if name != item.name]


def read_red_lines(reader: Reader) -> None:
    """A red line is the rest of its sentence, or the list below it. With no one Action, it binds them all."""
    letter, sketch = reader.letter, reader.sketch
    for span in letter.find("red_line"):
        sentence = letter.sentence(span.start)
        if not sketch.plans or cues.has("no_red_line", letter.say(sentence)):
            continue
        rest = range(span.stop, sentence.stop)
        marks = [place for place in rest[:12] if letter.words[place].text in (":", "-")]
        rest = range(marks[0] + 1, sentence.stop) if marks else rest
        spans = [rest if marks else sentence]
        if not letter.topic(rest) and (marks or not letter.topic(sentence) or letter.asks(span.start)):
            below = [line for line in letter.lines if line.words.start >= sentence.stop][:8]
            entries = next((n for n, line in enumerate(below) if not line.is_entry), len(below))
            following = [letter.sentence(sentence.stop)] if sentence.stop < len(letter.words) else []
            spans = [line.words for line in below[:entries]] or following
        elif letter.asks(span.start) and not letter.has("request", sentence):
            continue
        words = "; ".join(" ".join(letter.quote(each).split()).strip(" -•*.?") for each in spans)
        owner = reader.owner(span)
        if owner is None and not reader.new and not letter.has("every_action", sentence):
            sketch.ask(Topic.WHICH_ACTION)
            continue
        for plan in [owner] if owner and not letter.has("every_action", sentence) else sketch.plans:
            if words not in (had := plan.fields.get(Field.RED_LINES, "")):
                plan.fields[Field.RED_LINES] = f"{had}; {words}" if had else words
        for each in (span, *spans):
            reader.heard(each)
