"""Guessing how a player allots their turn, from orders that are not in the form. A guess is only offered.

`things` turns a message into words, among them the player's own items, hexes and contacts, and `letter` lays
those out in lines and sentences. `prose` then works on a `sketch` of the turn, by three kinds of choice:
which `steps` with the `amounts` of Effort to believe (`effort`, `actions`, `parts`), where each of the `dice`
goes, and the `exploration`. Each choice is made by `weighing` the `signs` around the words, which are the
`cues` of `phrases.toml`. `doubts` asks about whatever is too close to call, and `guess` sets the result
against what the exact grammar read in the `form`.
"""
