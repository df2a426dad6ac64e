"""The child process in which checks run, so that a driver can crash or hang only that.

It reads a step's name from each line of its input, and answers with a line of JSON.
"""

import contextlib
import json
import os
import queue
import signal
import subprocess
import sys
import tempfile
import threading
from typing import Literal, NamedTuple

import numpy

from clarray import _core
from clarray._cli import info
from clarray._cli.check_cases import CHECKS, Skip, WrongResult

# The steps that come before and after the checks.
FIND_DEVICE, EXIT = "find_device", "exit"

_OUTPUT_LINES = 10
_SECONDS_TO_DIE = 5


class Outcome(NamedTuple):
    verdict: Literal["ok", "skipped", "WRONG", "ERROR", "CRASHED", "HUNG"]
    detail: str = ""


class Worker:
    """The parent's end. A step that follows a crash or a hang gets a new process."""

    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._process: subprocess.Popen[bytes] | None = None
        # A file, because a full pipe would block the driver.
        self._output = tempfile.TemporaryFile()  # noqa: SIM115

    def run(self, step: str) -> Outcome:
        process = self._process = self._process or self._start()
        assert process.stdin is not None
        output_start = os.fstat(self._output.fileno()).st_size
        with contextlib.suppress(OSError):  # it has died, which the wait for an answer shows
            process.stdin.write(f"{step}\n".encode())
        try:
            if answer := self._read_answer(process):
                return Outcome(*json.loads(answer))
            status = process.wait(self._timeout)
            outcome = Outcome("CRASHED", _describe_status(status))
            if step == EXIT and status == 0:
                outcome = Outcome("ok")
        except (queue.Empty, subprocess.TimeoutExpired):
            outcome = Outcome("HUNG", f"no answer in {self._timeout:g} s; --timeout allows longer")
        self._stop()
        if outcome.verdict == "ok":
            return outcome
        self._output.seek(output_start)
        last_words = self._output.read().decode(errors="replace").splitlines()[-_OUTPUT_LINES:]
        return Outcome(outcome.verdict, "\n".join([outcome.detail, *last_words]))

    def close(self) -> None:
        self._stop()
        self._output.close()

    def _start(self) -> subprocess.Popen[bytes]:
        pipe = subprocess.PIPE
        command = [sys.executable, "-c", f"from {__name__} import serve; serve()"]
        return subprocess.Popen(command, bufsize=0, stdin=pipe, stdout=pipe, stderr=self._output)

    def _read_answer(self, process: subprocess.Popen[bytes]) -> bytes:
        """Reads in a thread, since Windows has no way to wait for a pipe with a time limit."""
        answers: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        pipe = process.stdout
        assert pipe is not None

        def read() -> None:
            # A library may have printed something as Python started.
            answers.put(next((line for line in pipe if line.startswith(b'["')), b""))

        threading.Thread(target=read, daemon=True).start()
        return answers.get(timeout=self._timeout)

    def _stop(self) -> None:
        if self._process is not None:
            self._process.kill()
            # A process that is stuck in the operating system's driver does not die.
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.communicate(timeout=_SECONDS_TO_DIE)
            self._process = None


def _describe_status(status: int) -> str:
    if status < 0:
        return f"killed by signal {-status} ({signal.strsignal(-status)})"
    return f"exit status {status:#x}" if status > 255 else f"exit status {status}"  # an NTSTATUS


def _describe_device() -> str:
    device = _core.device_table()[0]
    facts = {"device": device["name"], **info.describe(device)}
    return "\n".join(f"{label:<9} {text}" for label, text in facts.items())


def _attempt(step: str) -> Outcome:
    try:
        if step == FIND_DEVICE:
            return Outcome("ok", _describe_device())
        with numpy.errstate(all="ignore"):
            CHECKS[step]()
    except Skip as reason:
        return Outcome("skipped", str(reason))
    except WrongResult as error:
        return Outcome("WRONG", str(error))
    except Exception as error:
        return Outcome("ERROR", f"{type(error).__name__}: {error}")
    return Outcome("ok")


def serve() -> None:
    """The child's end."""
    with open(os.dup(1), "w") as answers:
        os.dup2(2, 1)  # drivers print to either
        for step in map(str.strip, sys.stdin):
            if step == EXIT:
                break
            print(f"\n{json.dumps(_attempt(step))}", file=answers, flush=True)
