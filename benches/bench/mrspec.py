"""The commands of the program under test."""

import json
import os
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from bench import checks
from bench.process import Command, Word, execute, output_of, require
from bench.workspace import WORK, remove, scratch

RUN_OUTPUT = WORK / "output"


@dataclass(frozen=True)
class Mrspec:
    binary: Path

    @staticmethod
    def build() -> "Mrspec":
        if given := os.environ.get("MRSPEC_BIN"):
            require(Path(given).is_file(), f"MRSPEC_BIN: no such file: {given}")
            return Mrspec(Path(given).resolve())
        output_of("cargo", "build", "--release")
        metadata = json.loads(output_of("cargo", "metadata", "--no-deps", "--format-version=1"))
        return Mrspec(Path(metadata["target_directory"]) / "release" / "mrspec")

    def test(
        self, label: str, specs: Path, cases: int, *flags: Word, failing: bool = False
    ) -> Command:
        return Command(
            label,
            [self.binary, "test", specs, *flags],
            status=int(failing),
            check=lambda _printed: self.require_verdicts(specs, cases, failing=failing),
        )

    def require_verdicts(self, specs: Path, cases: int, *, failing: bool = False) -> None:
        """Reads the JSON report, since the exit status cannot tell failed from invalid."""
        report = scratch("verdicts") / "report.json"
        argv: list[Word] = [self.binary, "test", specs, "--json", report]
        execute(Command(f"the verdicts of {specs}", argv, status=int(failing)))
        found = Counter(case["status"] for case in json.loads(report.read_text())["cases"])
        expected = {"failed" if failing else "passed": cases}
        require(found == expected, f"{specs}: expected {expected}, found {dict(found)}")

    def run(self, label: str, job: str, *arguments: Word, check: checks.Check) -> Command:
        """Writes to RUN_OUTPUT."""
        return Command(
            label,
            [self.binary, "run", job, *arguments, RUN_OUTPUT],
            prepare=lambda: remove(RUN_OUTPUT),
            check=check,
        )


def under_cargo(label: str, runner: list[str], specs: Path, cases: int) -> Command:
    argv = ["cargo", *runner, "--test", "specs"]
    # Built first, or the peak memory would be the compiler's.
    output_of(*argv, "--no-run")
    return Command(
        label,
        argv,
        env={"MRSPEC_SPECS": f"{specs}/*.yaml"},
        check=checks.prints_passed(cases),
    )
