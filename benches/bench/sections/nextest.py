"""Specs under nextest, which starts a process for each, against tests that do nothing."""

from collections.abc import Iterator
from pathlib import Path

from bench import checks, peer_commands, report
from bench.inputs import cases
from bench.measure import measure
from bench.mrspec import Mrspec, under_cargo
from bench.process import Command, output_of
from bench.workspace import cached

TESTS = 2_000


def rows(_mrspec: Mrspec, runs: int) -> Iterator[report.Row]:
    runner = peer_commands.nextest_runner()
    crate = cached("empty-tests", write_empty_tests)
    output_of("cargo", *runner, "--no-run", cwd=crate)
    check = checks.prints_passed(TESTS)
    empty, specs = measure(
        runs,
        Command(f"{TESTS:,} empty tests", ["cargo", *runner], cwd=crate, check=check),
        under_cargo(f"{TESTS:,} spec files", runner, cases.spec_files(TESTS), TESTS),
    )
    yield report.plain(empty)
    yield report.slowdown(specs, empty, "the empty tests", at_most=1.5)


def write_empty_tests(crate: Path) -> None:
    # Its own workspace, or cargo would look for one in the folders above.
    manifest = '[package]\nname = "empty"\nversion = "0.0.0"\nedition = "2021"\n\n[workspace]\n'
    (crate / "Cargo.toml").write_text(manifest)
    (crate / "src").mkdir()
    tests = (f"#[test]\nfn case_{number}() {{}}\n" for number in range(TESTS))
    (crate / "src" / "lib.rs").write_text("".join(tests))
