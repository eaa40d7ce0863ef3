from email.message import EmailMessage

import pytest

from gateway.mail.parse import read_mail
from gateway.mail.typed import overhear, read_word, reason_in

PHRASES = ("RELEASE", "RELEASE ALWAYS", "REJECT", "TRIM", "WITHDRAW", "ACCEPT", "YES", "NO", "SIGN IN")
SIGNATURE = "Robin Real\nHead of Research and Development\n12 Pelican Street\n+44 7700 900123"


def mail(plain, html=None):
    message = EmailMessage()
    message["Subject"], message["In-Reply-To"] = "Re: Held", "<1@isles.example>"
    message.set_content(plain)
    if html:
        message.add_alternative(html, subtype="html")
    return read_mail(message.as_bytes())


@pytest.mark.parametrize(
    "text",
    [
        "WITHDRAW 🚩",
        "WITHDRAW。",
        "ＷＩＴＨＤＲＡＷ",
        "WİTHDRAW",
        "wıthdraw",
        "*With\u200bdraw*",
        "Hi Sam,\n\nWithdraw.",
    ],
)
def test_a_word_is_alone_whatever_its_keyboard_marks_or_greeting(text):
    said = read_word(text, PHRASES)
    assert (said.phrase, said.alone, said.firm) == ("WITHDRAW", True, True)


@pytest.mark.parametrize(
    "text, phrase",
    [
        ("oops sorry! trim pls", "TRIM"),
        ("Sorry!\ntrim", "TRIM"),
        ("ACCEPT, thanks", "ACCEPT"),
        ("Yes, accept", "ACCEPT"),
        ("yes please", "YES"),
        ("Looks fine to me, release it", "RELEASE"),
        ("Release always please", "RELEASE ALWAYS"),
        ("please sign-in", "SIGN IN"),
        ("REJECT: why would you?", "REJECT"),
    ],
)
def test_manners_leave_a_word_firm_but_not_alone(text, phrase):
    said = read_word(text, PHRASES)
    assert (said.phrase, said.alone, said.firm) == (phrase, False, True)


@pytest.mark.parametrize(
    "text",
    [
        "Release?",
        "Release, or reject",
        "Release? Ben - what do you say",
        "Don't release",
        "Release it tomorrow",
        "Release, but only if Ben agrees",
        "Release, no wait",
        "RELEASE, TRIM or REJECT",
        "Once Ben agrees, release it",
        "No, that is fine",
        "Release the prisoners by dawn.",
        "I am not sure.\nRelease",
    ],
)
def test_a_question_a_condition_or_a_sentence_is_not_firm(text):
    said = read_word(text, PHRASES)
    assert said is None or not said.firm


def test_a_word_is_overheard_unless_it_is_denied_or_asked():
    assert overhear("Good grief, I would pause that one", "PAUSE")
    assert overhear("No, pause it", "PAUSE") and overhear("Pause it before he writes again", "PAUSE")
    assert not overhear("I will talk to her and then maybe pause", "PAUSE")
    assert not overhear("Don’t pause it", "PAUSE") and not overhear("Should I pause it?", "PAUSE")


@pytest.mark.parametrize(
    "text, reason, left_out",
    [
        ("REJECT\n\nToo much,\nby far.\n\nHe is the heir.", "Too much,\nby far.", "He is the heir."),
        ("Reject it please, you have not met", "you have not met", ""),
        ("REJECT: wait until turn 12", "wait until turn 12", ""),
        ("REJECT, thanks", "", ""),
        ("REJECT\nToo much.\nBest wishes,\nRobin", "Too much.", "Best wishes,\nRobin"),
        (f"REJECT\nToo much.\n{SIGNATURE}", "Too much.", SIGNATURE),
        (f"REJECT\n\n{SIGNATURE}", "", SIGNATURE),
    ],
)
def test_a_reason_is_the_first_paragraph_without_a_signature(text, reason, left_out):
    assert reason_in(read_word(text, PHRASES), "") == (reason, left_out)


@pytest.mark.parametrize("order", ["{word}{signature}{quote}", "{word}{quote}{signature}"])
def test_a_signature_that_only_the_html_marks_was_not_typed(order):
    said = "On Mon, 4 Jan 2027 at 10:15, Isles <notices@isles.example> wrote:"
    plain = order.format(word="YES\n\n", signature=f"{SIGNATURE}\n\n", quote=f"{said}\n> Enter it?\n\n")
    html = order.format(
        word="<div>YES</div>",
        signature=f'<div class="gmail_signature">{SIGNATURE}</div>'.replace("\n", "<br>"),
        quote='<blockquote type="cite">Enter it?</blockquote>',
    )
    assert mail(plain, html).new_text == "YES"


@pytest.mark.parametrize("typed", ["RELEASE", "Release ", "yes", "I ride at 10:15."])
def test_words_that_roundcube_joins_to_its_attribution_were_typed(typed):
    assert mail(f"{typed}On 2027-01-04 10:15, Isles wrote:\n\n> Held.\n").new_text == typed.strip()


@pytest.mark.parametrize(
    ("below", "stands"),
    [
        ("actually no, wait", False),
        ("\nHmm, hang on, I will ask Sam", False),
        ("You have not met.\nOn second thoughts let me check", False),
        ("Wait until you have met her.", True),
        ("No forwarding, please.", True),
        ("Don't paste your briefing.", True),
    ],
)
def test_a_word_that_is_taken_back_below_is_not_firm(below, stands):
    assert read_word(f"Reject\n{below}", ["REJECT"]).firm is stands


def test_a_word_that_is_only_talked_about_is_not_overheard():
    assert overhear("No, don't. Pause would be overkill", "PAUSE") is None
    assert overhear("No, pause it", "PAUSE")
