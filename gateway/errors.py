"""The errors that people are meant to read."""


class Refusal(Exception):
    """A request that cannot be met. Its text names the cause and is shown to Control as it stands."""


class RefusedWord(Refusal):
    """A mailed word that changes nothing. `why` picks the sentence of `notices/why` that `values` fill in."""

    def __init__(self, why: str, **values: object) -> None:
        super().__init__(why)
        self.values = {"why": why, **values}
