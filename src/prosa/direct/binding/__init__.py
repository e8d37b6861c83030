"""From a question's clauses to a logical query, or to a refusal."""
