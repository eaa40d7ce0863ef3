from dataclasses import replace
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gateway.mail.compose import Head, compose_body, compose_head
from gateway.mail.masking import Identity, Masker
from gateway.mail.masking.substitutions import Record
from gateway.mail.message import Attachment, Content, Mailbox
from gateway.mail.parse import read_mail

ALDA = Identity(
    ("wren77@example.org", "r.quill@gmail.com"), ("Rose Quill",), "Alda Venn", "alda@game.example"
)
BRAM = Identity(("bob@example.net",), ("Bob Stone",), "Bram Holt", "bram@game.example")
MASKER = Masker([ALDA, BRAM])


def masked(text="", html=None, attachments=(), writer=ALDA, subject=""):
    content = MASKER.mask(Content(subject, text, html, tuple(attachments)), writer)
    assert not MASKER.leaks(content)
    return content


def called(*names):
    return replace(ALDA, real_names=names)


@pytest.mark.parametrize(
    ("written", "delivered"),
    [
        ("Write to WREN77@Example.ORG.", "Write to alda@game.example."),
        ("wren77+game@example.org", "alda@game.example"),
        ("r.q.uill+x@googlemail.com, rquill@gmail.com", "alda@game.example, alda@game.example"),
        ("...wren77@example.org.Thanks", "...alda@game.example.Thanks"),
        ("mewren77@example.orgnow", "mealda@game.examplenow"),
        ("https://x.example/?u=wren77%40example.org&a=1", "https://x.example/?u=alda%40game.example&a=1"),
        ("data=05%7Cwren77%2540example.org%7C", "data=05%7Calda%40game.example%7C"),
        ("wren\u200b77＠example.org", "alda@game.example"),
        ("> at <wren77@exam\n> ple.org> wrote:", "> at <alda@game.example> wrote:"),
        ("to\nwren77@example.org\nand", "to\nalda@game.example\nand"),
    ],
)
def test_the_writers_address_becomes_their_game_address(written, delivered):
    assert masked(written).text == delivered


@pytest.mark.parametrize(
    ("written", "delivered"),
    [
        ("data=05*7C02*7Cwren77*40example.org*7C9f", "data=05*7C02*7Calda*40game.example*7C9f"),
        ("-257Cwren77-2540example.org-257C", "-257Calda-2540game.example-257C"),
        ("u-3DWren77-2Bgame-40example-2Eorg&d=1", "u-3Dalda-40game.example&d=1"),
        ("u=wren77*example.org__;QA", "u=alda*game.example__;QA"),
        ("/personal/r_quill_gmail_com/Doc", "/personal/alda_game_example/Doc"),
        ("rquill_gmail.com%23EXT", "alda_game_example%23EXT"),
        ("-7Cwren77-40exam\n> ple.org-7C", "-7Calda-40game.example-7C"),
        ("*7Cbob*40example.net*7C", "*7Cremoved*40address.invalid*7C"),
        ("jimbob_example_net/wren77.example.org", "jimbob_example_net/wren77.example.org"),
    ],
)
def test_an_address_is_found_as_links_spell_it(written, delivered):
    content = masked(f"https://x.example/{written}", f'<a href="https://x.example/{written}">')
    assert content.text == f"https://x.example/{delivered}"
    assert "\n" in written or delivered in content.html


@pytest.mark.parametrize(
    ("head", "delivered"),
    [
        ("From: Bram <bram@game.example>\nSent: Monday\nTo: {}", "[name removed] <[address removed]>"),
        ("> *Von:* bram@game.example\n> *Cc:* orders@game.example; {}", "[name removed] <[address removed]>"),
        ("From: The Bank <bank@example.com>\nTo: {}", "R Home <r.home@example.com>"),
    ],
)
def test_the_mailbox_behind_an_alias_goes_from_the_quoted_head_of_our_letter(head, delivered):
    content = masked(head.format("R Home <r.home@example.com>"), '<a href="mailto:r.home@example.com">')
    assert content.text == head.format(delivered)
    assert ("r.home" in content.html) == ("r.home" in delivered)


