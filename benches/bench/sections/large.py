"""Word count of a large file, against other engines."""

from collections.abc import Iterator

from bench import checks, peer_commands, report
from bench.inputs import texts
from bench.measure import measure
from bench.mrspec import RUN_OUTPUT, Mrspec
from bench.process import Command

PIPE = r"""tr ' ' '\n' | sort | uniq -c | awk '{print $2 "\t" $1}'"""
# The target is that memory follows the distinct keys; the rest is room for noise.
MEMORY_GROWTH = 1.5


def rows(mrspec: Mrspec, runs: int) -> Iterator[report.Row]:
    zipf = texts.zipf(100)
    yield from against_peers(mrspec, runs, "Zipf, 100 MB", zipf)
    yield from against_peers(mrspec, runs, "Distinct, 50 MB", texts.distinct(50))
    once, tenfold = measure(
        runs,
        word_count(mrspec, "Zipf, 100 MB", zipf),
        word_count(mrspec, "Zipf, 1 GB", texts.repeated(zipf, 10)),
    )
    yield report.slowdown(tenfold, once, "100 MB", at_most=11)
    yield report.memory(tenfold, once, "100 MB", at_most=MEMORY_GROWTH)


def word_count(mrspec: Mrspec, name: str, text: texts.Text) -> Command:
    check = checks.writes(RUN_OUTPUT / "part-r-00000", text.counts)
    return mrspec.run(f"{name}: `mrspec run`", "word_count", text.path, check=check)


def against_peers(mrspec: Mrspec, runs: int, name: str, text: texts.Text) -> Iterator[report.Row]:
    ours, duckdb, hadoop, pipe = measure(
        runs,
        word_count(mrspec, name, text),
        peer_commands.duckdb(f"{name}: DuckDB from Python", text),
        peer_commands.hadoop_local(f"{name}: Hadoop's local runner", text),
        peer_commands.shell_pipe(f"{name}: `tr`, `sort`, `uniq -c`", PIPE, text),
    )
    yield report.plain(ours)
    yield report.peer(duckdb, ours, at_least=1)
    yield report.peer(hadoop, ours)
    yield report.peer(pipe, ours)
    yield report.memory(ours, duckdb, "DuckDB", at_most=1)
