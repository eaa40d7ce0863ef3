"""What a writer asks for now and for herself, as against what she recalls, supposes, refuses or describes."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, IntEnum, auto

from rules.tempest.guessing import cues
from rules.tempest.guessing.letter import TERSE, Letter
from rules.tempest.guessing.things import ITEM, KIND, NUMBERS

_MEMORY = 80  # A remark about last turn, or a second thought, colours this many words of its line.
_LEAD, _TAIL = 7, 4  # A `not` or a `might` bears on an item from this far before it, or after.
_SCOPE = 24  # A word such as `if` governs no more than this many.


class Mood(IntEnum):
    """How surely some words are the writer's own wish for this turn."""

    IDLE = auto()  # They are about another time, another player, a fallback or the rules.
    PAST = auto()  # Their sentence is in the past tense, as a story may be.
    SHADED = auto()  # They follow talk of another time or player.
    LIVE = auto()


class Share(Enum):
    """The ways to give an amount of Effort. Each has a firm and a bare cue of the same name."""

    NUMBER = auto()
    ONE = auto()
    ALL = auto()
    REST = auto()
    FREED = auto()  # `Put that Effort on the vault`, after an Action was dropped.


@dataclass(frozen=True)
class Amount:
    span: range
    share: Share
    number: int = 1
    is_firm: bool = True  # It names Effort, as against `two on the gate`, which may be about guards.
    mood: Mood = Mood.LIVE


class Stance(IntEnum):
    SCENERY = auto()
    UNSURE = auto()  # It is named beside a `not` or a `might` that may not govern it.
    NAMED = auto()  # `She unrolls her tools.`
    ASKED = auto()
    REFUSED = auto()


@dataclass(frozen=True)
class Mention:
    """One item, or a list of them that the same words govern."""

    span: range
    names: tuple[str, ...]
    stance: Stance
    mood: Mood
    is_whole: bool  # It has a name in full.


def is_idle(letter: Letter, span: range) -> bool:
    sentence = letter.sentence(span.start)
    before = letter.say(range(max(sentence.start, span.start - _SCOPE), span.start))
    since = cues.since("now", before)
    after = letter.say(range(span.stop, letter.clause(span).stop))
    if cues.has("fallback", before) or cues.has(
        "supposing", cues.since("but", cues.without("polite_if", before))
    ):
        return True
    if cues.opens("condition", cues.without("polite_if", letter.say(sentence[:8]))):
        return True
    if cues.has("elsewhen", since) or cues.has("somebody_else", since) or cues.opens("idle_after", after):
        return True
    is_asked = letter.asks(span.start) and cues.has("asking", letter.say(sentence))
    return is_asked and (not cues.has("request", before) or letter.has("rules", sentence))


def meant(letter: Letter, cue: str) -> list[range]:
    """Return the places where the writer says this in earnest, of this turn, and does not deny it."""
    return [
        span for span in letter.find(cue) if not (is_idle(letter, span) or letter.precedes("denied", span))
    ]


def mood_of(letter: Letter, span: range) -> Mood:
    if is_idle(letter, span):
        return Mood.IDLE
    sentence, line = letter.sentence(span.start), letter.line(span.start)
    near = range(max(sentence.start, span.start - _SCOPE), min(sentence.stop, span.stop + _SCOPE))
    lead_up = cues.since("own_turn", letter.say(range(letter.clause(span).start, span.start)[-_SCOPE:]))
    if cues.has("present", letter.say(near)) and not cues.has("past", cues.since("present", lead_up)):
        return Mood.LIVE
    if letter.has("past", near):
        return Mood.PAST
    # A heading or a question sets the subject of the line below it.
    lead = letter.say(letter.introduction(span.start)) + letter.say(
        range(max(line.words.start, span.start - _MEMORY), span.start)
    )
    earlier = cues.since("present", lead)
    return (
        Mood.SHADED if cues.has("looking_back", earlier) or cues.has("somebody_else", earlier) else Mood.LIVE
    )


