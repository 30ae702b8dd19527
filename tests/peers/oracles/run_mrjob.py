"""Runs a job with mrjob's own runner. Arguments: the script, its class, and the job's arguments."""

import importlib
import json
import sys
from collections import Counter, defaultdict
from pathlib import Path

script, class_name, *args = sys.argv[1:]
sys.path.insert(0, str(Path(script).parent.resolve()))
job = getattr(importlib.import_module(Path(script).stem), class_name)(["--no-conf", "-r", "inline", *args])
with job.make_runner() as runner:
    runner.run()
    lines = b"".join(runner.cat_output()).splitlines()
    counters = defaultdict(Counter)
    for step in runner.counters():
        for group, amounts in step.items():
            counters[group].update(amounts)
# `parse_output` would leave the line's end in a raw value.
records = [job.output_protocol().read(line) for line in lines]
print(json.dumps({"records": records, "counters": counters, "lines": [line.decode() for line in lines]}))
