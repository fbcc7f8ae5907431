"""Runs a program in reverse Polish notation, and prints the value of each line."""

import operator
import sys

OPERATORS = {"+": operator.add, "*": operator.mul, "/": operator.floordiv}

for line_number, line in enumerate(open(sys.argv[1]), 1):
    stack = []
    for word in line.split("#")[0].split():
        if word in OPERATORS and len(stack) >= 2:
            right = stack.pop()
            stack.append(OPERATORS[word](stack.pop(), right))
        elif word.isdigit():
            stack.append(int(word))
        else:
            print(f"line {line_number}: cannot use {word}", file=sys.stderr)
            sys.exit(65)
    if stack:
        print(stack[-1])
