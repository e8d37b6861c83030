"""Where a figure changed between two periods."""
