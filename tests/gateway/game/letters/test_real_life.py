"""Real life stays out of letters and reasons, and is not hidden from the Safety Officer."""

from tests.story import REAL_NAME, letter, prose, real, reply

SIGNED = f"\n\n-- \n{REAL_NAME}\nClerk, Acme Ltd\n07700 900123"


def test_a_writer_hears_once_that_their_signature_is_left_out(story):
    for _ in range(2):
        story.send(letter("ada", "ben", (text := prose(9)) + SIGNED))
        assert story.last("ben").text.strip() == text
    assert [mail["Subject"] for mail in story.inbox("ada")] == ["Sent without your signature: A word"]


def test_an_npc_does_not_sign_as_its_control(story):
    asked = story.last("north.control", story.write("ada", "ferryman"))
    story.send(reply("north.control", asked, (text := prose(9)) + SIGNED))
    answer = story.last("ada", text)
    assert "Ferryman" in answer["From"] and "Acme" not in answer


def test_a_reason_is_masked_like_a_letter(story):
    alert = story.last("north.control", story.write("ada", "dov"))
    reason = f"REJECT\n\nNot yet, says {REAL_NAME} to you.\n\n{REAL_NAME}\nClerk, Acme Ltd\n07700 900123"
    story.send(reply("north.control", alert, reason))
    assert "Acme" not in story.last("ada", "Not yet, says North Control to you.")


def test_only_the_officer_reads_a_real_address_in_a_complaint(story):
    complaint = f"Ben writes to me from {real('ben')}"
    story.send(letter("ada", "safety", complaint))
    mail = story.last("safety", complaint)
    story.send(reply("safety", mail, "I am on it."))
    assert real("ben") not in story.last("ada", "I am on it.")

    readdressed = reply("safety", mail, "A word, please.")
    readdressed.replace_header("To", "ben@isles.example")
    readdressed.replace_header("Subject", "Hello")
    story.send(readdressed)
    assert not story.inbox("ben", "writes to me")

    story.send(letter("ada", "safety", f"{(text := prose(5))} {real('ben')}", cc=["north.control"]))
    assert real("ben") not in story.last("north.control", text)


def test_a_trimmed_letter_still_loses_a_signature_that_only_its_html_marked(story):
    old, text = story.write("ben", "ada"), prose(9)
    message = reply("ada", story.last("ada"), f"{text}\n\nAcme Ltd\n07700 900123", add=["cleo"])
    box = '<div class="gmail_signature">Acme Ltd<br>07700 900123</div>'
    message.add_alternative(f'<p>{text}</p>{box}<blockquote type="cite">{old}</blockquote>', subtype="html")
    story.send(message)
    story.send(reply("ada", story.last("ada", "is waiting"), "TRIM"))
    assert story.last("cleo").text.strip() == text
