"""The data sets of published benchmarks."""
