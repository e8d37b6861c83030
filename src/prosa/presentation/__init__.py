"""What a result looks like, for every front end."""
