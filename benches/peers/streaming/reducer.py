import sys
from itertools import groupby
from operator import itemgetter

records = (line.split("\t") for line in sys.stdin)
for word, run in groupby(records, key=itemgetter(0)):
    sys.stdout.write(f"{word}\t{sum(int(record[1]) for record in run)}\n")
