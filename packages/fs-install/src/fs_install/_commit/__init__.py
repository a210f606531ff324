"""The second half of an install: swap what is staged into place, and clean up."""
