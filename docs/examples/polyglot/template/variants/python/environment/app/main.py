"""Read standard input, and print the answer."""
