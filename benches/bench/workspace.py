"""Where the benchmark keeps its files."""

import inspect
import shutil
import zlib
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PEERS = ROOT / "benches" / "peers"
WORK = ROOT / "target" / "bench"


def remove(folder: Path) -> None:
    if folder.exists():
        shutil.rmtree(folder)


def scratch(name: str) -> Path:
    """An empty folder."""
    folder = WORK / "scratch" / name
    remove(folder)
    folder.mkdir(parents=True)
    return folder


def cached(name: str, fill: Callable[[Path], object]) -> Path:
    """A folder that `fill` has filled. Editing the module that defines `fill` fills it anew."""
    versions = WORK / "cache" / name
    folder = versions / f"{zlib.crc32(Path(inspect.getfile(fill)).read_bytes()):08x}"
    if not folder.exists():
        remove(versions)
        # Renamed when whole, so that an interrupted run leaves no short input behind.
        partial = versions / "partial"
        partial.mkdir(parents=True)
        fill(partial)
        partial.rename(folder)
    return folder
