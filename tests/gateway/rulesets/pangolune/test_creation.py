from gateway.game.commands.table import welcome_staff
from gateway.rulesets.pangolune.sheets import adventurer
from gateway.store.tables.pangolune import Approval
from rules.pangolune.commands import read_commands
from rules.pangolune.grammar import read_spoken_checks
from tests.story import letter, reply

FORM = "d12: pilot\nd6: liar\nKnife: I sank the mail boat\nKnife: Somebody saw"


def sheet_of(party, handle):
    with party.game.reading() as work:
        return adventurer(work, work.cast.named(handle))


def test_a_character_is_sent_back_mended_and_approved(party):
    party.answer("cleo", f"{FORM}\n\nIs liar allowed?")
    assert "Is liar allowed?" in party.last("mc", "a character for approval")
    party.answer("mc", "REVISE who saw it?")
    assert party.last("cleo", "would like some changes: “who saw it?”")
    party.answer("cleo", "Knife 2: The postmistress saw")
    party.answer("mc", "Lovely.\n\nApprove")
    cleo = sheet_of(party, "cleo")
    assert cleo.approved and party.inbox("cleo", "Lovely.")
    assert [knife.text for knife in cleo.sheet.knives] == ["I sank the mail boat", "The postmistress saw"]
    assert party.readers("postmistress") and not party.inbox("ada", "postmistress")


def test_the_mcs_words_take_markdown_and_a_players_html_stays_text(party):
    party.answer("cleo", FORM.replace("liar", "<b>liar"))
    party.answer("mc", "REVISE say __who__ saw")
    mail = party.last("cleo", "would like some changes")
    assert "“say who saw”" in mail.text and "<strong>who</strong>" in mail.html
    assert "On the d6: <b>liar" in mail.text and "&lt;b&gt;liar" in mail.html


def test_half_a_form_is_kept_and_cannot_be_approved(party):
    party.answer("cleo", "d12: pilot\nKNIFE: I sank the mail boat")
    assert party.last("cleo", "still needs a d6 skill and a second knife")
    party.send(letter("mc", "orders", "APPROVE cleo"))
    assert "still needs" in party.last("mc")
    assert sheet_of(party, "cleo").approval is Approval.UNFINISHED


def test_the_form_may_be_filled_in_inside_the_quote(party):
    message = reply("cleo", party.last("cleo"), "See below")
    text = message.get_content().replace("> d12:", "> d12: pilot").replace("> d6:", "> d6: liar")
    message.set_content(text)
    party.send(message)
    assert sheet_of(party, "cleo").sheet.lacks == ["knives"]
    assert "still needs two knives." in party.last("cleo").text


def test_a_form_sent_to_the_mc_counts(party):
    party.send(letter("cleo", "mc", FORM))
    assert sheet_of(party, "cleo").approval is Approval.WAITING


def test_prose_in_answer_to_the_welcome_reaches_the_mc(party):
    party.answer("cleo", "I thought I might be some sort of pilot.")
    assert party.inbox("mc", "some sort of pilot")
    assert "had no line starting with d12" in party.last("cleo")


def test_an_approved_sheet_cannot_be_rewritten_by_its_player(party):
    party.send(letter("ada", "orders", "d12: archmage"))
    assert sheet_of(party, "ada").sheet.d12 == "rock climber"
    assert "only the MC can reopen" in party.last("ada")


def test_traits_and_knives_are_the_mcs_to_change(party):
    party.send(letter("mc", "orders", "GRANT ada: silk rope, +2 to climber\nKNIFE ada: bishop"))
    sheet = sheet_of(party, "ada").sheet
    assert [knife.come_up for knife in sheet.knives] == [True, False]
    assert party.readers("gains silk rope (+2 to rock climber)") == ["ada", "mc", "mc"]
    party.send(letter("ada", "orders", "Status"))
    assert "Trait: silk rope" in party.last("ada") and "wrestler" not in party.last("ada")
    party.say("mc", "REVOKE ada: rope")
    assert sheet_of(party, "ada").sheet.traits == ()


def test_an_mc_who_only_praises_a_sheet_is_told_that_it_still_waits(party):
    party.answer("cleo", FORM)
    sheet = party.last("mc")
    party.answer("mc", "Looks good!")
    assert party.readers("is not approved yet") == ["mc"]
    party.send(reply("mc", sheet, "Approved!\n\nSent from my iPhone"))
    assert "You are ready to play" in party.last("cleo")
    assert party.readers("is not approved yet") == ["mc"]


def test_knives_numbered_out_of_order_are_both_kept(party):
    party.answer("cleo", "d12: pilot\nd6: poet\nKnife 2: A debt\nKnife 1: A lover")
    assert "[Knife 1] A lover [Knife 2] A debt" in party.last("cleo")


def test_the_mcs_welcome_teaches_checks_and_combat_and_quoting_it_gives_no_command(party):
    party.do(welcome_staff)
    welcome = party.last("mc", "Welcome to the staff")
    assert "CHECK alda" in welcome.text and "COMBAT alda" in welcome.text
    assert read_commands(welcome.text) == read_spoken_checks(welcome.text) == []
