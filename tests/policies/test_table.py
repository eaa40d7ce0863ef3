from dataclasses import replace
from importlib import import_module
from pkgutil import iter_modules

import pytest

import policies
from gateway.game.wording import BUILT_IN, Wording
from policies.disclosure.circulation import Holder, Origin
from policies.letter import (
    Exposure,
    File,
    Form,
    Layer,
    Letter,
    OrderBlock,
    Part,
    PassedFile,
    Provenance,
    Recipient,
    TellingFile,
)
from policies.policy import Policy, Setting
from policies.table import POLICIES, judge

BEN = Recipient("ben", "ben@isles.example", "Ben Thorne", Holder(2, "North"), met=True)
FERRYMAN = Recipient("ferryman", "ferryman@isles.example", "The Ferryman", Holder(3), met=True, npc=True)
PHOTO = File(0, "photo.png", Form.PICTURE)


def taken(words, origin=Origin.LETTER, layer=Layer.NEW, file=None, source=1, stem="w"):
    text = " ".join(f"{stem}{source}x{number + 200}" for number in range(words))
    provenance = Provenance(origin, f"text {source}", source)
    return Exposure(Part.of([(layer, text)], file), 0, words, layer, provenance, (BEN,), (text, 0, words))


def verdicts(letter, **settings):
    return [(finding.policy, finding.held) for finding in judge(letter, settings)]


OFFENCES = {
    "contact": Letter([Recipient.unmet("zed", "zed@isles.example", blind=False)]),
    "bcc": Letter([replace(BEN, blind=True)]),
    "forward": Letter([BEN], forward=True),
    "history": Letter([BEN], exposures=[taken(3, layer=Layer.HISTORY)]),
    "briefing": Letter([BEN], exposures=[taken(25, Origin.RESULT)]),
    "paste": Letter([BEN], exposures=[taken(61)]),
    "file": Letter(
        [BEN], passed_files=[PassedFile(PHOTO, Provenance(Origin.RESULT, "a map", 1), (BEN,), None)]
    ),
    "image": Letter([BEN], files=[PHOTO], exposures=[taken(25, file=PHOTO)]),
    "picture": Letter([BEN], files=[PHOTO]),
    "attachment": Letter([BEN], files=[File(0, "a.bin", Form.OTHER, "It is locked.")]),
    "real_address": Letter([BEN], telling_files=[TellingFile(0, "a.pdf", "Ben Thorne", own=True)]),
    "orders": Letter([BEN], order_blocks=[OrderBlock("ACTION 1\nEffort: 2")]),
    "leak": Letter([BEN], exposures=[taken(200, origin=None)]),
    "introduction": Letter([], strangers=["Ben Thorne", "Dov Ferré"]),
    "absent": Letter([], absent=["Ben Thorne"]),
    "outside": Letter([], outsiders=[""]),
}


@pytest.mark.parametrize("policy", POLICIES, ids=lambda policy: policy.name)
def test_each_policy_follows_its_setting(policy):
    name, letter = policy.name, OFFENCES[policy.name]
    assert verdicts(letter) == [(name, policy.default is Setting.HOLD)]
    assert verdicts(letter, **{name: Setting.FLAG}) == [(name, False)]
    assert verdicts(letter, **{name: Setting.OFF}) == []


@pytest.mark.parametrize("name", [policy.name for policy in POLICIES if policy.can_hold])
def test_a_hold_has_a_notice_and_a_remedy(name):
    (finding,) = judge(OFFENCES[name], {name: Setting.HOLD})
    assert (BUILT_IN / "held" / f"{finding.notice.wording}.txt").exists()
    # An introduction is confirmed, not trimmed.
    assert any(vars(finding.remedy).values()) or name == "introduction"


@pytest.mark.parametrize("name", OFFENCES)
def test_every_finding_has_a_sentence_for_control(name, tmp_path):
    (finding,) = judge(OFFENCES[name], {})
    assert Wording(tmp_path).sentence(f"desk/{name}", finding.details).endswith(".")


def test_every_policy_is_in_the_table():
    modules = [import_module(f"policies.{found.name}") for found in iter_modules(policies.__path__)]
    assert {each for module in modules for each in vars(module).values() if isinstance(each, Policy)} == set(
        POLICIES
    )


@pytest.mark.parametrize("setting", [Setting.FLAG, Setting.OFF])
def test_a_letter_to_nobody_is_held_whatever_the_setting(setting):
    nobody = Recipient.unmet("zed", "zed@isles.example", blind=False)
    assert verdicts(Letter([], unknown=[nobody]), contact=setting) == [("contact", True)]


def test_private_mail_is_judged_by_its_addresses_alone():
    assert verdicts(replace(OFFENCES["forward"], private=True, absent=["Ben"])) == [("absent", False)]


def test_words_the_sender_was_never_given_cannot_be_made_to_hold():
    (finding,) = judge(OFFENCES["leak"], {"leak": Setting.HOLD})
    assert (finding.held, finding.notice) == (False, None)


@pytest.mark.parametrize(
    ("words", "expected"),
    [(24, []), (25, [("paste", False)]), (60, [("paste", False)]), (61, [("paste", True)])],
)
def test_a_paste_is_graded_by_length(words, expected):
    assert verdicts(Letter([BEN], exposures=[taken(words)])) == expected


def test_sentences_add_up_within_one_source_only():
    assert verdicts(Letter([BEN], exposures=[taken(14), taken(14, stem="z")])) == [("paste", False)]
    assert verdicts(Letter([BEN], exposures=[taken(20), taken(20, source=2)])) == []
    assert verdicts(Letter([BEN], exposures=[taken(9, stem=stem) for stem in "abcd"])) == []


def test_passages_from_several_sources_are_held_together():
    assert verdicts(Letter([BEN], exposures=[taken(35), taken(35, source=2)])) == [("paste", True)]


def test_the_same_words_twice_count_once():
    assert verdicts(Letter([BEN], exposures=[taken(20), taken(20)])) == []


@pytest.mark.parametrize("name", ["forward", "picture", "attachment", "orders"])
def test_an_npc_may_be_sent_anything(name):
    assert verdicts(replace(OFFENCES[name], recipients=[FERRYMAN])) == []
