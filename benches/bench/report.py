"""Targets, and the Markdown that shows them."""

import os
import platform
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from bench.measure import Measurement


@dataclass(frozen=True)
class Row:
    work: str
    wall: str = ""
    peak: str = ""
    ratio: str = ""
    target: str = ""
    met: bool | None = None


def plain(measured: Measurement) -> Row:
    seconds = measured.seconds
    wall = f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.1f} ms"
    return Row(measured.label, wall, f"{measured.peak_bytes / 1e6:.0f} MB")


def peer(theirs: Measurement, ours: Measurement, at_least: float | None = None) -> Row:
    """The peer's row, with how many times as fast mrspec is."""
    ratio = theirs.seconds / ours.seconds
    row = replace(plain(theirs), ratio=f"mrspec is {ratio:.2f}× as fast")
    if at_least is None:
        return row
    return replace(row, target=f"≥ {at_least:g}×", met=ratio >= at_least)


def speedup(measured: Measurement, base: Measurement, base_name: str, at_least: float) -> Row:
    ratio = base.seconds / measured.seconds
    return replace(
        plain(measured),
        ratio=f"{ratio:.2f}× as fast as {base_name}",
        target=f"≥ {at_least:g}×",
        met=ratio >= at_least,
    )


def slowdown(measured: Measurement, base: Measurement, base_name: str, at_most: float) -> Row:
    ratio = measured.seconds / base.seconds
    return replace(
        plain(measured),
        ratio=f"{ratio:.2f}× the time of {base_name}",
        target=f"≤ {at_most:g}×",
        met=ratio <= at_most,
    )


def memory(measured: Measurement, base: Measurement, base_name: str, at_most: float) -> Row:
    ratio = measured.peak_bytes / base.peak_bytes
    return replace(
        plain(measured),
        work=f"{measured.label}, memory",
        wall="",
        ratio=f"{ratio:.2f}× the memory of {base_name}",
        target=f"≤ {at_most:g}×",
        met=ratio <= at_most,
    )


def deadline(measured: Measurement, seconds: float) -> Row:
    return replace(plain(measured), target=f"≤ {seconds:g} s", met=measured.seconds <= seconds)


def cpu_name() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    found = re.search(r"model name\s*: (.+)", cpuinfo.read_text()) if cpuinfo.exists() else None
    return found[1] if found else platform.machine()


def print_preamble(runs: int) -> None:
    print(f"{cpu_name()}, {os.cpu_count()} cores, {platform.system()}.")
    print(f"Wall time is the whole process's: the median of {runs}, after one warm-up run.")
    print("Peak RSS is that of the largest process, in the warm-up run.", flush=True)


def print_table(title: str, rows: Iterable[Row]) -> None:
    """Prints rows as they come, so that a later failure loses none."""
    print(f"\n## {title}\n")
    print("| Work | Wall time | Peak RSS | Ratio | Target | Result |")
    print("|---|--:|--:|---|---|---|", flush=True)
    for row in rows:
        verdict = {True: "met", False: "**missed**", None: ""}[row.met]
        cells = [row.work, row.wall, row.peak, row.ratio, row.target, verdict]
        print(f"| {' | '.join(cells)} |", flush=True)
