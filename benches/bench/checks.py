"""Checks that a timed command gave the right answer."""

import filecmp
import re
from collections.abc import Callable
from pathlib import Path

from bench.process import require

Check = Callable[[Path], None]


def prints(pattern: str) -> Check:
    def check(printed: Path) -> None:
        require(re.search(pattern, printed.read_text()), f"{printed} lacks /{pattern}/")

    return check


def prints_passed(count: int) -> Check:
    """pytest, libtest and nextest all close with these words."""
    return prints(rf"\b{count} passed")


def writes(actual: Path, expected: Path) -> Check:
    def check(_printed: Path) -> None:
        require(
            actual.is_file() and filecmp.cmp(actual, expected, shallow=False),
            f"{actual} differs from {expected}",
        )

    return check


def writes_records(folder: Path, expected: int) -> Check:
    """Counts the lines of the part files and the named outputs."""

    def check(_printed: Path) -> None:
        parts = [path for path in folder.rglob("[!._]*") if path.is_file()]
        found = sum(part.read_bytes().count(b"\n") for part in parts)
        require(found == expected, f"{folder} holds {found} records, not {expected}")

    return check
