"""Each interface at a size and at ten times that size, to show that nothing is quadratic."""

import shutil
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from bench import checks, report
from bench.inputs import big_cases, cases, shipped_jobs, texts
from bench.measure import measure
from bench.mrspec import RUN_OUTPUT, Mrspec
from bench.process import Command, require
from bench.workspace import remove, scratch

CASES = 1_000
MILLION = 1_000_000
SHORT_DIFF_LINES = 200
DEFAULT_TOP_WORDS = 10
LAYOUTS = {"in many files": cases.spec_files, "in one file": cases.one_spec_file}


def rows(mrspec: Mrspec, runs: int) -> Iterator[report.Row]:
    for layout in LAYOUTS:
        yield from passing_and_failing(mrspec, runs, layout)
    for wrong in (1, MILLION):
        yield million_records(mrspec, runs, wrong)
    for size, command_at in interfaces(mrspec):
        small, large = measure(runs, command_at(size), command_at(10 * size))
        yield report.plain(small)
        yield report.slowdown(large, small, "a tenth", at_most=12)


def interfaces(mrspec: Mrspec) -> Iterator[tuple[int, Callable[[int], Command]]]:
    """Gives the smaller size, and the command for any size."""
    yield CASES, partial(check, mrspec)
    for layout in LAYOUTS:
        yield CASES, partial(update, mrspec, layout)
    for flag in ("--junit", "--json", "--html"):
        yield CASES, partial(write_report, mrspec, flag)
    yield 10_000, partial(matchers, mrspec, "values", big_cases.with_value_matchers)
    yield 200, partial(matchers, mrspec, "keys", big_cases.with_key_matchers)
    for job, size, unit, input_of in (
        ("word_count", 10, "MB", word_count_input),
        ("top_words", 10, "MB", top_words_input),
        ("max_temperature", 300_000, "lines", shipped_jobs.max_temperature),
        ("dns_random_label", 100_000, "lines", shipped_jobs.dns_random_label),
        ("delay_count", 100_000, "lines", shipped_jobs.delay_count),
        ("mock_table", 100_000, "rows", shipped_jobs.mock_table),
        ("delta_log_replay", 200, "commits", shipped_jobs.delta_log_replay),
        ("join_orders", 200_000, "orders", shipped_jobs.join_orders),
    ):
        yield size, partial(run_job, mrspec, job, unit, input_of)
    yield 10, partial(map_task, mrspec)


def passing_and_failing(mrspec: Mrspec, runs: int, layout: str) -> Iterator[report.Row]:
    def suite(count: int, failing: bool) -> Command:
        label = f"`test`, {count:,} {'failing' if failing else 'passing'} cases {layout}"
        return mrspec.test(label, LAYOUTS[layout](count, failing=failing), count, failing=failing)

    small, large, small_failing, large_failing = measure(
        runs, *(suite(count, failing) for failing in (False, True) for count in (CASES, 10 * CASES))
    )
    yield report.plain(small)
    yield report.slowdown(large, small, "a tenth", at_most=12)
    yield report.slowdown(small_failing, small, "passing", at_most=5)
    yield report.slowdown(large_failing, large, "passing", at_most=5)


def million_records(mrspec: Mrspec, runs: int, wrong: int) -> report.Row:
    spec = big_cases.with_expect_file(MILLION, wrong)
    command = mrspec.test(f"`test`, a million records, {wrong:,} wrong", spec, 1, failing=True)

    def fails_briefly(printed: Path) -> None:
        lines = printed.read_bytes().count(b"\n")
        require(lines <= SHORT_DIFF_LINES, f"{command.label}: the report has {lines} lines")
        command.check(printed)

    (measured,) = measure(runs, replace(command, check=fails_briefly))
    return report.deadline(measured, seconds=2)


def check(mrspec: Mrspec, count: int) -> Command:
    return Command(f"`check`, {count:,} cases", [mrspec.binary, "check", cases.spec_files(count)])


def update(mrspec: Mrspec, layout: str, count: int) -> Command:
    stale = LAYOUTS[layout](count, failing=True)
    copy = scratch(f"update-{count}")

    def restore() -> None:
        remove(copy)
        shutil.copytree(stale, copy)

    label = f"`test --update`, {count:,} cases {layout}"
    return replace(mrspec.test(label, copy, count, "--update"), prepare=restore)


def write_report(mrspec: Mrspec, flag: str, count: int) -> Command:
    """Failing cases, since they give a report the most to say."""
    file = scratch(f"report-{count}") / "report"
    specs = cases.spec_files(count, failing=True)
    label = f"`test {flag}`, {count:,} failing cases"
    last_case = max(specs.iterdir()).stem
    return replace(
        mrspec.test(label, specs, count, flag, file, failing=True),
        check=lambda _printed: checks.prints(last_case)(file),
    )


def matchers(mrspec: Mrspec, part: str, spec_of: Callable[[int], Path], records: int) -> Command:
    return mrspec.test(f"`test`, matchers for {records:,} {part}", spec_of(records), 1)


def word_count_input(megabytes: int) -> shipped_jobs.JobInput:
    text = texts.zipf(megabytes)
    return shipped_jobs.JobInput([text.path], text.counts.read_bytes().count(b"\n"))


def top_words_input(megabytes: int) -> shipped_jobs.JobInput:
    return shipped_jobs.JobInput([texts.zipf(megabytes).path], DEFAULT_TOP_WORDS)


def run_job(
    mrspec: Mrspec, job: str, unit: str, input_of: Callable[[int], shipped_jobs.JobInput], size: int
) -> Command:
    given = input_of(size)
    complete = checks.writes_records(RUN_OUTPUT, given.output_records)
    return mrspec.run(f"`run {job}`, {size:,} {unit}", job, *given.arguments, check=complete)


def map_task(mrspec: Mrspec, megabytes: int) -> Command:
    return Command(
        f"`task word_count map`, {megabytes} MB",
        [mrspec.binary, "task", "word_count", "map"],
        stdin=texts.zipf(megabytes).path,
        check=lambda printed: require(printed.stat().st_size, "the map task printed nothing"),
    )
