"""Finding the tables that a question is about."""
