"""Input of any size for the jobs that ship with mrspec."""

import json
import random
import string
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from bench.process import Word
from bench.workspace import cached

YEARS = range(1990, 2010)
MONTHS = range(1, 13)
LABELS_PER_DOMAIN = 3
ADDS_PER_COMMIT = 200
REMOVES_PER_COMMIT = 50
ORDERS_PER_ID = 10


@dataclass(frozen=True)
class JobInput:
    arguments: list[Word]
    output_records: int


def write_lines(path: Path, lines: Iterable[str]) -> None:
    with path.open("w") as file:
        file.writelines(f"{line}\n" for line in lines)


def random_lines(name: str, count: int, draw: Callable[[random.Random], str]) -> Path:
    def fill(folder: Path) -> None:
        rng = random.Random(6)
        write_lines(folder / "input.txt", (draw(rng) for _ in range(count)))

    return cached(f"{name}-{count}", fill) / "input.txt"


def max_temperature(lines: int) -> JobInput:
    def draw(rng: random.Random) -> str:
        date = f"{rng.choice(YEARS)}-{rng.choice(MONTHS):02}-{rng.randint(1, 28):02}"
        return f"{date} {rng.randint(-500, 500)}"

    return JobInput([random_lines("readings", lines, draw)], len(YEARS))


def dns_random_label(lines: int) -> JobInput:
    def draw(rng: random.Random) -> str:
        domain = ".".join(
            "".join(rng.choices(string.ascii_lowercase, k=rng.randint(2, 12)))
            for _ in range(LABELS_PER_DOMAIN)
        )
        return f"1.5\tC1\t192.0.2.1\t31394\t192.0.2.53\t53\tudp\t11806\t{domain}\t1\tA"

    return JobInput([random_lines("dns", lines, draw)], LABELS_PER_DOMAIN)


def delay_count(lines: int) -> JobInput:
    def draw(rng: random.Random) -> str:
        delays = "NA,NA" if rng.random() < 0.02 else f"{rng.randint(-9, 60)},{rng.randint(-9, 60)}"
        flight = "3,4,2003,1955,2211,2225,WN,335,N1,128,150,116"
        return f"{rng.choice(YEARS)},{rng.choice(MONTHS)},{flight},{delays},IAD,TPA"

    flights = random_lines("flights", lines, draw)
    return JobInput(["-D", "workType=departure", flights], len(YEARS) * len(MONTHS))


def mock_table(rows: int) -> JobInput:
    return JobInput(["-D", f"mock.rows={rows}"], rows)


def delta_log_replay(commits: int) -> JobInput:
    """Each commit adds files, and removes some that the one before it added."""

    def actions(version: int) -> Iterable[str]:
        for number in range(ADDS_PER_COMMIT):
            add = {"path": f"{version}-{number}.parquet", "partitionValues": {}, "size": number + 1}
            yield json.dumps({"add": {**add, "modificationTime": version, "dataChange": True}})
        for number in range(REMOVES_PER_COMMIT if version else 0):
            remove = {"path": f"{version - 1}-{number}.parquet", "deletionTimestamp": version}
            yield json.dumps({"remove": {**remove, "dataChange": True}})

    def fill(folder: Path) -> None:
        (folder / "_delta_log").mkdir()
        for version in range(commits):
            write_lines(folder / "_delta_log" / f"{version:020}.json", actions(version))

    log = cached(f"delta-{commits}", fill) / "_delta_log"
    live = commits * ADDS_PER_COMMIT - (commits - 1) * REMOVES_PER_COMMIT
    return JobInput([*sorted(log.iterdir())], live)


def join_orders(orders: int) -> JobInput:
    """Every id has orders, and one id in twenty has no customer."""
    ids = range(orders // ORDERS_PER_ID)

    def fill(folder: Path) -> None:
        rng = random.Random(7)
        buyers = rng.sample([*ids] * ORDERS_PER_ID, len(ids) * ORDERS_PER_ID)
        write_lines(folder / "customers.csv", (f"{n},customer{n}" for n in ids if n % 20))
        write_lines(folder / "orders.csv", (f"{n},{rng.randint(1, 999)}" for n in buyers))

    folder = cached(f"orders-{orders}", fill)
    return JobInput([folder / "customers.csv", folder / "orders.csv"], len(ids))
