import random
import sys

size, seed = map(int, sys.argv[1:])
random.seed(seed)
print(*(random.randint(1, 10**9) for _ in range(size)))
