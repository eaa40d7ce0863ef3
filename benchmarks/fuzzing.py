"""Running a fuzz target from its seeds. The command's arguments are passed to libFuzzer."""

import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

import atheris


def fuzz(check: Callable[[bytes], None], seeds: Iterable[str]) -> None:
    with tempfile.TemporaryDirectory() as corpus:
        for number, seed in enumerate(seeds):
            Path(corpus, str(number)).write_text(seed, encoding="utf-8")
        atheris.Setup([sys.argv[0], corpus, "-timeout=5", *sys.argv[1:]], check)
        atheris.Fuzz()
