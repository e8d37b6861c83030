"""What a team shares: verified answers, reviews, boards and their reports."""
