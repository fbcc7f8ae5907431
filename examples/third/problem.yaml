problem_format_version: 2025-09
name: Third
type: scoring
limits:
  time_limit: 1
