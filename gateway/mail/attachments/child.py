"""Opening strangers' files in a child process, under limits of time and memory."""

import json
import os
import pickle
import shutil
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from enum import StrEnum
from typing import Any

from gateway.mail import message

# The child has no use for the gateway's passwords.
PASSED_ON = ("PATH", "SYSTEMROOT", "TEMP", "TMP", "TMPDIR", "TESSDATA_PREFIX", "LD_LIBRARY_PATH", "HOME")
STARTING_SECONDS = 30
TIMED_OUT = b"Timeout ("  # As `faulthandler` says it.


def ocr_available() -> bool:
    return shutil.which("tesseract") is not None


class Job(StrEnum):
    READ = "read"
    STRIP = "strip"


def ask_child(
    job: Job,
    files: Sequence[object],
    *,
    seconds: float,
    ocr_seconds: float | None = None,
    memory: int = message.EXTRACTION_MEMORY_BYTES,
) -> tuple[list[Any], bool]:
    """Return an answer for each file until the child dies, and whether it died by running out of time.

    Each file has `seconds` of its own, and all share `ocr_seconds`. Raises OSError if no child can start.
    """
    environment = {name: os.environ[name] for name in PASSED_ON if name in os.environ}
    # Tesseract is slower, not faster, with several threads on a busy machine.
    environment |= {"PYTHONPATH": os.pathsep.join(filter(None, sys.path)), "OMP_THREAD_LIMIT": "1"}
    at_most = STARTING_SECONDS + seconds * len(files) + (ocr_seconds or 0)
    with subprocess.Popen(
        [sys.executable, "-P", "-m", "gateway.mail.attachments"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=environment,
        start_new_session=True,
    ) as child:
        try:
            output = child.communicate(pickle.dumps((job, files, seconds, ocr_seconds, memory)), at_most)[0]
        except subprocess.TimeoutExpired:
            if sys.platform != "win32":
                with suppress(OSError):
                    os.killpg(child.pid, signal.SIGKILL)  # Its Tesseract too.
            child.kill()
            output = child.communicate()[0] + b"\n" + TIMED_OUT
    answers = []
    with suppress(ValueError):  # The last line may have been cut short.
        for line in output.splitlines():
            answers.append(json.loads(line))
    return answers, any(line.startswith(TIMED_OUT) for line in output.splitlines()[len(answers) :])
