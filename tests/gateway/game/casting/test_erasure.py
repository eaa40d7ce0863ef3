import pytest
import sqlalchemy as sa

from benchmarks.simulation.apps import word_file
from gateway.errors import Refusal
from gateway.game.admin.archive import prepare_search
from gateway.game.admin.npcs import keep_notes
from gateway.game.casting.changes import change_addresses, edit_person, retire
from gateway.game.casting.erasure import erase
from gateway.mail.parse import read_mail
from gateway.store.messages import raw_mail
from gateway.store.tables import all_tables
from gateway.store.tables.base import PackedBytes
from gateway.store.tables.cast import Standing
from tests.browsing import Admin, words
from tests.leftovers import places_holding
from tests.story import letter, prose, real, reply_all


def from_ada(to, text, name="Wilhelmina Oakshott"):
    message = letter("ada", to, text)
    message.replace_header("From", f"{name} <{real('ada')}>")
    message.replace_header("Message-ID", f"<{prose(1)[:-1]}@adas-provider.example>")
    return message


def erase_ada(story):
    story.do(retire, story.member("ada"), Standing.DEPARTED)
    erase(story.game, story.member("ada").person_id)


def test_nothing_of_the_person_is_left_in_the_games_files_and_the_story_stays(story):
    story.send(from_ada("ben", told := prose(20)))
    story.send(reply_all("ben", story.last("ben", told), f"Are you Wilhelmina Oakshott, of {real('ada')}?"))
    story.send(from_ada("dov", "A letter that is held."))
    story.send(letter("cleo", "ben", "Copied to her real self.", "Wilhelmina Oakshott", cc=[real("ada")]))
    story.do(keep_notes, story.member("ben"), f"Friend of {real('ada').upper()}")
    story.do(edit_person, story.member("ada"), time_zone="Asia/Thimphu", opt_outs="Spiders")
    prepare_search(story.game)
    traces = ["real.ada.person", "oakshott", "adas-provider", "thimphu", "spiders"]

    assert all(places_holding(story, *traces))
    erase_ada(story)
    assert places_holding(story, *traces) == [[]] * len(traces)
    assert "Ada Marsh" in story.last("ben", told)["From"]
    assert story.inbox("control", "Are you [name removed]")
    assert not [flag for flag in story.flags() if flag.held]


def test_the_full_name_is_nowhere_however_others_wrote_it(story):
    name = "Zoë Oakshott"
    story.send(from_ada("ben", "Hello.", name))
    story.send(letter("ben", "cleo", "Guess.", f"A long subject, so that it is folded, ends with {name}"))
    story.send(letter("ben", "cleo", f"i think its {name.lower()} playing her"))
    story.send(letter("ben", "dov", f"Held, as they have not met. {name}", name))
    story.send(letter("ben", "safety", f"It is about {name}.", name))
    story.brief("cleo", f"Your cousin is played by {name}.")
    rich = letter("cleo", "ben", "")
    rich.set_content(f"By {name}", charset="latin-1", cte="quoted-printable")
    rich.add_alternative(f"By <b>{name.replace('ë', '&euml;').replace(' ', '</b>&nbsp;')}", subtype="html")
    rich.add_attachment(f"Cast: {name}".encode("utf-16"), "text", "plain", filename="cast.txt")
    rich.add_attachment(b"\0" * 3000, "audio", "mpeg", filename=f"{name.replace(' ', '_')}_sings.mp3")
    rich.add_attachment(word_file(f"{prose(900)} By {name}"), "application", "msword", filename="poem.docx")
    story.send(rich)
    prepare_search(story.game)
    before = set(*places_holding(story, "oakshott"))
    assert before > {"deliveries.packed_head", "an mbox", "letters.attachment_names", "extractions.found"}

    story.do(retire, story.member("ada"), Standing.DEPARTED)
    admin = Admin(story.game)
    assert (
        "with 1 attachment that named them"
        in admin.submit(f"/people/{story.member('ada').person_id}/erase").text
    )
    assert places_holding(story, "oakshott") == [[]]
    assert story.last("cleo", "Guess.")["Subject"].endswith("folded, ends with [name removed]")
    files = [file.get_filename() for file in story.last("ben", "By [name").message.iter_attachments()]
    assert files == ["cast.txt", "[name removed]_sings.mp3"]
    assert "playing her" in admin.read("/threads?q=playing")


def test_every_column_of_bytes_is_one_that_erasing_has_been_taught():
    """Text and JSON are scrubbed in any table. A new column of bytes needs its own step in `erase`."""
    columns = [column for table in all_tables().tables.values() for column in table.columns]
    holding_bytes = {
        f"{column.table.name}.{column.key}"
        for column in columns
        if isinstance(column.type, sa.LargeBinary | PackedBytes)
    }
    scrubbed = {"raw_mail.packed", "bodies.packed", "shared_files.packed", "deliveries.head"}
    assert holding_bytes - scrubbed == {"pictures.content", "fresh_fingerprints.packed"}  # Neither is text.


