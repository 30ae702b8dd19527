"""Emits each word with a 1, and counts the lines that have none.

It works on bytes, so the result does not depend on a node's locale.
"""

import sys

for line in sys.stdin.buffer:
    words = line.split()
    if not words:
        print("reporter:counter:lines,empty,1", file=sys.stderr)
    sys.stdout.buffer.writelines(word + b"\t1\n" for word in words)
