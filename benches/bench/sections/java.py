"""A Java job, against MRUnit and Hadoop's local runner on the same classes."""


from collections.abc import Iterator
from dataclasses import replace


from bench import checks, peer_commands, report
from bench.inputs import cases, texts
from bench.measure import Measurement, measure
from bench.mrspec import RUN_OUTPUT, Mrspec
from bench.process import Command, output_of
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
    argv = [mrspec.binary, "test", specs, *JOB_FOLDER]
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
    yield worker_memory(ours)


def worker_memory(measured: Measurement) -> report.Row:
    """mrspec waits for its workers, so the largest of them is the largest process."""
    return replace(
        report.plain(measured),
        work=f"{measured.label}, the largest worker",
        wall="",
        target=f"≤ {MOST_FOR_A_WORKER / 1e6:.0f} MB",
        met=measured.peak_bytes <= MOST_FOR_A_WORKER,
    )


def large_input(mrspec: Mrspec, runs: int) -> Iterator[report.Row]:
    text = TEXT
    check = checks.writes(RUN_OUTPUT / "part-r-00000", text.counts)
    run = mrspec.run("Zipf, 100 MB: `mrspec run`", "word_count_driver", *JOB_FOLDER, text.path, check=check)
    ours, theirs = measure(
        runs,
        on_the_peers_hadoop(run),
        peer_commands.hadoop_local("Zipf, 100 MB: Hadoop's local runner", text),
    )
    yield report.plain(ours)
    yield report.peer(theirs, ours)
