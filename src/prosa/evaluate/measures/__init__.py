"""One module for each thing that `prosa eval` measures."""
