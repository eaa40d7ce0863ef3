from gateway.game.inbox import processing
from gateway.game.inbox.intake import Arrival, accept
from gateway.game.inbox.processing import process_waiting
from gateway.store.tables.inbox import Fate, Wait
from tests.story import address, extract_waiting, letter, prose


def arrive(story, message):
    """Read as far as can be without the attachment reader."""
    sender, to = message["From"].addresses[0].addr_spec, [address("ben")]
    with story.game.writing() as work:
        accept(work, Arrival(message.as_bytes(), envelope_from=sender, envelope_to=to, trusted=True))
    while process_waiting(story.game):
        pass


def test_a_letter_waits_for_the_attachments_of_an_earlier_one_of_its_thread_and_of_no_other(story):
    first = letter("ada", "ben", prose(20), "The chart")
    first.add_attachment(prose(40), filename="chart.txt")
    afterthought = letter("ada", "ben", prose(20), "Re: The chart")
    afterthought["In-Reply-To"] = first["Message-ID"]
    for message in (first, afterthought, letter("ada", "ben", prose(20), "Re: Supper")):
        arrive(story, message)
    assert [mail["Subject"] for mail in story.inbox("ben")] == ["Re: Supper"]

    story.catch_up()
    _, chart, second = story.inbox("ben")
    assert (chart["Subject"], second["In-Reply-To"]) == ("The chart", chart["Message-ID"])


def test_one_writers_many_attachments_do_not_hold_up_anothers(story):
    for number, writer in enumerate(["ada", "ada", "ada", "cleo"]):
        message = letter(writer, "ben", prose(20), f"Page {number}")
        message.add_attachment(prose(40), filename="page.txt")
        arrive(story, message)
    extract_waiting(story.game)
    process_waiting(story.game)
    assert [mail["Subject"] for mail in story.inbox("ben")] == ["Page 3"]


def test_a_reply_behind_others_is_routed_when_they_have_gone_and_never_read_as_an_attachment(story):
    for _ in range(3):
        message = letter("ada", "ben", prose(20), "Re: The chart")
        message.add_attachment(prose(40), filename="chart.txt")
        arrive(story, message)
    arrive(story, letter("cleo", "ben", last := prose(20), "Re: The chart"))
    assert (story.inbound(4).waits_for, story.inbound(4).behind_id) == (Wait.EARLIER_LETTER, 3)

    assert [extract_waiting(story.game) for _ in range(4)] == [1, 1, 1, 0]
    story.catch_up()
    assert len(story.inbox("ben")) == 4 and last in story.last("ben")
    assert story.inbound(4).waits_for is None


def test_a_message_whose_attachments_cannot_be_read_is_set_aside_and_blocks_nothing(story, monkeypatch):
    def broken(_mail):
        raise RuntimeError

    monkeypatch.setattr(processing, "extract", broken)
    first = letter("ada", "ben", prose(20), "The chart")
    first.add_attachment(prose(40), filename="chart.txt")
    arrive(story, first)
    arrive(story, letter("ada", "ben", text := prose(20), "Re: The chart"))
    story.catch_up()
    assert story.inbound(1).fate is Fate.FAILED
    assert story.inbox("ben", text)
