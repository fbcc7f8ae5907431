"""Prints an input for the running-totals problem. The seed is the last argument."""
import random
import sys

random.seed(int(sys.argv[-1]))
print(200)
print(*(1 + int(random.random() * 10**9) for _ in range(200)))
