"""Saves a small game of each ruleset, in mid-play, under today's format: `python -m tests.formats.make`.

Run it once for each new format. A saved game stands for those that people have, so none is ever remade.
"""

import tempfile
from contextlib import closing
from pathlib import Path

from gateway.game.admin.archive import prepare_search
from gateway.game.inbox.intake import Arrival, accept
from gateway.game.upkeep.backups import write_backup
from gateway.rulesets.tempest.resolution.actions import Ruling
from gateway.rulesets.tempest.resolution.corrections import send_correction
from gateway.store.schema import known_formats
from rules.tempest.sheet import Does, Effect
from tests.ordering_by_mail import RAID, order
from tests.party import Party
from tests.story import Story, address, letter, real, reply_all
from tests.turning import Table

HERE = Path(__file__).parent
SECRET = (
    "Your aunt did not drown. She keeps the light on the outer skerry under another name, and every third "
    "night she lets it go dark for an hour, so that a boat with no flag can land what the harbour master has "
    "been paid not to count."
)


def tempest(home):
    story = Story(home)
    story.brief("ada", SECRET)
    story.wait(seconds=5)
    table = Table(story)
    table.describe("C3", "A reef, and a hut on stilts.", "oracle")
    order(story, RAID)
    spoils = Effect(Does.GAIN_ASSET, "Customs Seal"), Effect(Does.INJURE, "Sprained Wrist", turns=2)
    table.resolve("ada", "E6 E5 T1", *spoils, outcome="The roof gives way, but the seal is yours.")
    table.release(anyway=True)
    key = Effect(Does.GAIN_ASSET, "Iron Key")
    story.do(send_correction, 1, table.id("ada"), "You also kept the key.", effects=[key], seen=0)

    order(story, "ACTION 1: Forge a manifest\nEffort: 1\nUsing: Customs Seal\nBy candlelight.\nEND")
    order(story, "ACTION 1: Challenge the captain\nEffort: 2\nUsing: Fencer\nAt dawn.\nEND", "ben")
    [wrist] = table.sheet("ada").injuries
    table.close()
    table.save("ada", ruling=Ruling(injuries={wrist.id: True}), notes="Her writing hand.")
    table.resolve("ben", "E6 E2 T4", outcome="First blood is yours.")

    story.send(letter("ada", "ben", "Meet me at the chandler's when the tide turns.", "Tonight"))
    story.send(letter("ada", "eve", "We have not met, but I hear that you mend boats.", "A commission"))
    story.send(letter("ben", "cleo", "There are spiders in the hold.", "The hold"))
    story.send(reply_all("cleo", story.last("cleo"), "I'm tapping out."))
    unread = letter("dov", "eve", "The gateway stopped before it read this.").as_bytes()
    with story.game.writing() as work:
        accept(work, Arrival(unread, envelope_from=real("dov"), envelope_to=[address("eve")], trusted=True))
    return story


def pangolune(home):
    party = Party(home)
    party.gather()
    party.say("mc", "COMBAT ada, the butler, ben")
    party.say("ada", "READY if he rings, I cut the cord")
    party.say("mc", "CONDITION ben: dazed\nCHECK ben: wrestler, difficulty 5")
    return party


def main():
    for play in (tempest, pangolune):
        with tempfile.TemporaryDirectory() as scratch, closing(play(Path(scratch, "game"))) as story:
            prepare_search(story.game)
            write_backup(story.home, story.game.database, HERE / f"{known_formats()[-1]}-{play.__name__}.zip")


if __name__ == "__main__":
    main()
