"""Benchmarks: `python -m benchmarks NAME`. Each measures ours and its baseline in one run."""
