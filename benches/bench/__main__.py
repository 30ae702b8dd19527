"""The command line."""

import argparse
import sys

from bench import report
from bench.mrspec import Mrspec
from bench.process import BenchError
from bench.sections import java, large, nextest, scaling, streaming, suites

SECTIONS = {
    "suites": suites.rows,
    "java": java.rows,
    "large": large.rows,
    "streaming": streaming.rows,
    "scaling": scaling.rows,
    "nextest": nextest.rows,
}


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="benches/run",
        description="Times mrspec against its peers. MRSPEC_BIN names a binary and skips the "
        "build. A wrong output is an error; a missed target is only reported.",
    )
    parser.add_argument(
        "sections", nargs="*", metavar="SECTION", help=f"{', '.join(SECTIONS)} (default: all)"
    )
    parser.add_argument("--runs", type=int, default=3, metavar="N", help="timed runs (default: 3)")
    options = parser.parse_args()
    if options.runs < 1:
        parser.error("--runs must be at least 1")
    for name in options.sections:
        if name not in SECTIONS:
            parser.error(f"no section {name!r}; choose from {', '.join(SECTIONS)}")

    try:
        mrspec = Mrspec.build()
        report.print_preamble(options.runs)
        for name in options.sections or SECTIONS:
            report.print_table(name, SECTIONS[name](mrspec, options.runs))
    except BenchError as error:
        sys.exit(f"benches/run: {error}")


if __name__ == "__main__":
    main()
