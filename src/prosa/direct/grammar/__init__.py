"""The grammar: stages of rules that join a question's terms into clauses."""
