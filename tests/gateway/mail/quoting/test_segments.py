import pytest

from gateway.mail.message import Section
from gateway.mail.quoting.patterns import LANGUAGES
from gateway.mail.subjects import bare_subject
from tests.gateway.mail.samples import ATTRIBUTION, OUTLOOK_FIELDS, read

FORWARD = f"---------- Forwarded message ---------\n{OUTLOOK_FIELDS}\n\nThe key is under the mat."


def quoted(text):
    return "\n".join(f"> {line}" for line in text.split("\n"))


@pytest.mark.parametrize(
    "opening",
    [
        ATTRIBUTION,
        "On Mon, 4 Jan 2027 at 10:15, Bram of the Long Name <\nbram@game.example> wrote:",
        "On Mon, 4 Jan 2027 at 10:15, Bram <bram@game.example>\nwrote:",
        "On Jan 4, 2027, at 10:15\u202fAM, Bram wrote:",
        "---- On Mon, 04 Jan 2027 10:15:00 +0000 Bram <bram@game.example> wrote ----",
        "Le lun. 4 janv. 2027 à 10:15, Bram <bram@game.example>\na écrit\xa0:",
        "Am 04.01.27 um 10:15 schrieb Bram:",
        "Op ma 4 jan 2027 om 10:15 schreef Bram <bram@game.example>:",
        "Bram <bram@game.example> schrieb am Mo., 4. Jan.\n2027, 10:15:",
        "Jan 4, 2027, 10:15 by bram@game.example:",
        "*-------- Original Message --------*",
        "\u202bבתאריך 4 בינו׳ 2027 ב-10:15 מאת Bram <\u202abram@game.example\u202c\u200f>:\u202c",
        "W dniu 4.01.2027 o 10:15, Bram pisze:",
        "пн, 4 янв. 2027 г. в 10:15, Bram <bram@game.example>:",
        "2027年1月4日(月) 10:15 Bram <bram@game.example>:",
        "Bram <bram@game.example> 于2027年1月4日周一 10:15写道：",
        "2027년 1월 4일 (월) 오전 10:15, Bram <bram@game.example>님이 작성:",
        "Ar 4 Ion 2027 am 10:15, ysgrifennodd Bram <bram@game.example>:",
        f"-----Original Message-----\n{OUTLOOK_FIELDS}",
        f"{'_' * 32}\n{OUTLOOK_FIELDS}",
        "*From:* Bram\n*Sent:* 04 January 2027 10:15\n*To:* Alda\n*Subject:* The ledger",
        "Oddi wrth: Bram <bram@game.example>\nAnfonwyd: 4 Ionawr 2027 10:15\nAt: Alda\nPwnc: Y llyfr",
    ],
)
@pytest.mark.parametrize("history", ["> Bring the ledger.", "Bring the ledger."])
def test_history_starts_at_its_opening_with_or_without_quote_marks(opening, history):
    mail = read(f"I will.\n{opening}\n\n{history}")
    assert mail.new_text == "I will."
    assert mail.text_of(Section.QUOTED).endswith("\nBring the ledger.")
    assert not mail.forward


@pytest.mark.parametrize("name", LANGUAGES)
def test_every_language_tells_a_reply_from_a_forward(name):
    words = LANGUAGES[name]
    values = {"from": "Bram", "date": "2027-01-04 10:15", "to": "Alda", "subject": "The ledger"}
    fields = "\n".join(f"{words[label][0]}: {value}" for label, value in values.items())
    cases = [(f"{prefix}: Ledger", "", False) for prefix in words.get("reply", ())]
    cases += [(f"{prefix}: Ledger", "", True) for prefix in words.get("forward", ())]
    cases += [("Ledger", f"----- {banner} -----", False) for banner in words["original"]]
    cases += [("Ledger", f"----- {banner} -----", True) for banner in words["forwarded"]]
    for subject, banner, forward in cases:
        mail = read(f"Look.\n\n{banner}\n{fields}\n\nOld words.", subject=subject)
        assert (mail.new_text, mail.forward, bare_subject(subject)) == ("Look.", forward, "Ledger"), banner


