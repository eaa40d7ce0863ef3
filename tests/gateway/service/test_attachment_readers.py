import queue
import threading

from gateway.game.inbox import processing
from gateway.game.inbox.intake import Arrival, accept
from gateway.game.inbox.processing import process_waiting
from gateway.service.workers import AttachmentReaders
from tests.story import address, letter, real


def test_one_writers_album_delays_nobody_else(story, monkeypatch):
    begun, album_is_read = queue.Queue(), threading.Event()

    def extract(mail, recall):
        begun.put(mail.content.subject)
        if mail.content.subject == "First album":
            album_is_read.wait()
        return []

    monkeypatch.setattr(processing, "extract", extract)
    for writer, subject in (("ada", "First album"), ("ada", "Second album"), ("cleo", "A logo")):
        message = letter(writer, "ben", "Look.", subject)
        message.add_attachment(b"x", "image", "png", filename="a.png")
        with story.game.writing() as work:
            accept(
                work,
                Arrival(
                    message.as_bytes(), envelope_from=real(writer), envelope_to=[address("ben")], trusted=True
                ),
            )
    process_waiting(story.game)

    with AttachmentReaders(story.game).worker:
        try:
            assert {begun.get(timeout=30), begun.get(timeout=30)} == {"First album", "A logo"}
        finally:
            album_is_read.set()
        assert begun.get(timeout=30) == "Second album"
    for thread in threading.enumerate():
        if thread.name == "attachments":
            thread.join()
    assert begun.empty()
