"""Ask a PostgreSQL database questions in Portuguese or English."""
