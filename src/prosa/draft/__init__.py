"""A draft of the notes, from the data, from what the team has written, and from a model."""
