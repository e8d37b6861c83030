"""The only way to the data: guard, run, repair, check."""
