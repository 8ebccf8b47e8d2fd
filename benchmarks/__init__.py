"""Measurements, each beside its peer in one run. Start one with `python -m benchmarks.NAME`."""
