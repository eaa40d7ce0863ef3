"""Lists, counts and lengths of time, written out for somebody to read."""

from collections.abc import Iterable, Sequence


def listed(names: Iterable[str], joiner: str = "and") -> str:
    """Join names as in `A, B and C`."""
    *others, last = list(names) or [""]
    return f"{', '.join(others)} {joiner} {last}" if others else last


def at_most(lines: Sequence[str], limit: int) -> list[str]:
    """Return the first few lines, and one that counts the rest."""
    more = len(lines) - limit
    return [*lines[:limit], f"And {more} more."] if more > 0 else list(lines)


def plural(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def span(seconds: float) -> str:
    """Write a length of time roughly, as in `3 hours`."""
    for unit, size, least in (("day", 86400, 2), ("hour", 3600, 1), ("minute", 60, 1)):
        if seconds >= size * least:
            return plural(int(seconds // size), unit)
    return "under a minute"
