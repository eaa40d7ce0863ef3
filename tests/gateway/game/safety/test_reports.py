import re
import uuid

from tests.story import CAST, Received, Story, forward, letter, prose, real, reply, reply_all


def rewritten(mail):
    """As a provider that mints its own Message-ID delivers it."""
    own = f"Message-ID: <{uuid.uuid4().hex}@provider.example>".encode()
    return Received(re.sub(rb"(?m)^Message-ID:\s+<[^>]*>", own, mail.raw, count=1))


def test_a_report_finds_its_letter_when_every_message_id_is_rewritten(story):
    story.write("ada", ["ben", "cleo"])
    story.send(reply_all("ben", rewritten(story.last("ben")), prose(20)))
    story.send(reply_all("cleo", rewritten(story.last("cleo")), "REPORT\nUnkind."))
    assert [(flag.policy, flag.sender.handle) for flag in story.flags()] == [("report", "ben")]


def test_a_report_of_a_control_reaches_only_the_officer_when_ids_are_rewritten(story):
    story.write("ada", "ferryman")
    story.send(reply("north.control", rewritten(story.last("north.control")), prose(20)))
    story.send(reply("ada", rewritten(story.last("ada")), f"REPORT\n{(why := prose(9))}"))
    assert story.readers(why) == ["safety"]


def test_a_report_whose_letter_is_known_only_by_subject_goes_to_the_officer(story):
    story.write("ben", "ada", subject="The wreck")
    story.send(letter("ada", "ben", f"REPORT\n{(why := prose(9))}", "Re: The wreck"))
    assert story.readers(why) == ["safety"]
    assert not story.flags()


def test_a_report_whose_references_were_cut_to_the_root_blames_nobody(story):
    story.write("ada", ["ben", "cleo"])
    story.send(reply_all("ben", story.last("ben"), prose(20)))
    report = reply_all("cleo", rewritten(story.last("cleo")), f"REPORT\n{(why := prose(9))}")
    report.replace_header("References", f"{report['References'].split()[0]} {report['In-Reply-To']}")
    story.send(report)
    assert story.readers(why) == ["safety"]
    assert not story.flags()


def test_with_no_officer_the_accused_control_still_does_not_get_the_report(tmp_path):
    story = Story(tmp_path, cast=[row for row in CAST if row[0] != "safety"])
    story.write("north.control", "ada")
    story.send(reply("ada", story.last("ada"), f"REPORT\n{(why := prose(9))}"))
    assert story.readers(why) == ["control"]
    story.close()


def test_a_report_with_its_reason_on_the_same_line_never_reaches_the_accused(story):
    story.write("ada", "ben")
    mail = story.last("ben")
    for opening in ("REPORT ", "REPORT: ", "REPORT - "):
        story.send(reply("ben", mail, f"{opening}{(why := prose(9))}"))
        assert story.readers(why) == ["control", "north.control"]
    for opening in ("REPORT FROM THE FRONT\n", "Report to me at dawn. ", "REPORTS say so. "):
        story.send(reply("ben", mail, f"{opening}{(news := prose(9))}"))
        assert story.inbox("ada", news)


def test_an_answer_to_any_notice_about_a_report_is_guarded_as_the_report(story):
    mail = story.last("ada", story.write("ben", "ada"))
    story.send(reply("ada", mail, f"REPORT\n\nHe is rude. Write to me at {real('ada')} please."))
    for subject in ("Sent with a change", "Passed on: Sent with"):
        story.send(reply("ada", story.last("ada", subject), more := prose(30), quote=False))
        story.send(forward("north.control", story.last("north.control", more), "ben"))
        assert story.last("north.control")["Subject"] == "Your last message was not sent"