def test_replies_below_and_between_quotes_are_new():
    mail = read(f"{ATTRIBUTION}\n> Where?\n\nThe quay.\n\n> When?\n>> Soon.\nACTION 1: Wait\nEffort: 2")
    assert mail.new_text == "The quay.\n\nACTION 1: Wait\nEffort: 2"


@pytest.mark.parametrize(
    "text",
    [
        "Plans:\n- rope\n- lantern\n* oars",
        "First.\n-----\nSecond.\n________________________________\nThird.",
        "First.\n--\nEXPLORE C3",
        "First.\n--\nACTION 2: Rest\nEffort: 1\nWith: bram@game.example",
        "First.\n--\nAlda",
        "From: the Admiralty\nTo: Captain Vane\nDate: 3 March 1805\nSubject: Your orders\n\nSail at once.",
        "----------\nFrom: the Admiralty\nTo: All ships\nSent: at 10:15 by pigeon\n\nSail at once.",
        "On the third day, the Duke wrote:\n\nSail at once.",
        "On 3 March 1805 at 10:15, the Admiral wrote:\n\nSail at once.",
        "--- Forwarded to the Duke by his clerk ---\nSail at once.",
        "Write to bram@game.example before 20:00 on 8 January 2027:\nhe will know.",
        "Sent from my phone, so briefly: attack",
        "Get the device",
        ">_< I forgot\n>= 3 successes will do",
    ],
)
def test_what_a_player_wrote_stays_new(text):
    assert read(text).new_text == text


@pytest.mark.parametrize("last", ["On second thoughts, no", "Meet on 8 January 2027 at 20:00", "I wrote:"])
def test_the_line_above_an_attribution_is_not_part_of_it(last):
    assert read(f"{last}\n{ATTRIBUTION}\n> Well?").new_text == last


def test_a_wrapped_attribution_may_have_direction_marks_in_its_date():
    opening = "On \u200e3\u200e/\u200e4\u200e/\u200e25 10:30, Ada\n<ada@isles.example> wrote:"
    assert read(f"Yes.\n\n{opening}\n> Will you come?").text_of(Section.NEW).strip() == "Yes."


def test_a_sentence_that_introduces_a_quote_is_new():
    assert read("Look at what the old fool wrote:\n> Sail.").new_text == "Look at what the old fool wrote:"


@pytest.mark.parametrize(
    "signature",
    [
        "-- \nAnn Lee\nHead of Sales",
        "--\nAnn Lee\n555 0100",
        "Sent from my iPhone",
        "Von meinem iPad gesendet",
    ],
)
def test_signatures_are_set_apart_above_or_below_the_quote(signature):
    for text in (f"Yes.\n\n{signature}\n\n{ATTRIBUTION}\n> Well?", f"Yes.\n> Well?\n\n{signature}"):
        mail = read(text)
        assert (mail.new_text, mail.text_of(Section.SIGNATURE)) == ("Yes.", signature.replace("-- ", "--"))


@pytest.mark.parametrize("below", ["P.S. Rope", "Explore C3", "Tap Out", "attack at dawn", "Why?"])
def test_a_message_below_a_signature_is_not_lost(below):
    assert read(f"Yes.\n-- \nAnn\n{below}").new_text.endswith(below)
    assert read(f"Yes.\nSent from my iPhone\n{below}").new_text.endswith(below)


@pytest.mark.parametrize(
    ("text", "forward"),
    [
        ("Yes.-------- Original message --------From: Bram <bram@game.example> Date: 04/01/2027 Old.", False),
        ("Yes.  ----- Forwarded Message ----- From: Bram <bram@game.example>To: Alda\nOld.", True),
        (f"Yes.    {ATTRIBUTION}  Old.", False),
        (f"Yes. {ATTRIBUTION}\n> Old.", False),
    ],
)
def test_an_opening_run_into_the_last_line_is_parted_from_it(text, forward):
    mail = read(text)
    assert (mail.new_text, mail.forward) == ("Yes.", forward)


