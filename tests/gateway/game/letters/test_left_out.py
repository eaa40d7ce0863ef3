import email

import pytest

from gateway.store.tables.inbox import Fate
from tests.gateway.mail.wrapped import SIGNER, attribute, signed, winmail, winmail_file
from tests.story import REAL_NAME, address, letter, prose, real


def with_file(text, data, kind, name):
    message = letter("ada", "ben", text)
    message.add_attachment(data, *kind.split("/"), filename=name)
    return message


def with_header(name, value):
    message = letter("ada", "ben", "Open it at https://mail.example/x")
    message[name] = value
    return message


@pytest.mark.parametrize(
    ("message", "advice"),
    [
        (with_header("X-CallingTelephoneNumber", "IPM.Note"), "Recall does not work"),
        (with_header("X-Gm-Locker", "<1>"), "confidential mode"),
        (with_file("", b"Version: 1", "application/pgp-encrypted", "version"), "encrypted"),
        (with_file("", winmail(b"\1cut"), "application/ms-tnef", "winmail.dat"), "Rich Text"),
    ],
)
def test_a_message_with_no_letter_in_it_is_answered_and_goes_no_further(story, message, advice):
    assert story.send(message).fate is Fate.ANSWERED
    (notice,) = story.inbox("ada")
    assert advice in notice and not story.inbox("ben") and not story.inbox("north.control")


def redirected(mail, by):
    message = email.message_from_bytes(mail.raw)
    message["Resent-From"] = real(by)
    return message


def test_a_redirect_is_answered_but_cannot_flood_or_loop(story):
    text = story.write("ada", "ben")
    fates = [story.send(redirected(story.last("ben", text), "ben"), ["cleo"]).fate for _ in range(4)]
    assert fates == [Fate.ANSWERED] * 3 + [Fate.FOR_CONTROL]
    story.wait(hours=2)
    assert story.send(redirected(story.last("ben", "redirected"), "ben"), ["cleo"]).fate is Fate.IGNORED
    assert len(story.inbox("ben", "use Forward")) == 3 and not story.inbox("cleo")


def test_a_letter_passed_on_by_a_controls_mailbox_is_no_redirect(story):
    assert story.send(with_header("Resent-From", real("control"))).fate is Fate.RELAYED


def test_one_notice_names_all_that_a_letter_lost(story):
    message = with_file(f"Write to {real('ada')} tonight.", b"BEGIN:VCALENDAR", "text/calendar", "feast.ics")
    message.add_attachment(b"BEGIN:VCARD\nFN:A cook", "text", "vcard", filename="cook.vcf")
    story.send(message)
    (notice,) = story.inbox("ada")
    assert "without feast.ics, cook.vcf" in notice and f"replaced with {address('ada')}" in notice
    assert not list(story.last("ben", "tonight").message.iter_attachments())


@pytest.mark.parametrize(
    ("text", "told"),
    [
        (f"For the car share:\n{real('ada')}", "Your real address"),
        (f"We sail for {REAL_NAME} at dawn.", "The name on your mail account"),
        (f"We sail at dawn.\n\nYours, {REAL_NAME}\nSales | {real('ada')}", None),
        (f"We sail at dawn.\n\n-- \n{real('ada')}", "without its signature"),
        ("We sail at dawn.\nSent from Sam's iPhone", None),
        (f"Yes.\n\nOn 5 Oct 2026 at 12:00, {REAL_NAME} <{real('ada')}> wrote:\n> Shall we?", None),
        (f"Is your address really {real('cleo')} then?", None),
    ],
)
def test_only_what_its_writer_typed_of_themselves_is_replaced_aloud(story, text, told):
    story.send(letter("ada", "ben", text))
    assert [told in notice for notice in story.inbox("ada")] == ([True] if told else [])
    assert "Sam" not in story.last("ben") and "home.example" not in story.last("ben").text


def test_an_apps_own_card_and_signature_go_without_a_notice(story):
    message = with_file(prose(9), f"BEGIN:VCARD\nEMAIL:{real('ada')}".encode(), "text/vcard", "me.vcf")
    message.add_attachment(b"x", "application", "pkcs7-signature", filename="smime.p7s")
    assert story.send(message).fate is Fate.RELAYED and not story.inbox("ada")


def test_a_file_in_winmail_is_checked_like_any_other(story):
    story.brief("ada", secret := prose(60))
    packed = winmail(attribute(0x800C, b"See this.\0"), winmail_file("notes.txt", secret.encode()))
    story.send(with_file("", packed, "application/ms-tnef", "winmail.dat"))
    assert [flag.policy for flag in story.flags()] == ["briefing"]


def test_an_opaque_letter_arrives_without_its_certificate(story):
    wrapped = signed(f"Content-Type: text/plain\n\n{(text := prose(9))}".encode())
    assert SIGNER.encode() in wrapped
    story.send(with_file("", wrapped, "application/pkcs7-mime", "smime.p7m"))
    assert not list(story.last("ben", text).message.iter_attachments()) and not story.inbox("ada")
