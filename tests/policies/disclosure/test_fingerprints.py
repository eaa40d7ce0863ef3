import random
from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from policies.disclosure.tracing import Run, align
from policies.disclosure.words import SHINGLE, SURE_RUN, WINDOW, fingerprints, share_a_flank, split_words

seeded = settings(derandomize=True, max_examples=100, deadline=None, database=None)
word = st.sampled_from([b"a", b"b", b"sea", b"salt", b"keep", b"gate", b"door", b"rope"])
some_words = st.lists(word, max_size=30)


def fresh(dice, count):
    return [b"w%d" % dice.getrandbits(40) for _ in range(count)]


def seeds(words, source):
    return [
        (here, there)
        for key, here, flanks in fingerprints(words)
        for other_key, there, other_flanks in fingerprints(source)
        if key == other_key and share_a_flank(flanks, other_flanks)
    ]


def test_stored_fingerprints_never_change():
    words = split_words(
        "The Duke’s coffer leaves the harbour at midnight, under nine guards and a grey sail. 公爵"
    )
    assert fingerprints(words) == [
        (13934929499064, 0, 459),
        (94427342504395, 3, 1949937),
        (70034499531344, 9, 493897),
    ]


@seeded
@given(st.lists(word, min_size=SURE_RUN, max_size=SURE_RUN), some_words, some_words, some_words, some_words)
def test_twelve_shared_words_always_share_a_fingerprint(run, a, b, c, d):
    assert seeds(a + run + b, c + run + d)


@seeded
@given(st.lists(word, min_size=SHINGLE, max_size=200))
def test_no_window_goes_without_a_fingerprint(words):
    positions = [-1, *(position for _, position, _ in fingerprints(words)), len(words) - SHINGLE + 1]
    assert all(0 < later - earlier <= WINDOW for earlier, later in pairwise(positions))


def test_about_two_words_in_nine_are_indexed():
    assert 2_100 < len(fingerprints(fresh(random.Random(1), 10_000))) < 2_350


@seeded
@given(st.integers(), st.integers(0, 40), st.integers(SURE_RUN, 80))
def test_a_paste_is_located_exactly(seed, start, length):
    dice = random.Random(seed)
    source = fresh(dice, 130)
    words = fresh(dice, 7) + source[start : start + length] + fresh(dice, 7)
    assert align(words, source, seeds(words, source)) == [[Run(7, 7 + length, start - 7)]]


@seeded
@given(st.integers(), st.integers(3, 11), st.sampled_from([(1, 1), (0, 1), (1, 0), (2, 3)]))
def test_a_change_in_every_fifteen_words_leaves_one_match(seed, first, change):
    dice = random.Random(seed)
    source = fresh(dice, 90 + first)
    words = list(source)
    for place in reversed(range(first, len(source) - 6, 15)):
        words[place : place + change[0]] = fresh(dice, change[1])
    (match,) = align(words, source, seeds(words, source))
    assert (match[0].start, match[-1].end) == (0, len(words))


def test_a_hit_that_the_words_do_not_bear_out_is_dropped():
    dice = random.Random(2)
    assert align(fresh(dice, 30), fresh(dice, 30), [(3, 3), (10, 200)]) == []


def test_repetitive_text_is_read_a_bounded_number_of_times():
    class Counted(list):
        reads = 0

        def __getitem__(self, index):
            self.reads += 1
            return super().__getitem__(index)

    source = [b"row", b"the", b"boat"] * 100
    words = Counted(source * 30)
    matches = align(
        words, source, [(here, there) for here in range(0, len(words), 3) for there in (0, 150, 291)]
    )
    assert matches[-1][-1].end == len(words)
    assert words.reads < 30 * len(words)


def test_sentences_of_one_pattern_are_not_a_passage():
    dice = random.Random(3)
    source = fresh(dice, 60)
    words = [b"other" if place > 12 and place % 4 == 0 else word for place, word in enumerate(source)]
    assert all(match[-1].end - match[0].start < 25 for match in align(words, source, [(7, 7)]))
