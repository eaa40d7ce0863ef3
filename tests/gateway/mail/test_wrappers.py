"""Letters and files that come wrapped: in winmail.dat, or in an opaque signature."""

import struct

import pytest
from compressed_rtf import compress
from hypothesis import given, settings
from hypothesis import strategies as st

from gateway.mail.message import OverLimit
from gateway.mail.parse import read_mail
from gateway.mail.stubs import Stub, missed_files, stub_kind
from tests.gateway.mail.samples import multipart, part, read
from tests.gateway.mail.wrapped import attribute, properties, signed, winmail, winmail_file

CHART = winmail_file("CHART~1.TXT", b"North", properties({0x3707: "Sea chart é.txt"}))
LETTER = b"Content-Type: text/plain; charset=utf-8\r\n\r\n" + "Café at noon.".encode()


def packed(data, text=""):
    return read_mail(multipart(part("text/plain", text), part("application/ms-tnef", data, "winmail.dat")))


def test_files_come_out_of_winmail_under_their_long_names():
    mail = packed(winmail(attribute(0x800C, b"Older words\0"), CHART), "The chart.")
    files = [(file.filename, file.content_type, file.content) for file in mail.content.attachments]
    assert (mail.new_text, files) == ("The chart.", [("Sea chart é.txt", "text/plain", b"North")])
    assert not missed_files(mail)


@pytest.mark.parametrize(
    "body",
    [
        attribute(0x9007, struct.pack("<II", 1251, 0))
        + attribute(0x800C, "Да, в полдень\0".encode("cp1251")),
        attribute(0x9003, properties({0x8001: 7, 0x1000: "Да, в полдень"})),
        attribute(0x9003, properties({0x3FDE: 65001, 0x1013: "<p>Да, в полдень</p>".encode()})),
        attribute(
            0x9003,
            properties(
                {0x1009: compress(rb"{\rtf1\ansicpg1251 \'c4\'e0, \'e2 \'ef\'ee\'eb\'e4\'e5\'ed\'fc}")}
            ),
        ),
    ],
    ids=["attribute", "property", "html", "rtf"],
)
def test_the_whole_letter_comes_out_of_winmail(body):
    mail = packed(winmail(body))
    assert (mail.new_text, mail.content.attachments) == ("Да, в полдень", ())


@pytest.mark.parametrize(
    "left",
    [
        winmail_file("Old mail", b"storage", properties({0x3705: 5})),
        attribute(0x8008, b"IPM.Microsoft Schedule.MtgReq\0"),
        CHART[:-9],
    ],
    ids=["attached email", "meeting", "cut short"],
)
def test_what_stays_in_winmail_is_known(left):
    mail = packed(winmail(CHART, left), "See these.")
    assert b"North" in [file.content for file in mail.content.attachments]
    assert [file.filename for file in missed_files(mail)] == ["winmail.dat"]


@pytest.mark.parametrize("data", [winmail()[:4], winmail()[:6] + bytes(40), b"not a winmail at all"])
def test_a_winmail_with_nothing_to_read_in_it_is_known(data):
    assert [file.filename for file in missed_files(packed(data, "See this."))] == ["winmail.dat"]


def test_a_blank_html_part_does_not_hide_the_letter_in_winmail():
    inside = part("application/ms-tnef", winmail(attribute(0x800C, b"At dawn.")), "winmail.dat")
    mail = read_mail(multipart(part("text/html", "<html><body> </body></html>"), inside))
    assert mail.content.text.strip() == "At dawn."


def test_a_winmail_that_gives_up_nothing_is_no_letter():
    assert stub_kind(packed(winmail(attribute(0x9003, properties({0x1009: b"not RTF"}))))) is Stub.WINMAIL


def opaque(data, name="smime.p7m"):
    return read_mail(multipart(part("application/pkcs7-mime", data, name)))


def streamed(content):
    """As a signer writes it that does not know the length beforehand."""
    pieces = b"".join(
        b"\x04%c%s" % (len(content[at : at + 9]), content[at : at + 9]) for at in range(0, 99, 9)
    )
    head = "3080 06092a864886f70d010702 a080 3080 020101 3100 3080 06092a864886f70d010701 a080 2480"
    return bytes.fromhex(head) + pieces + bytes(12)


@pytest.mark.parametrize(
    "data", [signed(LETTER), streamed(LETTER), signed("Café at noon.".encode())], ids=["der", "ber", "bare"]
)
def test_an_opaque_signature_is_taken_off(data):
    mail = opaque(data)
    assert (mail.new_text, mail.content.attachments, stub_kind(mail)) == ("Café at noon.", (), None)


def test_a_file_signed_by_itself_loses_its_certificate():
    (file,) = opaque(signed(b"%PDF-1.4"), "treaty.pdf.p7m").content.attachments
    assert (file.filename, file.content_type, file.content) == ("treaty.pdf", "application/pdf", b"%PDF-1.4")


def test_an_encrypted_letter_is_no_letter():
    assert stub_kind(opaque(bytes.fromhex("3080 06092a864886f70d010703 a080"))) is Stub.ENCRYPTED


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.integers(4, 200), st.binary(max_size=6))
def test_a_damaged_wrapper_is_read_as_far_as_it_can_be(at, noise):
    for wrap, data in ((packed, winmail(CHART, CHART)), (opaque, streamed(LETTER))):
        assert wrap(data[:at] + noise + data[at + len(noise) :]).senders


def test_a_winmail_of_too_many_files_is_refused():
    with pytest.raises(OverLimit, match="200 files"):
        packed(winmail(CHART * 201))


@pytest.mark.parametrize(
    ("subject", "text", "kind"),
    [
        ("Recall: The ledger", 'Ann would like to recall the message, "The ledger".', Stub.RECALL),
        ("Rückruf: RE: Hi", 'ann@example.org möchte die Nachricht "RE: Hi" zurückrufen.', Stub.RECALL),
        ("Recall: the fleet", 'I mean "the fleet". Bring it home.', None),
        ("Notice: Midsummer", 'Ann invites you to "Midsummer".', None),
    ],
)
def test_a_recall_is_told_from_a_letter_about_one(subject, text, kind):
    assert stub_kind(read(text, subject=subject)) is kind
