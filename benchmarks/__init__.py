"""The benchmark behind docs/performance.md. `scripts/benchmark` installs what it needs and runs it."""
