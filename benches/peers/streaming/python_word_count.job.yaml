# No combiner, because the shell pipe that this is timed against has none.
mapper: python3 mapper.py
reducer: python3 reducer.py
