"""`lint`, with and without Harbor."""
