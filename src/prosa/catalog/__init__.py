"""What is known about a database: its catalog, notes, joins and stored values."""
