"""One module for each section. Its `run(lab)` prints Markdown tables."""