def test_the_mailbox_that_a_link_filter_names_goes_too():
    link = "https://x.safelinks.example/?url=a&data=05%7C02%7Cr.home%40example.com%7C9f"
    assert "r.home" not in masked(link).text


@pytest.mark.parametrize(
    ("written", "delivered"),
    [
        ("Sent from Rose's iPhone", "Sent from Alda Venn's iPhone"),
        ("> Sent from Rosie’s iPad Pro", "> Sent from Alda Venn’s iPad Pro"),
        ("Sent from rose's Galaxy S24", "Sent from Alda Venn's Galaxy S24"),
        ("Envoyé de l'iPhone de Rosie", "Envoyé de l'iPhone de Alda Venn"),
        ("Von Roses iPhone gesendet", "Von Alda Venns iPhone gesendet"),
        ("Von Robins iPhone gesendet", "Von Alda Venns iPhone gesendet"),
        ("Sent from robin's iphone", "Sent from Alda Venn's iphone"),
        ("Von meinem iPhone gesendet", None),
        ("Sent from Bram Holt's iPhone", None),
        ("Sent from my iPhone", None),
        ("Sent from Rose's tower\nI stole Rose's iPhone", None),
    ],
)
def test_a_phone_does_not_name_its_owner(written, delivered):
    assert masked(f"Bye\n{written}").text == f"Bye\n{delivered or written}"


def test_each_substitution_is_recorded_once_with_its_place():
    record, page = Record(), '<b>Rose</b> Quill <a href="mailto:bob@example.net">'
    file = Attachment("rose_quill.txt", "text/plain", b"wren77@example.org")
    MASKER.mask(Content("", "We sail for Rose Quill at dawn.", page, (file,)), ALDA, record)
    assert record.made == [
        ("the text", "We sail for ", "Rose Quill", "Alda Venn", " at dawn."),
        ("the text", "", "bob@example.net", "[address removed]", ""),
        ("a file's name", "", "rose_quill", "Alda Venn", ".txt"),
        ("Alda Venn.txt", "", "wren77@example.org", "alda@game.example", ""),
    ]


def test_a_substitution_is_shown_among_whole_words():
    MASKER.mask(Content("", f"{'x' * 50} to Rose Quill by {'y' * 50}"), ALDA, record := Record())
    assert (record.made[0].before, record.made[0].after) == ("… to ", " by …")


def test_another_persons_details_do_not_tell_whom_they_play():
    assert masked("Bob Stone <bob@example.net>").text == "[name removed] <[address removed]>"


@pytest.mark.parametrize(
    "text",
    [
        "jimbob@example.net, w.ren77@example.org, wren77@example.com, bram@game.example",
        "Rose waits by the gate. I ask Rose:\nwhy? She drew a rose quill, 100%40 sure &amp; all.",
        "Primrose Quillon is no relation. El Cid:a song.",
        "Bob Stone is a name from the story.",
    ],
)
def test_the_story_is_left_alone(text):
    assert masked(text).text == text


