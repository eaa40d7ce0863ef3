"""Copies thread in mail apps, and a reply finds its letter even if the provider has replaced its ID."""

import re

import pytest

from gateway.store.tables.letters import Letter
from tests.story import Received, letter, reply_all


def with_id_replaced(copy):
    return Received(re.sub(rb"Message-ID: <(\w{8}).*\r", rb"Message-ID: <\1@ses.example>\r", copy.raw))


def test_references_end_with_the_parent_and_never_name_the_copy_itself(story):
    story.send(first := letter("ada", ["ben", "cleo"], "First."))
    story.send(reply_all("ben", story.last("ben"), "Second."))
    story.send(reply_all("cleo", story.last("cleo"), "Third."))
    copies = story.inbox("control")
    references = [copy["References"].split() for copy in copies]
    assert [each[-1] for each in references[1:]] == [copy["Message-ID"] for copy in copies[:-1]]
    assert not any(copy["Message-ID"] in copy["References"] for copy in copies)
    assert len({each[0] for each in references}) == 1
    assert story.inbox("ada")[0]["References"].split()[-1] == first["Message-ID"]


@pytest.mark.parametrize("answered", [0, 1, 2])
def test_a_reply_finds_its_letter_when_every_id_has_been_replaced(story, answered):
    rows = [story.send(letter("ada", ["ben", "cleo"], "First."))]
    for writer in ("ben", "cleo"):
        rows.append(story.send(reply_all(writer, with_id_replaced(story.last(writer)), f"From {writer}.")))
    answer = reply_all("control", with_id_replaced(story.inbox("control")[answered]), "A ruling.")
    answer.replace_header("Subject", "Another matter")
    letter_id = story.send(answer).letter_id
    parent_id = story.do(lambda work: work.session.get_one(Letter, letter_id).parent_id)
    assert parent_id == rows[answered].letter_id
