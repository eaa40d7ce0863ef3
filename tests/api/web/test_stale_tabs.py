"""Every form that can be reached by a link, sent from a tab that was opened before something changed."""

import lxml.html
import pytest

from api import hosting
from gateway.rulesets.tempest.resolution.release import release_turn
from gateway.rulesets.tempest.resolution.rolling import roll_action
from tests.browsing import Admin
from tests.forms import TYPED, fill_the_desk, forms_on, pages_with_forms, shape

# These leave the game, or call a mail server.
NOT_PRESSED = ("/logout", "/rehearsal", "/settings/mail")
# These would take other forms off their pages.
ENDINGS = ("/release", "/standing", "/vouch")


@pytest.fixture
def admin(story):
    return Admin(story.game, "control", hosting.Admin(story.game))


@pytest.fixture
def tabs(story, admin):
    pages = pages_with_forms(admin, *fill_the_desk(story))
    return [(address, form) for address, page in pages.items() for form in forms_on(page)]


def press(admin, form, **typed):
    """Send a form by its first button, as Enter does."""
    button = {each.get("name"): each.get("value") for each in form.xpath("(.//button)[1][@name]")}
    return admin.press(form, **button | typed)


def sent(form):
    return [(name, value) for name, value in form.form_values() if not name.startswith("_")]


def name_of(form):
    return form.action, form.fields.get("_form")


def other_values(form):
    """For each field, something else that it could be given."""
    for field in form.xpath(TYPED):
        if field.tag == "select":
            yield from ({field.name: each} for each in field.value_options[-2:] if each != field.value)
        elif field.get("type") in ("checkbox", "radio"):
            yield {field.name: [] if field.checked else field.get("value")}
        elif field.tag == "textarea":
            yield {field.name: "ACTION 1: Row\nEffort: 1\nHard.\nEND"}  # It will do as prose, and as orders.
        else:
            yield {field.name: "3" if field.get("type") == "number" else "D1"}  # A name, or a hex.


def test_no_stale_form_undoes_what_a_colleague_saved(admin, tabs):
    """A form is an edit if its page goes on to show what was sent, whether or not the form knows that."""

    def as_it_stands(address, form):
        return [sent(each) for each in forms_on(admin.page(address)) if name_of(each) == name_of(form)]

    one_of_each = {(shape(form.action), "_seen" in form.fields): (address, form) for address, form in tabs}
    for address, form in one_of_each.values():
        if form.action.startswith(NOT_PRESSED) or form.action.endswith(ENDINGS) or not form.xpath(TYPED):
            continue
        before = as_it_stands(address, form)
        saved = (press(admin, form, **typed).status_code == 200 for typed in other_values(form))
        outcomes = (as_it_stands(address, form) for _ in filter(None, saved))
        if theirs := next((each for each in outcomes if each != before), None):
            press(admin, form)
            assert as_it_stands(address, form) == theirs, form.action
        else:
            assert "_seen" not in form.fields, f"{form.action} was not tried"


def test_every_form_answers_in_words_once_the_game_has_ended_under_it(story, admin, tabs):
    for player in ("ada", "ben", "cleo"):
        story.do(roll_action, 2, story.member(player).id, 1, "E6")
    story.do(release_turn, 2, last=True, anyway=True)
    for _, form in tabs:
        assert form.fields["_game"], form.action  # By this, a rehearsal's form never reaches the real game.
        if not form.action.startswith(NOT_PRESSED):
            answer = press(admin, form)
            said = lxml.html.fromstring(answer.text).xpath("//*[@role='alert' or @role='status']")
            assert answer.status_code in (200, 422) and said, form.action