@pytest.mark.parametrize(
    ("names", "written", "delivered"),
    [
        (
            ["Rose Quill"],
            "On Monday, Rose\n> Quill <\n> wren77@example.org>",
            "On Monday, Alda Venn <\n> alda@game.example>",
        ),
        (["Rose Quill"], "From: Quill, Rose\nSent: Monday", "From: Alda Venn\nSent: Monday"),
        (["Quill, Rose M. (Sales)"], "Rose Quill\nRose M. Quill", "Alda Venn\nAlda Venn"),
        (["Rose Quill"], "Yours,\nROSE\xa0QUILL", "Yours,\nAlda Venn"),
        (["rose quill"], "Bye\nrose quill", "Bye\nAlda Venn"),
        (["Zoë O'Hara"], "Zoe\u0308 O’Hara a écrit :", "Alda Venn a écrit :"),
        (["山田 太郎"], "2027年1月4日 山田太郎さん:", "2027年1月4日 Alda Vennさん:"),
        (
            ["Rose"],
            "Rose came.\nRose <wren77@example.org> wrote:",
            "Rose came.\nAlda Venn <alda@game.example> wrote:",
        ),
        (
            ["Rose"],
            "Am 04.01.2027 um 10:15 schrieb Rose:\n> Hi",
            "Am 04.01.2027 um 10:15 schrieb Alda Venn:\n> Hi",
        ),
        (["Rose"], "Rose wrote:\n> Hi", "Alda Venn wrote:\n> Hi"),
        (["Rose"], "> *From:* Rose\n> *Sent:* Monday", "> *From:* Alda Venn\n> *Sent:* Monday"),
        (["Bram Holt", "", ",", "a@b.example"], "Bram Holt is here", "Bram Holt is here"),
    ],
)
def test_the_writers_name_goes_from_attributions_and_signatures(names, written, delivered):
    assert masked(written, writer=called(*names)).text == delivered


@pytest.mark.parametrize(
    ("written", "delivered"),
    [
        (
            'Rose Quill &lt;<a href="mailto:wren77@example.org">wren77@example.org</a>&gt;',
            'Alda Venn &lt;<a href="mailto:alda@game.example">alda@game.example</a>&gt;',
        ),
        ("<p>&#119;ren77&#x40;example&period;org &amp; co</p>", "<p>alda@game.example &amp; co</p>"),
        ("<b>wren77</b>@<wbr>example.<i>org</i>!", "<b>alda@game.example</b><wbr><i></i>!"),
        ("<b>Rose</b>&nbsp;<span>Quill</span>", "<b>Alda Venn</b><span></span>"),
        ('<img alt="Rose Quill">', '<img alt="Alda Venn">'),
        ('<blockquote cite="mid:1@home.example">', "<blockquote >"),
    ],
)
def test_html_keeps_its_shape(written, delivered):
    assert masked(html=written).html == delivered


def test_a_game_name_is_text_in_html():
    assert masked(html="Rose Quill", writer=replace(ALDA, name="A & <B>")).html == "A &amp; &lt;B&gt;"


def test_a_control_writing_as_an_npc_becomes_the_npc():
    npc = replace(ALDA, name="The Ferryman", address="ferryman@game.example")
    assert (
        masked("Rose Quill <wren77@example.org>", writer=npc).text == "The Ferryman <ferryman@game.example>"
    )


def test_game_addresses_on_a_shared_host_are_not_taken_for_real_ones():
    writer = Identity(("aldavenn@gmail.com",), (), "Alda Venn", "game+aldavenn@gmail.com")
    masker = Masker([writer])
    content = masker.mask(Content("", "game+aldavenn@gmail.com, aldavenn@gmail.com"), writer)
    assert content.text == "game+aldavenn@gmail.com, game+aldavenn@gmail.com"
    assert not masker.leaks(content)


def test_parts_that_only_identify_the_sender_are_dropped():
    files = [
        Attachment("signature.asc", "application/pgp-signature", b"x"),
        Attachment("smime.p7s", "application/octet-stream", b"x"),
        Attachment("me", "application/octet-stream", b"BEGIN:VCARD"),
        Attachment("", "text/calendar", b"x"),
        Attachment("chart.pdf", "application/pdf", b"%PDF \xff"),
    ]
    assert masked(attachments=files).attachments == (files[-1],)
    armoured = "Hi\n-----BEGIN PGP SIGNATURE-----\n\nabc\n-----END PGP SIGNATURE-----"
    assert masked(armoured).text == "Hi\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-be", "utf-32", "cp1252"])
