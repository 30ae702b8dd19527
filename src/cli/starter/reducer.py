"""Adds up each word's counts. Lines with the same word arrive together."""

import sys
from itertools import groupby

records = (line.rstrip("\n").split("\t") for line in sys.stdin)
for word, same_word in groupby(records, key=lambda record: record[0]):
    print(word, sum(int(count) for _, count in same_word), sep="\t")
