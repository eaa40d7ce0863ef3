"""The errors that people are meant to read."""


class Refusal(Exception):
    """A request that cannot be met. Its text names the cause and is shown to Control as it stands."""
