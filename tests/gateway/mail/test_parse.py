import base64
import quopri

import pytest

from gateway.mail import message as limits
from gateway.mail.message import Automatic, Mailbox, OverLimit
from gateway.mail.parse import read_head, read_mail
from tests.gateway.mail.samples import message, multipart, part, read, read_html, with_file

RUSSIAN = "Встретимся у старого маяка на рассвете, и не забудь принести книгу из гавани."


@pytest.mark.parametrize(
    ("text", "written_in", "label"),
    [
        ("Thief’s Tools – €5", "cp1252", "iso-8859-1"),
        ("Thief’s café", "cp1252", "us-ascii"),
        ("Thief’s café", "utf-8", "unknown-8bit"),
        ("Thief’s café", "utf-16", "us-ascii"),
        (RUSSIAN, "koi8-r", "KOI8-R"),
        (RUSSIAN, "cp1251", "unknown-8bit"),
        ("港の帳簿①", "cp932", "Shift_JIS"),
        ("港の帳簿", "iso2022_jp", "ISO-2022-JP"),
        ("朱镕基的账本", "gbk", "gb2312"),
        ("똠방각하", "cp949", "ks_c_5601-1987"),
        ("שלום", "iso8859_8", "iso-8859-8-i"),
        ("สวัสดี", "cp874", "windows-874"),
        ("plain words", "ascii", "rot13"),
    ],
)
def test_text_is_decoded_by_its_charset_and_detected_if_that_names_none(text, written_in, label):
    assert read(text.encode(written_in), kind=f"text/plain; charset={label}").new_text == text


def test_windows_1250_quoted_printable_html():
    body = quopri.encodestring("<p>Příliš žluťoučký kůň</p>".encode("cp1250"))
    mail = read(body, kind='text/html; charset="windows-1250"', Content_Transfer_Encoding="Quoted-Printable")
    assert mail.new_text == "Příliš žluťoučký kůň"


@pytest.mark.parametrize(
    ("field", "subject"),
    [
        (b"=?unknown-8bit?q?Caf=C3=A9_plans?=", "Café plans"),
        (b"Caf\xe9 plans", "Café plans"),
        (b"=?utf-8?q?Caf=C3?=\r\n =?utf-8?b?qQ?= plans", "Café plans"),
        (b"=?utf-8?q?One=0D=0ABcc:_x@example.org?=", "One  Bcc: x@example.org"),
    ],
)
def test_a_subject_is_one_decoded_line(field, subject):
    assert read_mail(b"Subject: " + field + b"\r\n\r\nHi").content.subject == subject


@pytest.mark.parametrize(
    ("field", "mailboxes"),
    [
        ("ALDA@Game.Example,", [("", "alda@game.example")]),
        (
            "=?utf-8?q?Zo=C3=AB?= <z@g.example>; Þóra <t@g.example>",
            [("Zoë", "z@g.example"), ("Þóra", "t@g.example")],
        ),
        ('"Vane, \\"Al\\"" <a@g.example>', [('Vane, "Al"', "a@g.example")]),
        ("Vane, Alda <a@g.example>", [("Vane, Alda", "a@g.example")]),
        ("a@g.example <b@g.example>", [("a@g.example", "b@g.example")]),
        ("Crew: a@g.example (Al), <b(x)@g.example>;", [("Al", "a@g.example"), ("", "b@g.example")]),
        ("undisclosed-recipients:;;", []),
        ("a@, <>", []),
    ],
)
def test_address_lists_are_read_despite_their_faults(field, mailboxes):
    assert read(Cc=field).cc == tuple(Mailbox(*pair) for pair in mailboxes)


def test_a_second_from_is_not_hidden():
    assert len(read_head(b"From: bo@example.org\r\n" + message()).senders) == 2


@pytest.mark.parametrize(
    ("field", "read_as"),
    [("[a1@example.org]", "<a1@example.org>"), ("<[a1]@x> (mine)", "<[a1]@x>"), ("a1", "<a1>"), ("<>", None)],
)
def test_message_ids_come_in_angle_brackets(field, read_as):
    assert read(Message_ID=field).message_id == read_as


def test_a_very_long_id_in_references_survives_folding():
    long = "x" * 400
    assert read(References=f"<a@b>,<{long}\r\n {long}@c>").references == ("<a@b>", f"<{long}{long}@c>")


