"""Reading rows from any source, and giving each its id."""
