"""The kinds of mail that Tempest writes."""

from gateway.game.notice_types import Nature, Notice, Topic
from gateway.store.tables.cast import Character
from gateway.store.tables.letters import Kind
from gateway.store.tables.tempest_orders import OrderMail

OWN_DRAFT = Topic(OrderMail)
UNCLEAR_WORDS = Topic(OrderMail)  # Their writer has been asked what they meant.
FAVOUR = Topic(Character)  # Their orders rely on the reader.
WAITING_ORDERS = Topic(OrderMail)  # The reader is a Control who may accept them.

WAITING_ALERT = Notice("tempest/waiting", Kind.ALERT, WAITING_ORDERS)
DECIDED = Notice("tempest/decided", about=WAITING_ORDERS)
ABSENT = Notice("tempest/absent", Kind.ALERT)
NPC_NEWS = Notice("tempest/npc_news", Kind.ALERT, nature=Nature.TELLS_NO_SECRET)
NOT_A_PLAYER = Notice("tempest/not_a_player")
RESULT = Notice("turns/result", Kind.RULING)
RELEASE = Notice("turns/release", Kind.RULING)
CORRECTION = Notice("turns/correction", Kind.RULING, nature=Nature.STORY)
PLACE = Notice("turns/place", Kind.RULING, nature=Nature.STORY)
EXTENDED = Notice("turns/extended", Kind.RULING)

# What the orders desk mails to a player, by the last part of the wording's name.
FROM_THE_DESK = {
    name: Notice(f"tempest/{name}", Kind.RULING, about, nature=Nature.WELCOME if name == "welcome" else None)
    for about, names in (
        (OWN_DRAFT, ("to_confirm", "refused")),
        (UNCLEAR_WORDS, ("question",)),
        (FAVOUR, ("favour",)),
        (None, ("welcome", "turn", "reminder", "status", "deadline", "help", "news")),
        (None, ("receipt", "late", "declined", "passed", "prose")),
    )
    for name in names
}