def test_a_text_file_is_masked_in_its_own_encoding(encoding):
    file = Attachment("notes.txt", "application/octet-stream", "é wren77@example.org".encode(encoding))
    assert masked(attachments=[file]).attachments[0].content.decode(encoding) == "é alda@game.example"


def test_subjects_and_file_names_are_masked():
    files = [Attachment(name, "image/png", b"x") for name in ("rose_quill-map.png", "wren77@example.org.png")]
    content = masked(subject="From wren77@example.org", attachments=files)
    assert content.subject == "From alda@game.example"
    assert [file.filename for file in content.attachments] == ["Alda Venn-map.png", "alda@game.example.png"]


def test_a_picture_keeps_its_place_and_loses_its_providers_name():
    picture = Attachment("a.png", "image/png", b"x", "part1.AB@home.example", inline=True)
    content = masked("[cid:part1.AB@home.example]", '<img src="cid:part1.AB%40home.example">', [picture])
    new_id = content.attachments[0].content_id
    assert "home.example" not in new_id
    assert (content.text, content.html) == (f"[cid:{new_id}]", f'<img src="cid:{new_id}">')


def attached(raw):
    return Attachment("fwd.eml", "message/rfc822", raw)


def test_an_attached_email_is_written_anew():
    raw = (
        b"Received: from laptop.home.example\nFrom: R Q <wren77@example.org>\n"
        b"To: Bob Stone <bob@example.net>\n"
        b"Message-ID: <1@home.example>\nSubject: Plans\nDate: Mon, 4 Jan 2027 10:15:00 +0900\n"
        b"Content-Transfer-Encoding: base64\n\nTWFpbCB3cmVuNzdAZXhhbXBsZS5vcmc=\n"
    )
    assert MASKER.leaks(Content("", "", None, (attached(raw),)))
    clean = masked(attachments=[attached(raw)]).attachments[0].content
    mail = read_mail(clean)
    assert mail.senders == (Mailbox("Alda Venn", "alda@game.example"),)
    assert (mail.content.subject, mail.content.text.strip()) == ("Plans", "Mail alda@game.example")
    assert not [trace for trace in (b"home.example", b"Bob", b"bram", b"+0900") if trace in clean]


def test_emails_nested_too_deep_to_mask_are_left_out():
    raw = b"Subject: a\n\nwren77@example.org\n"
    for _ in range(5):
        raw = b"Subject: a\r\n" + compose_body(Content("", "See", None, (attached(raw),)))
    clean = masked(attachments=[attached(raw)]).attachments[0].content
    assert b"wren77" not in clean and b"left out" in clean


def test_the_last_check_reads_bodies_and_encoded_headers():
    sender = Mailbox("Alda", ALDA.address)
    head = Head(sender, [sender], [], "Hi", datetime(2027, 1, 4, tzinfo=UTC), "<1@g>", "<bob@example.net>")
    clean = Content("Hi", "Hello")
    assert not MASKER.leaks(clean, compose_head(head))
    assert MASKER.leaks(clean, compose_head(replace(head, subject="é" * 17 + " bob@example.net é")))
    assert MASKER.leaks(replace(clean, html="<b>R.Quill</b>&#64;gmail.com"))
    assert MASKER.leaks(replace(clean, text="mailto:bob%40example.net"))
    for spelled in ("&lt;bob&commat;example.net&gt;", "&quot;bob&#37;40example.net", "bob&#64example.net"):
        assert MASKER.leaks(replace(clean, html=spelled))


PIECES = [
    "wren77",
    "bob",
    "@",
    "%40",
    "&#64;",
    "example.org",
    "example.net",
    "+x",
    ".",
    "'",
    " ",
    "\n",
    "<b>",
    "</b>",
]


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.sampled_from([*PIECES, "bob@example.net", "wren77@example.org", "Rose Quill"]), max_size=12)
)
def test_the_last_check_never_stops_a_masked_letter(pieces):
    text = "".join(pieces)
    content = masked(text, text)
    assert "wren77@example.org" not in content.text + content.html
