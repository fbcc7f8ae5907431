"""Looks for a short tour of 30 points, which the seed on stdin places. Takes the number of tries."""

import math
import random
import sys

random.seed(int(input()))
tour = [(random.randrange(1000), random.randrange(1000)) for _ in range(30)]
for _ in range(int(sys.argv[1])):
    i, j = sorted(random.sample(range(1, len(tour)), 2))
    a, b, c, d = tour[i - 1], tour[i], tour[j - 1], tour[j]
    if math.dist(a, c) + math.dist(b, d) < math.dist(a, b) + math.dist(c, d):
        tour[i:j] = reversed(tour[i:j])
print(*tour)
print(f"Score = {round(sum(map(math.dist, tour, tour[1:] + tour[:1])))}", file=sys.stderr)
