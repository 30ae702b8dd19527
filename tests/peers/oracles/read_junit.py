"""Prints the cases that junitparser finds in a report."""

import json
import sys

from junitparser import JUnitXml


def describe(case):
    results = [{"kind": type(result).__name__, "text": f"{result.message}\n{result.text}"} for result in case.result]
    return {"name": case.name, "results": results}


print(json.dumps([describe(case) for suite in JUnitXml.fromfile(sys.argv[1]) for case in suite]))
