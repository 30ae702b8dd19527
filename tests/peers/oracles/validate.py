"""Prints each YAML file's violations of a JSON Schema. Arguments: the schema and the files."""

import json
import sys
from pathlib import Path

import yaml
from jsonschema.validators import validator_for

schema = json.loads(Path(sys.argv[1]).read_bytes())
validator = validator_for(schema)
validator.check_schema(schema)


def violations(file):
    documents = yaml.safe_load_all(Path(file).read_bytes())
    return [error.message for document in documents for error in validator(schema).iter_errors(document)]


print(json.dumps({file: violations(file) for file in sys.argv[2:]}))
