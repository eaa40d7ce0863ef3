"""Sharing out a provider's daily limit, and forecasting whether a cast fits it.

The forecast and the sender use the same sums, so that what is promised is what is done.
"""

from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import count
from math import ceil

from gateway.config.providers import Provider
from gateway.game.ruleset import Ruleset
from gateway.game.work import Work
from gateway.store import outbox
from gateway.store.tables.cast import Role
from gateway.store.tables.outbox import Urgency

DAY = timedelta(days=1)
DIGEST_EVERY = timedelta(hours=3)
# How much of the limit may be spent before each kind waits, so that chatter never keeps out a Tap Out.
SHARES = {Urgency.SAFETY: 1.0, Urgency.RULING: 0.98, Urgency.LETTER: 0.85}
# The shares of the limit between which Controls' copies begin to be folded, whatever the cast.
EARLIEST_FOLD, LATEST_FOLD = 0.1, 0.7
# While letters come slowly, folding begins no sooner than this. Later would leave too little for a rush.
SLOW_FOLD = 0.4
# They come fast once DIGEST_EVERY has brought as many as one waking hour of a busy day.
WAKING_HOURS = 18
# One player's busy day: the letters that they write, and the gateway's own mail to them.
LETTERS_A_PLAYER, RULINGS_A_PLAYER = 5, 2
READERS_A_LETTER = 1.5


@dataclass(frozen=True)
class Forecast:
    """A busy day of one cast, under a limit. The defaults are the staff of a full game."""

    limit: int
    players: int = 1
    controls: int = 6
    controls_a_letter: int = 2
    everyone_reads: bool = False

    @property
    def readers(self) -> float:
        return max(self.players - 1, 1) if self.everyone_reads else READERS_A_LETTER

    @property
    def players_copies(self) -> int:
        return ceil(self.players * (LETTERS_A_PLAYER * self.readers + RULINGS_A_PLAYER))

    @property
    def controls_copies(self) -> int:
        return self.players * LETTERS_A_PLAYER * self.controls_a_letter

    @property
    def all_copies(self) -> int:
        return self.players_copies + self.controls_copies

    @property
    def folds_at(self) -> float:
        """How much a busy day may spend before Controls' copies are kept for digests."""
        return min(max(self._affordable, self.limit * EARLIEST_FOLD), self.limit * LATEST_FOLD)

    @property
    def fits(self) -> bool:
        """Whether no player's letter has to wait."""
        return self._affordable >= self.limit * EARLIEST_FOLD or self.fits_singly

    @property
    def fits_singly(self) -> bool:
        return self.all_copies <= self.folds_at

    @property
    def most_players(self) -> int:
        return next(players for players in count() if not replace(self, players=players + 1).fits)

    @property
    def _affordable(self) -> float:
        """The spending by which Controls' own copies have used up all that the players will not need."""
        digests = self.controls * (DAY // DIGEST_EVERY)
        spare = self.limit * SHARES[Urgency.LETTER] - self.players_copies - digests
        return spare * (1 + self.readers / max(self.controls_a_letter, 1))

    def __str__(self) -> str:
        day = (
            f"If each player writes {LETTERS_A_PLAYER} letters in a day, this cast needs about "
            f"{self.all_copies:,} copies, {self.players_copies:,} of them for players. "
        )
        if self.fits_singly:
            return day + f"The limit of {self.limit:,} carries them all."
        if self.fits:
            return day + (
                f"The limit of {self.limit:,} is enough, with Controls' copies sent whole in a digest every "
                f"{DIGEST_EVERY.seconds // 3600} hours. On a quiet day they come one by one."
            )
        return day + (
            f"A limit of {self.limit:,} carries up to {self.most_players} players, even with Controls' "
            "copies in digests, so on such a day letters may wait. Use a provider that allows more."
        )


def forecast(work: Work, limit: int | None = None) -> Forecast:
    """Forecast this cast's mail under `limit`, or else under the game's own limit."""
    cast = work.cast
    chiefs, regional = cast.with_role(Role.GAME_CONTROL), cast.with_role(Role.CONTROL)
    return Forecast(
        work.game.settings.relay_daily_limit if limit is None else limit,
        players=len(cast.players),
        controls=len(chiefs) + len(regional),
        controls_a_letter=len(chiefs) + bool(regional),
        everyone_reads=not work.game.ruleset.keeps_secrets,
    )


def size_of(provider: Provider, ruleset: type[Ruleset[Work]], work: Work | None = None) -> str:
    """Say what size of game a provider can carry, assuming a full staff, or one party and its MC."""
    limit = provider.daily_limit
    if work and work.cast.players:
        known = forecast(work, limit)
    elif ruleset.keeps_secrets:
        known = Forecast(limit)
    else:
        known = Forecast(limit, controls=1, controls_a_letter=1, everyone_reads=True)
    size = f"about {limit:,} copies a day: a game of up to {known.most_players} players"
    return f"{size} (not recommended)" if provider.drawback else size


def allowances(work: Work) -> dict[Urgency, float]:
    """Return how much of the daily limit may be spent before each kind of mail stops."""
    limit = work.game.settings.relay_daily_limit
    shares = {urgency: limit * share for urgency, share in SHARES.items()}
    return shares | {Urgency.CONTROL_COPY: folds_at(work)}


def folds_at(work: Work) -> float:
    """Return how much may be spent, at the pace that letters are coming, before copies are folded."""
    plan = forecast(work)
    an_hours_copies = ceil(plan.controls_copies / WAKING_HOURS)
    fast = outbox.queued_since(work.session, work.now - DIGEST_EVERY, an_hours_copies)
    return plan.folds_at if fast else max(plan.folds_at, plan.limit * SLOW_FOLD)


def spent(work: Work) -> int:
    return outbox.sent_since(work.session, work.now - DAY)
