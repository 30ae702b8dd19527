"""A Java job, against MRUnit and Hadoop's local runner on the same classes."""

import contextlib
import os
import re
import subprocess
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from bench import checks, peer_commands, report
from bench.inputs import cases, texts
from bench.measure import measure
from bench.mrspec import RUN_OUTPUT, Mrspec
from bench.process import Command, output_of, require
from bench.workspace import PEERS, WORK, remove

SUITE = 1_000
CACHE = WORK / "java-cache"
JOB_FOLDER = ("--job-dir", PEERS / "java")
MOST_FOR_A_WORKER = 300e6


def on_the_peers_hadoop(command: Command) -> Command:
    jars = output_of(peer_commands.CLASSPATH_TOOL)
    return replace(command, env={"MRSPEC_HADOOP_CLASSPATH": jars, "MRSPEC_CACHE": str(CACHE)})


def suite(mrspec: Mrspec, label: str, count: int, job: str, keys: str = "") -> Command:
    specs = cases.spec_files(count, job=job, more_keys=keys)
    argv: list[str | Path] = [mrspec.binary, "test", specs, *JOB_FOLDER]
    return on_the_peers_hadoop(Command(label, argv, check=checks.prints_passed(count)))


def rows(mrspec: Mrspec, runs: int) -> Iterator[report.Row]:
    yield from one_case(mrspec, runs)
    yield from many_cases(mrspec, runs)
    yield from large_input(mrspec, runs)


def one_case(mrspec: Mrspec, runs: int) -> Iterator[report.Row]:
    first = suite(mrspec, "1 case: nothing compiled yet", 1, "word_count_java")
    (cold,) = measure(runs, replace(first, prepare=lambda: remove(CACHE)))
    yield report.deadline(cold, 3)
    ours, by_driver, mrunit = measure(
        runs,
        suite(mrspec, "1 case: `mrspec test`", 1, "word_count_java"),
        suite(mrspec, "1 case: by its driver", 1, "word_count_driver"),
        peer_commands.mrunit("1 case: MRUnit", 1),
    )
    yield report.plain(mrunit)
    yield report.speedup(ours, mrunit, "MRUnit", at_least=1)
    yield report.speedup(by_driver, mrunit, "MRUnit", at_least=1)


def many_cases(mrspec: Mrspec, runs: int) -> Iterator[report.Row]:
    name = f"{SUITE:,} cases"
    checked = suite(mrspec, f"{name}: `mrspec test`", SUITE, "word_count_java")
    ours, by_driver, plain, mrunit = measure(
        runs,
        checked,
        suite(mrspec, f"{name}: by its driver", SUITE, "word_count_driver"),
        suite(mrspec, f"{name}: with `vary: []`", SUITE, "word_count_java", "vary: []\n"),
        peer_commands.mrunit(f"{name}: MRUnit", SUITE),
    )
    yield report.plain(mrunit)
    yield report.speedup(ours, mrunit, "MRUnit", at_least=2)
    yield report.speedup(by_driver, mrunit, "MRUnit", at_least=2)
    yield report.speedup(plain, mrunit, "MRUnit", at_least=10)
    yield worker_memory(checked)


def worker_memory(command: Command) -> report.Row:
    """mrspec ends its workers without waiting for them, so they are watched from outside."""
    argv = [str(word) for word in command.argv]
    peak = 0
    with subprocess.Popen(
        argv, env={**os.environ, **command.env}, stdout=subprocess.DEVNULL
    ) as run:
        while run.poll() is None:
            peak = max([peak, *peaks_of_children(run.pid)])
            time.sleep(0.02)
    require(run.returncode == 0 and peak > 0, "no worker was seen; this needs Linux's /proc")
    return report.Row(
        f"{command.label}, the largest worker",
        peak=f"{peak / 1e6:.0f} MB",
        target=f"≤ {MOST_FOR_A_WORKER / 1e6:.0f} MB",
        met=peak <= MOST_FOR_A_WORKER,
    )


def peaks_of_children(parent: int) -> Iterator[int]:
    for status in Path("/proc").glob("[0-9]*/status"):
        with contextlib.suppress(OSError):
            found = re.search(rf"PPid:\s+{parent}\n.*VmHWM:\s+(\d+)", status.read_text(), re.DOTALL)
            if found:
                yield int(found[1]) * 1024


def large_input(mrspec: Mrspec, runs: int) -> Iterator[report.Row]:
    text = texts.zipf(100)
    check = checks.writes(RUN_OUTPUT / "part-r-00000", text.counts)
    run = mrspec.run(
        "Zipf, 100 MB: `mrspec run`", "word_count_driver", *JOB_FOLDER, text.path, check=check
    )
    ours, theirs = measure(
        runs,
        on_the_peers_hadoop(run),
        peer_commands.hadoop_local("Zipf, 100 MB: Hadoop's local runner", text),
    )
    yield report.plain(ours)
    yield report.peer(theirs, ours)
