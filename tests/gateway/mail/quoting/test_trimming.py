from gateway.mail.message import Section
from gateway.mail.quoting.additions import with_additions
from gateway.mail.quoting.trimming import trim, without_label
from tests.gateway.mail.samples import (
    ATTRIBUTION,
    OUTLOOK_FIELDS,
    message,
    read,
    read_both,
    read_html,
    with_file,
)


def test_a_passage_goes_wherever_and_however_it_is_wrapped():
    text = f"Look: the key is\nunder the *mat*. Bye.\n\n{ATTRIBUTION}\n> So the key\n> is under the mat!"
    mail = trim(read_both(text, "<p>the key is under the mat</p>"), passages=["the key is under the mat"])
    assert mail.new_text == "Look: […]*. Bye."
    assert mail.text_of(Section.QUOTED).endswith("So […]!")
    assert (mail.content.html, mail.html_segments) == (None, ())


def test_a_passage_goes_from_the_subject_too():
    assert trim(read(subject="Re: under the mat"), passages=["under the mat"]).content.subject == "Re: […]"


def test_without_its_history_a_forward_is_a_plain_letter():
    mail = trim(read(f"Look.\n\n{OUTLOOK_FIELDS}\n\nThe secret.", subject="FW: News"), history=True)
    assert (mail.content.subject, mail.content.text, mail.forward) == ("News", "Look.\n", False)


def test_inline_answers_outlive_the_history():
    mail = trim(read_html("One<blockquote type=cite>Old</blockquote>Two"), history=True)
    assert (mail.content.text, mail.content.subject) == ("One\n\nTwo\n", "Re: The ledger")


def test_words_typed_inside_the_quote_keep_their_place():
    old = "Will you come to the feast tonight?\nAnd will you bring the ledger with you?"
    first, second = old.split("\n")
    mail = read(
        f"Hello.\n\n{ATTRIBUTION}\n> {first}\n> Yes, gladly, and with bells on.\n> {second}\n\nNever."
    )
    kept = trim(with_additions(mail, [old]), history=True).content.text
    assert kept == "Hello.\n\nYes, gladly, and with bells on.\n\nNever.\n"


def test_an_attached_email_can_be_dropped():
    mail = trim(with_file("old.eml", message("Old")), attachments=[0])
    assert (mail.content.attachments, mail.forward, mail.new_text) == ((), False, "See this.")


def test_an_embedded_picture_goes_with_the_html():
    mail = trim(read_html('Look<img src="data:image/png;base64,AAAA">'), attachments=[-1])
    assert (mail.content.text, mail.content.html) == ("Look", None)


def test_the_first_line_goes_from_both_parts_and_formatting_stays():
    page = "<style>p{}</style><!-- x --><div><b>AS</b>&nbsp;CONTROL<br><i>No.</i></div>"
    mail = without_label(read_both("\nAS CONTROL\nNo.", page))
    assert mail.content.text == "No."
    assert "<i>No.</i>" in mail.content.html
    assert "CONTROL" not in mail.content.html


def test_a_first_line_below_the_quote_goes_too():
    mail = without_label(read_html("<blockquote type=cite>May I have it?</blockquote>AS CONTROL<br>No."))
    assert (mail.content.text, mail.content.html) == ("> May I have it?\nNo.", None)
