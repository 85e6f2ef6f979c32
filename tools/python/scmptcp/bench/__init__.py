"""Benchmarks, each beside its baseline. Each module's docstring gives its method, and docs/results.md the figures."""
