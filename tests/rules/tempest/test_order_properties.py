import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rules.tempest.grammar import has_order_lines, read_orders
from rules.tempest.orders import Action, Die, Handover, Orders
from rules.tempest.parsing.quotation import FORM_OPENING, OPENING, quoted_orders
from rules.tempest.printing import print_orders
from tests.ordering import BEN, DOV, ITEMS, SPYGLASS, VIEW, advice, attempt, entered

seeded = settings(derandomize=True, max_examples=150, deadline=None, database=None)

WORDS = [
    *(
        "ACTION",
        "action",
        "1",
        "2",
        "two",
        "0",
        "Effort",
        "effort 1",
        "Using",
        "With",
        "Explore",
        "EXPLORE",
        "C3",
    ),
    *(
        "END",
        "LEND",
        "GIVE",
        "TO",
        "from",
        "CANCEL",
        "TEACH",
        "INTRODUCE",
        "Plan",
        "Red lines",
        "Visit",
        "or",
    ),
    *("Sea Legs", "Salt, Smoke", "and", "Thief's Tools", "Ben", "Dov", "HELP", f"{OPENING} ·", FORM_OPENING),
    *(
        ":",
        ",",
        ".",
        "-",
        "*",
        "|",
        "\t",
        "(",
        ")",
        ">",
        "\\",
        "\n",
        "\n",
        "\n\n",
        "\nEffort: 1\n",
        "\nACTION 2:",
    ),
]
scraps = st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=25).map(" ".join)
people = st.sampled_from([contact.id for contact in VIEW.contacts])
places = st.none() | st.sampled_from(VIEW.sheet.in_range(VIEW.hexes))
titles = st.sampled_from(
    ["Raid", "One effort more", "Sneak in, using the dark", "END", "Explore C3", "Ça ira: 2"]
)
DICE = [
    *(Die(item.name, item) for item in ITEMS),
    Die("Spyglass", SPYGLASS, DOV),
    Die("Pitch and Tar", None, BEN),
]


def as_stored(text):
    """A description as the reader keeps it, whatever its lines look like."""
    escaped = "\n".join(line and f"\\{line}" for line in text.splitlines())
    return read_orders(f"ACTION 1: X\nEffort: 1\n{escaped}\nEND", VIEW).instructions[0].description


@st.composite
def legal_orders(draw):
    efforts = draw(st.sampled_from([(), (1,), (3,), (2, 1), (1, 1, 1)]))
    dice = list(draw(st.permutations(DICE)))
    actions = [
        Action(
            number=number,
            title=draw(titles),
            effort=effort,
            dice=tuple(dice.pop() for _ in range(draw(st.integers(0, 3)))),
            description=as_stored(draw(scraps)),
            red_lines=draw(st.sampled_from(["", "no blood, effort 2; END"])),
            partner_ids=tuple(draw(st.lists(people, unique=True))),
            explore=draw(places),
            visit=draw(places),
            teacher_id=draw(st.none() | people),
        )
        for number, effort in enumerate(efforts, start=1)
    ]
    spare = [item for item in ITEMS if item.lendable and Die(item.name, item) in dice]
    handovers = [Handover(item, draw(people), draw(st.booleans())) for item in spare if draw(st.booleans())]
    pupils = sorted(draw(st.sets(people)))
    introductions = draw(st.sampled_from([(), ((BEN, DOV),)]))
    return Orders(tuple(actions), draw(places), tuple(handovers), tuple(pupils), introductions)


def check_any_text(text):
    has_order_lines(text)
    quoted_orders(text, read_orders("", VIEW), VIEW)
    change = attempt(text)
    orders = change.orders
    advice(orders, VIEW)
    assert not (change.faults and orders)
    assert orders.effort_left >= 0 and all(
        each.effort >= 1 and len(each.dice) <= 3 for each in orders.actions
    )
    assert entered(print_orders(orders, VIEW)) == orders


@seeded
@given(legal_orders())
def test_what_is_printed_reads_back(orders):
    assert entered(print_orders(orders, VIEW)) == orders


@seeded
@given(st.sampled_from(["", "ACTION 1: X\nEffort: 1\n", "action 1 effort 1 "]), scraps)
def test_any_text_gives_legal_orders_or_changes_nothing(opening, text):
    check_any_text(opening + text)


@pytest.mark.parametrize(
    "text",
    [
        "ACTION 1: X\nEffort: 1\nUsing: " + "a, " * 9000,
        "ACTION 1\nTitle\t:Chart\nEffort: 1\nRed lines:_none_ of that",
        "ACTION 1: X" + ", effort 1" * 3000,
    ],
    ids=lambda text: ascii(text[:40]),
)
def test_texts_that_once_went_wrong(text):
    check_any_text(text)
