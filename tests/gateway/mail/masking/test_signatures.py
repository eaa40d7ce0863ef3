import pytest

from gateway.mail.masking import Identity, Masker
from gateway.mail.message import Attachment, Content
from tests.gateway.mail.samples import ATTRIBUTION, OUTLOOK_FIELDS

ROSE = Identity(("rose@home.example",), ("Rose Quill",), "Ada Marsh", "ada@isles.example")
WORK = "Rose Quill\nHead of Research and Development\nAcme Ltd.\n+44 7700 900123"
LETTER = "Meet me at the mill."
DISCLAIMER = (
    "This email and any attachments are confidential and intended solely for the addressee. If you have "
    "received it in error, please notify Acme and delete it."
)


def masked(text, page=None, files=()):
    return Masker([ROSE]).mask(Content("Hello", text, page, files), ROSE)


def quoted(text):
    return "".join(f"> {line}\n" for line in text.split("\n"))


@pytest.mark.parametrize(
    "signature",
    [
        f"-- \n{WORK}",
        f"--\n{WORK}\n\n{DISCLAIMER}",
        WORK,
        "*Rose Quill* | Analyst\nAcme Ltd, 12 Mill Lane\nT: 0113 496 0123",
        "-- \nRose Quill",
        "-- \nAcme Ltd | rose@home.example",
        "-- \nWe make the things that you need!\nRosie, Acme\n(415) 555-0123",
        "-- \nRosie\n\nAcme\nTél. 06 12 34 56 78\nhttps://acme.example/",
    ],
)
def test_a_signature_from_real_life_is_left_out(signature):
    assert masked(f"{LETTER}\n\n{signature}\n").text.strip() == LETTER


@pytest.mark.parametrize(
    "ending",
    [
        "-- \nAda Marsh, Mistress of the Kestrel\nada@isles.example",
        "-- \nAda\nWritten 04.01.2027 10:15, with 100 000 000 crowns",
        "--\nThe vault opens to 0451 223 987, if the clerk is honest.\nAda",
        "The cipher:\n0123 456 789\nAda",
    ],
)
def test_the_story_stays(ending):
    assert masked(text := f"{LETTER}\n\n{ending}\n").text == text


@pytest.mark.parametrize(
    "afterthought", ["PS bring rope", "And bring the ledger.", "Bring rope", "also the map", "EXPLORE B2"]
)
def test_what_is_typed_below_a_signature_stays(afterthought):
    text = masked(f"{LETTER}\n-- \n{WORK}\n\n{afterthought}").text
    assert text.split() == f"{LETTER} {afterthought}".split()


@pytest.mark.parametrize(
    "quote", [f"{ATTRIBUTION}\n" + quoted(f"Old.\n-- \n{WORK}"), f"{OUTLOOK_FIELDS}\n\nOld.\n\n{WORK}"]
)
def test_a_follow_up_does_not_quote_it(quote):
    text = masked(f"{LETTER}\n\n{quote}").text
    assert "Old." in text and "Acme" not in text and "7700" not in text


def test_a_box_above_the_quote_goes_from_both_versions_with_its_logo_and_links():
    box = (
        '<div class="gmail_signature"><img src="cid:logo"><div>Acme &amp; Sons</div>'
        '<div><a href="tel:+447700900123">+44 7700 900123</a></div><a href="https://acme.example/rq">Profile</a></div>'
    )
    page = (
        f'<div><b>{LETTER}</b> Ask for Acme.<img src="cid:map">{box}</div>'
        f'<div>{ATTRIBUTION}</div><blockquote type="cite"><i>Old.</i></blockquote>'
    )
    plain = "[image: logo]\n*Acme & Sons*\n+44 7700 900123 <+447700900123>\nProfile <https://acme.example/rq>"
    files = tuple(Attachment(name, "image/png", b"?", name, inline=True) for name in ("logo", "map"))
    got = masked(f"{LETTER} Ask for Acme.\n\n{plain}\n\n{ATTRIBUTION}\n> Old.", page, files)
    for version in (got.text, got.html):
        assert [word for word in ("Sons", "7700", "acme.example", "logo") if word in version] == []
        assert "Ask for Acme." in version and "Old." in version
    assert f"<b>{LETTER}</b>" in got.html and [file.filename for file in got.attachments] == ["map"]


@pytest.mark.parametrize("typed", [LETTER, "See you there"])
def test_a_letter_typed_inside_the_box_stays(typed):
    got = masked(f"{typed}\n{WORK}", f'<pre class="moz-signature">{typed}\n{WORK}</pre>')
    assert got.text.strip() == typed and typed in got.html and "Acme" not in got.html


def test_a_list_below_a_typed_rule_stays():
    terms = "Yes.\n--\nMy terms\n100 Gold\nNo War\n\n"
    assert masked(terms + "Rose Quill").text == terms


def test_the_same_words_higher_up_stay():
    got = masked(
        "I am Rose Quill, truly.\n-- \nRose Quill", "<p>I am Rose Quill, truly.</p>-- <br>Rose Quill"
    )
    assert "<p>I am Ada Marsh, truly.</p>" in got.html and got.html.count("Ada") == 1 and "--" not in got.html


OFF = "https://alias.example/off1"


@pytest.mark.parametrize(
    ("plain", "rich"),
    [
        (
            f"DuckDuckGo removed 1 tracker. More\n<https://alias.example/more> Deactivate\n<{OFF}>",
            '<table><tr><td>DuckDuckGo did not detect any trackers. <a href="https://alias.example/more">More</a>'
            f'</td><td><a href="{OFF}">Deactivate</a></td></tr></table>',
        ),
        (
            "This email was sent to your alias x@alias.example. To stop\nit, log in.\n---Begin Email---",
            f'<div>Forwarded from x@alias.example by <a href="{OFF}">Firefox Relay</a></div>',
        ),
        (
            f"<!--banner-info-->\nThis email was sent to x@alias.example.\n\n{OFF}\n<!--banner-info-->",
            "<div>This email was sent to x@alias.example from ben@isles.example<br>"
            f'Click <a href="{OFF}">here</a> to deactivate this alias</div>',
        ),
    ],
)
def test_an_alias_banner_is_not_quoted(plain, rich):
    got = masked(
        f"{LETTER}\n\n{ATTRIBUTION}\n{quoted(plain)}>\n> More ships came.",
        f'<p>{LETTER}</p><blockquote type="cite">{rich}<p>More ships came.</p></blockquote>',
    )
    for version in (got.text, got.html):
        assert "alias" not in version and "Duck" not in version and "More ships came." in version


def test_a_long_thread_keeps_its_oldest_letter_and_the_answer_below_it():
    history = '<blockquote type="cite"><div>Later.' * 200 + "The first." + "</div></blockquote>" * 200
    page = f'{history}<p>{LETTER}</p><div class="gmail_signature">Rose Quill<br>Acme</div>'
    got = masked(f"> Later.\n\n{LETTER}\n\nRose Quill\nAcme", page)
    assert got.html and "The first." in got.html and LETTER in got.html and "Acme" not in got.html
    got = masked(f"{LETTER}\n-- \nRose Quill", f"<p>{LETTER}</p>-- <br>Rose Quill{history}")
    assert "The first." in got.html and "--" not in got.html
