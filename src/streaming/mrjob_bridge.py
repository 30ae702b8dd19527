"""Asks an mrjob script what only Python can know: its steps, and its protocols' readings.

Arguments: the script and its own arguments. Stdin holds one JSON request, and stdout gets one answer.
"""

from __future__ import annotations

import importlib.util
import json
import math
import os
import sys
from typing import Any


def load(script: str, args: list[str]) -> Any:
    from mrjob.job import MRJob

    sys.path.insert(0, os.path.dirname(script))
    name = os.path.splitext(os.path.basename(script))[0]
    spec = importlib.util.spec_from_file_location(name, script)
    if spec is None or spec.loader is None:
        sys.exit(f"{script} is not a Python file")
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    # What the script pickled as a task belongs to __main__.
    for key, value in vars(module).items():
        vars(sys.modules["__main__"]).setdefault(key, value)
    jobs = [v for v in vars(module).values() if isinstance(v, type) and issubclass(v, MRJob)]
    with open(script, "rb") as file:
        source = file.read()
    run = [job for job in jobs if f"{job.__name__}.run(".encode() in source]
    if len(run) != 1:
        sys.exit(f"{os.path.basename(script)} must end with exactly one call such as `MyJob.run()`")
    return run[0](args)


def describe(job: Any) -> dict[str, Any]:
    options = job._runner_kwargs()
    args, files = [], list(options.get("upload_files") or []) + list(options.get("upload_dirs") or [])
    for arg in options["extra_args"]:
        if isinstance(arg, dict):
            name = arg.get("name") or os.path.basename(arg["path"])
            files.append(f"{arg['path']}#{name}")
            arg = name
        args.append(arg)
    steps = job._steps_desc()
    for step in steps:
        step["jobconf"] = settings({**(options.get("jobconf") or {}), **(step.get("jobconf") or {})})
    return {
        "steps": steps,
        "args": args,
        "files": files,
        "archives": options.get("upload_archives") or [],
        "env": options.get("cmdenv") or {},
        "sort_values": bool(options.get("sort_values")),
        "partitioner": options.get("partitioner"),
        "input_format": options.get("hadoop_input_format"),
        "output_format": options.get("hadoop_output_format"),
        "description": (type(job).__doc__ or "").strip().split("\n")[0],
    }


def settings(jobconf: dict[str, Any]) -> dict[str, str]:
    return {k: v if isinstance(v, str) else json.dumps(v) for k, v in jobconf.items() if v is not None}


def protocol(job: Any, number: int, where: str) -> Any:
    """The protocol of a step's `input`, its `shuffle`, or its `output`."""
    steps = job._steps_desc()
    scripts = [s for s in ("mapper", "combiner", "reducer") if steps[number].get(s, {}).get("type") == "script"]
    if where == "output" and number == len(steps) - 1:
        return job.output_protocol()
    if not scripts:
        return job.internal_protocol()
    reads, writes = job._pick_protocol_instances(number, scripts[0 if where == "input" else -1])
    return writes if where == "output" or (where == "shuffle" and scripts[-1] == "mapper") else reads


def exact(value: Any) -> Any:
    """JSON in which every map is a list of pairs, and numbers that JSON would bend are text."""
    if isinstance(value, dict):
        return {"map": [[exact(k), exact(v)] for k, v in value.items()]}
    if isinstance(value, (list, tuple)):
        return [exact(item) for item in value]
    if isinstance(value, (set, frozenset)):
        return [exact(item) for item in sorted(value, key=repr)]
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": repr(value)}
    if isinstance(value, int) and abs(value) >= 2**63:
        return {"int": str(value)}
    if isinstance(value, bytes):
        return value.decode("utf-8", "backslashreplace")
    return value if value is None or isinstance(value, (bool, int, float, str)) else repr(value)


def main() -> None:
    request = json.loads(sys.stdin.buffer.read())
    with os.fdopen(os.dup(1), "w") as answers:
        os.dup2(2, 1)  # The script's own prints must not reach the answer.
        job = load(sys.argv[1], sys.argv[2:])
        answer: Any
        if request["ask"] == "describe":
            answer = describe(job)
        else:
            chosen = protocol(job, request["step"], request["where"])
            if request["ask"] == "decode":
                answer = [exact(chosen.read(bytes.fromhex(line))) for line in request["lines"]]
            else:
                answer = [chosen.write(key, value).hex() for key, value in request["pairs"]]
        json.dump(answer, answers)


if __name__ == "__main__":
    main()
