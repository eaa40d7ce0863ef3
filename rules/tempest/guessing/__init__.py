"""Guessing how a player allots their turn, from orders that are not in the form. A guess is only offered.

`things` turns a message into words, among them the player's own items, hexes and contacts, and `letter` lays
those out in lines and sentences. `evidence` says which Effort and dice the writer may be asking for, by the
`cues` in `phrases.toml`, and `effort` weighs the amounts. `parts` shares the letter among its Actions.
`prose` then works on a `sketch` of the turn, through `actions`, `dice`, `exploration` and `people`, and
`doubts` asks about what is left unexplained. `guess` weighs the result against what the exact grammar read
in the `form`.
"""
