"""Running one command and insisting that it did its work."""

import os
import shlex
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from bench.workspace import ROOT, WORK

Word = str | Path


class BenchError(Exception):
    """A tool is missing, a command failed, or its output is wrong."""


def require(condition: object, message: str) -> None:
    if not condition:
        raise BenchError(message)


@dataclass(frozen=True)
class Command:
    label: str
    argv: Sequence[Word]
    cwd: Path = ROOT
    env: Mapping[str, str] = field(default_factory=dict)
    stdin: Path = Path(os.devnull)
    status: int = 0
    # Runs before each start, off the clock.
    prepare: Callable[[], object] = lambda: None
    # Gets the file that holds all that the command printed.
    check: Callable[[Path], object] = lambda printed: None


def execute(command: Command, wrapper: Sequence[Word] = ()) -> tuple[float, Path]:
    """Gives the wall time in seconds, and the file that holds stdout and stderr."""
    argv = [str(word) for word in (*wrapper, *command.argv)]
    env = {**os.environ, **command.env}
    printed = WORK / "printed.log"
    command.prepare()
    with command.stdin.open("rb") as stdin, printed.open("wb") as sink:
        start = time.perf_counter()
        try:
            status = subprocess.call(
                argv, cwd=command.cwd, env=env, stdin=stdin, stdout=sink, stderr=sink
            )
        except OSError as error:
            raise BenchError(f"{command.label}: cannot start {argv[0]}: {error}") from error
        seconds = time.perf_counter() - start
    if status != command.status:
        raise BenchError(
            f"{command.label}: exit status {status}, not {command.status}\n"
            f"$ {shlex.join(argv)[:500]}\n{printed.read_text(errors='replace')[-3000:]}"
        )
    return seconds, printed


def output_of(*argv: Word, cwd: Path = ROOT) -> str:
    """Runs a step of the setup, whose stderr the user sees."""
    try:
        return subprocess.check_output(argv, cwd=cwd, text=True).strip()
    except (OSError, subprocess.CalledProcessError) as error:
        raise BenchError(str(error)) from error
