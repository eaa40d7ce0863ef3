import pytest

from gateway.errors import Refusal
from tests.browsing import Admin, words
from tests.story import letter, prose
from tests.turning import Table


@pytest.fixture
def table(story):
    return Table(story)


@pytest.fixture
def admin(story):
    return Admin(story.game, "control")


def test_news_goes_with_the_release_and_a_regions_is_its_secret(story, table, admin):
    common, northern = prose(60), prose(60)
    admin.press(admin.form("/turns/1/news", "news_"), news_=f"## Storms\n{common}", news_North=northern)
    assert story.readers(common) == []
    table.release()
    assert story.readers(common) == ["ada", "ben", "cleo", "dov", "eve"]
    assert story.readers(northern) == ["ada", "ben", "cleo"]
    assert "##" not in story.last("dov", common).text and "News in North" not in story.last("dov")

    story.introduce("ada", "dov")
    story.send(letter("ada", "dov", common))
    assert not story.flags()
    story.send(letter("ada", "dov", northern))
    assert story.flags()


def test_two_controls_each_write_their_own_regions_news(table, admin):
    one, other = (admin.form("/turns/1/news", "news_") for _ in range(2))
    admin.press(one, news_North="Ice.")
    admin.press(other, news_South="Drought.")
    assert "Ice." in admin.read("/turns/1/news") and "Drought." in admin.read("/turns/1/news")


def test_news_saved_after_the_release_is_refused_and_kept_on_the_page(story, table, admin):
    form = admin.form("/turns/1/news", "news_")
    table.release()
    answer = admin.press(form, news_="Too late.")
    assert "Send this under Handouts" in words(answer) and "Too late." in answer.text
    assert story.readers("Too late.") == []


def test_a_missing_picture_is_a_warning_at_release(table, admin):
    admin.press(admin.form("/turns/1/news", "news_"), news_="![](comet.png)")
    table.orders("ada", {})
    table.resolve("ada", "E6", outcome="![](bell.png)")
    with pytest.raises(Refusal, match=r"(?s)comet\.png.*Ada Marsh’s result.*bell\.png"):
        table.release()
