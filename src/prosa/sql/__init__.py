"""Small named rules over SQL: the guard, repairs and checks."""
