"""Fuzz the reader of words for the gateway: `python -m benchmarks.fuzz_words -max_total_time=60`.

Nothing may raise, a greeting may change nothing, and a reason holds only what was typed, in one paragraph.
Arguments are passed to libFuzzer.
"""

import atheris

from benchmarks.fuzzing import fuzz

with atheris.instrument_imports(include=["gateway.mail.typed"]):
    from gateway.mail.typed import LONGEST_REASON, overhear, read_word, reason_in

PHRASES = ("RELEASE", "RELEASE ALWAYS", "REJECT", "TRIM", "YES", "NO", "SIGN IN", "AS")
SEEDS = (
    "Hi Sam,\n\noops sorry! trim pls",
    "Reject it please, you have not met.\nBest wishes,\nRobin\n12 Mill Lane\n\nNo player has it yet.",
    "*ＲＥＬＥＡＳＥ* always 🚩。 or not?",
    "Yes, sign-in: don’t",
)


def check(data: bytes) -> None:
    text = data.decode(errors="replace")
    overhear(text, "TRIM")
    said = read_word(text, PHRASES)
    if said is None:
        return
    assert said.phrase in PHRASES and text.endswith(said.below)
    if said.alone and text.lstrip().count("\n") == said.below.count("\n") + 1:
        assert read_word(f"Hello,\n{text}", PHRASES) == said
    reason, _ = reason_in(said, "No player has it yet.")
    assert len(reason) <= LONGEST_REASON and all(map(str.strip, reason.split("\n") if reason else ()))
    assert all(word in said.rest or word in said.below for word in reason.split())


if __name__ == "__main__":
    fuzz(check, SEEDS)
