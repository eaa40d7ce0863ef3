from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest

from rules.tempest.deadlines import Weekly, read_schedule, read_weekly, write_moment

NEW_YORK, LONDON = ZoneInfo("America/New_York"), ZoneInfo("Europe/London")
FRIDAYS = Weekly(4, time(20), NEW_YORK)


def utc(month, day, hour=0, minute=0):
    return datetime(2026, month, day, hour, minute, tzinfo=UTC)


@pytest.mark.parametrize(
    ("monday", "in_london", "unusual"),
    [
        (utc(10, 19), "Saturday 24 October, 01:00 BST", False),
        (utc(10, 26), "Saturday 31 October, 00:00 GMT (midnight on Friday night)", True),
        (utc(11, 2), "Saturday 7 November, 01:00 GMT", False),
    ],
)
def test_the_deadline_keeps_its_hour_in_its_own_zone_while_others_shift(monday, in_london, unusual):
    deadline = FRIDAYS.next_after(monday)
    assert deadline.astimezone(NEW_YORK).time() == time(20)
    assert write_moment(deadline, LONDON) == in_london
    assert FRIDAYS.is_unusual(deadline, LONDON) is unusual


def test_the_shift_from_the_week_before_is_known():
    assert FRIDAYS.moved(utc(10, 31), LONDON) == timedelta(hours=-1)
    assert FRIDAYS.moved(utc(10, 31), NEW_YORK) == timedelta(0)


def test_at_the_deadline_the_next_is_a_week_on():
    assert FRIDAYS.next_after(utc(10, 10)) == utc(10, 17)
    assert FRIDAYS.next_after(utc(10, 9, 23, 59)) == utc(10, 10)


def test_an_hour_that_is_repeated_or_skipped_is_read_in_the_players_favour():
    assert Weekly(6, time(1, 30), NEW_YORK).next_after(utc(10, 30)) == utc(11, 1, 6, 30)
    assert Weekly(6, time(2, 30), NEW_YORK).next_after(utc(3, 6)) == utc(3, 8, 7, 30)


@pytest.mark.parametrize("typed", ["Friday 20:00", "fri 8pm", "Fridays at 8.00 PM"])
def test_a_weekly_deadline_is_read_as_people_write_it(typed):
    assert read_weekly(typed) == (4, time(20))


@pytest.mark.parametrize("typed", ["Friday", "Friday 8", "Freitag 20:00", "Friday 24:00", "Friday 13pm"])
def test_an_unclear_deadline_is_refused(typed):
    with pytest.raises(ValueError, match="weekday and a time"):
        read_weekly(typed)


@pytest.mark.parametrize(
    ("typed", "hour"), [("every Friday at 8pm", 20), ("Friday noon", 12), ("on Fridays, at 8 p.m.", 20)]
)
def test_a_weekly_deadline_is_read_as_people_say_it(typed, hour):
    assert read_schedule(typed, NEW_YORK) == Weekly(4, time(hour), NEW_YORK)
