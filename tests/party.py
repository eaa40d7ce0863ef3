"""A game of Pangolune with a small party, for tests."""

import random

from gateway.game.handouts import sending
from gateway.store.tables.cast import Role
from tests.story import Story, letter, reply, reply_all

CAST = [
    ("mc", "The MC", Role.GAME_CONTROL, None, {}),
    ("ada", "Ada Marsh", Role.PLAYER, None, {}),
    ("ben", "Ben Thorne", Role.PLAYER, None, {}),
    ("cleo", "Cleo Wren", Role.PLAYER, None, {}),
]
FORMS = {
    "ada": "d12: rock climber\nd6: chef\nKnife: I owe the bishop a horse\nKnife: My twin has my name",
    "ben": "d12: wrestler\nd6: rock climber\nKnife: I threw the final\nKnife: Mother thinks I am a dentist",
}


class LoadedDice(random.Random):
    """Shows the faces that it is given, and fails if it is thrown once too often."""

    def __init__(self, *faces):
        super().__init__()
        self.faces = list(faces)

    def randint(self, low, high):
        face = self.faces.pop(0)
        assert low <= face <= high
        return face


class Party(Story):
    def __init__(self, home, environ=None):
        super().__init__(home, rules="pangolune", cast=CAST, environ=environ)
        self.game.dice = LoadedDice()

    def gather(self):
        """Ada and Ben are approved and in a scene. Cleo has only been welcomed."""
        self.do(sending.welcome)
        for handle, form in FORMS.items():
            self.answer(handle, form)
            self.answer("mc", "APPROVE")
        self.send(letter("mc", ["ada", "ben"], "The door is locked.", "The tower"))
        self.say("ada", "I look up.")

    def load(self, *faces):
        self.game.dice.faces += faces

    def answer(self, handle, text):
        """A plain Reply to their latest mail."""
        return self.send(reply(handle, self.last(handle), text))

    def say(self, handle, text):
        """Reply All to the latest mail of the scene."""
        scene = [
            mail
            for mail in self.inbox(handle)
            if mail["Subject"].removeprefix("Re: ").startswith("The tower")
        ]
        return self.send(reply_all(handle, scene[-1], text))
