problem_format_version: 2025-09
name: Halve
limits:
  time_limit: 1
