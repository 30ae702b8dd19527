"""Wall time and peak memory."""

import shutil
import statistics
from dataclasses import dataclass

from bench.process import Command, execute, require
from bench.workspace import WORK


@dataclass(frozen=True)
class Measurement:
    label: str
    seconds: float
    peak_bytes: int


def measure(runs: int, *commands: Command) -> list[Measurement]:
    """The commands take turns, so that a drift in the machine's speed touches them alike."""
    peaks = [warm_up(command) for command in commands]
    rounds = [[execute(command)[0] for command in commands] for _ in range(runs)]
    return [
        Measurement(command.label, statistics.median(times), peak)
        for command, times, peak in zip(commands, zip(*rounds, strict=True), peaks, strict=True)
    ]


def warm_up(command: Command) -> int:
    """Runs once off the clock, checks the output and gives the peak resident size in bytes."""
    # A child's own rusage would not do: it starts from the peak of this Python process.
    gnu_time = shutil.which("gtime") or shutil.which("time") or ""
    require(gnu_time, "GNU time is needed to measure memory (Debian: apt-get install time)")
    kibibytes = WORK / "peak.txt"
    _, printed = execute(command, [gnu_time, "--quiet", "--format=%M", f"--output={kibibytes}"])
    peak = int(kibibytes.read_text()) * 1024
    command.check(printed)
    return peak
