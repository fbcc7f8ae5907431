"""Adds up the numbers in a file. With --mean, prints their mean instead."""

import sys
import time

began = time.time()
path = sys.argv[1]
numbers = []
for line_number, line in enumerate(open(path), 1):
    try:
        numbers += map(int, line.split("#")[0].split())
    except ValueError:
        print(f"{path}:{line_number}: not a number", file=sys.stderr)
        sys.exit(1)
print(sum(numbers) / len(numbers) if "--mean" in sys.argv else sum(numbers))
print(f"took {(time.time() - began) * 1e6:.0f}us")
