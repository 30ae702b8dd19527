"""Single cases with many records."""

import random
from collections.abc import Callable
from pathlib import Path

from bench.workspace import cached

HEADER = "job: word_count\ninput_files: [input.txt]\n"


def write_input(folder: Path, records: int) -> list[str]:
    """Writes distinct words in random order, and gives them sorted."""
    words = [f"w{number:07}" for number in range(records)]
    shuffled = random.Random(4).sample(words, records)
    (folder / "input.txt").write_text("".join(f"{word}\n" for word in shuffled))
    return words


def with_expect_file(records: int, wrong: int) -> Path:
    def fill(folder: Path) -> None:
        words = write_input(folder, records)
        miscounted = set(random.Random(5).sample(words, wrong))
        lines = (f"{word}\t{2 if word in miscounted else 1}\n" for word in words)
        (folder / "expected.tsv").write_text("".join(lines))
        (folder / "case.yaml").write_text(HEADER + "expect_file: expected.tsv\n")

    return cached(f"expect-file-{records}-{wrong}", fill) / "case.yaml"


def with_expectations(name: str, records: int, expectation: Callable[[str], str]) -> Path:
    def fill(folder: Path) -> None:
        items = (f"  - {expectation(word)}\n" for word in write_input(folder, records))
        (folder / "case.yaml").write_text(HEADER + "expect:\n" + "".join(items))

    return cached(f"{name}-{records}", fill) / "case.yaml"


def with_value_matchers(records: int) -> Path:
    return with_expectations("values", records, lambda word: f"{word}: {{$between: [1, 2]}}")


def with_key_matchers(records: int) -> Path:
    """No key is literal, so records cannot be paired up by looking their keys up."""
    return with_expectations("keys", records, lambda word: f'[{{$matches: ".{word[1:]}"}}, 1]')
