"""A logical query as SQL and in plain words."""
