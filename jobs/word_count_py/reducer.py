"""Adds up each word's counts. Adding is safe on parts, so this is the combiner too."""

import sys
from itertools import groupby

records = (line.split(b"\t") for line in sys.stdin.buffer)
for word, same_word in groupby(records, key=lambda record: record[0]):
    sys.stdout.buffer.write(b"%s\t%d\n" % (word, sum(int(count) for _, count in same_word)))
