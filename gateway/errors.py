"""The errors that people are meant to read."""


class Refusal(Exception):
    """A request that cannot be met. Its text names the cause and is shown to Control as it stands."""


class RefusedWord(Refusal):
    """A mailed word that changes nothing. It names the sentence of the wording that says why."""

    def __init__(self, sentence: str, /, **values: object) -> None:
        super().__init__(sentence)
        self.sentence, self.values = sentence, values
