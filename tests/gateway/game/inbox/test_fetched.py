import pytest

from gateway.errors import Refusal
from gateway.game.admin import inbox
from gateway.game.inbox.intake import accept_fetched
from gateway.mail.message import MAX_MESSAGE_BYTES
from gateway.store.tables.inbox import Fate
from tests.story import START, letter


def test_a_message_too_large_to_fetch_can_only_be_set_aside(story):
    head = letter("ada", "ben", "", "My album").as_bytes()
    number = story.do(accept_fetched, head, START, size=MAX_MESSAGE_BYTES + 1)
    assert story.inbox("ada", "over the limit of 25 MB")
    with pytest.raises(Refusal, match="too large"):
        story.do(inbox.retry, number, actor="control")
    with pytest.raises(Refusal, match="too large"):
        story.do(inbox.vouch, number, story.member("ada"), actor="control")
    story.do(inbox.set_aside, number, actor="control")
    assert (story.inbound(number).fate, story.inbox("ben")) == (Fate.IGNORED, [])