def test_mail_that_never_named_them_stays_byte_for_byte(story):
    story.send(from_ada("ben", "Hello."))
    inbound = story.send(message := letter("ben", "cleo", "Wilhelmina is a fine name for a boat."))
    delivered = story.last("cleo").raw
    erase_ada(story)
    assert story.do(lambda work: raw_mail(work.session, [inbound.id])) == {inbound.id: message.as_bytes()}
    assert story.last("cleo").raw == delivered


def test_an_address_inside_somebody_elses_encoded_mail_goes_too(story):
    message = letter("ben", "cleo", "")
    message.set_content(f"Write to {real('ada')} soon.", cte="base64")
    inbound = story.send(message)
    erase_ada(story)
    mail = read_mail(story.do(lambda work: raw_mail(work.session, [inbound.id])[inbound.id]))
    assert mail.content.text.strip() == "Write to [address removed] soon."
    assert mail.senders[0].address == real("ben")


def test_somebody_who_still_plays_is_not_erased(story):
    with pytest.raises(Refusal, match="still Ada Marsh"):
        erase(story.game, story.member("ada").person_id)


def test_a_paste_from_an_erased_persons_letter_is_still_caught(story):
    signed = f"I am Wilhelmina Oakshott, at {real('ada')}. " * 8
    story.send(from_ada("ben", signed + (secret := prose(90))))
    erase_ada(story)
    story.send(letter("ben", "cleo", secret))
    assert [(flag.policy, flag.held) for flag in story.flags()] == [("paste", True)]


def test_an_address_that_was_given_up_is_still_hidden_and_is_erased_too(story):
    story.send(letter("cleo", "ben", f"She used to be {real('ada')}, you know."))
    story.do(change_addresses, story.member("ada"), "new@home.example")
    story.send(letter("new@home.example", "ben", f"My signature still says {real('ada')}"))
    assert "still says ada@isles.example" in story.last("ben")
    erase_ada(story)
    assert places_holding(story, "real.ada") == [[]]


def test_a_former_address_that_is_now_somebody_elses_stays_theirs(story):
    story.do(change_addresses, story.member("ada"), "new@home.example")
    story.do(change_addresses, story.member("ben"), real("ada"))
    inbound = story.send(letter(real("ada"), "cleo", "It is Ben."))
    erase_ada(story)
    assert real("ada").encode() in story.do(lambda work: raw_mail(work.session, [inbound.id])[inbound.id])


@pytest.mark.parametrize(
    "written",
    ["Zoe Muller-Hart", "ZOË MÜLLER HART", "zoe_muller_hart", "Müller-Hart, Zoe\u0308", "Zoe Muller"],
)
def test_erasure_finds_a_name_however_search_would(story, written):
    story.send(from_ada("ben", "Hello.", "Zoë Müller-Hart"))
    story.send(letter("ben", "cleo", f"Is it {written}? A hart is a deer."))
    erase_ada(story)
    assert story.last("cleo").text.strip() == "Is it [name removed]? A hart is a deer."


def test_half_a_name_goes_from_the_list_of_replacements(story):
    story.send(from_ada("ben", "Hello."))
    story.send(letter("ben", "cleo", f"Wilhelmina Oakshott can be reached by writing to {real('ada')}"))
    assert "letters.substitutions" in places_holding(story, "oakshott")[0]
    erase_ada(story)
    assert places_holding(story, "oakshott") == [[]]


def test_control_types_a_nickname_and_first_sees_whose_files_will_go(story):
    for reader, name in (("cleo", "poem.docx"), ("safety", "complaint.docx")):
        message = letter("ben", reader, "Billie plays her, by the billie can.")
        message.add_attachment(word_file(f"For Billie. {prose(9)}"), "application", "msword", filename=name)
        story.send(message)
    story.do(retire, story.member("ada"), Standing.DEPARTED)
    admin, page = Admin(story.game), f"/people/{story.member('ada').person_id}/erase"
    assert "poem.docx" not in admin.read(page)
    assert "would also take Ben Thorne’s name" in words(admin.submit(page, names="Thorne"))

    warning = words(admin.submit(page, names="Billie"))
    assert "poem.docx, from Ben Thorne" in warning and "Letters to change: 1." in warning
    assert "complaint" not in warning and story.inbox("cleo", "Billie plays")
    admin.submit(page, names="Billie", checked="Billie")
    assert story.inbox("cleo", "[name removed] plays her, by the billie can.")
    assert not list(story.last("cleo").message.iter_attachments())


def test_control_is_told_how_many_private_files_will_go_and_cannot_search_them(story):
    story.send(from_ada("ben", prose(9)))
    name = "Wilhelmina Oakshott"
    for writer, about in (("ben", name), ("cleo", "Billie"), ("ada", name)):
        message = letter(writer, "safety", prose(9))
        message.add_attachment(
            word_file(f"{about}. {prose(9)}"), "application", "msword", filename="why.docx"
        )
        story.send(message)
    story.do(retire, story.member("ada"), Standing.DEPARTED)
    admin, page = Admin(story.game), f"/people/{story.member('ada').person_id}/erase"
    for shown in (admin.read(page), words(admin.submit(page, names="Billie"))):
        assert "private mail: 1." in shown and "why.docx" not in shown and "from Ben" not in shown
