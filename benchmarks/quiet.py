"""How much the gateway itself writes to each role in one heavy turn: `python -m benchmarks.quiet [--show]`.

Letters between people, and Controls' copies of them, are not counted. Words are those of the plain part.
"""

import sys
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from gateway.rulesets.tempest import news
from gateway.store.tempest_turns import latest_turn
from tests.story import Story, letter, prose, reply
from tests.turning import Table

ROLES = {
    "ben": "A tidy player",
    "ada": "A careless player",
    "north.control": "Their Regional Control",
    "south.control": "The other Regional Control",
    "control": "Game Control",
}
CONTROL_OF = {"ada": "north.control", "cleo": "north.control", "dov": "south.control", "eve": "south.control"}
TIDY_ORDERS = "ACTION 1: Drill the guard\nEffort: 3\nUsing: Fencer\nWe drill until dusk.\nEND\nEXPLORE B3"


def play(story: Any) -> dict[str, list[Any]]:
    """Play turn 2, up to its release, and return each role's mail from the gateway."""
    table = Table(story)
    briefings = {player: prose(90) for player in CONTROL_OF}
    for player, text in briefings.items():
        story.brief(player, text)
    for one, other in (("ada", "dov"), ("cleo", "eve")):
        story.introduce(one, other)
    table.release()
    already = {handle: len(story.inbox(handle)) for handle in ROLES}
    turn_emails = {player: story.last(player) for player in ("ben", *CONTROL_OF)}

    story.send(reply("ben", turn_emails["ben"], TIDY_ORDERS))
    story.write("ben", ["ada", "cleo"], 60)
    _slip(story, briefings)
    _order_carelessly(story, turn_emails)
    _release(story, table)
    return {
        handle: [mail for mail in story.inbox(handle)[already[handle] :] if mail["Auto-Submitted"]]
        for handle in ROLES
    }


def _slip(story: Any, briefings: dict[str, str]) -> None:
    """Hold six letters. Writers settle two, and Controls four, of which one has waited all afternoon."""

    def paste(writer: str, reader: str) -> None:
        passage = " ".join(briefings[writer].split()[:45])
        story.send(letter(writer, reader, f"{prose(45)}\n\n{passage}", f"From {writer}"))

    def settle(writer: str, word: str) -> None:
        control = CONTROL_OF[writer]
        story.send(reply(control, story.last(control, "No player has it"), word))

    story.write("ada", ["ben", "eve"], 60)
    story.send(reply("ada", story.last("ada"), "TRIM"))
    paste("dov", "ada")
    story.send(reply("dov", story.last("dov"), "WITHDRAW"))
    for writer, reader, word in (
        ("ada", "dov", "TRIM"),
        ("eve", "cleo", "RELEASE"),
        ("cleo", "eve", "RELEASE"),
    ):
        paste(writer, reader)
        settle(writer, word)
    paste("dov", "ada")
    story.wait(hours=3)
    settle("dov", "RELEASE")


def _order_carelessly(story: Any, turn_emails: dict[str, Any]) -> None:
    """Ada needs a reminder and a draft, Cleo never says yes to hers, and Dov is late."""
    with story.game.reading() as work:
        deadline = latest_turn(work.session).deadline  # type: ignore[union-attr]
    story.wait(seconds=(deadline - story.now).total_seconds() - 6 * 3600)
    story.send(
        reply("ada", turn_emails["ada"], "all 3 effort on robbing the mint, quick fingers. explore b3")
    )
    story.send(reply("ada", story.last("ada"), "yes"))
    story.send(reply("cleo", turn_emails["cleo"], "3 effort on charting the reef, using pilot. explore b3"))
    story.wait(hours=9)
    story.send(reply("dov", turn_emails["dov"], "ACTION 1: Parley\nEffort: 3\nWe talk.\nEND"))
    for control, about in (("north.control", "unconfirmed draft"), ("south.control", "Late orders")):
        story.send(reply(control, story.last(control, about), "ACCEPT"))


def _release(story: Any, table: Any) -> None:
    for player, dice in (("ben", "E6 E5 E2 T4"), ("ada", "E5 E3 E4 T1"), ("cleo", ""), ("dov", "")):
        table.resolve(player, dice, outcome=prose(54))
    story.do(lambda work: news.save(work, table.turn, {"": prose(45), "North": prose(27)}))
    table.release(anyway=True)


def main() -> None:
    with TemporaryDirectory() as folder, closing(Story(Path(folder) / "game")) as story:
        received = play(story)
    print("| Role | Mails | Words |\n|---|---|---|")
    for handle, mails in received.items():
        print(f"| {ROLES[handle]} | {len(mails)} | {sum(len(mail.text.split()) for mail in mails):,} |")
    for handle, mails in received.items() if "--show" in sys.argv else ():
        for mail in mails:
            print(f"\n#### To {handle}, {len(mail.text.split())} words: {mail['Subject']}\n\n{mail.text}")


if __name__ == "__main__":
    main()
