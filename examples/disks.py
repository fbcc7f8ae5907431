"""A solution to the disks problem. Its bug: it floors the mean."""
import sys

numbers = iter(map(int, sys.stdin.read().split()))
n, m, turns = next(numbers), next(numbers), next(numbers)
disks = [[next(numbers) for _ in range(m)] for _ in range(n)]


def has_twin(i, j):
    across = [disks[k][j] for k in (i - 1, i + 1) if 0 <= k < n]
    return disks[i][j] in [disks[i][j - 1], disks[i][(j + 1) % m], *across]


for _ in range(turns):
    x, d, k = next(numbers), next(numbers), next(numbers)
    cut = k if d else m - k
    for i in range(x - 1, n, x):
        disks[i] = disks[i][cut:] + disks[i][:cut]
    after = [[0 if has_twin(i, j) else disks[i][j] for j in range(m)] for i in range(n)]
    left = [v for disk in after for v in disk if v]
    if after == disks and left:
        mean = sum(left) // len(left)
        after = [[v and v + (v < mean) - (v > mean) for v in disk] for disk in disks]
    disks = after
print(sum(map(sum, disks)))