@pytest.mark.parametrize(
    ("subject", "history", "forward"),
    [
        ("News", FORWARD, True),
        ("Re: News", FORWARD, True),
        ("News", quoted(f"Begin forwarded message:\n\n{OUTLOOK_FIELDS}\n\nOld."), True),
        ("FW: RE: News", f"{OUTLOOK_FIELDS}\n\nOld.", True),
        ("[External] Fwd: News", "", True),
        ("Re: Fwd: News", f"{ATTRIBUTION}\n{quoted(FORWARD)}", False),
        ("Re: Fwd: News", quoted(FORWARD), False),
        ("RE: FW: News", f"{OUTLOOK_FIELDS}\n\nSee below.\n\n{FORWARD}", False),
        ("I: The Storm", "", False),
    ],
)
def test_only_the_latest_step_makes_a_forward(subject, history, forward):
    mail = read(f"Look.\n\n{history}", subject=subject)
    assert (mail.new_text, mail.forward) == ("Look.", forward)


@pytest.mark.parametrize(
    ("subject", "bare"),
    [
        ("RE : Fwd: AW:Re[2]:  The   ledger", "The ledger"),
        ("回复：转发: 账本", "账本"),
        ("[Fwd: The ledger]", "The ledger"),
        ("Turn 1: Re: orders", "Turn 1: Re: orders"),
        ("Re:", ""),
    ],
)
def test_a_bare_subject_has_no_prefixes(subject, bare):
    assert bare_subject(subject) == bare


def test_flowed_lines_are_joined_within_one_depth_of_quoting():
    text = "Using: Peerless \nBurglar \n> Old \n> words\n From here\n-- \nAnn"
    mail = read(text, kind="text/plain; format=flowed")
    assert [segment.text for segment in mail.segments] == [
        "Using: Peerless Burglar",
        "Old words",
        "From here",
        "--\nAnn",
    ]
    assert read("港の \n帳簿", kind='text/plain; format="Flowed"; delsp=yes').new_text == "港の帳簿"


WHO, WHEN = "Bram <bram@game.example>", "04.01.2027 10:15"


@pytest.mark.parametrize(
    ("subject", "opening"),
    [
        ("The ledger (fwd)", ""),
        ("[bram@game.example: The ledger]", ""),
        ("Ledger", f"----- Forwarded message from {WHO} -----"),
        ("Ledger", f"----- Message transféré de {WHO} -----"),
        ("Ledger", f"----- Weitergeleitete Nachricht von {WHO} -----"),
        ("Ledger", f"----- Forwarded by Ann Lee/Acme on {WHEN} -----"),
        ("Ledger", f"------- Forwarded message follows -------\nFrom: {WHO}\nDate sent: {WHEN}"),
        ("Ledger", f"============ Forwarded message ============\nFrom: {WHO}\nDate: {WHEN}"),
        ("Ledger", f"-------- Пересылаемое сообщение --------\n{WHEN}, {WHO}:"),
        ("Ledger", f"---------- Přeposlaná zpráva ----------\nOd: {WHO}\nDatum: {WHEN}"),
        ("Ledger", f"------------------ 转发邮件 ------------------\n发件人: {WHO}\n发送时间: {WHEN}"),
        ("Ledger", f"-------- Skilaboð áframsend hér --------\nFrá: {WHO}\nDagsetning: {WHEN}"),
        ("Fwd: Ledger", f">>> {WHO} 1/4/2027 10:15 AM >>>"),
        ("Tr: Ledger", f"De : {WHO}\nA : Alda\nCopie à :\nObjet : Ledger"),
        ("Wtrlt: Ledger", f"Gesendet: Montag, 04. Januar 2027 um 10:15 Uhr\nVon: {WHO}\nAn: Alda"),
        ("[EXT] FW: Ledger", OUTLOOK_FIELDS),
        ("EXT: FW: Ledger", OUTLOOK_FIELDS),
        ("[Club] [External] Fw: Ledger", OUTLOOK_FIELDS),
        ("***SPAM*** Fw: Ledger", OUTLOOK_FIELDS),
    ],
)
def test_forwards_from_less_common_apps(subject, opening):
    mail = read(f"Look.\n\n{opening}\n\nOld words.", subject=subject)
    assert mail.forward
    assert mail.new_text == "Look." or not opening
