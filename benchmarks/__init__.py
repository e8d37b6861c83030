"""Prosa beside its peers, each as a black box. The method is in docs/benchmarks.md."""
