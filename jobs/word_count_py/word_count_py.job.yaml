description: Counts words in Python, cut at ASCII whitespace.
mapper: python3 mapper.py
combiner: python3 reducer.py
reducer: python3 reducer.py
