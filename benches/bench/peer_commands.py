"""Installing the other programs, and the commands that run them."""

import os
import shutil
import sys
from functools import cache
from pathlib import Path

from bench import checks
from bench.inputs import cases
from bench.inputs.texts import Text
from bench.process import Command, Word, output_of
from bench.workspace import PEERS, ROOT, WORK, cached, remove, scratch

CLASSPATH_TOOL = ROOT / "tests" / "hadoop" / "classpath"
COUNTS = WORK / "counts.tsv"


def compile_java(jars: str, *classes: str) -> str:
    """Gives the classpath that runs them."""
    folder = scratch(f"classes-{classes[0]}")
    sources = [PEERS / "java" / f"{name}.java" for name in classes]
    output_of("javac", "-proc:none", "-cp", jars, "-d", folder, *sources)
    return f"{folder}:{jars}"


@cache
def hadoop_classpath() -> str:
    return compile_java(output_of(CLASSPATH_TOOL), "WordCount")


@cache
def mrunit_classpath() -> str:
    # MRUnit's jars come first, since it needs its own old Mockito.
    jars = output_of(CLASSPATH_TOOL, PEERS / "java" / "pom.xml")
    return compile_java(f"{jars}:{hadoop_classpath()}", "WordCountTest")


def mrunit(label: str, count: int) -> Command:
    return Command(
        label,
        [
            "java",
            # Mockito 1 defines classes by reflection, which Java 17 forbids by default.
            "--add-opens=java.base/java.lang=ALL-UNNAMED",
            *("-cp", mrunit_classpath()),
            *("org.junit.runner.JUnitCore", "WordCountTest"),
        ],
        env={"CASES": str(cases.table(count))},
        check=checks.prints(rf"OK \({count} tests?\)"),
    )


def mrjob(label: str, count: int) -> Command:
    return Command(
        label,
        [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"],
        cwd=PEERS / "mrjob_suite",
        env={"CASES": str(cases.table(count))},
        check=checks.prints_passed(count),
    )


def promtool(label: str) -> Command | None:
    """The one on PATH, else Debian's, unpacked but not installed. None if neither is to be had."""

    def unpack(folder: Path) -> None:
        output_of("apt-get", "download", "-qq", "prometheus", cwd=folder)
        output_of("dpkg-deb", "--extract", *folder.glob("*.deb"), folder)

    program: Word | None = shutil.which("promtool")
    if (
        not program
        and shutil.which("apt-cache")
        and output_of("apt-cache", "search", "^prometheus$")
    ):
        program = cached("prometheus", unpack) / "usr" / "bin" / "promtool"
    if not program:
        return None
    argv: list[Word] = [program, "test", "rules", cases.prometheus_rule_test()]
    return Command(label, argv, check=checks.prints("SUCCESS"))


def nextest_runner() -> list[str]:
    """The arguments for cargo, once it can find nextest."""
    root = WORK / "nextest"
    os.environ["PATH"] += f"{os.pathsep}{root / 'bin'}"
    if not shutil.which("cargo-nextest"):
        output_of("cargo", "install", "--locked", "--root", root, "cargo-nextest")
    return ["nextest", "run"]


def duckdb(label: str, text: Text) -> Command:
    return Command(
        label,
        [sys.executable, PEERS / "duckdb_word_count.py", text.path, COUNTS],
        prepare=lambda: COUNTS.unlink(missing_ok=True),
        check=checks.writes(COUNTS, text.counts),
    )


def hadoop_local(label: str, text: Text) -> Command:
    output = WORK / "hadoop-output"
    return Command(
        label,
        [
            *("java", "-cp", hadoop_classpath(), "WordCount"),
            f"-Dhadoop.tmp.dir={WORK / 'hadoop-tmp'}",
            f"-Dmapreduce.local.map.tasks.maximum={os.cpu_count()}",
            "-Dmapreduce.client.completion.pollinterval=10",
            *(text.path, output),
        ],
        prepare=lambda: remove(output),
        check=checks.writes(output / "part-r-00000", text.counts),
    )


def shell_pipe(label: str, pipe: str, text: Text, cwd: Path = ROOT) -> Command:
    return Command(
        label,
        ["bash", "-o", "pipefail", "-c", f'{pipe} >"$0"', COUNTS],
        cwd=cwd,
        env={"LC_ALL": "C"},
        stdin=text.path,
        prepare=lambda: COUNTS.unlink(missing_ok=True),
        check=checks.writes(COUNTS, text.counts),
    )
