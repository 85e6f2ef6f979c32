"""Benchmarks, each beside its baseline. docs/benchmarks.md gives their methods."""