@pytest.mark.parametrize(
    "raw",
    [
        b"From: ann@example.org\r\nSubject: Hi\r\nOne line\r\nand two",
        b"From: ann@example.org\r\r\nSubject: Hi\r\r\n\r\r\nOne line\r\r\nand two",
        b"From: ann@example.org\rSubject: Hi\r\rOne line\rand two",
        b"From: ann@example.org\r\nSubject: Hi\r\n\r\nOne line\rand\x00 two",
        b"\xef\xbb\xbfFrom ann Mon Jan  4 10:15\nFrom: ann@example.org\nSubject: Hi\n\nOne line\nand two",
        b"Received: by\nbroken\nFrom: ann@example.org\nSubject: Hi\nX-Mailer: A\n\nOne line\nand two",
    ],
    ids=["no blank line", "doubled returns", "only returns", "stray return", "mbox", "broken header"],
)
def test_broken_framing_loses_nothing(raw):
    mail = read_mail(raw)
    assert mail.senders[0].address == "ann@example.org"
    assert (mail.content.subject, mail.new_text) == ("Hi", "One line\nand two")


def test_a_line_of_2000_bytes_is_kept_whole():
    assert read("word " * 400).new_text == ("word " * 400).strip()


def test_damaged_base64_and_a_missing_boundary_still_give_text():
    body = (
        base64.b64encode(b"One")
        + b"\r\n"
        + base64.b64encode(b" and")
        + base64.b64encode(b" two").rstrip(b"=")
    )
    assert read(body, Content_Transfer_Encoding="base64 ").new_text == "One and two"
    assert read("Only text", kind="multipart/mixed; boundary=gone").new_text == "Only text"


@pytest.mark.parametrize("ending", ["\r\n", "\n", "\r"])
@pytest.mark.parametrize(
    "body",
    [
        "Preamble|--b||One|--b \t|Content-Type: text/plain||Two|--b--|Epilogue",
        "--b|--b||One|--b|Two|",
        "--b|Content-Type: multipart/mixed;| boundary=bb||--bb||One|--b||Two|--b--",
        "--b|From ann|Content-Transfer-Encoding: base64||T25l|--b||Two",
    ],
    ids=["whole", "repeated and unclosed", "inner unclosed", "mbox"],
)
def test_parts_are_found_by_their_boundaries(body, ending):
    raw = f"Content-Type: multipart/mixed; boundary=b||{body}".replace("|", ending)
    assert read_mail(raw.encode()).content.text == "One\nTwo"


def test_only_a_whole_line_is_a_boundary():
    text = "One --b\n---b\n--b too\n--b---"
    assert read(f"--b\n\n{text}\n--b--", kind="multipart/mixed; boundary=b").content.text == text


def test_text_split_around_a_picture_is_joined():
    picture = part("image/png", b"png", "map.png", "inline")
    mail = read_mail(multipart(part("text/plain", "Before"), picture, part("text/html", "<p>After</p>")))
    assert mail.new_text == "Before\nAfter"
    assert [segment.text for segment in mail.html_segments] == ["Before\nAfter"]
    assert [(item.filename, item.inline) for item in mail.content.attachments] == [("map.png", True)]


@pytest.mark.parametrize(
    "parameter",
    [
        "filename*=iso-8859-1'fr'caf%E9.txt",
        "filename*0*=utf-8''caf%C3;\n filename*1*=%A9.txt",
        'filename="=?utf-8?q?caf=C3=A9.txt?="',
        'filename="C:\\Users\\Ann Lee\\café.txt"',
    ],
)
def test_file_names_are_decoded_and_lose_their_folder(parameter):
    mail = read_mail(multipart(f"Content-Disposition: attachment; {parameter}\n\nWords"))
    assert [item.filename for item in mail.content.attachments] == ["café.txt"]


def test_a_signature_and_a_calendar_reply_are_not_body_text():
    signature = part("application/pgp-signature", "-----BEGIN PGP SIGNATURE-----", "signature.asc")
    mail = read_mail(
        multipart(part("text/plain", "Yes"), signature, part("text/calendar", "BEGIN:VCALENDAR"))
    )
    assert (mail.new_text, len(mail.content.attachments), mail.automatic) == ("Yes", 2, None)


def test_an_attached_email_is_a_forward_and_keeps_its_bytes():
    inner = message("Old words")
    mail = read_mail(
        multipart("\nLook", "Content-Type: message/rfc822\n\n" + inner.decode().replace("\r", ""))
    )
    assert (mail.forward, mail.new_text, mail.content.attachments[0].content) == (True, "Look", inner)
    assert not with_file("notes.txt", "Words").forward


