"""Large texts, each with the word counts that every program must give for it."""

import random
import string
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

from bench.workspace import cached

MEGABYTE = 1_000_000
WORDS_PER_LINE = 12
ZIPF_VOCABULARY = 84_000


@dataclass(frozen=True)
class Text:
    folder: Path

    @property
    def path(self) -> Path:
        return self.folder / "input.txt"

    @property
    def counts(self) -> Path:
        return self.folder / "counts.tsv"


def write_counts(text: Text, counts: Mapping[str, int]) -> None:
    text.counts.write_text("".join(f"{word}\t{counts[word]}\n" for word in sorted(counts)))


def write_text(text: Text, megabytes: int, draw_line: Callable[[], list[str]]) -> None:
    counts: Counter[str] = Counter()
    written = 0
    with text.path.open("w") as file:
        while written < megabytes * MEGABYTE:
            words = draw_line()
            counts.update(words)
            written += file.write(" ".join(words) + "\n")
    write_counts(text, counts)


def zipf(megabytes: int) -> Text:
    """A word's frequency is the inverse of its rank, and rarer words are longer, as in prose."""

    def fill(folder: Path) -> None:
        rng = random.Random(2)
        vocabulary: dict[str, None] = {}
        while len(vocabulary) < ZIPF_VOCABULARY:
            length = rng.randint(2, 5) + len(vocabulary).bit_length() // 4
            vocabulary["".join(rng.choices(string.ascii_lowercase, k=length))] = None
        words = list(vocabulary)
        weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
        write_text(
            Text(folder),
            megabytes,
            lambda: rng.choices(words, cum_weights=weights, k=WORDS_PER_LINE),
        )

    return Text(cached(f"zipf-{megabytes}", fill))


def distinct(megabytes: int) -> Text:
    """Random 12-digit hex words, which leave a combiner nothing to do."""

    def fill(folder: Path) -> None:
        rng = random.Random(3)
        write_text(
            Text(folder),
            megabytes,
            lambda: [f"{rng.getrandbits(48):012x}" for _ in range(WORDS_PER_LINE)],
        )

    return Text(cached(f"distinct-{megabytes}", fill))


def repeated(text: Text, times: int) -> Text:
    """More input with the same distinct words."""

    def fill(folder: Path) -> None:
        content = text.path.read_bytes()
        with Text(folder).path.open("wb") as file:
            file.writelines([content] * times)
        pairs = (line.split("\t") for line in text.counts.read_text().splitlines())
        write_counts(Text(folder), {word: int(count) * times for word, count in pairs})

    return Text(cached(f"{text.folder.parent.name}-times-{times}", fill))
