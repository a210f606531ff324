"""The first half of an install: find what differs, and write it where no reader looks."""