@pytest.mark.parametrize(
    ("fields", "kind"),
    [
        ({"kind": "multipart/report; report-type=delivery-status"}, Automatic.BOUNCE),
        ({"From": "MAILER-DAEMON"}, Automatic.BOUNCE),
        ({"X_Failed_Recipients": "bo@example.org"}, Automatic.BOUNCE),
        ({"subject": "Undeliverable: Hi", "Return_Path": "<>"}, Automatic.BOUNCE),
        ({"kind": "multipart/report; report-type=disposition-notification"}, Automatic.RECEIPT),
        ({"subject": "Gelesen: Hi", "Auto_Submitted": "auto-generated"}, Automatic.RECEIPT),
        ({"Return_Path": "<>"}, Automatic.AUTO_REPLY),
        ({"Auto_Submitted": "auto-replied (vacation)"}, Automatic.AUTO_REPLY),
        ({"X_Autoreply": "yes"}, Automatic.AUTO_REPLY),
        ({"subject": "Reponse automatique : Hi"}, Automatic.AUTO_REPLY),
        ({"subject": "I am out of office", "Precedence": "bulk"}, Automatic.AUTO_REPLY),
        ({"Auto_Submitted": "no", "Return_Path": "<bounces@other.example>"}, None),
        ({"subject": "Read: this before you vote"}, None),
        ({"subject": "Undeliverable promises"}, None),
        ({"subject": "The Duke is out of office"}, None),
        ({"subject": "Re: Automatic reply: Hi", "X_Auto_Response_Suppress": "All"}, None),
        (
            {
                "From": "The Postmaster General <ann@example.org>",
                "Disposition_Notification_To": "a@b.example",
            },
            None,
        ),
    ],
)
def test_machines_are_told_from_people(fields, kind):
    raw = message("The parcel could not be delivered.", **fields)
    assert read_mail(raw).automatic is read_head(raw).automatic is kind


def test_a_bounce_with_no_special_headers_is_known_by_its_words():
    mail = read("Your mail to bo@example.org could not be delivered.", subject="Returned mail")
    assert mail.automatic is Automatic.BOUNCE


def test_an_attachments_charset_cannot_smuggle_a_line_break():
    mail = read("x", kind="text/csv; charset*=a''utf%0A-8")
    assert mail.content.attachments[0].charset == "utf-8"


def nested(depth):
    return "".join(f"Content-Type: multipart/mixed; boundary=b{n}\n\n--b{n}\n" for n in range(depth)).encode()


@pytest.mark.parametrize(
    ("build", "named"),
    [
        (lambda: message(b"x" * limits.MAX_MESSAGE_BYTES), "25 MB"),
        (lambda: message(b"\n" * 1_000_001), "1,000,000 lines"),
        (lambda: message("x" * 2_000_001), "2,000,000 characters"),
        (lambda: message(X_Padding="x" * 300_000), "bytes of headers"),
        (lambda: message(Cc="a@b.example," * 500), "500 recipients"),
        (lambda: nested(2000), "20 levels of MIME"),
        (lambda: multipart(*["\nx"] * 201), "200 MIME parts"),
        (lambda: message("<div>" * 100_000, kind="text/html"), "1,000 levels of HTML"),
        (lambda: message("<br>" * 200_001, kind="text/html"), "200,000 HTML tags"),
        (lambda: multipart(*[part("text/plain", "\n" * 40_000)] * 3), "100,000 lines of text"),
    ],
)
def test_a_refusal_names_its_limit(build, named):
    raw = build()
    with pytest.raises(OverLimit, match=named):
        read_mail(raw)
    assert read_head(raw).headers


def test_a_message_at_the_limits_is_read():
    assert read_mail(nested(20) + b"\nDeep").new_text == "Deep"
    assert read_mail(multipart(*["\nx"] * 200)).new_text.count("x") == 200


@pytest.mark.parametrize(
    "unit", [">", "> ", " ", "-", "a@", "<", "On 4 2027 10:15 a@b.example ", "From: ", "&"]
)
def test_a_huge_line_is_read_without_backtracking(unit):
    # Quadratic work on this much text would take hours.
    text = f"Start\n{unit * (150_000 // len(unit))}\nEnd"
    assert read(text).new_text.endswith("End")
    assert read_html(text.replace("\n", "<br>")).new_text.startswith("Start")


def test_deep_quoting_is_one_segment():
    mail = read("Top\n" + "".join(f"{'>' * depth} level {depth}\n" for depth in range(1, 1500)) + "Bottom")
    assert (mail.new_text, len(mail.segments)) == ("Top\n\nBottom", 3)
