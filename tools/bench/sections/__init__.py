"""The sections of goals.py. Each has a `measure`, which prints tables and gives results."""
