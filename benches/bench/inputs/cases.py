"""Small word-count cases, in the form that each runner reads."""

import json
import random
import zlib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from bench.workspace import cached

WORDS = ["ant", "bee", "cat", "dog", "eel", "fox", "gnu", "hen", "ibis", "jay", "koi", "lynx"]
LINES_PER_CASE = 3
WORDS_PER_LINE = 6


@dataclass(frozen=True)
class Case:
    lines: list[str]
    counts: dict[str, int]


def cases(count: int) -> list[Case]:
    rng = random.Random(1)
    drawn = []
    for _ in range(count):
        lines = [" ".join(rng.choices(WORDS, k=WORDS_PER_LINE)) for _ in range(LINES_PER_CASE)]
        drawn.append(Case(lines, dict(sorted(Counter(" ".join(lines).split()).items()))))
    return drawn


def spec_body(case: Case, *, failing: bool = False, indent: str = "") -> str:
    lines = [
        "input: |",
        *(f"  {line}" for line in case.lines),
        "expect:",
        *(f"  {word}: {count + failing}" for word, count in case.counts.items()),
    ]
    return "".join(f"{indent}{line}\n" for line in lines)


def spec_files(
    count: int, *, failing: bool = False, job: str = "word_count", more_keys: str = ""
) -> Path:
    """A folder with one spec file for each case."""

    def fill(folder: Path) -> None:
        for number, case in enumerate(cases(count)):
            spec = f"job: {job}\n{more_keys}" + spec_body(case, failing=failing)
            (folder / f"case_{number:05}.yaml").write_text(spec)

    verdict = "failing" if failing else "passing"
    return cached(f"files-{job}-{zlib.crc32(more_keys.encode()):x}-{count}-{verdict}", fill)


def one_spec_file(count: int, *, failing: bool = False) -> Path:
    """A folder with one spec file that holds every case."""

    def fill(folder: Path) -> None:
        items = (
            f"  - name: case {number}\n" + spec_body(case, failing=failing, indent="    ")
            for number, case in enumerate(cases(count))
        )
        (folder / "cases.yaml").write_text("job: word_count\ncases:\n" + "".join(items))

    return cached(f"one-file-{count}-{'failing' if failing else 'passing'}", fill)


def table(count: int) -> Path:
    """A line for each case: its input lines, then `word=count` pairs, all separated by tabs."""

    def fill(folder: Path) -> None:
        with (folder / "cases.tsv").open("w") as file:
            for case in cases(count):
                pairs = " ".join(f"{word}={total}" for word, total in case.counts.items())
                print(*case.lines, pairs, sep="\t", file=file)

    return cached(f"table-{count}", fill) / "cases.tsv"


def prometheus_rule_test() -> Path:
    """The first case as an aggregation: a series for each word of each line, summed by word."""

    def fill(folder: Path) -> None:
        (case,) = cases(1)
        rule = {"record": "word_count", "expr": "sum by (word) (seen)"}
        series = [
            {"series": f'seen{{line="{number}",word="{word}"}}', "values": str(count)}
            for number, line in enumerate(case.lines)
            for word, count in Counter(line.split()).items()
        ]
        samples = [
            {"labels": f'word_count{{word="{word}"}}', "value": count}
            for word, count in case.counts.items()
        ]
        query = {"expr": "word_count", "eval_time": "0m", "exp_samples": samples}
        test = {"interval": "1m", "input_series": series, "promql_expr_test": [query]}
        (folder / "rules.yml").write_text(json.dumps({"groups": [{"name": "g", "rules": [rule]}]}))
        (folder / "test.yml").write_text(json.dumps({"rule_files": ["rules.yml"], "tests": [test]}))

    return cached("prometheus-rule-test", fill) / "test.yml"