def distances(letter: Letter, span: range) -> dict[str, bool]:
    """Return the signs that these words are of another player, another time or an example."""
    before = letter.say(range(letter.sentence(span.start).start, span.start)[-2 * _SCOPE :])
    is_reported = cues.has("suspect_before", cues.since("own_turn", before))
    clause = cues.without("request", letter.say(letter.clause(span)))
    return {
        "hearsay": is_reported or cues.has("suspect", clause),
        "other": cues.has("third_party", cues.since("own_subject", before)),
        "aside": any(letter.has("sets_aside", label) for label in letter.labels(span.start)),
        "asks": letter.asks(span.start) and not cues.has("request", before),
    }


def is_distant(letter: Letter, span: range) -> bool:
    return any(distances(letter, span).values())


def is_suspect(letter: Letter, span: range) -> bool:
    return is_distant(letter, span) or mood_of(letter, span) is not Mood.LIVE


def is_requested(letter: Letter, span: range) -> bool:
    """Say whether words in a follow-up ask for a change, as against explaining it or what is to stay."""
    if letter.is_terse:
        return True
    sentence, clause = letter.sentence(span.start), letter.clause(span)
    if letter.has("unchanged", clause) or mood_of(letter, span) is Mood.IDLE:
        return False
    return letter.has("change_verb", range(max(sentence.start, span.start - _SCOPE), clause.stop))


def is_correction(letter: Letter, span: range) -> bool:
    """Say whether a second thought is announced in this clause, or earlier in its line."""
    start = letter.line(span.start).words.start
    return letter.has("correction", range(max(start, span.start - _MEMORY), letter.clause(span).stop))


def amounts(letter: Letter) -> list[Amount]:
    """Return the amounts of Effort that the writer may be spending, in order."""
    if not letter.view.rules.effort:
        return list(_free_actions(letter))
    return [each for each in counted(letter) if each.mood > Mood.IDLE and not is_unspent(letter, each.span)]


def counted(letter: Letter) -> list[Amount]:
    """Return all that may be an amount of Effort, whoever's it is, in order."""
    found: list[Amount] = []
    taken = {place for span in letter.find("not_effort") for place in span}
    # Beside `Effort`, a count of `dice` is likelier to be the whole pool.
    pools = set(letter.find("pool") if letter.says("effort") else ())
    for firmness in ("firm", "bare"):
        for share in Share:
            for span in letter.find(f"{firmness}_{share.name.lower()}"):
                if taken.isdisjoint(span):
                    taken.update(span)
                    is_pool = span[-1:] in pools and not letter.has("effort", span)
                    found.append(_amount(letter, span, share, is_firm=firmness == "firm" and not is_pool))
    possible = (each for each in found if each.is_firm or _is_possible(letter, each))
    return sorted(possible, key=lambda each: each.span.start)


def even_shares(letter: Letter) -> list[range]:
    """Return the places that share Effort out evenly, as `one each` does."""
    spans = meant(letter, "each")
    nearby = {span: range(max(span.start - _LEAD, 0), span.stop + _LEAD) for span in spans}
    return [span for span in spans if letter.is_terse or letter.has("allots", nearby[span])]


def hints(letter: Letter) -> list[Amount]:
    """Return every small number, and every word for a remainder, that counts no noun and so may be Effort."""
    found = []
    for share in (Share.NUMBER, Share.REST):
        for span in letter.find(f"faint_{share.name.lower()}"):
            if not letter.topic(letter.rest(span)[:1]):
                found.append(_amount(letter, span, share, is_firm=False))
    return found


def _amount(letter: Letter, span: range, share: Share, *, is_firm: bool) -> Amount:
    number = letter.view.rules.effort if share is Share.ALL else 1
    if share is Share.NUMBER:
        place = next(place for place in span if letter.words[place].text in NUMBERS)
        number = NUMBERS[letter.words[place].text]
        span = span if is_firm else range(place, place + 1)
    return Amount(span, share, number, is_firm, mood_of(letter, span))


def _is_possible(letter: Letter, amount: Amount) -> bool:
    """A number with no unit may be Effort in a short line, or where it is given to something."""
    span, line = amount.span, letter.line(amount.span.start)
    is_given = letter.follows("goes_on", span) or letter.precedes("given", span)
    is_tied = is_given or amount.share is not Share.NUMBER or line.is_entry or len(line.words) < TERSE
    return is_tied and 0 < amount.number <= letter.view.rules.effort


