"""One module per subject, each with a function that builds its router."""
