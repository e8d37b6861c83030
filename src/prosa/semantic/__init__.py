"""What the data means: the role of each column, join routes, the logical query and its SQL."""
