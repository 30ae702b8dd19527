# yaml-language-server: $schema=../../mrspec.schema.json
description: Counts how often each word occurs.
mapper: python3 mapper.py
combiner: python3 reducer.py
reducer: python3 reducer.py
