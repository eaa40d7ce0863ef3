"""A deadline every week or every few days, anchored to the wall clock of one zone."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
WEEK = timedelta(days=7)
BY_HAND = "by hand"
MOST_DAYS = 90
_TIME = r",? (?:at )?(\d{1,2})(?:[:.](\d\d))? ?([ap]m)?"
_WEEKLY = re.compile(rf"(?:weekly )?(?:every |each |on )?([a-z]{{3,10}}){_TIME}")
_EVERY = re.compile(rf"every (?:day|(\d{{1,2}}) days?)(?:{_TIME})?")
_USUAL_TIME = time(20)


@dataclass(frozen=True)
class Weekly:
    weekday: int  # Monday is 0.
    at: time
    zone: ZoneInfo

    def next_after(self, moment: datetime) -> datetime:
        """Return the first deadline later than `moment`, in UTC."""
        today = moment.astimezone(self.zone).date()
        day = today + timedelta(days=(self.weekday - today.weekday()) % 7)
        deadline = instant(datetime.combine(day, self.at), self.zone)
        return deadline if deadline > moment else instant(datetime.combine(day + WEEK, self.at), self.zone)

    def is_unusual(self, deadline: datetime, reader: ZoneInfo) -> bool:
        """Say whether only one of the two zones has changed its clocks, so the reader's hour is unusual.

        Usual is the hour that the reader sees in most weeks of the surrounding year.
        """
        anchor = deadline.astimezone(self.zone).replace(tzinfo=None)
        hours = [instant(anchor + WEEK * n, self.zone).astimezone(reader).time() for n in range(-26, 26)]
        return hours.count(deadline.astimezone(reader).time()) < len(hours) / 4

    def moved(self, deadline: datetime, reader: ZoneInfo) -> timedelta:
        """Return how much later on the reader's clock this deadline falls than the one a week before."""
        before = instant(deadline.astimezone(self.zone).replace(tzinfo=None) - WEEK, self.zone)
        now, then = (moment.astimezone(reader).replace(tzinfo=None) for moment in (deadline, before))
        return now - then - WEEK


@dataclass(frozen=True)
class EveryFewDays:
    days: int
    at: time
    zone: ZoneInfo

    def next_after(self, moment: datetime, since: datetime) -> datetime:
        """Return the first deadline later than `moment`, counting from the day of `since`."""
        day, deadline = since.astimezone(self.zone).date(), None
        while deadline is None or deadline <= moment:
            day += timedelta(days=self.days)
            deadline = instant(datetime.combine(day, self.at), self.zone)
        return deadline


def read_schedule(text: str, zone: ZoneInfo) -> Weekly | EveryFewDays | None:
    """Read a schedule, or return None for deadlines set by hand. Anything else raises ValueError."""
    words = _plainly(text)
    if words == BY_HAND:
        return None
    if every := _EVERY.fullmatch(words):
        days, at = int(every[1] or 1), _time_in(every) if every[2] else _USUAL_TIME
        if at is None or not 1 <= days <= MOST_DAYS:
            raise ValueError(f"write 1 to {MOST_DAYS} days and a time, such as “every 3 days at 20:00”")
        return EveryFewDays(days, at, zone)
    try:
        return Weekly(*read_weekly(text), zone)
    except ValueError as error:
        raise ValueError(f"{error}, or “every 3 days at 20:00”, or “{BY_HAND}”") from None


def instant(wall: datetime, zone: ZoneInfo) -> datetime:
    """Convert a local time to UTC. One that a clock change repeats or skips favours the players."""
    return max(wall.replace(tzinfo=zone, fold=fold).astimezone(UTC) for fold in (0, 1))


def read_weekly(text: str) -> tuple[int, time]:
    """Read the weekday and time of `Friday 20:00` or `fri 8pm`."""
    match = _WEEKLY.fullmatch(_plainly(text))
    days = [n for n, name in enumerate(WEEKDAYS) if match and f"{name.lower()}s".startswith(match[1])]
    if match and days and (at := _time_in(match)) is not None:
        return days[0], at
    raise ValueError("write a weekday and a time, such as “Friday 20:00”")


def _plainly(text: str) -> str:
    words = re.sub(r"([ap])\.m\.?", r"\1m", " ".join(text.lower().split()))
    return re.sub(r"\b(?:12 )?(?:noon|midday)\b", "12pm", words)


def _time_in(match: re.Match[str]) -> time | None:
    hour, minute, half = int(match[2]), int(match[3] or 0), match[4]
    if half and 1 <= hour <= 12 and minute < 60:
        return time(hour % 12 + (12 if half == "pm" else 0), minute)
    return time(hour, minute) if not half and match[3] and hour < 24 and minute < 60 else None


def write_moment(moment: datetime, zone: ZoneInfo) -> str:
    """Write `Friday 30 October, 20:00 EDT`. Midnight names the night, since “Saturday 00:00” misleads."""
    local = moment.astimezone(zone)
    name = local.tzname() or ""
    label = name if name.isalpha() else f"UTC{name}"
    words = f"{local:%A} {local.day} {local:%B}, {local:%H:%M} {label}"
    if local.time() == time(0):
        return f"{words} (midnight on {WEEKDAYS[local.weekday() - 1]} night)"
    return words
