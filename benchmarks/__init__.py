"""Measurements of speed, memory and quality. Run `python -m benchmarks NAME` from the repository."""
