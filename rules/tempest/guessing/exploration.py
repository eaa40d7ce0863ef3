"""The hexes that a letter asks to explore: the free one, and any that an Action pays for."""

from rules.tempest.guessing import cues
from rules.tempest.guessing.letter import Letter, overlap
from rules.tempest.guessing.parts import Part
from rules.tempest.guessing.reader import Reader
from rules.tempest.guessing.signs import holding, is_idle, is_recalled, meant
from rules.tempest.guessing.sketch import Doubt, Topic
from rules.tempest.guessing.things import HEX
from rules.tempest.guessing.weighing import Claim, Clue, Option, choose
from rules.tempest.parsing.instructions import Field

_NEAR = 4  # Words.


def read_hexes(reader: Reader) -> None:
    letter, sketch = reader.letter, reader.sketch
    mentions: dict[str, list[range]] = {}
    for span in letter.find("hex"):
        is_set_aside = is_recalled(letter, span) or (letter.is_brief and is_idle(letter, span))
        label = letter.words[span.start].value
        is_passed_over = label != sketch.explore and letter.precedes("unchosen_before", span)
        part = reader.part_around(span)
        if part and part.plan and (field := _paid_for(letter, part, span)):
            part.plan.fields[field] = label
        elif not (is_set_aside or (letter.is_terse and is_passed_over)):
            mentions.setdefault(label, []).append(span)
    verdict = choose(_options(reader, mentions))
    chosen, span = verdict.best.outcome, verdict.best.claims[0].span
    if verdict.rival.outcome != chosen:
        labels = sorted(filter(None, (chosen, verdict.rival.outcome)))
        is_open = chosen and span and all(_may_be_only_a_place(reader, each) for each in mentions[chosen])
        reader.choices.append((0 if is_open else verdict.certainty, Doubt(Topic.WHICH_HEX, tuple(labels))))
    if labels := _alternatives(letter, [span] if span else mentions.get(chosen or "", [])):
        sketch.ask(Topic.WHICH_HEX, *labels)
        reader.heard(span)
    elif span:
        sketch.explore = chosen
        reader.heard(span)
    elif not (sketch.explore or mentions) and meant(letter, "will_explore"):
        sketch.ask(Topic.WHICH_HEX)


def _options(reader: Reader, mentions: dict[str, list[range]]) -> list[Option[str | None]]:
    letter, chosen = reader.letter, reader.sketch.explore
    state = {
        "one is chosen": chosen,
        "new Actions, and none chosen": reader.new and not chosen,
        "no Actions": not reader.sketch.plans,
    }
    options = [Option(chosen, [Claim.of("no hex", "as it is", *holding(state))])]
    last = max((span.start for spans in mentions.values() for span in spans), default=0)
    for label, spans in mentions.items():
        clues = []
        for span in spans:
            signs = {
                "is home": label == letter.view.sheet.home,
                "is already chosen": label == chosen,
                "the only hex": len(mentions) == 1,
                "the last hex": span.start == last,
                "before the Actions": reader.is_early(span),
            }
            tables = ("meant", "hex", *["another hex"] * bool(chosen))
            clues.append(Clue(tables, [*reader.signs(span), *holding(signs)], span))
        options.append(Option(label, [Claim(clues)]))
    # `Don't explore C3` says nothing against another hex that is already chosen.
    is_of_another = chosen and chosen not in mentions
    spans = [each for each in letter.find("exploring") if not (is_of_another and letter.follows("hex", each))]
    spans += mentions.get(chosen or "", ())
    refusals = [
        Clue(("stay home",), [*reader.signs(span), *["of a choice"] * bool(chosen)], span) for span in spans
    ]
    return options + [Option[str | None](None, [Claim(refusals)])] * bool(refusals)


def _alternatives(letter: Letter, spans: list[range]) -> list[str]:
    """Return both hexes of `C3 or C4`, if the writer leaves the choice open."""
    for span in (each for each in spans if not letter.asks(each.start) or letter.is_terse):
        nearby = range(max(span.start - _NEAR, 0), min(span.stop + _NEAR, len(letter.words)))
        if letter.has("either_hex", nearby):
            return [letter.words[place].value for place in letter.places(HEX, nearby)]
    return []


def _may_be_only_a_place(reader: Reader, span: range) -> bool:
    """`Rob the mint in B3` and `visit B3` say where something happens, and may not ask to explore it."""
    letter, sentence = reader.letter, reader.letter.sentence(span.start)
    is_in_an_action = any(part.funding.start in sentence for part in reader.parts)
    is_a_setting = (
        is_in_an_action and letter.topic(letter.clause(span)) and letter.precedes("place_before", span)
    )
    is_visited = letter.is_brief and letter.precedes("visit_before", span)
    return bool(is_a_setting or is_visited) and not letter.has("explore", sentence)


def _paid_for(letter: Letter, part: Part, span: range) -> Field | None:
    """Return the line that the hex fills, if the part's Effort is spent on exploring or visiting it."""
    sentence, amount = letter.sentence(span.start), part.funding
    if not part.amount or amount.start not in sentence or letter.has("free", letter.clause(span)):
        return None
    after, before = range(amount.stop, span.stop), overlap(range(sentence.start, amount.start), part.span)
    is_paid_after = span.start in before and not letter.follows("spent_on", amount)
    if cues.is_only("pays_for", letter.say(after)) or (
        is_paid_after and cues.is_only("paid_with", letter.say(before))
    ):
        return Field.EXPLORE
    # In `3 on the mint, and visit B3` the visit is no part of the Action.
    is_its_purpose = is_paid_after or (span.start in after and not letter.has_break(after[1:]))
    is_visited = letter.precedes("visit_before", span) and not letter.has("explore", letter.clause(span))
    return Field.VISIT if is_its_purpose and is_visited else None
