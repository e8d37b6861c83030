"""Portuguese and English: folding, inflection, word lists, numbers and periods."""