def is_unspent(letter: Letter, span: range) -> bool:
    return letter.precedes("unspent_before", span) and not letter.follows("saved_for", span)


def _free_actions(letter: Letter) -> Iterator[Amount]:
    """Where Actions cost nothing, each item of a list and each mention of a kind counts as one."""
    is_listing = False
    for line in letter.lines:
        kinds = [range(place, place + 1) for place in letter.places(KIND, line.words)]
        kinds = [span for span in kinds if not (is_idle(letter, span) or letter.follows("kept", span))]
        has_story = bool(letter.topic(line.words))
        if kinds and has_story:
            for span in kinds:
                yield Amount(span, Share.ONE)
                yield from _further_entries(letter, span)
        elif has_story and (line.is_entry or (is_listing and not letter.has("farewell", line.words))):
            yield Amount(line.words[:1], Share.ONE)
        else:
            is_listing = bool(kinds)


def _further_entries(letter: Letter, kind: range) -> Iterator[Amount]:
    """`My minors are buying a hat and sleeping` names two."""
    if letter.words[kind.start].is_plural:
        rest = range(kind.stop, letter.sentence(kind.start).stop - 1)
        for place in letter.places(",", rest) or letter.places("and", rest):
            yield Amount(range(place, place + 1), Share.ONE)


def mentions(letter: Letter) -> Iterator[Mention]:
    for span in letter.find("items"):
        words, mood = [letter.words[place] for place in letter.places(ITEM, span)], mood_of(letter, span)
        is_whole = any(word.is_whole for word in words)
        stance = Stance.SCENERY if mood is Mood.IDLE else _stance(letter, span, is_whole=is_whole)
        yield Mention(span, tuple(word.items[0].name for word in words), stance, mood, is_whole)


def _stance(letter: Letter, span: range, *, is_whole: bool) -> Stance:
    before, after = letter.before(span), letter.after(span)
    is_refused = cues.ends("refuse_before", before) or letter.has(
        "unused_list", letter.introduction(span.start)
    )
    is_exchanged = cues.ends("exchange_before", before) and cues.opens("exchange_after", after)
    if is_refused or is_exchanged or cues.opens("refuse_after", after) or _is_taken_back(letter, span):
        return Stance.REFUSED
    if cues.ends("hand_before", before):
        return Stance.SCENERY
    clause = letter.clause(span)
    lead = cues.since("purpose", letter.say(range(max(clause.start, span.start - _LEAD), span.start)))
    tail = cues.until("purpose", letter.say(range(span.stop, min(clause.stop, span.stop + _TAIL))))
    lead, tail = cues.without("no_hedge", lead), cues.without("no_hedge", tail)
    if cues.ends("ask_before", before) or cues.opens("ask_after", after):
        clause_so_far = cues.without(
            "no_hedge", letter.say(range(max(clause.start, span.start - _SCOPE), span.start))
        )
        return (
            Stance.UNSURE
            if cues.has("hedge", lead) or cues.has("conditional", clause_so_far)
            else Stance.ASKED
        )
    if cues.ends("list_before", before) and cues.opens("list_after", after):
        return Stance.ASKED
    if not (is_whole or cues.ends("own_before", before) or letter.is_terse):
        return Stance.SCENERY
    if cues.has("negation", lead) or letter.has("doubting", range(clause.start, span.start)):
        return Stance.SCENERY
    is_hedged = cues.has("hedge", lead + tail) or cues.has("at_rest", tail)
    is_hedged |= letter.has("would", range(clause.start, span.start)) and letter.has("past", clause)
    is_hedged |= letter.has("might", range(clause.start, span.start))
    return Stance.UNSURE if is_hedged else Stance.NAMED


def _is_taken_back(letter: Letter, span: range) -> bool:
    """Say whether `leave it off`, or the like, follows before any other item is named."""
    sentence = letter.sentence(span.start)
    stop = letter.sentence(min(sentence.stop, letter.line(span.start).words.stop - 1)).stop
    following = letter.say(range(span.stop, min(stop, span.stop + 2 * _SCOPE)))
    following = following.partition(ITEM)[0]
    # Beside its Effort an item is surely asked for, and a later `it` is likelier to be in the story.
    return cues.has(
        "taken_back", cues.until("full_stop", following) if letter.has("unit", sentence) else following
    )
