import ast
import re
import shutil

import pytest
from jinja2 import Environment, nodes

from gateway.game.commands.table import WORDS
from gateway.game.wording import BUILT_IN, Wording
from rules.phrases import TERMS, Words, phrases_for
from rules.tempest.parsing.instructions import Blank
from tests.browsing import Admin

NAME = "notices/reached_nobody"
VALUES = {"admin": "the admin"}


@pytest.fixture
def wording(tmp_path):
    (tmp_path / "wording/notices").mkdir(parents=True)
    return Wording(tmp_path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_an_override_is_read_however_it_was_saved(wording, encoding):
    (wording.overrides / f"{NAME}.txt").write_text("Subject: Désolé\r\n\r\nNobody’s home.", encoding)
    content = wording.render(NAME, {})
    assert (content.subject, content.text) == ("Désolé", "Nobody’s home.\n")
    assert list(wording.faults()) == []


def test_an_override_takes_effect_at_once(wording):
    ours = wording.render(NAME, VALUES)
    (wording.overrides / f"{NAME}.txt").write_text("Subject: Theirs\n\nGone.")
    assert wording.render(NAME, VALUES).subject == "Theirs"
    (wording.overrides / f"{NAME}.txt").unlink()
    assert wording.render(NAME, VALUES) == ours


@pytest.mark.parametrize(
    ("name", "source", "fault"),
    [
        ("notices/reached_nobody.txt.txt", "Subject: Hi", "no built-in wording has that name"),
        (f"{NAME}.txt", "Hi", "must start with `Subject:`"),
        (f"{NAME}.txt", "Subject: Hi\n\n{{ admin", "on line 3"),
        (f"{NAME}.txt", "Subject: {{ amdin }}", "nothing called `amdin`"),
    ],
)
def test_a_faulty_override_is_named_and_ours_is_sent(wording, name, source, fault):
    ours = wording.render(NAME, VALUES)
    (wording.overrides / name).write_text(source)
    assert wording.render(NAME, VALUES) == ours
    [reported] = wording.faults()
    assert name in reported and fault in reported


@pytest.mark.parametrize("source", ['Subject: {{ "{name}".format(1) }}', f'{{% include "{NAME}.txt" %}}'])
def test_no_fault_in_an_override_stops_the_mail(wording, source):
    ours = wording.render(NAME, VALUES)
    (wording.overrides / f"{NAME}.txt").write_text(source)
    assert wording.render(NAME, VALUES) == ours


def test_an_override_that_fails_only_when_filled_in_is_named_until_it_works(wording):
    (wording.overrides / f"{NAME}.txt").write_text("Subject: {{ file.filename }}")
    assert list(wording.faults()) == []
    wording.render(NAME, VALUES)
    [reported] = wording.faults()
    assert NAME in reported and "'file' is undefined" in reported
    (wording.overrides / f"{NAME}.txt").write_text("Subject: Mended")
    wording.render(NAME, VALUES)
    assert list(wording.faults()) == []


def test_today_tells_game_control_of_an_override_whose_wording_is_gone(story):
    (story.home / "wording/desk").mkdir(parents=True)
    (story.home / "wording/desk/stray_word.txt").write_text("Subject: Ours")
    told = "wording/desk/stray_word.txt is not used"
    assert told in Admin(story.game, "control").read("/")
    assert told not in Admin(story.game, "north.control").read("/")


def test_a_copy_of_our_own_wording_has_no_fault(wording):
    shutil.copytree(BUILT_IN, wording.overrides, dirs_exist_ok=True)
    assert list(wording.faults()) == []


def macros():
    """Every sentence by its full name, with the macro that writes it."""
    return {
        f"{path.parent.name}/{macro.name}": macro
        for path in BUILT_IN.glob("*/sentence_parts.txt")
        for macro in Environment().parse(path.read_text()).find_all(nodes.Macro)
    }


def test_every_sentence_is_given_the_values_that_it_takes():
    folders = dict.fromkeys(("Objection", "Postponed", "Unrelated", "run.say", "self.say"), "pangolune")
    folders |= dict.fromkeys(
        ("Sentence", "work.sentence", "self.work.sentence", "self._work.sentence"), "notices"
    )
    folders |= dict.fromkeys(("remark", "change.fault", "change.note", "self.fault", "self.note"), "orders")
    known, checked = macros(), 0
    for path in [*BUILT_IN.parent.rglob("*.py"), *BUILT_IN.parents[1].glob("rules/**/*.py")]:
        for call in (node for node in ast.walk(ast.parse(path.read_text())) if isinstance(node, ast.Call)):
            folder, given = folders.get(ast.unparse(call.func)), {each.arg for each in call.keywords}
            if folder and isinstance(call.args[0], ast.Constant):
                name = call.args[0].value
                macro = known[name if "/" in name else f"{folder}/{name}"]
                takes = [argument.name for argument in macro.args]
                needs = set(takes[: len(takes) - len(macro.defaults)])
                assert given - {None} <= set(takes) and (None in given or needs <= given), name
                checked += 1
    assert checked > 150


@pytest.mark.parametrize(("folder", "source"), [("orders", "tempest"), ("pangolune", "pangolune")])
def test_every_sentence_of_a_ruleset_is_used(folder, source):
    paths = [
        *BUILT_IN.parent.glob(f"rulesets/{source}/**/*.py"),
        *BUILT_IN.parents[1].glob(f"rules/{source}/**/*.py"),
    ]
    named = set(re.findall(rf'["\'](?:{folder}/)?(\w+)["\']', "".join(path.read_text() for path in paths)))
    called = re.findall(r"(?<!macro )\b(\w+)\(", (BUILT_IN / folder / "sentence_parts.txt").read_text())
    blanks = {blank.strip("\0") for blank in Blank} if folder == "orders" else set()
    written = {name.partition("/")[2] for name in macros() if name.startswith(f"{folder}/")}
    assert blanks <= written <= {*named, *called, *blanks}


def test_a_game_can_reword_one_sentence_and_a_faulty_one_is_not_used(wording):
    ours = wording.sentence("not_a_player", {"name": "Ada"})
    theirs = "{% macro settled() %}Too late.{% endmacro %}{% macro not_a_player() %}No.{% endmacro %}"
    (wording.overrides / "notices/sentence_parts.txt").write_text(theirs)
    assert wording.sentence("settled", {}) == "Too late."
    assert wording.sentence("same_address", {}) == "The mail goes to that address already."
    assert wording.sentence("not_a_player", {"name": "Ada"}) == ours
    assert "sentence_parts.txt is not used" in next(wording.faults())


@pytest.mark.parametrize(
    ("theirs", "told"),
    [
        ("{% macro setled() %}Too late.{% endmacro %}", "`setled` is not one of the gateway's"),
        ("{% macro not_a_player() %}No.{% endmacro %}", "`not_a_player` needs `name`"),
        ("Too late.", "it has no sentence"),
    ],
)
def test_a_sentence_that_could_never_be_used_is_reported_before_any_mail(wording, theirs, told):
    (wording.overrides / "notices/sentence_parts.txt").write_text(theirs)
    [reported] = wording.faults()
    assert told in reported


def test_a_game_may_build_its_sentences_from_macros_of_its_own(wording):
    theirs = "{% macro alas() %}Alas!{% endmacro %}{% macro settled() %}{{ alas() }} Too late.{% endmacro %}"
    (wording.overrides / "notices/sentence_parts.txt").write_text(theirs)
    assert wording.sentence("settled", {}) == "Alas! Too late."
    assert list(wording.faults()) == []


def test_every_wording_that_the_source_names_exists():
    folders = "|".join(path.name for path in BUILT_IN.iterdir() if path.is_dir())
    source = "".join(path.read_text() for path in BUILT_IN.parent.rglob("*.py"))
    named = set(re.findall(rf'"((?:{folders})/[a-z_]+)"', source))
    named = {*named, *(f"notices/{word.help}" for word in WORDS if word.help)} - macros().keys()
    assert "notices/held" in named
    assert {name for name in named if not any(BUILT_IN.glob(f"{name}.*"))} == set()


def test_a_plain_notice_has_html_in_which_a_players_words_stay_text(story_with):
    story = story_with(mailbox_name="game")
    story.write("ada", "game+dov", subject="<i>R&D</i> for game+ben@isles.example")
    page = story.last("ada", "is waiting").html
    assert "&lt;i&gt;R&amp;D&lt;/i&gt;" in page and "<b>WITHDRAW</b> - " in page
    assert 'href="mailto:game%2Bben@isles.example"' in page and ">game+ben@isles.example</a>" in page


def test_a_faulty_sentence_stays_reported_while_its_neighbours_work(wording):
    (wording.overrides / "notices/sentence_parts.txt").write_text("{% macro not_a_player() %}{% endmacro %}")
    wording.sentence("not_a_player", {"name": "Ada"})
    wording.sentence("settled", {})
    assert len(list(wording.faults())) == 1


def test_a_reworded_sentence_may_call_one_of_ours(wording):
    theirs = "{% macro settled() %}Sorry. {{ same_address() }}{% endmacro %}"
    (wording.overrides / "notices/sentence_parts.txt").write_text(theirs)
    assert wording.sentence("settled", {}) == "Sorry. The mail goes to that address already."
    assert list(wording.faults()) == []


def test_sentences_that_do_not_parse_are_reported_but_not_tried_again(wording, caplog):
    (wording.overrides / "notices/sentence_parts.txt").write_text("{% macro settled( %}")
    assert wording.sentence("same_address", {}) == "The mail goes to that address already."
    assert "on line 1" in next(wording.faults()) and not caplog.records


def test_no_wording_compares_a_value_with_a_word_that_a_game_may_change():
    words = Words(tuple(phrases_for({term.lower(): "Other" for term in TERMS}).items()))
    for path in BUILT_IN.rglob("*.*"):
        for comparison in Environment().parse(path.read_text()).find_all(nodes.Compare):
            for text in (str(each.value) for each in comparison.find_all(nodes.Const)):
                assert words.say(text) == text, path
