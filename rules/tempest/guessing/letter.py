"""A message laid out in lines, sentences and clauses. Each is a range of its words, and none is rewritten.

A line is a paragraph, a heading or an item of a list. The breaks that a mail app added do not end one.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from rules.tempest.guessing import cues
from rules.tempest.guessing.things import ACTION, ITEM, KIND, LABEL, NAME, NUMBERS, Word, read_words, say
from rules.tempest.orders import Standpoint

TERSE = 30  # A message of fewer words has no room for talk, so all that it names is meant.
_BRIEF = 60  # In a message of fewer words, plain wording is taken at its word.
_NARROWEST, _WIDEST = 58, 80  # Mail apps break lines between these widths.
_LONGEST_SENTENCE = 300
_DICTATED = 40  # More words than this with no punctuation are speech, whose sentences end at its pauses.
_LONGEST_HEADING, _LONGEST_LABEL = 12, 8
_REACH = 14  # No cue is looked for further than this from what it bears on.
_PRONOUN_REACH = 25
_PRONOUNS = {word: pair for pair in (("she", "he"), ("shes", "hes"), ("shell", "hell")) for word in pair}
_ENDINGS = re.compile(r"(?<=...)(?:ing|ery|ers?|ed|es|s|e|y)$")
# These are quoted, left unticked or struck out.
_QUOTED = re.compile(r"^[ \t]*[>\\].*|^[ \t*-]*(?:\[ ?\]|☐).*|~~.+?~~", re.MULTILINE)
_SIGNATURE = re.compile(r"^-- ?$(?:\n(?!\W*p\.?p?\.?s\b).+){1,8}", re.MULTILINE | re.IGNORECASE)
_ENTRY = re.compile(
    r"[ \t*_]*(?:[-–—*•·+] |#+ ?\d?|\(?(?:\d|[a-c]|i{1,3})[.)]\W|\d ?[-–—:|\t]\W|\d  |\||\[[ x]\])",
    re.IGNORECASE,
)
_LABEL = re.compile(
    r"[ \t*_|#(]*(\d|[a-c](?=[.)])|i{1,3}(?=[.)]))[ *]*(?:[-–—.):|\t]|(?<=#\d )|(?<=\d  ))(?!\d)",
    re.IGNORECASE,
)
_PLACES = {"a": 1, "b": 2, "c": 3, "i": 1, "ii": 2, "iii": 3}


@dataclass(frozen=True)
class Line:
    words: range
    start: int
    end: int
    paragraph: int
    is_entry: bool  # It has a bullet or a number.
    is_heading: bool
    is_title: bool  # It is a heading about the story.


def overlap(one: range, other: range) -> range:
    return range(max(one.start, other.start), min(one.stop, other.stop))


class Letter:
    def __init__(self, source: str, view: Standpoint) -> None:
        self.source, self.view = source, view
        # Blanking keeps the offsets of everything else.
        self._own = _SIGNATURE.sub(_blank, _QUOTED.sub(_blank, source))
        self.words = read_words(self._own, view)
        self._said = [f"{word.text} " for word in self.words]
        self._found: dict[str, list[range]] = {}
        self.whole = range(len(self.words))
        self.is_terse = len(self.words) < TERSE
        self.is_brief = len(self.words) < _BRIEF
        self.lines = list(self._lay_out())
        self.sentences = [each for line in self.lines for each in self._sentences(line.words)]
        self._line_at = [line for line in self.lines for _ in line.words]
        self._tops = {line.paragraph: line for line in reversed(self.lines)}
        self._sentence_at = [each for each in self.sentences for _ in each]
        self._resolve_pronouns()

    def say(self, span: range) -> str:
        return "".join(self._said[span.start : span.stop])

    def quote(self, span: range) -> str:
        """Return these words as they were typed."""
        return self.source[self.words[span.start].start : self.words[span.stop - 1].end] if span else ""

    def line(self, place: int) -> Line:
        return self._line_at[place]

    def introduction(self, place: int) -> range:
        """Return the heading, question or lead-in that stands above this word's line, or above its list."""
        line = first = self.line(place)
        for _ in range(_LONGEST_HEADING):
            above = self.line(max(line.words.start - 1, 0))
            is_a_lead_in = self.words[above.words[-1]].text in (":", "?")
            introduces = (is_a_lead_in or above.is_heading) and not above.is_entry
            if above != line and introduces and not self.has("items", above.words):
                return above.words
            if above.paragraph != first.paragraph:
                break
            line = above
        return range(0)

    def labels(self, place: int) -> list[range]:
        """Return the words before a colon that open this word's line, and those that stand above it."""
        line, above = self.line(place).words, self.introduction(place)
        opening = range(line.start, place)[:_LONGEST_LABEL]
        colons = self.places(":", opening) or self.places(".", opening[:4])
        is_a_label = len(above) < _LONGEST_LABEL and not self.places(":", above[:-1])
        is_a_label |= bool(self.places(":", above[-1:])) and self.line(place).is_entry
        top = self._tops[self.line(place).paragraph]
        found = [range(line.start, colon) for colon in colons[:1]]
        found += [self.sentence(end) for end in above[-1:] if is_a_label]
        return found + [top.words] * (top.is_heading and top.words != line and not top.is_entry)

    def sentence(self, place: int) -> range:
        return self._sentence_at[place]

    def clause(self, span: range) -> range:
        """Widen the span to the punctuation or joining word on each side."""
        sentence, start, stop = self.sentence(span.start), span.start, span.stop
        while start > sentence.start and not self._breaks[start - 1]:
            start -= 1
        while stop < sentence.stop and not self._breaks[stop]:
            stop += 1
        return range(start, stop)

    def before(self, span: range) -> str:
        """Return the words of its sentence that lead up to the span."""
        return self.say(range(max(self.sentence(span.start).start, span.start - _REACH), span.start))

    def after(self, span: range) -> str:
        return self.say(range(span.stop, min(self.sentence(span.start).stop, span.stop + _REACH)))

    def find(self, cue: str) -> list[range]:
        if cue not in self._found:
            text = "\n".join(map(self.say, self.sentences))
            self._found[cue] = [range(*places) for places in cues.find(cue, text)]
        return self._found[cue]

    def has(self, cue: str, span: range) -> bool:
        return cues.has(cue, self.say(span))

    def says(self, cue: str) -> bool:
        return bool(self.find(cue))

    def is_only(self, cue: str) -> bool:
        return cues.is_only(cue, self.say(self.whole))

    def opens(self, cue: str, span: range) -> bool:
        return cues.opens(cue, self.say(span))

    def precedes(self, cue: str, span: range) -> bool:
        return cues.ends(cue, self.before(span))

    def follows(self, cue: str, span: range) -> bool:
        return cues.opens(cue, self.after(span))

    def rest(self, span: range) -> range:
        """Return what is left of its sentence after the span."""
        return range(span.stop, self.sentence(span.start).stop)

    def split(self, span: range, cue: str) -> tuple[range, range]:
        """Return the words before the cue, and those from it on."""
        place = span.start + next(cues.find(cue, self.say(span)), (len(span), 0))[0]
        return range(span.start, place), range(place, span.stop)

    def places(self, text: str, span: range | None = None) -> list[int]:
        within = self.whole if span is None else span
        return [place for place in within if self.words[place].text == text]

    def numbers(self, span: range) -> list[int]:
        return [NUMBERS[word.text] for word in self.words[span.start : span.stop] if word.text in NUMBERS]

    def has_break(self, span: range) -> bool:
        return any(self._breaks[span.start : span.stop])

    def about(self, stems: set[str]) -> set[int]:
        """Return the places of the words that have these stems."""
        return {place for place, stem in enumerate(self._stems) if stem in stems}

    def asks(self, place: int) -> bool:
        return "? " in self.say(self.sentence(place)[-3:])

    def topic(self, span: range) -> set[str]:
        """Return the stems of the words that are about the story, and the people named."""
        return {stem for stem in self._stems[span.start : span.stop] if stem}

    @cached_property
    def whole_topic(self) -> set[str]:
        return self.topic(self.whole)

    @cached_property
    def _stems(self) -> list[str]:
        return [_stem(word) for word in self.words]

    @cached_property
    def _breaks(self) -> list[bool]:
        return [cues.is_only("break", f"{word.text} ") and not self._is_hyphen(word) for word in self.words]

    def _read_as(self, place: int, word: Word) -> None:
        self.words[place], self._said[place] = word, f"{word.text} "
        self._found = {}

    def _is_hyphen(self, word: Word) -> bool:
        return bool(re.fullmatch(r"\w-\w", self.source[word.start - 1 : word.end + 1]))

    def _lay_out(self) -> Iterator[Line]:
        text, starts = self._own, [0] if self.words else []
        for place, (one, other) in enumerate(pairwise(self.words), 1):
            gap = text[one.end : other.start]
            if "\n" in gap and (gap.count("\n") > 1 or not self._is_wrapped(place)):
                starts.append(place)
        ended, paragraph, number = f"{text}\n", 0, 0
        last_second = max((found.start() for found in re.finditer(r"(?m)^[ *|#(]*2\b", text)), default=0)
        for first, last in pairwise([*starts, len(self.words)]):
            start = text.rfind("\n", 0, self.words[first].start) + 1
            end = ended.find("\n", self.words[last - 1].end)
            paragraph += first > 0 and text.count("\n", self.words[first - 1].end, start) > 1
            typed, label = text[start:end], _LABEL.match(text, start)
            place = _PLACES.get(label[1].lower()) or NUMBERS.get(label[1], 0) if label else 0
            # A number that does not count up from 1 is an amount of Effort, unless a stop follows it.
            is_counting = start < last_second if place == 1 else place == number + 1
            if label and (is_counting or label[0].strip()[-1] in ".)" or "#" in label[0]):
                number = place
                at = next((n for n in range(first, last) if self.words[n].start == label.start(1)), first)
                self._read_as(at, replace(self.words[at], text=LABEL, number=place))
            is_short = last - first <= _LONGEST_HEADING and not typed.rstrip(" *_").endswith(
                (".", "?", ",", "!")
            )
            is_heading = is_short and not _ENTRY.match(typed.lstrip("#")) and last < len(self.words)
            words = self.words[first:last]
            is_title = is_heading and any(map(_stem, words)) and not cues.has("no_title", say(words))
            yield Line(
                range(first, last), start, end, paragraph, bool(_ENTRY.match(typed)), is_heading, is_title
            )

    def _is_wrapped(self, place: int) -> bool:
        """Say whether the line break before this word is one that a mail app made."""
        text, word = self._own, self.words[place]
        end = text.rfind("\n", 0, word.start)
        length = end - text.rfind("\n", 0, end) - 1
        following = "".join(text[end : end + _WIDEST].split()[:1])
        is_full = length <= _WIDEST and length + len(following) > _NARROWEST
        before, after = say(self.words[max(place - 3, 0) : place]), say(self.words[place : place + 5])
        if _ENTRY.match(text, end + 1) and not (is_full and cues.ends("dangling", before)):
            return False
        if cues.ends("dangling", before) or (cues.opens("hanging", after) and text[word.start].islower()):
            return is_full or (word.text not in (ACTION, KIND) and text[word.start].islower())
        return is_full and not cues.opens("new_line", after) and not cues.ends("full_line", before)

    def _sentences(self, line: range) -> Iterator[range]:
        start, is_dictated = line.start, len(line) > _DICTATED and not self.has("stop", line[:-1])
        for place in line[1:]:
            before, word, length = self.words[place - 1], self.words[place], place - start
            is_spaced = word.start > before.end and word.text not in (".", "!", "?", ")")
            is_a_label = length <= 2 and self.words[start].text == LABEL
            ending = range(max(place - 2, 0), place)
            is_stop = is_spaced and not is_a_label and cues.ends("full_stop", self.say(ending))
            is_pause = is_dictated and length > 3 and self.opens("pause", range(place, place + 4))
            if is_stop or is_pause or length == _LONGEST_SENTENCE:
                yield range(start, place)
                start = place
        yield range(start, line.stop)

    def _resolve_pronouns(self) -> None:
        """In `I forgot the cloak, please add it`, the last word is the cloak.

        `He` or `she` is another player after a contact's name, in a letter that is told in the first person.
        Otherwise either is the writer's character. From here on, `he` is the one and `she` the other.
        """
        counts = Counter(word.text for word in self.words)
        is_first_person = counts["i"] + counts["im"] > max(counts["she"], counts["he"])
        named = -_PRONOUN_REACH
        for place, word in enumerate(self.words):
            is_other = is_first_person and place - named < _PRONOUN_REACH
            if word.text.startswith(NAME) or (is_other and word.text in (*_PRONOUNS, "his")):
                named = place
            if word.text in _PRONOUNS:
                self._read_as(place, replace(word, text=_PRONOUNS[word.text][is_other]))
        for span in self.find("item_pronoun"):
            earlier = range(max(span.start - _PRONOUN_REACH, self.line(span.start).words.start), span.start)
            if (items := self.places(ITEM, earlier)) and not self.has("unit", range(items[-1], span.start)):
                word = self.words[span[-1]]
                self._read_as(span[-1], replace(self.words[items[-1]], start=word.start, end=word.end))


def _blank(found: re.Match[str]) -> str:
    return re.sub(r".", " ", found[0])


def _stem(word: Word) -> str:
    """Return enough of a word to tell that `digging` is `dig`, or nothing if it is not about the story."""
    if word.text.startswith(NAME):
        return f"{NAME} {word.number}"
    if len(word.text) < 3 or not word.text.islower() or cues.is_only("filler", f"{word.text} "):
        return ""
    stem = _ENDINGS.sub("", _ENDINGS.sub("", word.text))
    return (stem[:-1] if stem[-1] == stem[-2] else stem)[:5]
