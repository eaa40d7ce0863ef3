"""The `[house]` table of `tempest.toml`: a game on this turn engine. The defaults are Tempest's."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import timedelta
from functools import cached_property, partial
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    TypeAdapter,
    ValidationInfo,
    field_validator,
    model_validator,
)

from gateway.errors import Refusal
from gateway.game.work import Work
from rules.phrases import TERMS, listed, one_and_many
from rules.tempest.deadlines import EveryFewDays, Weekly, read_schedule
from rules.tempest.dice import MAX_POOL
from rules.tempest.hexes import MAX_ROWS, STANDARD_COLUMNS, HexMap
from rules.tempest.parsing.vocabulary import is_taken
from rules.tempest.scoring import TEMPEST_DICE, DiceRules, Scoring
from rules.tempest.turn_rules import TEMPEST, TurnRules

MOST_ACTIONS = 12
_WORD = r"[^\W\d_]+(?:[ -][^\W\d_]+){0,2}"
_LONGEST_WORD = 40
_SHORTEST_TURN_HOURS = 48
# Fields that say where in the admin's forms they stand.
_of_actions = partial(Field, json_schema_extra={"fold": "Actions"})
_of_dice = partial(Field, json_schema_extra={"fold": "Dice"})
_of_deadline = partial(Field, json_schema_extra={"page": "deadline"})
_of_map = partial(Field, json_schema_extra={"page": "map"})


class House(BaseModel):
    """The admin's forms are made from these fields. Each stands on its `page`, or else on the first."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    effort: int = _of_actions(
        TEMPEST.effort,
        ge=0,
        le=100,
        title="Effort a turn",
        description="Shared between a player’s Actions. With 0, they cost nothing.",
    )
    actions: int = _of_actions(TEMPEST.actions, ge=1, le=MOST_ACTIONS, title="Most Actions a turn")
    kinds: dict[str, Annotated[int, Field(ge=1)]] = _of_actions(
        {},
        max_length=6,
        title="Kinds of Action",
        description="Instead of those two, such as: major = 2, minor = 3",
    )
    extra_dice: int = _of_actions(
        TEMPEST.extra_dice,
        ge=0,
        le=9,
        title="Most things from the sheet on one Action",
        description="Traits, Assets and Arcane dice.",
    )
    word_limit: int = _of_actions(
        0, ge=0, le=10_000, title="Most words in an Action", description="0 is no limit."
    )
    dice: Literal["lowest point", "highest", "none"] = _of_dice(
        "lowest point",
        title="How a roll is scored",
        description="Lowest point counts successes, and the lowest die may bring a complication. "
        "Highest reads the best die against your own table. With none, Control just writes.",
    )
    die_sides: int = _of_dice(TEMPEST_DICE.sides, ge=2, le=100, title="Sides of a die")
    success_face: int = _of_dice(TEMPEST_DICE.success_face, ge=2, title="Lowest face that succeeds")
    words: dict[str, str] = Field(
        {},
        title="Words to change",
        description=f"Any of {listed(term.lower() for term in TERMS)}, such as: effort = AP, control = GM",
        json_schema_extra={"fold": "Your own words"},
    )
    deadline: str = _of_deadline(
        "Friday 20:00",
        title="Deadline",
        description="Such as Friday at 8pm, or every 3 days at 20:00. Write “by hand” to set it each turn.",
    )
    deadline_zone: str = Field(
        "America/New_York",
        title="Whose clock it follows",
        description="Each player is told it in their own time zone, if the cast gives one.",
        json_schema_extra={"page": "deadline", "format": "time-zone"},
    )
    grace_minutes: int = _of_deadline(
        10, ge=0, le=24 * 60, title="Minutes of grace", description="Orders this late still count as on time."
    )
    shortest_turn_hours: int = _of_deadline(
        _SHORTEST_TURN_HOURS,
        ge=0,
        le=24 * 28,
        title="Shortest turn, in hours",
        description="A turn that opens closer than this to the deadline runs to the one after.",
    )
    reminder_hours: int = _of_deadline(
        24,
        ge=0,
        le=24 * 28,
        title="Reminder, in hours before the deadline",
        description="For those who have something left to spend. 0 sends none.",
    )
    curfew_hours: int | None = _of_deadline(
        None,
        ge=0,
        le=24 * 28,
        title="Curfew, in hours before the deadline",
        description="From then until the release, letters between players wait. Leave it empty for none.",
    )
    injury_cap: int = Field(
        3, ge=0, le=9, title="Most Injuries", description="The most that one character bears at once."
    )
    first_deadly_turn: int = Field(
        6,
        ge=0,
        le=1000,
        title="First turn in which a character can die",
        description="Before it, a death needs the player’s consent. With 0, none does.",
        json_schema_extra={"fold": "Death"},
    )
    map_columns: tuple[Annotated[int, Field(ge=1, le=MAX_ROWS)], ...] = _of_map(
        STANDARD_COLUMNS,
        max_length=26,
        title="Hexes in each column",
        description="From column A, with commas between them. Leave it empty for a game with no map.",
    )
    map_gaps: tuple[str, ...] = _of_map((), title="Hexes left out", description="Such as C3, D1.")

    @model_validator(mode="before")
    @classmethod
    def _with_what_follows(cls, given: dict[str, Any]) -> dict[str, Any]:
        """A setting that is left out follows those that are given, so that no default contradicts them."""
        follows: dict[str, int] = {}
        with suppress(ValueError):  # Each field's own check names the fault.
            if kinds := TypeAdapter(dict[str, int]).validate_python(_pairs(given.get("kinds", {}))):
                follows |= {"effort": 0, "actions": min(max(sum(kinds.values()), 1), MOST_ACTIONS)}
            elif 0 < (effort := int(str(given.get("effort", 0)))) < TEMPEST.actions:
                follows["actions"] = effort
            follows["success_face"] = max(int(str(given.get("die_sides", TEMPEST_DICE.sides))) // 2, 2)
            if isinstance(every := read_schedule(str(given.get("deadline")), ZoneInfo("UTC")), EveryFewDays):
                follows["shortest_turn_hours"] = _SHORTEST_TURN_HOURS * min(every.days, 7) // 7
        return follows | given

    @field_validator("kinds", "words", mode="before")
    @classmethod
    def _from_pairs(cls, value: object) -> object:
        return _pairs(value)

    @field_validator("kinds")
    @classmethod
    def _can_head_an_action(cls, kinds: dict[str, int]) -> dict[str, int]:
        for kind in kinds:
            if not re.fullmatch("[a-z]{2,20}", kind):
                raise ValueError(f"“{kind}” must be one word, of the letters a to z")
            if is_taken(kind):
                raise ValueError(f"“{kind}” already means something else in orders")
        if sum(kinds.values()) > MOST_ACTIONS:
            raise ValueError(f"a turn holds at most {MOST_ACTIONS} in all")
        return kinds

    @field_validator("words")
    @classmethod
    def _can_be_told_apart(cls, words: dict[str, str], info: ValidationInfo) -> dict[str, str]:
        terms = [term.lower() for term in TERMS]
        taken = {*terms, *info.data.get("kinds", ())}
        for term, word in words.items():
            if term not in terms:
                raise ValueError(f"“{term}” cannot be changed; those that can are {listed(terms)}")
            if len(word) > _LONGEST_WORD or not re.fullmatch(f"{_WORD}(?:/{_WORD})?", word):
                raise ValueError(
                    f"write up to three words of letters for {term}, such as Deed or Thief/Thieves"
                )
            if (article := word.split()[0]).lower() in ("the", "a", "an") and article != word:
                raise ValueError(
                    f"leave out “{article}”, since the word also follows “a”, “your” and numbers"
                )
            forms = {form.lower() for form in one_and_many(word)}
            is_in_orders = term in ("effort", "action") and any(map(is_taken, forms))
            if term not in forms and (is_in_orders or forms & taken):
                raise ValueError(f"“{word}” already means something else")
            taken |= forms
        return words

    @field_validator("curfew_hours", mode="before")
    @classmethod
    def _empty_is_none(cls, value: object) -> object:
        return None if value == "" else value

    @field_validator("deadline")
    @classmethod
    def _is_a_schedule(cls, text: str) -> str:
        read_schedule(text, ZoneInfo("UTC"))
        return text

    @field_validator("deadline_zone")
    @classmethod
    def _is_a_zone(cls, name: str) -> str:
        try:
            ZoneInfo(name)
        except (KeyError, ValueError, OSError):
            raise ValueError("name a time zone, such as Europe/London") from None
        return name

    @field_validator("map_columns", "map_gaps", mode="before")
    @classmethod
    def _from_text(cls, value: object) -> object:
        return value.strip("[] ").replace(",", " ").split() if isinstance(value, str) else value

    @field_validator("map_gaps")
    @classmethod
    def _are_on_the_map(cls, gaps: tuple[str, ...], info: ValidationInfo) -> tuple[str, ...]:
        HexMap(info.data.get("map_columns", STANDARD_COLUMNS), gaps)
        return gaps

    @model_validator(mode="after")
    def _agree(self) -> Self:
        counted, pool = sum(self.kinds.values()), max(self.effort, 1) + self.extra_dice + self.injury_cap
        schedule = self.schedule
        hours = schedule and 24 * (schedule.days if isinstance(schedule, EveryFewDays) else 7)
        if self.kinds and self.effort:
            raise ValueError("Actions have `kinds` or cost `effort`, but not both, so set `effort` to 0")
        if self.kinds and self.actions != counted:
            raise ValueError(f"the `kinds` add up to {counted}, but `actions` is {self.actions}")
        if 0 < self.effort < self.actions:
            raise ValueError(
                f"`actions` is {self.actions}, but each costs at least 1 and `effort` is {self.effort}"
            )
        if self.dice != "none" and self.success_face > self.die_sides:
            raise ValueError(
                f"`success_face` is {self.success_face}, but `die_sides` is only {self.die_sides}"
            )
        if self.dice != "none" and pool > MAX_POOL:
            raise ValueError(
                f"`effort`, `extra_dice` and `injury_cap` make {pool} dice, and a pool holds {MAX_POOL}"
            )
        if hours and (self.curfew_hours or 0) >= hours:
            raise ValueError(f"a turn lasts {hours} hours, so with that `curfew_hours` no letter would go")
        return self

    @cached_property
    def rules(self) -> TurnRules:
        rules = TurnRules(
            effort=self.effort,
            actions=self.actions,
            extra_dice=self.extra_dice,
            kinds=tuple(self.kinds.items()),
            word_limit=self.word_limit,
            dice=None
            if self.dice == "none"
            else DiceRules(Scoring(self.dice), self.die_sides, self.success_face),
            has_map=bool(self.map_columns),
            own_words=tuple(sorted(self.words.items())),
        )
        return TEMPEST if rules == TEMPEST else rules  # The grammar has less to do for that very one.

    @cached_property
    def hexes(self) -> HexMap:
        return HexMap(self.map_columns, self.map_gaps)

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.deadline_zone)

    @property
    def schedule(self) -> Weekly | EveryFewDays | None:
        """Return when deadlines fall, or None if Control sets each by hand."""
        return read_schedule(self.deadline, self.zone)

    @property
    def grace(self) -> timedelta:
        return timedelta(minutes=self.grace_minutes)


def _pairs(value: object) -> object:
    """Read a table of settings, which a form or a variable gives as `major = 2, minor = 3`."""
    if isinstance(value, str):
        pairs = [pair.partition("=") for pair in value.strip("{} ").split(",") if pair.strip()]
        if not all(sign for _, sign, _ in pairs):
            raise ValueError("write each as a name, = and its value, with commas between them")
        value = {name.strip(): item.strip(" \"'") for name, _, item in pairs}
    return {str(name).lower(): item for name, item in value.items()} if isinstance(value, Mapping) else value


def house_of(work: Work) -> House:
    house = getattr(work.game.ruleset, "house", None)
    if not isinstance(house, House):
        raise Refusal(f"This is a game of {work.game.ruleset.title}, which has no turns, Actions or map.")
    return house


def rules_of(work: Work) -> TurnRules:
    return house_of(work).rules


def zone_of(work: Work, person_id: int | None) -> ZoneInfo:
    """Return a person's own time zone, or else the deadline's."""
    profile = work.cast.people.get(person_id) if person_id else None
    return ZoneInfo(profile.time_zone) if profile and profile.time_zone else house_of(work).zone
